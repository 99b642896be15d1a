"""One map's image layer, with its picture and colors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from napari.utils.colormaps import AVAILABLE_COLORMAPS

from napari_hic.gui.canvas.multiscale import Level, napari_colormap, placement
from napari_hic.gui.state.view import View
from napari_hic.io.figures.picture import PictureRequest
from napari_hic.model.arrays import FloatArray
from napari_hic.plots.color_scale import ColorScale
from napari_hic.plots.zoomable_map import BlankPicture, Picture

_CONTRAST_SLACK = 2
_COLORS_KEPT = 256


class MapLayer:
    """``layer`` shows ``picture``, which was or is being made for ``request``.

    Attributes
    ----------
    next_colors
        For the next picture: any of limits, gamma and napari_colormap.
    held
        The scale whose limits the user set. They hold for further pictures in the same units.
    """

    def __init__(self, layer: Any, picture: Picture) -> None:
        self.layer, self.picture = layer, picture
        self.request: PictureRequest | None = None
        self.next_colors: Mapping[str, Any] = {}
        self.held: ColorScale | None = None
        self._drawn, self._floored = picture, picture.scale
        self._own_colors = picture.scale.colormap(View.colormap).name, layer.colormap.name

    @property
    def has_own_colormap(self) -> bool:
        """False if the user picked another in napari's controls."""
        return bool(self.layer.colormap.name == self._own_colors[1])

    @property
    def scale(self) -> ColorScale:
        """With the limits, gamma and colors that the layer has now."""
        low, high = map(float, self.layer.contrast_limits)
        scale = replace(self.picture.scale, low=low, high=high, gamma=float(self.layer.gamma))
        if self.has_own_colormap:
            return scale
        colors = self.layer.colormap.map(np.linspace(0, 1, _COLORS_KEPT))
        return replace(scale, colors=tuple(map(tuple, colors.tolist())))

    def draw(self, affine: FloatArray, colormap: str) -> None:
        picture = self.picture
        if not np.array_equal(self.layer.affine.affine_matrix, affine):
            self.layer.affine = affine
        is_new = picture is not self._drawn
        if is_new:
            self._fill(self._first_scale())
        if isinstance(picture, BlankPicture):
            return
        if (wanted := picture.scale.colormap(colormap).name) != self._own_colors[0]:
            self.layer.colormap = napari_colormap(picture.scale, colormap)
            self._own_colors = wanted, self.layer.colormap.name
        if is_new:
            given, self.next_colors = self.next_colors, {}
            self.layer.gamma = given.get("gamma", self.layer.gamma)
            if given.get("napari_colormap") in AVAILABLE_COLORMAPS:
                self.layer.colormap = given["napari_colormap"]

    def set_limits(self, scale: ColorScale) -> None:
        # Empty cells were given a value under the lower limit, and must stay under it.
        if scale.log and scale.low < self._floored.low - _CONTRAST_SLACK:
            self._fill(scale)
        slack = _CONTRAST_SLACK * (1 if scale.log else scale.high - scale.low)
        self.layer.contrast_limits_range = (scale.low - slack, scale.high + slack)
        self.layer.contrast_limits = (scale.low, scale.high)

    def color_like(self, other: "MapLayer") -> None:
        if list(self.layer.contrast_limits) != list(other.layer.contrast_limits):
            self.set_limits(other.scale)
        for name in ("gamma", "colormap"):
            if getattr(self.layer, name) != getattr(other.layer, name):
                setattr(self.layer, name, getattr(other.layer, name))

    def _first_scale(self) -> ColorScale:
        scale, held = self.picture.scale, self.held
        if isinstance(self.picture, BlankPicture):
            return scale
        limits = self.next_colors.get("limits")
        if held and (held.label, held.log) == (scale.label, scale.log):
            limits = limits or (held.low, held.high)
        return replace(scale, low=limits[0], high=limits[1]) if limits else scale

    def _fill(self, scale: ColorScale) -> None:
        layer, picture = self.layer, self.picture
        self._drawn, self._floored = picture, scale
        visible, layer.visible = layer.visible, False  # Or each change would read the map again.
        layer.data = [Level(picture, size, scale) for size in picture.sizes]
        for name, value in placement(picture).items():
            setattr(layer, name, value)
        # napari keeps the corners of the last window, which belong to another level.
        layer.corner_pixels = np.array([[0, 0], layer.level_shapes[-1] - 1])
        self.set_limits(scale)
        layer.visible = visible
