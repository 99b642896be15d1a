"""Keeps an image layer in step with each map."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import napari.layers
import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.gui.canvas.map_picture import PictureRequest, first_picture, make_picture
from napari_hic.gui.canvas.multiscale import Image, Level, napari_colormap, placement
from napari_hic.gui.canvas.viewport import Viewport
from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.napari_internals import name_slider
from napari_hic.gui.state.open_maps import OpenMap
from napari_hic.gui.state.workspace import View, Workspace
from napari_hic.model.region import Region
from napari_hic.plots.color_scale import MASKED_COLOR, ColorScale
from napari_hic.plots.zoomable_map import BlankPicture, Picture, blank

METADATA_KEY = "hic"
"""Under this key a layer's metadata holds the OpenMap or the result that it shows."""

_CONTRAST_SLACK = 2
_ADOPTION_MILLISECONDS = 60


def map_layer_data(shown: OpenMap, picture: Picture) -> tuple[list[Level], dict[str, Any], str]:
    """A map as the layer data that napari takes from a reader."""
    scale, chrom = picture.scale, picture.rows.chrom

    def picture_of(frame: int) -> Picture:
        one_cell = replace(shown, frames=(shown.frames[frame],))
        return picture if isinstance(picture, BlankPicture) else first_picture(one_cell, chrom)

    settings = {
        "name": shown.name,
        "multiscale": True,
        "rgb": False,
        "colormap": napari_colormap(scale, View.colormap),
        "contrast_limits": (scale.low, scale.high),
        "metadata": {METADATA_KEY: shown},
        **placement(picture, stacked=shown.is_stack),
    }
    return _levels(shown, picture, picture_of, upper_only=False), settings, "image"


def _levels(
    shown: OpenMap, picture: Picture, picture_of: Callable[[int], Picture], *, upper_only: bool
) -> list[Level]:
    stack = (len(shown.frames), lru_cache(4)(picture_of)) if shown.is_stack else (0, None)
    return [Level(picture, size, upper_only, *stack) for size in picture.sizes]


@dataclass(eq=False)
class _Shown:
    layer: Any
    picture: Picture
    request: PictureRequest | None = None
    ready: bool = False
    look: tuple[Any, ...] = ()
    limits: dict[str, Any] = field(default_factory=dict)


