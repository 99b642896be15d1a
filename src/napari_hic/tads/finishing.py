"""The step that ends every caller: test its boundaries, place them exactly, and bridge small holes.

A caller is decorated with `caller`, takes the settings of `Finish`, and hands its cuts to
`Finish.domains`.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from annotated_types import Gt, Le

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.runtime.parameters import documented_like
from napari_hic.tads.boundary_evidence import Evidence
from napari_hic.tads.gaps import outside_gaps
from napari_hic.tads.sliding_window import usual_window, widest_window

MaxQ = Annotated[float, Gt(0), Le(1)]


_LEAST_STRENGTH = 0.2
_RULE = (
    "those with less contact across than beside them in the balanced, unsmoothed map (one-sided "
    "z-test; false discovery rate by Benjamini-Hochberg and empirical Bayes, q at most {:g}, "
    f"log2 strength at least {_LEAST_STRENGTH}), each moved to the sharpest edge nearby where the "
    "reads allowed"
)
_Z_BESIDE_SURER = 2.33  # One-sided p = 0.01.
_USUAL_BRIDGE_BP, _SHORTEST_BRIDGE, _LONGEST_BRIDGE = 25_000, 2, 5
_FEWEST_BINS = 10
_SHARPEST_WINDOW, _WIDEST_PLACING_WINDOW = 3, 5
_FINE_BIN_BP = 25_000
# Limits on a window's standard error, as a share of the usual contact: for finding boundaries, for
# keeping to the usual window, for placing them, and for any but the very strongest to pass. They
# come from thinning deep maps.
_ERROR_TO_FIND, _ERROR_TO_WIDEN, _ERROR_TO_PLACE, _HOPELESS_ERROR = 0.095, 0.13, 0.14, 0.2


class Finish:
    """The finishing step for one map.

    Parameters
    ----------
    bridge
        The most masked or empty bins in a row that a domain may span. Unless it is set, 25 kb
        (2 to 5 bins, and 0 without refine), or more where many bins are empty by chance.
    refine
        Keep only the boundaries that are stronger than noise in the balanced, unsmoothed map, and
        move each to the sharpest edge nearby. Otherwise the caller's own boundaries stay untested.
    max_q
        The false discovery rate of that test. A smaller one keeps fewer, surer boundaries.
    """

    def __init__(
        self, contacts: ContactMap, *, bridge: int | None, refine: bool, max_q: float
    ) -> None:
        self.contacts, self._bridge, self._refine, self._max_q = contacts, bridge, refine, max_q
        self._window = usual_window(contacts.unsmoothed or contacts)

    def outside_gaps(self, measured: BoolArray) -> BoolArray:
        """The ``measured`` bins, and the holes between them that a domain may span."""
        bins = _USUAL_BRIDGE_BP // self.contacts.bins.bin_size
        usual = min(max(bins, _SHORTEST_BRIDGE), _LONGEST_BRIDGE)
        return outside_gaps(measured, self._bridge, usual if self._refine else 0)

    def is_noisy(self, error: float) -> bool:
        """Whether the usual window's standard error exceeds this share of the usual contact."""
        return self._evidence.error(self._window) > error

    def window_for_depth(self) -> int:
        """The narrowest window that finds most boundaries.

        One wider than usual merges small domains, so it takes far more noise to choose that.
        """
        usual, fine = usual_window(self.contacts), usual_window(self.contacts, fine=True)
        if self.is_noisy(_ERROR_TO_WIDEN):
            return self._narrowest_window(usual, widest_window(self.contacts), _ERROR_TO_WIDEN)
        return self._narrowest_window(fine, usual, _ERROR_TO_FIND)

    def domains(
        self,
        cuts: IntArray,
        valid: BoolArray,
        scores: Mapping[str, FloatArray] | None = None,
        *,
        window: int | None = None,
    ) -> Domains:
        """The domains between a caller's ``cuts``, which are bin edges with a value of each score.

        The test looks at about 400 kb on each side of an edge. A caller whose cuts are separate
        dips in a ``window`` of its own gives that, and they are tested in it.
        """
        scores, bins = dict(scores or {}), self.contacts.bins
        if self._refine:
            cuts, scores = self._refined(cuts, valid, scores, window)
        by_edge = {name: np.full(len(bins) + 1, np.nan) for name in scores}
        for name, values in scores.items():
            by_edge[name][cuts] = values
        domains = Domains.between(bins, cuts, valid)
        if self._refine:
            domains = with_a_boundary(domains)
            domains = replace(domains, why_none="" if len(domains) else self._why_none())
        return domains.with_edge_scores(by_edge)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence.of(self.contacts, self._window)

    def _evidence_for(self, window: int) -> Evidence:
        return self._evidence if window <= self._window else Evidence.of(self.contacts, window)

    def _narrowest_window(self, least: int, most: int, error: float) -> int:
        """The narrowest window in this range with at most this error, or else the widest."""
        evidence = self._evidence_for(most)
        return next((w for w in range(least, most) if evidence.error(w) <= error), most)

    def _refined(
        self, cuts: IntArray, valid: BoolArray, own: dict[str, FloatArray], own_window: int | None
    ) -> tuple[IntArray, dict[str, FloatArray]]:
        """The cuts that pass, in their new places, and their scores."""
        window = max(own_window or self._window, _SHARPEST_WINDOW)
        wide = self._evidence_for(window)
        edges = wide.scores(window)
        inside = np.concatenate(([False], valid[:-1] & valid[1:], [False]))
        around = _around(cuts, 1, len(valid))
        q = wide.q_values(window)[around].min(axis=1)
        strength = np.fmax.reduce(edges.strength[around], axis=1)
        passing = inside[cuts] & (q <= self._max_q) & (strength >= _LEAST_STRENGTH)
        kept = np.flatnonzero(passing & (self.contacts.valid.sum() >= _FEWEST_BINS))
        placed = self._placed(cuts[kept], inside)
        surest_first = np.lexsort((-strength[kept], q[kept]))
        flank = window
        if own_window:  # Such dips are separate boundaries, unless noise has split one in two.
            flank = max(window // 2, 2) if self.is_noisy(_ERROR_TO_FIND) else 2
        rows = surest_first[_stand_alone(placed[surest_first], wide, flank)]
        record(boundaries=_RULE.format(self._max_q))
        scores = {"q": q, "strength": strength, **own}
        return placed[rows], {name: values[kept[rows]] for name, values in scores.items()}

    def _placed(self, cuts: IntArray, inside: BoolArray) -> IntArray:
        """A wide window blurs a boundary, so the narrowest one that the noise allows places it."""
        window = self._narrowest_window(_SHARPEST_WINDOW, _WIDEST_PLACING_WINDOW, _ERROR_TO_PLACE)
        z = np.where(inside, self._evidence.scores(window).z, np.nan)
        around = _around(cuts, 2 if self.contacts.bins.bin_size <= _FINE_BIN_BP else 1, len(z) - 1)
        best = np.nan_to_num(z[around], nan=-np.inf).argmax(axis=1)
        return np.asarray(around[np.arange(len(cuts)), best])

    def _why_none(self) -> str:
        if len(self.contacts) < _FEWEST_BINS:
            return (
                f"The map has too few bins: {len(self.contacts)}, where {_FEWEST_BINS} are needed. "
                "Use smaller bins or a longer region."
            )
        few_measured = self.contacts.valid.sum() < _FEWEST_BINS
        if few_measured or self.is_noisy(_HOPELESS_ERROR):
            reads = self.contacts.reads_per_bin
            depth = "" if reads is None else f" ({reads:,.0f} per bin)"
            return f"The map has too few reads{depth} to show boundaries. Use larger bins."
        return "No boundary is stronger than noise and distance alone explain."


def caller[**Arguments, Called: Domains](
    sentence: str, *citations: Citation, **formerly: Any
) -> Callable[[Callable[Arguments, Called]], Callable[Arguments, Called]]:
    """`analysis` for a domain caller, with the help and the history of the settings of `Finish`."""
    formerly["refine"] = False
    described = analysis(sentence, *citations, findings=("boundaries",), formerly=formerly)
    return lambda function: described(documented_like(Finish)(function))


def with_a_boundary(domains: Domains) -> Domains:
    """Without the stretches that only gaps and the ends of the map limit, which are no domains."""
    kept = np.isin([domains.starts, domains.ends], domains.boundaries).any(axis=0)
    scores = {name: values[kept] for name, values in domains.scores.items()}
    return replace(domains, starts=domains.starts[kept], ends=domains.ends[kept], scores=scores)


def _stand_alone(cuts: IntArray, evidence: Evidence, window: int) -> BoolArray:
    """Which ``cuts``, given surest first, are more than the flank of a surer one.

    Every edge whose window reaches over a strong boundary passes the test. So a cut near a surer
    one must also show in a window that stops there, and neighboring edges are always one boundary.
    """
    room, alone = [window] * (len(evidence.ratios) + 1), np.zeros(len(cuts), bool)
    for row, cut in enumerate(cuts.tolist()):
        reach = room[cut]
        if reach == window or (reach > 1 and evidence.scores(reach).z[cut] >= _Z_BESIDE_SURER):
            alone[row] = True
            for near in range(max(cut - window, 0), min(cut + window, len(room))):
                room[near] = min(room[near], abs(near - cut))
    return alone


def _around(cuts: IntArray, reach: int, last: int) -> IntArray:
    """A row per cut: the edges within ``reach`` of it, the nearest first, so that they win ties."""
    steps = np.array(sorted(range(-reach, reach + 1), key=abs))
    return np.asarray(np.clip(cuts[:, None] + steps, 0, last))
