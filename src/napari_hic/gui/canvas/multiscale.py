"""Pictures as the lazy levels of a napari multiscale image."""

import math
from dataclasses import dataclass, field
from typing import Any

import napari.layers
import numpy as np
from napari.utils import Colormap
from napari.utils.notifications import show_warning

from napari_hic.gui.canvas.viewport import BP_PER_UNIT
from napari_hic.gui.napari_internals import SteerableImage
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.plots.color_scale import ColorScale
from napari_hic.plots.zoomable_map import Picture

_MOST_PIXELS_LOCKED = 3000**2
# A rotated view on a 4K screen, at the finest level that napari picks for it.
_MOST_PIXELS_READ = 12_000**2


@dataclass(frozen=True, eq=False)
class Level:
    """One bin size of a picture, which napari slices like an array.

    Every level is padded with NaN to the same length in bp: napari takes the ratio of two levels
    from their shapes, and would otherwise draw the coarse ones out of place.
    """

    picture: Picture
    bin_size: int
    scale: ColorScale
    _last_tile: dict[tuple[range, range], FloatArray] = field(default_factory=dict, init=False)
    """napari reads the same window again whenever another layer changes the world's extent."""

    dtype, ndim = np.dtype(np.float32), 2
    chunks = (256, 256)
    """A read is widened to whole chunks, so that small pans need no new one."""

    @property
    def shape(self) -> tuple[int, ...]:
        common = math.lcm(*self.picture.sizes)
        return tuple(len(bins) * common // self.bin_size for bins in self.picture.level(common))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __array__(self, dtype: Any = None, copy: Any = None) -> FloatArray:
        return self[()].astype(dtype or self.dtype, copy=False)

    def __getitem__(self, key: Any) -> FloatArray:
        keys = key if isinstance(key, tuple) else (key,)
        keys += (slice(None),) * (self.ndim - len(keys))
        picked = [range(length)[index] for length, index in zip(self.shape, keys, strict=True)]
        ranges = [at if isinstance(at, range) else range(at, at + 1) for at in picked]
        if math.prod(at.stop - at.start for at in ranges) > _MOST_PIXELS_READ:
            raise HicError("That would read too much of the map at once; zoom in first.")
        return self._tile(*ranges).reshape([len(at) for at in picked if isinstance(at, range)])

    def _tile(self, rows: range, columns: range) -> FloatArray:
        if (known := self._last_tile.get((rows, columns))) is not None:
            return known
        picture = self.picture
        tile = np.full((rows.stop - rows.start, columns.stop - columns.start), np.nan, np.float32)
        all_rows, all_columns = picture.level(self.bin_size)
        if tile.size and rows.start < len(all_rows) and columns.start < len(all_columns):
            window = all_rows[rows.start : rows.stop], all_columns[columns.start : columns.stop]
            try:
                shown = self.scale.shown(picture.values(*window))
            except HicError as error:  # napari reads while it draws, where nothing can be caught.
                show_warning(str(error))
                return tile[:: rows.step, :: columns.step]
            tile[: shown.shape[0], : shown.shape[1]] = shown
        self._last_tile.clear()
        return self._last_tile.setdefault((rows, columns), tile[:: rows.step, :: columns.step])


class Image(SteerableImage):
    """An image whose resolution control cannot ask for a whole fine level.

    napari derives a layer's type from its class's name, so the name must stay.
    """

    @property
    def locked_data_level(self) -> int | None:
        level: int | None = super().locked_data_level
        return level

    @locked_data_level.setter
    def locked_data_level(self, level: int | None) -> None:
        if level is not None and np.prod(self.level_shapes[level][-2:]) > _MOST_PIXELS_LOCKED:
            show_warning("That resolution is too large to show whole; zoom in to see it.")
            level = None
        napari.layers.Image.locked_data_level.fset(self, level)

    def get_status(self, position: Any = None, **_: Any) -> dict[str, str]:
        """Without napari's readout, whose kilobases and logarithms would mislead."""
        return dict(super().get_status(None), coordinates="", value=" ")  # "" would read "[empty]".


def placement(picture: Picture) -> dict[str, Any]:
    """The scale and translation that put bin edges on their genomic positions."""
    size = picture.sizes[0] / BP_PER_UNIT
    corner = [side.start / BP_PER_UNIT + size / 2 for side in (picture.rows, picture.columns)]
    return {"scale": [size, size], "translate": corner}


def napari_colormap(scale: ColorScale, name: str) -> Colormap:
    colors = scale.colormap(name)
    return Colormap(colors(np.linspace(0, 1, 64)), name=f"Hi-C {colors.name}")
