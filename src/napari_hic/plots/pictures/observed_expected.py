"""Observed over expected, at the levels finer than the one that it was computed for."""

from dataclasses import dataclass

import numpy as np

from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.plots.zoomable_map import Picture, distances

# Beyond this many coarse bins the fall with distance is smooth enough to interpolate.
_MEASURED_COARSE_BINS = 4
_WINDOWS, _ROWS_PER_WINDOW = 24, 64


@dataclass(frozen=True, eq=False, kw_only=True)
class SharpenedPicture(Picture):
    """``coarse`` at its own levels, and at finer ones ``observed`` over the mean at its distance.

    ``expected`` has, by fine bin size, distances in bp and the means there.
    """

    coarse: Picture
    observed: Picture
    expected: dict[int, tuple[FloatArray, FloatArray]]

    @classmethod
    def of(cls, coarse: Picture, observed: Picture, means: FloatArray) -> "SharpenedPicture":
        """``means`` are those of ``observed`` at each distance in ``coarse``'s finest bins."""
        step = coarse.sizes[0]
        finer = [size for size in observed.sizes if size < step and step % size == 0]
        return cls(
            rows=coarse.rows,
            columns=coarse.columns,
            sizes=(*finer, *coarse.sizes),
            unfitted_scale=coarse.unfitted_scale,
            coarse=coarse,
            observed=observed,
            expected={size: _expected(observed, size, means, step) for size in finer},
        )

    def values(self, rows: Bins, columns: Bins) -> FloatArray:
        if rows.bin_size not in self.expected:
            return self.coarse.values(rows, columns)
        means = np.interp(np.abs(distances(rows, columns)), *self.expected[rows.bin_size])
        return np.asarray(self.observed.values(rows, columns) / np.where(means > 0, means, np.inf))

    def count(self, row: Bins, column: Bins) -> float:
        return self.observed.count(row, column)

    def density(self, distance_bp: float) -> float:
        return self.observed.density(distance_bp)


def _expected(
    observed: Picture, size: int, means: FloatArray, step: int
) -> tuple[FloatArray, FloatArray]:
    """Short distances are measured in windows along the diagonal, to spare reading all of it."""
    bins, reach = observed.level(size)[0], _MEASURED_COARSE_BINS * step // size
    sums, pairs = np.zeros((2, reach))
    for first in range(0, len(bins), max(len(bins) // _WINDOWS, _ROWS_PER_WINDOW)):
        window = (
            bins[first : first + _ROWS_PER_WINDOW],
            bins[first : first + _ROWS_PER_WINDOW + reach],
        )
        values, steps = observed.values(*window), distances(*window) // size
        known = np.isfinite(values) & (steps >= 0) & (steps < reach)
        sums += np.bincount(steps[known], values[known], reach)
        pairs += np.bincount(steps[known], minlength=reach)
    near = np.flatnonzero(sums)
    far = np.arange(_MEASURED_COARSE_BINS if len(near) else 0, len(means))
    return np.append(near * size, far * step), np.append(sums[near] / pairs[near], means[far])