class MapLayers(QObject):
    """``redrawn`` fires when the chosen map's picture or colors change."""

    redrawn = Signal()

    def __init__(
        self, viewer: Viewer, workspace: Workspace, viewport: Viewport, runner: Runner
    ) -> None:
        super().__init__(workspace)
        self._viewer, self._workspace = viewer, workspace
        self._viewport, self._runner = viewport, runner
        self._shown: dict[OpenMap, _Shown] = {}
        self._chosen = "", ""
        self._updating = False
        # Layers that a reader adds are adopted once napari has added and drawn them.
        self._adoption = QTimer(self, interval=_ADOPTION_MILLISECONDS, singleShot=True)
        self._adoption.timeout.connect(self._adopt)
        self._added = QTimer(self, interval=0, singleShot=True)
        self._added.timeout.connect(self._adoption.start)
        self._added.start()
        viewer.layers.events.inserted.connect(self._on_inserted)
        viewer.layers.events.removed.connect(self._on_removed)
        viewer.dims.events.current_step.connect(self._on_step)

    @property
    def is_adopting(self) -> bool:
        return bool(self._added.isActive() or self._adoption.isActive())

    @property
    def layer(self) -> Any:
        """The chosen map's layer, or None."""
        shown = self._workspace.map and self._shown.get(self._workspace.map)
        return shown.layer if shown else None

    @property
    def request(self) -> PictureRequest | None:
        """What the chosen map's layer shows, or is about to."""
        shown = self._workspace.map and self._shown.get(self._workspace.map)
        return shown.request if shown else None

    @property
    def picture(self) -> Picture | None:
        """The chosen map's picture: for a stack, that of the cell in view."""
        if self.layer is None:
            return None
        level: Level = self.layer.data[0]
        if level.picture_of is None:
            return level.picture
        return level.picture_of(min(self._workspace.view.frame, level.frames - 1))

    @property
    def scale(self) -> ColorScale | None:
        """The chosen map's color scale, with the limits that its layer has now."""
        if self.layer is None:
            return None
        low, high = self.layer.contrast_limits
        level: Level = self.layer.data[0]
        return replace(level.picture.scale, low=low, high=high)

    def fit_colors(self) -> None:
        """Fit the contrast to what is in view."""
        picture, scale = self.picture, self.scale
        if picture is None or scale is None:
            return
        columns = self._viewport.visible(picture.columns)
        rows = columns if picture.rows == picture.columns else picture.rows
        size = picture.sizes[self.layer.data_level]
        if (window := picture.window(rows, columns, size)) is not None:
            _set_limits(self.layer, scale.fitted(picture.values(*window)))

    def keep_limits(self, low: float, high: float) -> None:
        """Give the picture that is on its way these limits, in place of fitted ones."""
        if (chosen := self._workspace.map) is not None:
            self._shown[chosen].limits = {"low": low, "high": high}

    def refresh(self) -> None:
        if self._updating:
            return
        self._updating = True
        try:
            self._match_layers_to_maps()
            self._show_only_the_chosen()
            for shown_map, shown in self._shown.items():
                self._update(shown_map, shown)
            if any(shown_map.is_stack for shown_map in self._shown):
                name_slider(self._viewer, "cell")
                self._viewer.dims.set_current_step(-3, self._workspace.view.frame)
        finally:
            self._updating = False
        # Masked bins are transparent, so they show this whichever color map the user picks.
        self._viewer.canvas.background_color_override = MASKED_COLOR if self._shown else None
        self.redrawn.emit()

    def _match_layers_to_maps(self) -> None:
        maps = list(self._workspace.maps.values())
        for gone in [shown_map for shown_map in self._shown if shown_map not in maps]:
            self._stop_drawing(gone)
            shown, heir = self._shown.pop(gone), self._workspace.maps.get(gone.name)
            if heir is not None and heir.is_stack == gone.is_stack:
                self._shown[heir], shown.layer.metadata = shown, {METADATA_KEY: heir}
            else:
                self._viewer.layers.remove(shown.layer)
        for new in (shown_map for shown_map in maps if shown_map not in self._shown):
            picture = blank(self._placeholder_region(new))
            data, settings, _ = map_layer_data(new, picture)
            layer = Image(data, **settings)
            self._follow(new, layer, picture)
            self._viewer.layers.insert(len(self._shown) - 1, layer)

    def _show_only_the_chosen(self) -> None:
        """A map under another would show through its masked bins."""
        chosen = self._workspace.view.map, self._workspace.view.compared_with
        if chosen != self._chosen:
            self._chosen = chosen
            for shown_map, shown in self._shown.items():
                shown.layer.visible = shown_map.name == chosen[0]
            if self.layer is not None:
                self._viewer.layers.selection.active = self.layer  # For its contrast slider.

    def _update(self, shown_map: OpenMap, shown: _Shown) -> None:
        request = PictureRequest.of(self._workspace, shown_map)
        if request is not None and shown_map.is_stack:
            request = request.of_frame(0)  # The other cells are read as the slider reaches them.
        if request != shown.request:
            shown.request, shown.ready = request, False
            self._stop_drawing(shown_map)
            regions = request.regions if request else (self._placeholder_region(shown_map),) * 2
            if request is None or regions != (shown.picture.rows, shown.picture.columns):
                shown.picture = blank(*regions)
        if request is not None and shown.layer.visible and not shown.ready:
            shown.ready = True
            done = partial(self._on_picture, shown)
            job = Job("Drawing the map", partial(make_picture, request), done, map=shown_map.name)
            self._runner.start(f"draw {shown_map.name}", job)
        self._draw(shown_map, shown)

    def _stop_drawing(self, shown_map: OpenMap) -> None:
        self._runner.cancel(lambda slot, _: slot == f"draw {shown_map.name}")

    def _on_picture(self, shown: _Shown, picture: Picture) -> None:
        shown.picture = picture
        self.refresh()

    def _draw(self, shown_map: OpenMap, shown: _Shown) -> None:
        layer, picture, request = shown.layer, shown.picture, shown.request
        viewport, colormap = self._viewport, self._workspace.view.colormap
        look = (picture, viewport.triangle, viewport.both_halves, colormap)
        if look == shown.look:
            return
        is_new, shown.look = look[:1] != shown.look[:1], look

        def picture_of(frame: int) -> Picture:
            is_blank = isinstance(picture, BlankPicture)
            return picture if is_blank or request is None else make_picture(request.of_frame(frame))

        upper_only = viewport.triangle and not viewport.both_halves
        visible, layer.visible = layer.visible, False  # Or each change would read the map again.
        layer.data = _levels(shown_map, picture, picture_of, upper_only=upper_only)
        for name, value in placement(picture, stacked=shown_map.is_stack).items():
            setattr(layer, name, value)
        layer.affine = viewport.affine
        # napari keeps the corners of the last window, which belong to another level.
        layer.corner_pixels = np.array([[0] * layer.ndim, layer.level_shapes[-1] - 1])
        layer.colormap = napari_colormap(picture.scale, colormap)
        if is_new:
            _set_limits(layer, replace(picture.scale, **shown.limits))
            shown.limits = shown.limits if isinstance(picture, BlankPicture) else {}
        layer.visible = visible

    def _placeholder_region(self, shown_map: OpenMap) -> Region:
        return self._workspace.extent or next(iter(shown_map.source.chromosomes.values()))

    def _follow(self, shown_map: OpenMap, layer: Any, picture: Picture) -> None:
        self._shown[shown_map] = _Shown(layer, picture)
        layer.events.visible.connect(self.refresh)
        layer.events.contrast_limits.connect(self._on_colors)
        layer.events.colormap.connect(self._on_colors)
        layer.events.gamma.connect(self._on_colors)

    def _on_colors(self) -> None:
        if not self._updating:
            self.redrawn.emit()

    def _on_inserted(self) -> None:
        self._added.start()

    def _adopt(self) -> None:
        for layer in list(self._viewer.layers):
            opened = layer.metadata.get(METADATA_KEY)
            if type(layer) is not napari.layers.Image or not isinstance(opened, OpenMap):
                continue
            # Readers and "Duplicate layer" can only make plain images, which lack our guard.
            layer.__class__ = Image
            if (name := self._workspace.free_name(opened.name)) != opened.name:
                opened = replace(opened, name=name)
            layer.name, layer.metadata = opened.name, {METADATA_KEY: opened}
            if opened.computed is None:
                self._follow(opened, layer, picture := layer.data[0].picture)
                self._shown[opened].look = (picture, False, False, View.colormap)  # As it came.
                self._workspace.open(opened)

    def _on_removed(self, event: Any) -> None:
        gone = next((m for m, shown in self._shown.items() if shown.layer is event.value), None)
        if gone is None:
            return
        del self._shown[gone]
        self._runner.cancel(lambda _, job: job.map == gone.name)
        if gone.computed is None:
            self._workspace.close(gone.name)
        else:
            self._workspace.remove(*(e for e in self._workspace.here() if e.name == gone.name))

    def _on_step(self) -> None:
        if self._viewer.dims.ndim > 2 and not self._updating:
            self._workspace.show(frame=int(self._viewer.dims.current_step[-3]))


def _set_limits(layer: Any, scale: ColorScale) -> None:
    layer.contrast_limits_range = (scale.low - _CONTRAST_SLACK, scale.high + _CONTRAST_SLACK)
    layer.contrast_limits = (scale.low, scale.high)
