"""The points of a plot that a front end can make answer the mouse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from napari_hic.model.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Hotspots:
    """Per point: its data coordinates on ``axes``, its hover text, and what a click on it means."""

    axes: Axes
    xy: FloatArray
    texts: Sequence[str]
    values: Sequence[Any]
    radius_pixels: float = 20

    def nearest(self, x_pixel: float, y_pixel: float) -> int | None:
        """The index of the point at a position on the figure, if there is one."""
        if not len(self.values):
            return None
        distances = np.hypot(*(self.axes.transData.transform(self.xy) - (x_pixel, y_pixel)).T)
        index = int(np.nan_to_num(distances, nan=np.inf).argmin())
        return index if distances[index] <= self.radius_pixels else None
