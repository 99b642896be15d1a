"""Calling loops from raw counts, with a false discovery rate for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from napari_hic.loops.expected import Expected, fit_expected
from napari_hic.loops.geometry import Geometry
from napari_hic.loops.peaks import find_peaks
from napari_hic.loops.significance import tested_peaks
from napari_hic.matrix.thinning import require_counts
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import History
from napari_hic.model.loops import Loops
from napari_hic.model.region import format_length
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import BASE_PAIRS, parameters_of
from napari_hic.model.source import Source

_FINEST_BP, _USUAL_BP, COARSEST_BP = 1_000, 10_000, 25_000
_DEPTH_AT_BP = 250_000
_VERDICTS = (
    (10, "The map is deep enough for loops"),
    (1, "The map is deep enough for the strongest loops only"),
    (0, "The map is too shallow, so most loops are missed; pile up known loops instead"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class CalledLoops(Loops):
    """The loops that `call_loops` found. Their scores are ``q`` and ``enrichment``.

    Attributes
    ----------
    bins
        Those of the map. Each anchor is one of them.
    max_q
        The largest q that a loop may have.
    candidates
        All that were tested, whatever their q. `with_max_q` chooses among them.
    depth
        The reads in a usual pixel of 10 kb that is 250 kb from the diagonal. Under 1 is too
        shallow, and 10 is deep enough.
    """

    bins: Bins
    max_q: float
    candidates: Loops
    depth: float

    def __repr__(self) -> str:
        return f"<{len(self):,} loops of {self.bins}>"

    @property
    def chrom(self) -> str:
        return self.bins.chrom

    @property
    def verdict(self) -> str:
        """Whether the map has enough reads, in a sentence."""
        if _is_too_short(self.bins):
            return f"The map is too short: it must be longer than {format_length(_DEPTH_AT_BP)}."
        words = next(words for least, words in _VERDICTS if self.depth >= least)
        # Rounded down, so that the figure never seems to reach a limit that it misses.
        shown = np.floor(self.depth * 100) / 100 if self.depth < 10 else np.floor(self.depth)
        return f"{words} (depth {shown:g}; 10 is enough)."

    @property
    def summary(self) -> str:
        found = f"{len(self):,} loop{'s' * (len(self) != 1)}" if len(self) else "No loops"
        size = format_length(self.bins.bin_size)
        return f"{found} with q up to {self.max_q:.3g}, in bins of {size}. {self.verdict}"

    def with_max_q(self, max_q: float) -> "CalledLoops":
        """What `call_loops` gives under another ``max_q``, without a new pass over the map."""
        max_q = parameters_of(call_loops)["max_q"].check(max_q)
        history = replace(self.history, parameters={**self.history.parameters, "max_q": max_q})
        return _significant(self.candidates, self.bins, self.depth, max_q).with_history(history)


@analysis(
    "Loops up to {reach} bp long were called as Gaussian-weighted peaks of the raw counts over "
    "their local background, at a false discovery rate of {max_q} on each chromosome",
    findings=("depth",),
)
def call_loops(
    counts: ContactMap,
    *,
    max_q: Annotated[float, Gt(0), Le(1)] = 0.1,
    reach: Annotated[int, Ge(_DEPTH_AT_BP), Le(20_000_000), BASE_PAIRS] = 2_000_000,
) -> CalledLoops:
    """Find loops: the dots of a map, where two places touch more than their neighbors do.

    It needs no tuning to the depth or the bin size, and its summary says whether the map has
    enough reads.

    Parameters
    ----------
    counts
        Raw counts in bins of 1 to 25 kb.
    max_q
        The false discovery rate: the share of the loops that may be mere counting noise.
    reach
        The longest loop to look for.

    Returns
    -------
    CalledLoops
        Both anchors of each loop, its q, and its enrichment over its surroundings.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrA", bin_size=25_000)
    >>> loops = hic.call_loops(counts)
    >>> list(loops.to_frame())
    ['chrom1', 'start1', 'end1', 'chrom2', 'start2', 'end2', 'q', 'enrichment']
    >>> 0 < len(loops.with_max_q(1e-6)) < len(loops)
    True
    """
    bins = counts.bins
    shape = geometry_for(bins, reach)
    require_counts(counts, "Calling loops")
    if counts.reach is not None and counts.reach < min(shape.width, len(bins)):
        raise HicError(
            f"This map holds contacts only up to {format_length(counts.reach * bins.bin_size)} "
            f"apart, and loops of this reach need {format_length(shape.width * bins.bin_size)}."
        )
    if _is_too_short(bins):  # No refusal, or chrM would fail every run on a whole genome.
        nothing = {"q": np.zeros(0), "enrichment": np.zeros(0)}
        return _significant(Loops(np.zeros(0, str), np.zeros((0, 4), int), nothing), bins, 0, max_q)
    if (model := fit_expected(counts, shape.width)) is None:
        raise HicError(f"{bins.region} has no contacts in which to look for loops.")
    found = tested_peaks(find_peaks(counts, model, shape), model, shape, bins.bin_size)
    edges = np.column_stack([found.rows, found.rows + 1, found.columns, found.columns + 1])
    scores = {"q": found.q, "enrichment": found.enrichment}
    candidates = Loops(np.full(len(edges), bins.chrom), bins.position(edges), scores)
    depth = _depth(model, bins.bin_size)
    record(depth=float(f"{depth:.3g}"))
    return _significant(candidates, bins, depth, max_q)


def geometry_for(bins: Bins, reach_bp: int) -> Geometry:
    """That of a call, or a `HicError` if loops cannot be called on these bins."""
    size = format_length(bins.bin_size)
    if bins.bin_size > COARSEST_BP:
        raise HicError(
            f"Bins of {size} are too coarse to show loops, which need bins of "
            f"{format_length(COARSEST_BP)} or finer."
        )
    if bins.bin_size < _FINEST_BP:
        raise HicError(f"Bins of {size} are too fine for calling loops; use 5 or 10 kb.")
    return Geometry.of(bins.bin_size, reach_bp)


def bin_size_for_loops(source: Source, sizes: Sequence[int], cell: str | None = None) -> int:
    """Of ``sizes``, the nearest to 10 kb that shows loops.

    The caller pools the reads of the same area at any bin size, so depth has no bearing on it.
    """
    fitting = [size for size in sizes if _FINEST_BP <= size <= COARSEST_BP] or sizes
    return min(sorted(fitting, reverse=True), key=lambda size: abs(np.log(size / _USUAL_BP)))


def _is_too_short(bins: Bins) -> bool:
    return len(bins) <= _DEPTH_AT_BP // bins.bin_size


def _depth(model: Expected, bin_size: int) -> float:
    expected = model.diagonal(_DEPTH_AT_BP // bin_size)
    usual = np.median(expected[expected > 0]) if expected.any() else 0
    return float(usual * (_USUAL_BP / bin_size) ** 2)


def _significant(candidates: Loops, bins: Bins, depth: float, max_q: float) -> CalledLoops:
    kept = candidates.where(candidates.scores["q"] <= max_q)
    return CalledLoops(
        kept.chroms,
        kept.anchors,
        kept.scores,
        bins=bins,
        max_q=max_q,
        candidates=replace(candidates, history=History()),
        depth=depth,
    )
