"""Keeps an image layer in step with each map."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import napari.layers
import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.gui.canvas.layer_names import name_layers
from napari_hic.gui.canvas.map_picture import PictureRequest, make_picture
from napari_hic.gui.canvas.multiscale import Image, Level, napari_colormap, placement
from napari_hic.gui.canvas.viewport import Viewport
from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.state.view import View
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.errors import HicError
from napari_hic.plots.color_scale import MASKED_COLOR, ColorScale
from napari_hic.plots.zoomable_map import BlankPicture, Picture, blank
from napari_hic.studies.running.open_map import OpenMap

METADATA_KEY = "hic"
"""Under this key a layer's metadata holds the OpenMap or the result that it shows."""

_CONTRAST_SLACK = 2
_ADOPTION_MILLISECONDS = 60


def map_layer_data(
    shown: OpenMap, picture: Picture, name: str
) -> tuple[list[Level], dict[str, Any], str]:
    """A map as the layer data that napari takes from a reader."""
    settings = {
        "name": name,
        "multiscale": True,
        "rgb": False,
        "colormap": napari_colormap(picture.scale, View.colormap),
        "contrast_limits": (picture.scale.low, picture.scale.high),
        "metadata": {METADATA_KEY: shown},
        **placement(picture),
    }
    return [Level(picture, size) for size in picture.sizes], settings, "image"


@dataclass(eq=False)
class _Shown:
    """``limits`` are for the next picture, in place of fitted ones."""

    layer: Any
    picture: Picture
    request: PictureRequest | None = None
    look: tuple[Any, ...] = ()
    limits: dict[str, Any] = field(default_factory=dict)


