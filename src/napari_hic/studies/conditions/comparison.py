"""LocusTests: the tests of one kind of structure, in one condition against the reference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.studies.conditions.loci import Kind, LocusScores, boundary_peaks, boundary_spacing
from napari_hic.studies.conditions.moderated_test import (
    EstimatedChanges,
    estimate_changes,
    global_p,
    p_beyond,
)

DEFAULT_MIN_CHANGE = 0.1
NOT_DETECTED = "not detected"

_FEWEST_LOCI = 8
_VOUCHING_P = 0.01


@dataclass(frozen=True, eq=False)
class LocusTests:
    """The tested loci of all chromosomes, in order.

    Attributes
    ----------
    part, locus
        Per tested locus, which of the result's `LocusScores` holds it, and where.
    changes
        The estimates at those loci. Its amplitudes are NaN for the samples of other conditions.
    ratio, ratio_p
        The global change: how many times as strong the pattern is, and the p-value of that.
        Both are NaN without a pattern.
    too_few_reads
        How many loci could not be tested.
    p, q, called
        Per tested locus, at the result's ``max_q`` and ``min_change``.
    """

    kind: Kind
    condition: str
    part: IntArray
    locus: IntArray
    changes: EstimatedChanges
    ratio: float
    ratio_p: float
    too_few_reads: int
    p: FloatArray
    q: FloatArray
    called: BoolArray

    def calling(self, max_q: float, min_change: float) -> Self:
        """With the calls at these thresholds."""
        from scipy.stats import false_discovery_control  # It is slow to import.

        least, found = min_change * _unit(self.kind), self.changes
        p = p_beyond(least, found.change, found.se, found.degrees)
        weighted = np.minimum(p / self._weights(p), 1) if self.kind == "compartment" else p
        q = false_discovery_control(weighted) if len(p) > 1 else p
        return replace(self, p=p, q=q, called=(q < max_q) & (np.abs(found.change) >= least))

    def _weights(self, p: FloatArray) -> FloatArray:
        """Compartments change in stretches, so a bin beside one that changes alike is likelier to.

        They rest on the neighbors alone, and their mean is 1, as weighted rates of false
        discoveries need.
        """
        signs = np.sign(self.changes.change)
        is_alike = (np.diff(self.locus) == 1) & (np.diff(self.part) == 0) & (np.diff(signs) == 0)
        vouches = p < _VOUCHING_P
        weights = 1.0 + np.r_[0, is_alike & vouches[:-1]] + np.r_[is_alike & vouches[1:], 0]
        return np.asarray(weights / weights.mean())

    def verdict(self, row: int, sides: Sequence[str]) -> str:
        """What happened at a called locus. ``sides`` names its chromosome's compartments."""
        rises = bool(self.changes.change[row] > 0)
        if self.kind != "compartment":
            return "stronger" if rises else "weaker"
        toward, away = sides if rises else sides[::-1]
        before, after = self.changes.before[row], self.changes.after[row]
        switches = before < 0 < after if rises else after < 0 < before
        return f"{away} to {toward}" if switches else f"more {toward}"


def compare_scores(
    scores: Sequence[LocusScores], conditions: Sequence[str], kind: Kind, condition: str
) -> LocusTests | None:
    """Test over all chromosomes, without calls yet. None if too few loci can be learned from."""
    first, second = (np.array(conditions) == name for name in (conditions[0], condition))
    compared = first | second
    parts = {index: one for index, one in enumerate(scores) if one.kind == kind}
    if not parts:
        return None
    values = np.hstack([one.values[compared] for one in parts.values()])
    variances = np.hstack([one.variances[compared] for one in parts.values()])
    wanted = np.hstack([one.wanted for one in parts.values()])
    part = np.repeat(list(parts), [len(one.starts) for one in parts.values()])
    locus = np.hstack([np.arange(len(one.starts)) for one in parts.values()])
    known = np.isfinite(values).all(axis=0)
    if known.sum() < _FEWEST_LOCI:
        return None
    found = estimate_changes(values[:, known], variances[:, known], second[compared], _unit(kind))
    part, locus, tested = part[known], locus[known], wanted[known]
    if kind == "boundary":
        for index, one in parts.items():
            peaks = np.union1d(boundary_peaks(one, first), boundary_peaks(one, second))
            tested &= (part != index) | np.isin(locus, peaks)
        tested = _spaced(tested, part, locus, found, boundary_spacing(scores[0].bins.bin_size))
    amplitudes = np.full(len(conditions), np.nan)
    amplitudes[compared] = found.amplitudes
    per_locus = {name: getattr(found, name)[tested] for name in ("before", "after", "change", "se")}
    return LocusTests(
        kind,
        condition,
        part[tested],
        locus[tested],
        found._replace(**per_locus, amplitudes=amplitudes),
        ratio=float(amplitudes[second].mean()),
        ratio_p=global_p(found.amplitudes, second[compared]),
        too_few_reads=int((wanted & ~known).sum()),
        p=np.ones(tested.sum()),
        q=np.ones(tested.sum()),
        called=np.zeros(tested.sum(), bool),
    )


def _unit(kind: Kind) -> int:
    """Compartment scores range about twice as widely as the others, and so does their noise."""
    return 2 if kind == "compartment" else 1


def _spaced(
    peaks: BoolArray, part: IntArray, edges: IntArray, found: EstimatedChanges, spacing: int
) -> BoolArray:
    """Of peaks that are too close to be two boundaries, keep the one with the smaller p.

    That p is at the default minimum change, so the same loci are tested at any other.
    """
    rows, kept = np.flatnonzero(peaks), np.zeros(len(peaks), bool)
    p = p_beyond(DEFAULT_MIN_CHANGE, found.change[rows], found.se[rows], found.degrees)
    taken: set[tuple[int, int]] = set()
    for row in rows[np.argsort(p, kind="stable")]:
        index, edge = int(part[row]), int(edges[row])
        if (index, edge) not in taken:
            kept[row] = True
            taken.update((index, near) for near in range(edge - spacing + 1, edge + spacing))
    return kept
