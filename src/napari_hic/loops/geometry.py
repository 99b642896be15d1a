"""The shapes that the loop caller lays on a map, which keep their size in bp at any bin size."""

from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray

NEAREST_DIAGONAL = 2
"""Nearer contacts are mostly artifacts of the ligation, and are left out."""

_SPREAD_BP, _INNER_BP, _OUTER_BP = 15_000, 30_000, 90_000


class Geometry(NamedTuple):
    """All in bins.

    Attributes
    ----------
    weights
        The Gaussian profile of a loop's core along one axis.
    inner, outer
        The background is more than ``inner`` and at most ``outer`` away from the pixel.
    first, last
        The nearest and the farthest diagonal that is tested.
    """

    weights: FloatArray
    inner: int
    outer: int
    first: int
    last: int

    @classmethod
    def of(cls, bin_size: int, reach_bp: int) -> "Geometry":
        radius = max(1, 3 * _SPREAD_BP // (2 * bin_size))
        offsets = np.arange(-radius, radius + 1) * bin_size / _SPREAD_BP
        inner, outer = max(1, _INNER_BP // bin_size), max(5, _OUTER_BP // bin_size)
        weights = np.exp(-0.5 * offsets**2).astype(np.float32)
        return cls(weights, inner, outer, inner + 3, reach_bp // bin_size)

    @property
    def width(self) -> int:
        """How many diagonals are read, from the main one on."""
        return self.last + 2 * self.outer + 1