class MapLayers(QObject):
    """Only the layer of the map on show is visible, and only it is kept up to date.

    ``redrawn`` fires when the chosen map's picture or colors change.
    """

    redrawn = Signal()

    def __init__(
        self, viewer: Viewer, workspace: Workspace, viewport: Viewport, runner: Runner
    ) -> None:
        super().__init__(runner)
        self._viewer, self._workspace = viewer, workspace
        self._viewport, self._runner = viewport, runner
        self._shown: dict[str, _Shown] = {}
        self._chosen_layer: Any = None
        self._updating = False
        # Layers that a reader adds are adopted once napari has added and drawn them.
        self._adoption = QTimer(self, interval=_ADOPTION_MILLISECONDS, singleShot=True)
        self._adoption.timeout.connect(self._adopt)
        self._added = QTimer(self, interval=0, singleShot=True)
        self._added.timeout.connect(self._adoption.start)
        self._added.start()
        viewport.rearranged.connect(self.refresh)
        viewer.layers.events.inserted.connect(self._on_inserted)
        viewer.layers.events.removed.connect(self._on_removed)

    @property
    def layer(self) -> Any:
        """The chosen map's layer, or None."""
        return self._current and self._current.layer

    @property
    def request(self) -> PictureRequest | None:
        """What the chosen map's layer shows, or is about to."""
        return self._current.request if self._current else None

    @property
    def picture(self) -> Picture | None:
        return self._current.picture if self._current else None

    @property
    def scale(self) -> ColorScale | None:
        """The chosen map's color scale, with the limits that its layer has now."""
        if self.picture is None:
            return None
        low, high = self.layer.contrast_limits
        return replace(self.picture.scale, low=low, high=high).at(self.bin_size)

    @property
    def pictures(self) -> list[Picture]:
        return [self.picture] if self.picture else []

    @property
    def bin_size(self) -> int:
        return int(self.pictures[0].sizes[self.layer.data_level])

    @property
    def _current(self) -> _Shown | None:
        return self._shown.get(self._workspace.map.id) if self._workspace.map else None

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
        if self._current is not None:
            self._current.limits = {"low": low, "high": high}

    def refresh(self) -> None:
        if self._updating:
            return
        self._updating = True
        try:
            self._match_layers_to_maps()
            if (chosen := self._workspace.map) is not None:
                self._update(chosen, self._shown[chosen.id])
            self._show_only(chosen.id if chosen else "")
        finally:
            self._updating = False
        # Masked bins are transparent, so they show this whichever color map the user picks.
        self._viewer.canvas.background_color_override = MASKED_COLOR if self._shown else None
        self.redrawn.emit()

    def _match_layers_to_maps(self) -> None:
        workspace, maps = self._workspace, self._workspace.shown.maps
        for gone in self._shown.keys() - maps.keys():
            self._viewer.layers.remove(self._shown.pop(gone).layer)
        for map_id, opened in maps.items():
            if map_id not in self._shown:
                assert workspace.extent is not None
                data, settings, _ = map_layer_data(opened, picture := blank(workspace.extent), "")
                self._follow(map_id, layer := Image(data, **settings, visible=False), picture)
                self._viewer.layers.insert(len(self._shown) - 1, layer)
            self._shown[map_id].layer.metadata = {METADATA_KEY: opened}
        name_layers({self._shown[one].layer: workspace.name_of(maps[one]) for one in maps})

    def _show_only(self, chosen: str) -> None:
        """A map under another would show through its masked bins."""
        for map_id, shown in self._shown.items():
            if shown.layer.visible and map_id != chosen:
                shown.layer.visible = False
        if chosen and self._chosen_layer is not self.layer:
            self.layer.visible = True
            self._viewer.layers.selection.active = self.layer  # For its contrast slider.
        self._chosen_layer = self.layer

    def _update(self, chosen: OpenMap, shown: _Shown) -> None:
        request, before = PictureRequest.of(self._workspace, chosen), shown.request
        if request != before:
            shown.request = request
            if (
                before
                and replace(before, rows=replace(before.rows, cell=request.rows.cell)) == request
            ):
                self._hold_limits(shown)  # Cells are told apart best under one scale.
            if request.regions != (shown.picture.rows, shown.picture.columns) or (
                before and before.rows.map is not chosen
            ):
                shown.picture = blank(*request.regions)
            done, is_wanted = (
                partial(self._on_picture, shown),
                lambda: self._workspace.holds(chosen),
            )
            job = Job("Drawing the map", partial(_attempt, request), done, is_wanted=is_wanted)
            self._runner.start(f"draw {chosen.id}", job)
        self._draw(shown)

    def _hold_limits(self, shown: _Shown) -> None:
        if not isinstance(shown.picture, BlankPicture):
            self.keep_limits(*shown.layer.contrast_limits)

    def _on_picture(self, shown: _Shown, picture: Picture | HicError) -> None:
        """If drawing fails, the last picture must not stay under the new one's name."""
        if isinstance(picture, HicError):
            self._runner.failed.emit(str(picture))
            picture = blank(shown.picture.rows, shown.picture.columns)
        shown.picture = picture
        self.refresh()

    def _draw(self, shown: _Shown) -> None:
        layer, picture = shown.layer, shown.picture
        viewport, colormap = self._viewport, self._workspace.view.colormap
        look = (picture, viewport.strips, colormap)
        if look == shown.look:
            return
        is_new, shown.look = look[:1] != shown.look[:1], look
        upper_only = viewport.triangle
        visible, layer.visible = layer.visible, False  # Or each change would read the map again.
        layer.data = [Level(picture, size, upper_only) for size in picture.sizes]
        for name, value in placement(picture).items():
            setattr(layer, name, value)
        layer.affine = viewport.affine
        # napari keeps the corners of the last window, which belong to another level.
        layer.corner_pixels = np.array([[0, 0], layer.level_shapes[-1] - 1])
        layer.colormap = napari_colormap(picture.scale, colormap)
        if is_new:
            _set_limits(layer, replace(picture.scale, **shown.limits))
            shown.limits = shown.limits if isinstance(picture, BlankPicture) else {}
        layer.visible = visible

    def _follow(self, map_id: str, layer: Any, picture: Picture) -> None:
        self._shown[map_id] = _Shown(layer, picture)
        layer.events.visible.connect(self._on_visible)
        layer.events.name.connect(self._on_renamed)
        layer.events.contrast_limits.connect(self._on_colors)
        layer.events.colormap.connect(self._on_colors)
        layer.events.gamma.connect(self._on_colors)

    def _map_of(self, layer: Any) -> OpenMap | None:
        """The map behind a layer that the user, rather than `refresh`, has changed."""
        ids = (map_id for map_id, shown in self._shown.items() if shown.layer is layer)
        return None if self._updating else self._workspace.shown.maps.get(next(ids, ""))

    def _on_visible(self, event: Any) -> None:
        if (opened := self._map_of(event.source)) is not None and event.source.visible:
            self._workspace.show(map=opened.id)

    def _on_renamed(self, event: Any) -> None:
        if (opened := self._map_of(event.source)) is not None:
            # Later, since a computed map gets a new layer, and napari is still busy with this one.
            QTimer.singleShot(0, partial(self._rename, opened, event.source.name))

    def _rename(self, opened: OpenMap, name: str) -> None:
        if self._workspace.holds(opened):
            self._workspace.rename_map(opened, name)

    def _on_removed(self, event: Any) -> None:
        if (opened := self._map_of(event.value)) is not None:
            del self._shown[opened.id]
            self._workspace.close(opened)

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
            # Samples and "Duplicate layer" can only make plain images, which lack our guard.
            layer.__class__ = Image
            if opened.files is not None:
                opened = self._workspace.unused(opened)
                self._follow(opened.id, layer, picture := layer.data[0].picture)
                self._shown[opened.id].look = (picture, None, View.colormap)  # As it came.
                self._workspace.open(opened)


def _attempt(request: PictureRequest) -> Picture | HicError:
    try:
        return make_picture(request)
    except HicError as error:
        return error


def _set_limits(layer: Any, scale: ColorScale) -> None:
    layer.contrast_limits_range = (scale.low - _CONTRAST_SLACK, scale.high + _CONTRAST_SLACK)
    layer.contrast_limits = (scale.low, scale.high)
