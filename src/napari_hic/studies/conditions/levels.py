"""The level of a set of cells: log2 of observed over expected contacts, with its counting noise."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.runtime.parallel import parallel_map
from napari_hic.model.upper_triangle import band_of
from napari_hic.studies.conditions.expected import Expected, Product

_FEWEST_EXPECTED_READS = 5

_Sums = Callable[[Product, sparse.csr_array | None], FloatArray]
"""Per set of cells, the sum of a product, times a map's counts if one is given."""


class Levels(NamedTuple):
    """Samples × sets. Both are NaN where a sample has too few reads."""

    values: FloatArray
    variances: FloatArray


def boundary_levels(maps: Sequence[sparse.csr_array], expected: Expected, window: int) -> Levels:
    """At the left edge of each bin: the level beside the edge, minus the level across it."""
    size = len(expected.valid)

    def sums(product: Product, upper: sparse.csr_array | None) -> FloatArray:
        band = product.band(2 * window)
        if upper is not None:
            band *= band_of(upper, 2 * window)
        reached = np.pad(band.cumsum(axis=1), ((window, window), (0, 0)))
        beside, across = np.zeros((2, size))
        for step in range(window):
            left, right = reached[window - 1 - step :][:size], reached[window + step :][:size]
            beside += left[:, step] + right[:, window - 1 - step]
            across += left[:, step + window] - left[:, step]
        return np.array([beside, across])

    return _first_minus_second(_levels(maps, expected, sums, "Scoring boundaries"))


def compartment_levels(
    maps: Sequence[sparse.csr_array],
    expected: Expected,
    sides: tuple[BoolArray, BoolArray],
    nearest: int,
    starts: IntArray,
) -> Levels:
    """Per run of bins from ``starts``: its level with the first side, minus that with the second.

    Only contacts from ``nearest`` bins away count.
    """
    size = len(expected.valid)
    far = Product(np.ones(size), (np.arange(size) >= nearest).astype(np.float64))

    def sums(product: Product, upper: sparse.csr_array | None) -> FloatArray:
        product *= far
        rows = [
            product.row_sums(side) if upper is None else product.sums_with(upper, side)[0]
            for side in sides
        ]
        return np.asarray(np.add.reduceat(rows, starts, axis=1))

    return _first_minus_second(_levels(maps, expected, sums, "Scoring compartments"))


def inside_levels(
    maps: Sequence[sparse.csr_array], expected: Expected, groups: Sequence[IntArray], stage: str
) -> Levels:
    """Per group of bins, which are sorted: the level of the cells between its members."""
    members = np.concatenate([np.zeros(0, np.int64), *groups])
    starts = np.cumsum([0, *map(len, groups)])

    def sums(product: Product, upper: sparse.csr_array | None) -> FloatArray:
        given = members, starts, product.by_bin, product.by_distance
        if upper is None:
            return _sum_inside(*given)
        return _sum_counts_inside(*given, upper.indptr, upper.indices, upper.data)

    return _levels(maps, expected, sums, stage)


def _levels(
    maps: Sequence[sparse.csr_array], expected: Expected, sums: _Sums, stage: str
) -> Levels:
    weights = expected.weights

    def of_sample(index: int) -> tuple[FloatArray, FloatArray]:
        ratio = weights / expected.counts[index]
        return sums(ratio, maps[index]), sums(ratio * weights, None)

    total = sums(weights, None)
    found = np.array(list(parallel_map(of_sample, range(len(maps)), stage=stage)))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, per_read = found[:, 0] / total, found[:, 1] / total**2
        mean = (ratio / per_read).sum(axis=0) / (1 / per_read).sum(axis=0)
        per_read[~(mean / per_read >= _FEWEST_EXPECTED_READS)] = np.nan
        return Levels(np.log2(ratio + per_read / 2), per_read / (mean * np.log(2) ** 2))


def _first_minus_second(pairs: Levels) -> Levels:
    return Levels(pairs.values[:, 0] - pairs.values[:, 1], pairs.variances.sum(axis=1))


@kernel
def _sum_inside(
    members: IntArray, starts: IntArray, by_bin: FloatArray, by_distance: FloatArray
) -> FloatArray:
    sums = np.zeros(len(starts) - 1)
    for group in range(len(sums)):
        own = members[starts[group] : starts[group + 1]]
        for at, i in enumerate(own):
            row = 0.0
            for j in own[at:]:
                row += by_bin[j] * by_distance[j - i]
            sums[group] += by_bin[i] * row
    return sums


@kernel
def _sum_counts_inside(
    members: IntArray,
    starts: IntArray,
    by_bin: FloatArray,
    by_distance: FloatArray,
    row_starts: IntArray,
    columns: IntArray,
    data: FloatArray,
) -> FloatArray:
    sums, inside = np.zeros(len(starts) - 1), np.zeros(len(by_bin))
    for group in range(len(sums)):
        own = members[starts[group] : starts[group + 1]]
        for i in own:
            inside[i] = by_bin[i]
        for i in own:
            for at in range(row_starts[i], row_starts[i + 1]):
                j = columns[at]
                if j > own[-1]:
                    break
                sums[group] += data[at] * inside[i] * inside[j] * by_distance[j - i]
        for i in own:
            inside[i] = 0
    return sums
