"""Keeps an image layer in step with each map."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import napari.layers
import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.gui.canvas.layer_names import name_layers
from napari_hic.gui.canvas.map_layer import MapLayer
from napari_hic.gui.canvas.multiscale import Image, Level, napari_colormap, placement
from napari_hic.gui.canvas.picture_request import request_for
from napari_hic.gui.canvas.scenery import clip_to_strip
from napari_hic.gui.canvas.viewport import Viewport
from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.napari_internals import layer_node, redraw_canvas
from napari_hic.gui.state.view import View
from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.figures.picture import PictureRequest, make_picture
from napari_hic.model.errors import HicError
from napari_hic.plots.color_scale import ColorScale
from napari_hic.plots.zoomable_map import BlankPicture, Picture, blank
from napari_hic.studies.running.open_map import OpenMap

METADATA_KEY = "hic"
"""Under this key a layer's metadata holds the OpenMap or the result that it shows."""

# Any bin size, locked or not, gives way where the view would read more bins across than this.
_MOST_BINS_ACROSS = 3000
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
    return [Level(picture, size, picture.scale) for size in picture.sizes], settings, "image"


class MapLayers(QObject):
    """Only the layers of the maps on show are visible, and only they are kept up to date.

    ``redrawn`` fires when the chosen map's picture or colors change.
    """

    redrawn = Signal()

    def __init__(
        self, viewer: Viewer, workspace: Workspace, viewport: Viewport, runner: Runner
    ) -> None:
        super().__init__(runner)
        self._viewer, self._workspace = viewer, workspace
        self._viewport, self._runner = viewport, runner
        self._shown: dict[str, MapLayer] = {}
        self._on_show: list[MapLayer] = []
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
    def pictures(self) -> list[Picture]:
        """One for each strip."""
        return [shown.picture for shown in self._on_show]

    @property
    def scale(self) -> ColorScale | None:
        """The colors as they are now, described for the bin size on show."""
        if self._current is None:
            return None
        scale, shown = self._current.scale.at(self.bin_size), self._workspace.shown
        if scale.label and shown.is_ratio and shown.map:
            return scale.as_ratio(self._workspace.name_of(shown.map))
        return scale

    @property
    def bin_size(self) -> int:
        """The one on show, or 0 without a map."""
        if (picture := self.picture) is None:
            return 0
        if (level := self.layer.locked_data_level) is not None:  # In napari's own controls.
            return int(self.layer.data[level].bin_size)
        if locked := self._workspace.view.locked_bin_size:
            return self._affordable(picture, locked)
        width = max(min(self._viewport.side_bp, picture.longest_bp), 1)
        pixels = width / self._viewport.bp_per_pixel
        drawn = [one for one in self.pictures if one.sizes == picture.sizes] or [picture]
        return self._affordable(picture, max(one.size_for_view(width, pixels) for one in drawn))

    def _affordable(self, picture: Picture, size: int) -> int:
        widest = min(float(np.ptp(self._viewport.corners, axis=0).max()), picture.longest_bp)
        return picture.size_for(max(size, widest / _MOST_BINS_ACROSS))

    @property
    def _current(self) -> MapLayer | None:
        return self._shown.get(self._workspace.map.id) if self._workspace.map else None

    def fit_colors(self) -> None:
        """Fit the contrast to what is in view."""
        if (shown := self._current) is None:
            return
        picture, strips = shown.picture, self._viewport.strips
        regions = self._viewport.rows_and_columns(picture.rows, picture.columns)
        values = picture.values_in(*regions, self.bin_size, strips.depth if strips else 0)
        if values.size:
            shown.set_limits(shown.scale.fitted(values))
            shown.held = None

    def set_limits(self, low: float, high: float) -> None:
        """In the color bar's units."""
        if self._current is not None and (scale := self.scale) is not None:
            self._current.set_limits(scale.with_limits(low, high))

    def saved_colors(self) -> dict[str, Any]:
        """What the view does not hold of the colors, as plain values."""
        if (shown := self._current) is None or not (scale := shown.scale).label:
            return {}
        colors = {"limits": [scale.low, scale.high], "gamma": scale.gamma}
        return colors | (
            {} if shown.has_own_colormap else {"napari_colormap": shown.layer.colormap.name}
        )

    def restore_colors(self, saved: Mapping[str, Any]) -> None:
        """Give them to the picture that is on its way."""
        if (shown := self._current) is not None:
            shown.next_colors = saved

    def refresh(self) -> None:
        if self._updating:
            return
        with self._own_changes():
            self._match_layers_to_maps()
            maps, before = self._workspace.shown.strips, self._on_show
            self._on_show = [self._shown[one.id] for one in maps]
            for strip, (opened, shown) in enumerate(zip(maps, self._on_show, strict=True)):
                self._update(opened, shown)
                shown.draw(self._viewport.affine_of(strip), self._workspace.view.colormap)
                shown.color_like(self._on_show[0])
                clip_to_strip(layer_node(self._viewer, shown.layer), self._viewport.strips, strip)
            self._show_only(before)
        redraw_canvas(self._viewer)  # The level is chosen as the canvas draws.
        self.redrawn.emit()

    @contextmanager
    def _own_changes(self) -> Iterator[None]:
        self._updating = True
        try:
            yield
        finally:
            self._updating = False

    def _match_layers_to_maps(self) -> None:
        workspace, maps = self._workspace, self._workspace.shown.maps
        for gone in [one for one in self._shown if one not in maps]:
            self._viewer.layers.remove(self._shown.pop(gone).layer)
        for map_id, opened in maps.items():
            if map_id not in self._shown:
                assert workspace.extent is not None
                data, settings, _ = map_layer_data(opened, picture := blank(workspace.extent), "")
                self._follow(map_id, layer := Image(data, **settings, visible=False), picture)
                self._viewer.layers.insert(len(self._shown) - 1, layer)
            self._shown[map_id].layer.metadata = {METADATA_KEY: opened}
        name_layers({self._shown[one].layer: workspace.name_of(maps[one]) for one in maps})

    def _show_only(self, before: list[MapLayer]) -> None:
        """A map under another would show through its masked bins."""
        for shown in self._shown.values():
            if shown not in self._on_show and shown.layer.visible:
                shown.layer.visible = False
            elif shown in self._on_show and shown not in before:
                shown.layer.visible = True
        if self._on_show and self._on_show[:1] != before[:1]:
            self._viewer.layers.selection.active = self.layer  # For its contrast slider.

    def _update(self, chosen: OpenMap, shown: MapLayer) -> None:
        request, before = request_for(self._workspace, chosen), shown.request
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

    def _hold_limits(self, shown: MapLayer) -> None:
        if not isinstance(shown.picture, BlankPicture):
            shown.next_colors = {"limits": shown.layer.contrast_limits}

    def _on_picture(self, shown: MapLayer, picture: Picture | HicError) -> None:
        """If drawing fails, the last picture must not stay under the new one's name."""
        if isinstance(picture, HicError):
            self._runner.failed.emit(str(picture))
            picture = blank(shown.picture.rows, shown.picture.columns)
        shown.picture = picture
        self.refresh()

    def _window(self, layer: Any) -> tuple[int, np.ndarray]:
        picture = layer.data[0].picture
        # napari also draws a layer that is on its way out, for which there is no bin size on show.
        size = self._affordable(picture, self.bin_size)
        origin = picture.rows.start, picture.columns.start
        return picture.sizes.index(size), ((self._viewport.corners - origin) // size).astype(int)

    def _follow(self, map_id: str, layer: Any, picture: Picture) -> None:
        self._shown[map_id] = MapLayer(layer, picture)
        layer.steer = partial(self._window, layer)
        layer.events.visible.connect(self._on_visible)
        layer.events.name.connect(self._on_renamed)
        layer.events.contrast_limits.connect(self._on_colors)
        layer.events.locked_data_level.connect(self._on_colors)
        layer.events.colormap.connect(self._on_colors)
        layer.events.gamma.connect(self._on_colors)

    def _map_of(self, layer: Any) -> OpenMap | None:
        """The map behind a layer that the user, rather than `refresh`, has changed."""
        ids = (map_id for map_id, shown in self._shown.items() if shown.layer is layer)
        return None if self._updating else self._workspace.shown.maps.get(next(ids, ""))

    def _on_visible(self, event: Any) -> None:
        opened = self._map_of(event.source)
        if opened and event.source.visible and opened not in self._workspace.shown.strips:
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

    def _on_colors(self, event: Any) -> None:
        """The strips share one scale, in whichever of their layers the user changes it."""
        changed = next((one for one in self._on_show if one.layer is event.source), None)
        if self._updating or changed is None:
            return
        with self._own_changes():
            for shown in self._on_show:
                shown.color_like(changed)
        if event.type == "contrast_limits":
            self._on_show[0].held = self._on_show[0].scale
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
                self._follow(opened.id, layer, layer.data[0].picture)
                # napari put it on top, where it would hide the outlines.
                self._viewer.layers.move(self._viewer.layers.index(layer), len(self._shown) - 1)
                self._workspace.open(opened)
            elif (entry := self._workspace.entry_of(opened)) is not None:
                self._viewer.layers.remove(layer)
                self._workspace.duplicate(entry, layer.name)


def _attempt(request: PictureRequest) -> Picture | HicError:
    try:
        return make_picture(request)
    except HicError as error:
        return error
