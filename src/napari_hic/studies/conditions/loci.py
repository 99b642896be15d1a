"""The kinds of structure that are compared, and each sample's scores at their loci."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, true_runs
from napari_hic.model.bins import Bins

Kind = Literal["boundary", "domain", "compartment", "core"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PLURALS = dict(zip(KINDS, ("boundaries", "domains", "compartments", "cores"), strict=True))

_WINDOW_BP = 400_000
_WINDOW_BINS = (5, 20)
_LEAST_PROMINENCE = 0.2


@dataclass(frozen=True, eq=False)
class LocusScores:
    """Each sample's scores at the loci of one kind on one chromosome.

    Attributes
    ----------
    starts, ends
        Per locus, in bins. A boundary lies at the left edge of its bin.
    values, variances
        Samples × loci: the score in log2, and its counting variance. NaN means too few reads.
    wanted
        False for the loci that are only there to learn the trend and the noise from.
    members
        For cores, the locus that each bin belongs to, or −1.
    sides
        For compartments, what a positive and a negative score are called.
    """

    kind: Kind
    bins: Bins
    starts: IntArray
    ends: IntArray
    values: FloatArray
    variances: FloatArray
    wanted: BoolArray
    members: IntArray | None = None
    sides: tuple[str, ...] = ()

    def stretches(self, locus: int) -> list[tuple[int, int]]:
        """The start and end in bp of each unbroken part of a locus."""
        start, end = self.starts[locus], self.ends[locus]
        inside = (
            np.ones(end - start, bool) if self.members is None else self.members[start:end] == locus
        )
        starts, ends = (self.bins.position(start + edges).tolist() for edges in true_runs(inside))
        return list(zip(starts, ends, strict=True))

    def painted(self) -> FloatArray:
        """Samples × bins: the score of the smallest locus that holds each bin, or NaN."""
        holder = self.members
        if holder is None:
            holder, shown = np.full(len(self.bins), -1), np.flatnonzero(self.wanted)
            for locus in shown[np.argsort((self.starts - self.ends)[shown], kind="stable")]:
                holder[self.starts[locus] : self.ends[locus]] = locus
        return np.pad(self.values, ((0, 0), (0, 1)), constant_values=np.nan)[:, holder]


class Untested(NamedTuple):
    """Why a kind could not be scored on a chromosome. The reason ends a sentence."""

    kind: Kind
    chrom: str
    reason: str


def boundary_window(bin_size: int) -> int:
    """The bins on each side of an edge that its score looks at."""
    return int(np.clip(round(_WINDOW_BP / bin_size), *_WINDOW_BINS))


def boundary_spacing(bin_size: int) -> int:
    """Boundaries that are fewer bins apart than this are one."""
    return -(-boundary_window(bin_size) // 2)


def weighted_mean(values: FloatArray, variances: FloatArray) -> FloatArray:
    """Over the samples, weighted by their precision."""
    return np.asarray((values / variances).sum(axis=0) / (1 / variances).sum(axis=0))


def boundary_peaks(scores: LocusScores, samples: BoolArray | slice = slice(None)) -> IntArray:
    """The edges where the mean boundary score of these samples peaks."""
    from scipy.signal import find_peaks  # It is slow to import.

    mean = weighted_mean(scores.values[samples], scores.variances[samples])
    known = np.flatnonzero(np.isfinite(mean))
    if not len(known):
        return known
    bridged = np.interp(np.arange(len(mean)), known, mean[known])
    spacing = boundary_spacing(scores.bins.bin_size)
    peaks = find_peaks(bridged, prominence=_LEAST_PROMINENCE, distance=spacing)[0]
    return np.intersect1d(peaks, known)
