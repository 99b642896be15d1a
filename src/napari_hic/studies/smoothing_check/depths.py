"""How the worth of smoothing changes with sequencing depth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any, cast

from annotated_types import Gt, Lt, MinLen

from napari_hic.model.bins import Bins
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.names import title_of
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.citations import LIU_LIN
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.model.runtime.progress import Monitor, current_monitor, publish
from napari_hic.studies.simulation.result import Simulation
from napari_hic.studies.smoothing_check.assessment import (
    FORMER_SETTINGS,
    Assessment,
    assess_smoothing,
)

if TYPE_CHECKING:
    import pandas as pd


PAPER_FRACTIONS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


@dataclass(frozen=True, eq=False)
class DepthSeries(BinnedResult):
    """An assessment at each depth, shallowest first.

    Attributes
    ----------
    assessments
        The `Assessment` at each depth.
    """

    assessments: tuple[Assessment, ...]

    @property
    def bins(self) -> Bins:
        return self.assessments[0].bins

    @property
    def summary(self) -> str:
        """For each caller, the depths at which smoothing is advised."""
        lines = []
        for caller in self.assessments[0].callers:
            advised = [(one.verdicts[caller].advice, one.fraction) for one in self.assessments]
            parts = []
            for advice, alike in groupby(advised, key=itemgetter(0)):
                first, *rest = (f"{100 * fraction:.3g}%" for _, fraction in alike)
                parts.append(f"{advice} at {' to '.join([first, *rest[-1:]])}")
            lines.append(f"{title_of(caller)}: {'; '.join(parts)} of the reads.")
        return "\n".join([*lines, *self.assessments[0].caveats])

    def to_frame(self) -> "pd.DataFrame":
        """The rows of all assessments, told apart by ``fraction``."""
        import pandas as pd

        return pd.concat([one.to_frame() for one in self.assessments], ignore_index=True)


def _stating_newer_settings[Function: Callable[..., Any]](function: Function) -> Function:
    """A history holds only the ``**settings`` that were given, and a replay takes one that lacks
    the newer ones for an old history. So they are always given.
    """
    defaults = {name: parameters_of(assess_smoothing)[name].default for name in FORMER_SETTINGS}

    @wraps(function)
    def stating(*args: Any, **settings: Any) -> Any:
        return function(*args, **defaults | settings)

    return cast(Function, stating)


@_stating_newer_settings
@analysis(
    f"The effect of smoothing was assessed at several depths ({LIU_LIN})",
    LIU_LIN,
    formerly=FORMER_SETTINGS,
)
def assess_depths(
    counts: ContactMap | Simulation | CellStack,
    *,
    reference: ContactMap | Domains | None = None,
    fractions: Annotated[Sequence[Annotated[float, Gt(0), Lt(1)]], MinLen(1)] = PAPER_FRACTIONS,
    **settings: Any,
) -> DepthSeries:
    """Assess smoothing at several depths. It takes the other settings of `assess_smoothing`.

    Parameters
    ----------
    fractions
        The shares of the reads to try.

    Returns
    -------
    DepthSeries
        An assessment at each depth. Its ``summary`` tells at which depths smoothing helps.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> quick = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "replicates": 3}
    >>> series = hic.assess_depths(counts, fractions=[0.1, 0.5], **quick)
    >>> [one.fraction for one in series.assessments]
    [0.1, 0.5]
    """
    if "fraction" in settings:
        raise HicError("A depth series takes fractions, not one fraction.")
    fractions = sorted(set(fractions))
    # The curves compare depths, so each of their points should rest on as many draws.
    settings["stop_early"] = bool(settings.get("stop_early"))
    outer, done = current_monitor(), []
    for index, fraction in enumerate(fractions):
        on_progress = partial(_report_overall, outer, index, len(fractions))
        with Monitor(on_progress, flag=outer.flag).watching():
            done.append(
                assess_smoothing(counts, reference=reference, fraction=fraction, **settings)
            )
        publish(DepthSeries(tuple(done)))
    return DepthSeries(tuple(done))


def _report_overall(
    monitor: Monitor, index: int, depths: int, stage: str, done: int, total: int
) -> None:
    if monitor.on_progress is not None:
        monitor.on_progress(stage, index * total + done, depths * total)
