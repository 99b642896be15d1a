"""Correlations: between the bins of one map (Pearson), and between two maps (HiCRep)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge
from scipy import sparse

from napari_hic.matrix.decay import observed_over_expected
from napari_hic.matrix.dense_walks import product
from napari_hic.matrix.normalize import balances_first
from napari_hic.matrix.thinning import require_counts, subsample
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.region import chrom_key, format_length
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import derived_seed
from napari_hic.model.runtime.parameters import Length, Seed
from napari_hic.model.runtime.progress import check_cancelled, report
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

YANG = Citation("Yang et al. 2017", "Genome Res. 27:1939", "10.1101/gr.220640.117")
# A spread below this share of the values is left over from rounding and balancing.
_FLAT = 1e-5
_USUAL_RADIUS_BP = 250_000
_USUAL_DISTANCE_BP = 5_000_000
_FEWEST_DIAGONALS_BY_DEFAULT = 5
_STRIP_ROWS = 128


@dataclass(frozen=True, eq=False)
class Reproducibility(BinnedResult):
    """HiCRep's stratum-adjusted correlation (``score``), and its parts at each distance.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    score
        The correlation, from −1 to 1. Replicates come near 1.
    distances_bp, correlations, weights
        For each distance, the correlation of the two maps there and its weight in the score.
    """

    bins: Bins
    score: float
    distances_bp: IntArray
    correlations: FloatArray
    weights: FloatArray

    def __float__(self) -> float:
        return self.score

    @property
    def summary(self) -> str:
        return (
            f"The stratum-adjusted correlation (HiCRep) is {self.score:.3f}, "
            f"over distances up to {format_length(self.distances_bp[-1])}."
        )

    def to_frame(self) -> "pd.DataFrame":
        """distance (bp), correlation and weight: a row per diagonal."""
        return table(distance=self.distances_bp, correlation=self.correlations, weight=self.weights)


@balances_first
@analysis("The rows of observed over expected contacts were correlated")
def pearson_map(contacts: ContactMap) -> ContactMap:
    """The correlation between every two bins' rows of observed over expected contacts.

    Returns
    -------
    ContactMap
        A map of correlations from −1 to 1, in which compartments show as a checkerboard.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.pearson_map(balanced).to_dense().shape
    (200, 200)
    """
    if contacts.reach is not None:
        raise HicError("A Pearson map needs all distances, but this map holds only a band.")
    require_memory(24 * len(contacts) ** 2, "A Pearson map", contacts.bins)
    valid = contacts.valid
    rows = observed_over_expected(contacts).to_dense()
    for row in rows:
        check_cancelled()
        mean = row.sum() / max(np.count_nonzero(valid), 1)
        row -= mean * valid
        spread = np.linalg.norm(row)
        row *= 1 / spread if spread > _FLAT * mean * np.sqrt(len(row)) else 0
    correlations = product(rows, rows.T, symmetric=True)
    del rows
    return contacts.with_dense(np.clip(correlations, -1, 1, out=correlations), "signed")


@analysis(f"The maps were compared by HiCRep's stratum-adjusted correlation ({YANG})", YANG)
def hicrep(
    first: ContactMap,
    second: ContactMap,
    *,
    radius: Annotated[int, Ge(0)] | None = None,
    max_distance: Length | None = None,
    match_depth: bool = False,
    seed: Seed = 0,
) -> Reproducibility:
    """How alike two maps are, apart from the fall with distance (HiCRep, Yang et al. 2017).

    Parameters
    ----------
    radius
        Each cell is first averaged with those within this many bins (HiCRep's h). Unless it is
        set, the number of bins in 250 kb.
    max_distance
        The longest distance compared. Unless it is set, 5 Mb, or five bins if that is more.
    match_depth
        Subsample the deeper map to the other's number of reads.
    seed
        Chooses the reads, if the depths are matched.

    Returns
    -------
    Reproducibility
        The correlation as ``score``, which is near 1 for replicates, and its parts by distance.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> first, second = hic.split_reads(counts)
    >>> round(hic.hicrep(first, second).score, 1)
    1.0
    """
    bins = first.bins
    if not same_bins(bins, second.bins):
        raise HicError(f"The maps must have the same bins, but are of {bins} and {second.bins}.")
    radius = _usual_radius(bins) if radius is None else radius
    max_distance = usual_distance(bins) if max_distance is None else max_distance
    record(radius=radius, max_distance=max_distance)
    if match_depth:
        first, second = _at_equal_depth(first, second, seed)
    return _correlation(bins, _moments([first, second], radius, max_distance)[0], max_distance)


def similarities(maps: Sequence[ContactMap]) -> FloatArray:
    """Maps × maps: `hicrep` of every two on the same bins, over the bins that none has masked."""
    bins, scores = maps[0].bins, np.ones((len(maps), len(maps)))
    distance = usual_distance(bins)
    pairs = combinations(range(len(maps)), 2)
    for (i, j), moments in zip(pairs, _moments(maps, _usual_radius(bins), distance), strict=True):
        scores[i, j] = scores[j, i] = _correlation(bins, moments, distance).score
    return scores


def usual_distance(bins: Bins) -> int:
    """The longest distance that HiCRep compares, unless it is told another."""
    return max(_USUAL_DISTANCE_BP, _FEWEST_DIAGONALS_BY_DEFAULT * bins.bin_size)


def _usual_radius(bins: Bins) -> int:
    return min(int(_USUAL_RADIUS_BP / bins.bin_size + 0.5), len(bins) // 10)


def _correlation(bins: Bins, moments: FloatArray, max_distance: int) -> Reproducibility:
    cells, x, y, xx, yy, xy = moments
    spread_x, spread_y = xx - x * x / np.maximum(cells, 1), yy - y * y / np.maximum(cells, 1)
    varies_x, varies_y = spread_x > _FLAT**2 * xx, spread_y > _FLAT**2 * yy
    used, both = varies_x | varies_y, varies_x & varies_y
    if not both.any():
        raise HicError(
            f"These maps have too few distinct contacts within {format_length(max_distance)} "
            "to be correlated."
        )
    correlations = np.zeros(len(cells))
    correlations[both] = (xy - x * y / np.maximum(cells, 1))[both] / np.sqrt(
        spread_x[both] * spread_y[both]
    )
    correlations = np.clip(correlations[used], -1, 1)
    # A diagonal weighs its n cells times the variance of their scaled ranks, (1 + 1/n) / 12.
    weights = (cells[used] + 1) / (cells[used] + 1).sum()
    score = float(np.clip(correlations @ weights, -1, 1))
    return Reproducibility(bins, score, np.flatnonzero(used) * bins.bin_size, correlations, weights)


def same_bins(first: Bins, second: Bins) -> bool:
    """Whether bins agree, but for the chromosome's spelling and the length of the last bin."""
    grids = {(chrom_key(b.chrom), b.start, b.bin_size, len(b)) for b in (first, second)}
    return len(grids) == 1


def _at_equal_depth(first: ContactMap, second: ContactMap, seed: int) -> list[ContactMap]:
    maps = [first, second]
    for contacts in maps:
        require_counts(contacts, "Matching the depths")
    reads = [contacts.upper.data.sum() for contacts in maps]
    if min(reads) > 0:
        deeper = int(np.argmax(reads))
        # The other map may be a subsample under this very seed, and would share its noise.
        fraction, seed = min(reads) / max(reads), derived_seed(seed, 0)
        maps[deeper] = subsample(maps[deeper], fraction=fraction, seed=seed)
    return maps


def _moments(maps: Sequence[ContactMap], radius: int, max_distance: int) -> FloatArray:
    """Per pair and diagonal, over the cells where either has contact: n, Σx, Σy, Σx², Σy², Σxy."""
    first, size = maps[0], len(maps[0])
    valid, radius = np.all([one.valid for one in maps], axis=0), min(radius, size)
    width = min(max_distance // first.bins.bin_size + 1, *(one.reach or size for one in maps))
    height = max(_STRIP_ROWS, 2 * radius)
    strip_cells = (height + 2 * radius) * (height + width + 2 * radius)
    require_memory(8 * (4 + len(maps)) * min(strip_cells, size**2), "Comparing maps", first.bins)
    neighbors = _window_sums(valid.astype(np.float64)[None], radius)[0]
    shares = valid / np.maximum(neighbors, 1)
    moments = np.zeros((comb(len(maps), 2), 6, width))
    for top in range(0, size, height):
        report("Comparing", top, size)
        start, bottom = max(top - radius, 0), min(top + height, size)
        rows, columns = slice(start, bottom + radius), slice(start, bottom + width + radius)
        smoothed = [
            _box_sums(contacts.upper[rows, columns], valid[columns], radius, width)
            * np.outer(shares[rows], shares[columns])
            for contacts in maps
        ]
        for (x, y), own in zip(combinations(smoothed, 2), moments, strict=True):
            _add_moments(x, y, top - start, bottom - start, own)
    return moments


def _box_sums(strip: sparse.csr_array, valid: BoolArray, radius: int, width: int) -> FloatArray:
    """As in the hicrep package, only diagonals 1 to ``width`` − 1 of one triangle are summed."""
    cells = np.tril(np.triu(strip.toarray(), 1), width - 1) * np.outer(
        valid[: strip.shape[0]], valid
    )
    return _window_sums(_window_sums(cells, radius).T, radius).T


def _window_sums(values: FloatArray, radius: int) -> FloatArray:
    """Along each row. Unlike a running sum, this gives exactly 0 for a window of zeros."""
    if radius == 0:
        return values
    totals = np.cumsum(np.pad(values, ((0, 0), (radius + 1, radius))), axis=1)
    return totals[:, 2 * radius + 1 :] - totals[:, : -2 * radius - 1]


@kernel
def _add_moments(x: FloatArray, y: FloatArray, first: int, stop: int, moments: FloatArray) -> None:
    for i in range(first, stop):
        for distance in range(1, min(moments.shape[1], x.shape[1] - i)):
            a, b = x[i, i + distance], y[i, i + distance]
            moments[0, distance] += a != 0 or b != 0
            moments[1, distance] += a
            moments[2, distance] += b
            moments[3, distance] += a * a
            moments[4, distance] += b * b
            moments[5, distance] += a * b
