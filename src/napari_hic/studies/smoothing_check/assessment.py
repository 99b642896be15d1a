"""Should this map be smoothed before TADs are called? The study of Liu and Lin as a tool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Le, MinLen

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.names import title_of
from napari_hic.model.region import list_names
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import LIU_LIN
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import workers_that_fit
from napari_hic.model.runtime.parameters import Seed, Workers
from napari_hic.model.runtime.progress import publish
from napari_hic.model.tables import table
from napari_hic.studies.simulation.result import Simulation
from napari_hic.studies.smoothing_check.rounds import by_caller, score_in_rounds, stacked
from napari_hic.studies.smoothing_check.scoring import Example, Procedure, Scored
from napari_hic.studies.smoothing_check.smoothings import (
    PAPER_KINDS,
    SMOOTHINGS,
    KindName,
    make_kind,
    make_kinds,
)
from napari_hic.studies.smoothing_check.trials import choose_plan
from napari_hic.studies.smoothing_check.verdict import Verdict, judge
from napari_hic.tads.callers import CallerName
from napari_hic.tads.gaps import Bridge

if TYPE_CHECKING:
    import pandas as pd

Fraction = Annotated[float, Gt(0), Le(1)]

FORMER_SETTINGS = {"refine": False, "held_out": False, "stop_early": False}

_BYTES_PER_CELL_AND_WORKER = 80


@dataclass(frozen=True, eq=False)
class Assessment(BinnedResult):
    """The scores of smoothings × callers × replicates.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    procedure
        The smoothings, the callers and their settings.
    comparison
        What was scored against what, in words.
    fraction
        The share of the reads on which the domains were called.
    replicates, cells
        The number of each replicate that had contacts, and its cell if it is one.
    scores
        By their names in `to_frame`, each replicates × smoothings × callers. They are NaN in the
        replicates after a smoothing or a caller was settled.
    usable
        Replicates × callers: False where the reference's call is degenerate.
    example
        The first replicate in full.
    """

    bins: Bins
    procedure: Procedure
    comparison: str
    fraction: float
    replicates: IntArray
    cells: tuple[str, ...]
    scores: dict[str, FloatArray]
    usable: BoolArray
    example: Example

    def __repr__(self) -> str:
        return f"<Assessment of {self.bins}, {len(self.replicates)} replicates>"

    @property
    def smoothings(self) -> tuple[str, ...]:
        """The names of the smoothings that were tried."""
        return self.procedure.smoothings

    @property
    def callers(self) -> tuple[str, ...]:
        """The names of the callers that were tried."""
        return self.procedure.callers

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """The advice for each caller."""
        cases = by_caller(self.procedure, self.scores, self.usable)
        return {caller: judge(caller, *case) for caller, case in cases.items()}

    @property
    def summary(self) -> str:
        """What was compared, then a line per caller with its verdict."""
        lines = [f"{title_of(name)}. {verdict}" for name, verdict in self.verdicts.items()]
        count = len(self.replicates)
        first = f"Scored {self.comparison} ({count} replicate{'s' * (count != 1)})."
        return "\n".join([" ".join([first, *self.caveats]), *lines])

    @property
    def caveats(self) -> list[str]:
        """A sentence for each safeguard that these verdicts lack."""
        found = []
        if not self.procedure.held_out:
            found.append("The verdicts were not checked against contact in held-out reads.")
        if not self.procedure.refine:
            found.append("The boundaries were not tested against noise.")
        return found

    def to_frame(self) -> "pd.DataFrame":
        """A row per replicate, smoothing and caller that was scored.

        ``ari``, ``distance_ari`` and ``f1`` are the agreement with the reference. ``domains`` is
        the number called, and ``invented`` the number of boundaries on the control, if any.
        ``excess`` is the domains' excess contact in held-out reads, if there are such reads.
        """
        replicate, smoothing, caller = scored = np.nonzero(np.isfinite(self.scores["domains"]))
        scores = {name: values[scored] for name, values in self.scores.items()}
        return table(
            replicate=self.replicates[replicate],
            **({"cell": np.array(self.cells)[replicate]} if any(self.cells) else {}),
            smoothing=np.array(self.smoothings)[smoothing],
            caller=np.array(self.callers)[caller],
            **scores | {"domains": scores["domains"].astype(int)},
            degenerate_reference=~self.usable[replicate, caller],
            fraction=self.fraction,
        )

    def apply(
        self, counts: ContactMap, caller: str, smoothing: str | None = None
    ) -> tuple[ContactMap, Domains]:
        """A map under a smoothing (by default the advised one), and the caller's domains on it."""
        if caller not in self.callers:
            raise HicError(f"'{caller}' was not assessed; choose {list_names(self.callers)}.")
        contacts = make_kind(counts, smoothing or self.verdicts[caller].smoothing)
        return contacts, replace(self.procedure, callers=(caller,)).call(contacts)[caller]

    def example_maps(self, smoothings: Sequence[str]) -> Iterator[tuple[str, ContactMap]]:
        """The first replicate's map under each smoothing, in the order that shares most work."""
        return make_kinds(self.example.sample, smoothings, mask_poor_bins=self.procedure.fair)


