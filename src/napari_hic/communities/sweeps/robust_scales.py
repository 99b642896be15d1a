"""Finding the robust scales of a map, with no settings."""

from collections.abc import Sequence
from typing import Literal

from napari_hic.communities.distances import check_pairs_fit
from napari_hic.communities.landscape import ROBUST_DISTANCE
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.scale_check import CHECK_WORDS
from napari_hic.communities.sweeps.scheduler import QUICK_RUNS, Method, SweepScheduler
from napari_hic.communities.sweeps.setting import (
    FEWEST_BINS,
    Setting,
    is_informative,
    is_same_scale,
    robust_scales,
)
from napari_hic.communities.sweeps.sweep import (
    TAD_AND_COMPARTMENT_ALPHAS,
    Alphas,
    Runs,
    Share,
    Sweep,
    alphas_that_differ,
    start_scheduler,
    sweep,
)
from napari_hic.matrix.normalize import balances_first
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.citations import BLONDEL, HOLMGREN
from napari_hic.model.runtime.parameters import Seed, Workers, documented_like

_SIZE_STEP = 1.35
_SECOND_LOOK_RUNS = 50
# Ten runs can miss a mean distance by half, so what is within twice the limit gets a second look.
_PROMISING_DISTANCE = 2 * ROBUST_DISTANCE
_SCAN_RUNS = 4
_CLEARLY_NOT_ROBUST = 3 * ROBUST_DISTANCE
# The runs of each look, and the factor by which the look before it may have been too high.
_FURTHER_LOOKS = ((QUICK_RUNS, 3), (25, 1.6), (_SECOND_LOOK_RUNS, 1.2))
_NEARLY_ENOUGH_EXCESS = 0.8


@balances_first
@analysis(
    f"The scales were sought at which runs of the Louvain method ({BLONDEL}) with a "
    f"distance-dependent null model agree ({HOLMGREN})",
    BLONDEL,
    HOLMGREN,
    words=CHECK_WORDS,
    formerly={"check": False, "search": "thorough"},
)
@documented_like(sweep)
def find_robust_scales(
    contacts: ContactMap,
    *,
    alphas: Alphas = TAD_AND_COMPARTMENT_ALPHAS,
    runs: Runs = 200,
    search: Literal["quick", "thorough"] = "quick",
    null_model: NullModel = "power-law",
    d_max: Share = 0.1,
    p: Share = 0.9,
    check: bool = True,
    seed: Seed = 0,
    workers: Workers = None,
) -> Sweep:
    """Find the community sizes, from a few bins to the whole map, at which the runs agree.

    The result's ``scales`` lists them, best first.

    Parameters
    ----------
    runs
        How many independent divisions confirm a scale. Sizes that are clearly not robust get fewer.
    search
        A quick search soon leaves the sizes that cannot be a scale. A thorough one measures them
        too with care, which gives a smoother curve.

    Returns
    -------
    Sweep
        The settings that were measured. Its ``summary`` names the robust sizes.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> swept = hic.find_robust_scales(counts, alphas=[0.75], runs=20)
    >>> len(swept.scales) > 0
    True
    """
    method = Method(Network.of(contacts), null_model, d_max, p, check, seed)
    scheduler = start_scheduler(
        "find_robust_scales", method, workers, alphas=alphas, runs=runs, search=search
    )
    check_pairs_fit(runs)
    find = _search_quickly if search == "quick" else _search_thoroughly
    find(scheduler, alphas_that_differ(alphas, null_model), runs, contacts.bins.bin_size)
    return Sweep(contacts.bins, scheduler.settings, d_max, p)


def _search_quickly(
    scheduler: SweepScheduler, alphas: Sequence[float], runs: int, bin_size: int
) -> None:
    """Give a setting more runs for as long as it could be a scale, and finish the best first."""

    def size_step(*neighbors: Setting) -> float:
        hopeless = all(
            one.mean_distance > _CLEARLY_NOT_ROBUST or one.effective_size < FEWEST_BINS * bin_size
            for one in neighbors
        )
        return _SIZE_STEP**2 if hopeless else _SIZE_STEP

    scheduler.cover_sizes(alphas, min(runs, _SCAN_RUNS), size_step)
    for more_runs, doubt in _FURTHER_LOOKS:
        scales = robust_scales(scheduler.settings, bin_size)
        promising = [
            (setting.alpha, setting.gamma)
            for setting in scheduler.settings
            if is_informative(setting, bin_size) and _could_be_a_scale(setting, scales, doubt)
        ]
        scheduler.measure(promising, min(runs, more_runs), "Taking a closer look", final=False)
    # More runs can hand a valley to its neighbor, which must then be confirmed in turn.
    while True:
        scales = robust_scales(scheduler.settings, bin_size)
        scheduler.redraw([scale for scale in scales if scale.runs == runs])
        if (scale := next((one for one in scales if one.runs < runs), None)) is None:
            return
        wanted = min(runs, max(_SECOND_LOOK_RUNS, 2 * scale.runs))
        point = scale.alpha, scale.gamma
        scheduler.measure([point], wanted, "Confirming a scale", final=wanted == runs)


def _could_be_a_scale(setting: Setting, scales: Sequence[Setting], doubt: float) -> bool:
    """Whether it would be one, if its mean distance were ``doubt`` times lower."""
    if setting.check and setting.check.excess < _NEARLY_ENOUGH_EXCESS * setting.check.needed:
        return False
    # A few runs that happen to agree must not rule out their neighbors.
    rivals = [
        scale.mean_distance
        for scale in scales
        if scale.runs > QUICK_RUNS and is_same_scale(setting, scale)
    ]
    return setting.mean_distance <= doubt * min([ROBUST_DISTANCE, *rivals])


def _search_thoroughly(
    scheduler: SweepScheduler, alphas: Sequence[float], runs: int, bin_size: int
) -> None:
    scheduler.cover_sizes(alphas, min(runs, QUICK_RUNS), lambda *_: _SIZE_STEP)
    promising = [
        (setting.alpha, setting.gamma)
        for setting in scheduler.settings
        if setting.mean_distance < _PROMISING_DISTANCE and is_informative(setting, bin_size)
    ]
    scheduler.measure(promising, min(runs, _SECOND_LOOK_RUNS), "Taking a second look", final=False)
    while unconfirmed := [s for s in robust_scales(scheduler.settings, bin_size) if s.runs < runs]:
        points = [(setting.alpha, setting.gamma) for setting in unconfirmed]
        scheduler.measure(points, runs, "Confirming the scales", final=True)
    scheduler.redraw(robust_scales(scheduler.settings, bin_size))
