"""Landscapes over a grid of α and γ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from annotated_types import Ge, Gt, Le, MinLen

from napari_hic.communities.cores import cores
from napari_hic.communities.distances import check_pairs_fit
from napari_hic.communities.landscape import landscape
from napari_hic.communities.louvain import Alpha, Gamma, louvain
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.scale_check import CHECK_WORDS, missing_checks, survival_phrase
from napari_hic.communities.sweeps.scheduler import QUICK_RUNS, Method, SweepScheduler
from napari_hic.communities.sweeps.setting import Setting, robust_scales
from napari_hic.matrix.normalize import balances_first
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, History
from napari_hic.model.partition import Partition
from napari_hic.model.region import format_length
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import BLONDEL, HOLMGREN
from napari_hic.model.runtime.parameters import Seed, Workers, documented_like
from napari_hic.model.runtime.progress import publish
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

Alphas = Annotated[Sequence[Alpha], MinLen(1)]
Runs = Annotated[int, Ge(2)]
Share = Annotated[float, Gt(0), Le(1)]

TAD_AND_COMPARTMENT_ALPHAS = (0.75, 1.08)

_SIZE_STEP = 1.6
_MOST_HIGHLIGHTS = 4
_COLUMNS = (
    *("alpha", "gamma", "effective_size", "mean_distance", "kind", "runs", "quality_cv"),
    *("best_quality", "communities", "agreement", "core_fraction", "excess", "redrawn_overlap"),
)


@dataclass(frozen=True, eq=False)
class Sweep(BinnedResult):
    """How well the runs agree at each α and γ that was measured, by rising α and then γ.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    settings
        What was measured at each pairing of α and γ. `to_frame` has a row for each.
    d_max, p
        What `landscape` and `cores` need to give a setting's peaks and cores again.
    """

    bins: Bins
    settings: tuple[Setting, ...]
    d_max: float
    p: float

    def __len__(self) -> int:
        return len(self.settings)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.bins}, {len(self):,} settings>"

    @property
    def alphas(self) -> list[float]:
        """The values of α that were measured."""
        return sorted({setting.alpha for setting in self.settings})

    @property
    def scales(self) -> list[Setting]:
        """The robust scales among these settings, best first."""
        return robust_scales(self.settings, self.bins.bin_size)

    @property
    def summary(self) -> str:
        if scales := self.scales:
            sizes = [format_length(scale.effective_size) for scale in scales]
            if missing := missing_checks(scales[0].check):
                return (
                    f"Robust at {', '.join(sizes)}{' (best first)' * (len(sizes) > 1)}. {missing}"
                )
            return " ".join(
                f"Robust at {size}, which {survival_phrase(scale.check)}."
                for size, scale in zip(sizes, scales, strict=True)
            )
        if any(setting.kind == "distance alone" for setting in self.settings):
            return (
                "No robust scale: where the runs agree, the communities are trivial or no stronger "
                "than distance alone explains."
            )
        if all(setting.kind == "trivial" for setting in self.settings):
            return "No robust scale: every setting gives one large community or single bins."
        return "No robust scale: wherever the communities are not trivial, the runs disagree."

    def parts(self) -> Mapping[str, Partition]:
        """The cores of each robust scale, best first."""
        found = {}
        for scale in self.scales:
            size = format_length(scale.effective_size)
            stem = f"{self.chrom}_{size.replace(' ', '')}_community"
            names = tuple(f"{stem}_{label}" for label in range(scale.core_labels.max() + 1))
            found[f"Cores of {size}"] = Partition(self.bins, scale.core_labels, classes=names)
        return found

    def setting(self, alpha: float, gamma: float) -> Setting:
        """The setting at this α and γ."""
        for setting in self.settings:
            if np.allclose((setting.alpha, setting.gamma), (alpha, gamma), rtol=1e-9, atol=0):
                return setting
        raise HicError(f"The sweep has no setting with alpha {alpha:g} and gamma {gamma:g}.")

    def highlights(self) -> list[Setting]:
        """A few settings from small to large: the robust scales, or else a spread of sizes."""
        chosen = self.scales[:_MOST_HIGHLIGHTS]
        if not chosen:
            others = [setting for setting in self.settings if setting.kind != "trivial"]
            others = sorted(others or self.settings, key=lambda setting: setting.effective_size)
            places = np.unique(np.linspace(0, len(others) - 1, _MOST_HIGHLIGHTS).astype(int))
            chosen = [others[place] for place in places]
        return sorted(chosen, key=lambda setting: setting.effective_size)

    def to_frame(self) -> "pd.DataFrame":
        """alpha, gamma, effective_size (bp), mean_distance, kind and more: a row per setting."""
        return table(**{name: [getattr(row, name) for row in self.settings] for name in _COLUMNS})


@balances_first
@analysis(
    f"The agreement between runs of the Louvain method ({BLONDEL}) with a distance-dependent "
    f"null model was measured over a grid ({HOLMGREN})",
    BLONDEL,
    HOLMGREN,
    findings=("chosen_gammas",),
    words=CHECK_WORDS,
    formerly={"check": False},
)
@documented_like(louvain)
@documented_like(landscape)
@documented_like(cores)
def sweep(
    contacts: ContactMap,
    *,
    alphas: Alphas = TAD_AND_COMPARTMENT_ALPHAS,
    gammas: Annotated[Sequence[Gamma], MinLen(1)] | None = None,
    runs: Runs = 1000,
    null_model: NullModel = "power-law",
    d_max: Share = 0.1,
    p: Share = 0.9,
    check: bool = True,
    seed: Seed = 0,
    workers: Workers = None,
) -> Sweep:
    """Measure how well the runs agree at every pairing of alpha and gamma.

    Every setting first gets a few runs, and then the rest.

    Parameters
    ----------
    alphas
        How fast contact is expected to fall with distance: 0.75 suits TADs, and 1.08 compartments.
    gammas
        The resolutions: a larger gamma gives smaller communities. By default they are chosen for
        each alpha to cover the sizes from single bins to the whole map.
    runs
        How many independent divisions to make at each setting.

    Returns
    -------
    Sweep
        The agreement and the cores at each setting. Its ``scales`` lists the robust ones.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> swept = hic.sweep(counts, alphas=[0.75], gammas=[0.6, 0.8], runs=20)
    >>> swept.to_frame()[["alpha", "gamma"]]
       alpha  gamma
    0   0.75    0.6
    1   0.75    0.8
    """
    method = Method(Network.of(contacts), null_model, d_max, p, check, seed)
    scheduler = start_scheduler("sweep", method, workers, alphas=alphas, gammas=gammas, runs=runs)
    check_pairs_fit(runs)
    alphas = alphas_that_differ(alphas, null_model)
    quick_runs = min(runs, QUICK_RUNS)
    if gammas is None:
        scheduler.cover_sizes(alphas, quick_runs, lambda *_: _SIZE_STEP)
        points = [(setting.alpha, setting.gamma) for setting in scheduler.settings]
        record(chosen_gammas=[[g for a, g in points if a == alpha] for alpha in alphas])
    else:
        points = [(alpha, gamma) for alpha in alphas for gamma in gammas]
        scheduler.measure(points, quick_runs, "Quick pass", final=False)
    scheduler.measure(points, runs, f"Extending to {runs:,} runs", final=True)
    scheduler.redraw(robust_scales(scheduler.settings, contacts.bins.bin_size))
    return Sweep(contacts.bins, scheduler.settings, d_max, p)


def start_scheduler(
    function: str, method: Method, workers: int | None, **grid: Any
) -> SweepScheduler:
    """A scheduler that publishes a sweep as it grows, as an unfinished result of ``function``."""
    contacts, settings = method.network.contacts, grid | method.settings | {"workers": workers}
    history = History(function, settings, {"contacts": contacts.history}, {"finished": False})
    growing = partial(Sweep, contacts.bins, d_max=method.d_max, p=method.p, history=history)
    return SweepScheduler(method, workers, lambda measured: publish(growing(measured)))


def alphas_that_differ(alphas: Sequence[float], null_model: NullModel) -> list[float]:
    """Each α once. The observed decay has no exponent, so there the first stands for all."""
    return list(dict.fromkeys(alphas[:1] if null_model == "observed" else alphas))