@analysis(
    f"The effect of smoothing on {{callers}} was assessed following {LIU_LIN}",
    LIU_LIN,
    formerly=FORMER_SETTINGS,
)
def assess_smoothing(
    counts: ContactMap | Simulation | CellStack,
    *,
    reference: ContactMap | Domains | None = None,
    fraction: Fraction | None = None,
    replicates: Annotated[int, Ge(1), Le(100_000)] | None = None,
    stop_early: bool | None = None,
    callers: Annotated[Sequence[CallerName], MinLen(1)] = ("topdom", "hicseg", "catch"),
    smoothings: Annotated[Sequence[KindName], MinLen(1)] = PAPER_KINDS,
    design: Literal["fair", "paper"] = "fair",
    caller_settings: Literal["default", "paper"] = "default",
    held_out: bool = True,
    refine: bool | None = None,
    bridge: Bridge = None,
    window: Annotated[int, Ge(1)] | None = None,
    level: Annotated[float, Ge(0), Le(1)] | None = None,
    tolerance: Annotated[int, Ge(0)] = 1,
    controls: Annotated[int, Ge(0)] = 3,
    max_bins: Annotated[int, Ge(20)] = 1500,
    seed: Seed = 0,
    workers: Workers = None,
) -> Assessment:
    """Find out whether smoothing helps each TAD caller on this data.

    A map's reads are split, and the domains called on one part are scored against the other
    part. A simulation is scored against its truth, and each of a stack's cells against the rest.

    Parameters
    ----------
    reference
        Known domains, or an independent map of the same bins, to score against instead.
    fraction
        The share of the reads in the map that is smoothed and scored. Unless it is set: half of a
        map, 0.8 with a reference, and all of a simulation or a cell.
    replicates
        How many times the reads are drawn, or how many cells are scored. Unless it is set, up to 20
        draws or 100 cells.
    stop_early
        Stop scoring a smoothing once it has clearly lost, and a caller once its verdict is clear.
        Unless it is set, on in the usual check if the number of draws is not set. Never for cells.
    callers
        The TAD callers to try.
    smoothings
        The kinds of map to try. count is the raw map and KR the balanced one. RWS3 is a random
        walk of 3 steps, and RWR0.1 one that restarts with probability 0.1.
    design
        fair scores against reads or cells that the scored map does not hold. paper follows Liu
        and Lin, whose reference includes them, which favors the unsmoothed map.
    caller_settings
        default runs each caller as it runs elsewhere. paper uses the settings of Liu and Lin.
    held_out
        In the fair design, judge domains by the contact that the other reads or cells have inside
        them. Otherwise, and always against known domains, judge them by ARI.
    refine
        Test and place the boundaries, as the callers do elsewhere. Unless it is set it is on, but
        the paper's design or settings then leave boundaries untested and bridge nothing.
    bridge
        The most masked or empty bins in a row that a domain may span, if not the caller's choice.
    window
        The window of TopDom and insulation in bins, if not their own choice.
    level
        The level of CaTCH, if not its own choice.
    tolerance
        Boundaries this many bins apart still match in the F1 score.
    controls
        How many replicates are repeated on a map with the same depth and distance decay but no
        domains, to count the boundaries that smoothing invents.
    max_bins
        A longer map is assessed in windows of this many bins, one window per replicate.
    seed
        The same seed gives the same scores.
    workers
        How many processor cores to use. Unless it is set, all of them.

    Returns
    -------
    Assessment
        The scores, and a verdict for each caller. Read its ``summary`` first.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> quick = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "replicates": 3}
    >>> found = hic.assess_smoothing(counts, **quick)
    >>> found.smoothings
    ('KR', 'RWS2')
    """
    if all(SMOOTHINGS[name].smoother for name in smoothings):
        smoothings = ("KR", *smoothings)
    if refine is None:
        refine = "paper" not in (design, caller_settings)
        bridge = bridge if refine else bridge or 0
        record(refine=refine, bridge=bridge)
    procedure = Procedure(
        smoothings=tuple(dict.fromkeys(smoothings)),
        callers=tuple(dict.fromkeys(callers)),
        fair=design == "fair",
        paper_settings=caller_settings == "paper",
        window=window,
        level=level,
        tolerance=tolerance,
        refine=refine,
        bridge=bridge,
        held_out=held_out and design == "fair",
    )
    bins = counts.contacts.bins if isinstance(counts, Simulation) else counts.bins
    if isinstance(counts, ContactMap) and counts.kind in ("smoothed", "observed/expected"):
        raise HicError(f"This map is {counts.kind}; assess the counts that it was made from.")
    each = _BYTES_PER_CELL_AND_WORKER * len(bins[:max_bins]) ** 2  # Several dense maps.
    require_memory(each, "A smoothing assessment", bins[:max_bins])
    workers = workers_that_fit(workers, each)
    plan = choose_plan(
        counts,
        reference,
        fair=procedure.fair,
        fraction=fraction,
        draws=replicates,
        max_bins=max_bins,
        seed=seed,
    )
    if stop_early is None:
        stop_early = procedure.held_out and replicates is None
    # Cells come in the order of their file, so the first few do not speak for the rest.
    stop_early = stop_early and not isinstance(counts, CellStack)
    record(fraction=plan.fraction, replicates=plan.draws, stop_early=stop_early)
    assessment: Assessment | None = None

    def sum_up(done: Sequence[Scored], example: Example) -> None:
        nonlocal assessment
        assessment = Assessment(
            bins,
            procedure,
            plan.comparison,
            plan.fraction,
            np.array([one.draw for one in done]),
            tuple(one.cell for one in done),
            *stacked(done),
            assessment.example if assessment else example,
        )
        publish(assessment)

    score_in_rounds(
        plan, procedure, sum_up, controls=controls, stop_early=stop_early, workers=workers
    )
    if assessment is None:
        raise HicError(f"There are too few contacts in {bins.region} to assess smoothing.")
    return assessment
