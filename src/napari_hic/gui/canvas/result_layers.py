"""Keeps a shapes layer in step with each result that is drawn on the map."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, Signal

from napari_hic.gui.canvas.map_layers import METADATA_KEY
from napari_hic.gui.canvas.outline_layer import OutlineLayer
from napari_hic.gui.canvas.viewport import BP_PER_UNIT, Viewport
from napari_hic.gui.state.workspace import Workspace, holds_domains, is_visible, styled
from napari_hic.model.partition import Partition
from napari_hic.model.project import Entry
from napari_hic.model.region import Region
from napari_hic.plots.outlines import DOMAIN_COLORS, Outlines, Side, has_outlines, outlines_of


@dataclass(eq=False)
class _Drawn:
    drawing: OutlineLayer
    color: str
    look: tuple[Any, ...] = ()


class ResultLayers(QObject):
    """``reshaped`` gives an entry and all its intervals in bp, once napari's tools move one."""

    reshaped = Signal(object, object)

    def __init__(self, viewer: Viewer, workspace: Workspace, viewport: Viewport) -> None:
        super().__init__(workspace)
        self._viewer, self._workspace, self._viewport = viewer, workspace, viewport
        self._drawn: dict[str, _Drawn] = {}
        self._updating = False
        viewer.layers.events.removed.connect(self._on_removed)

    def visible_outlines(self) -> dict[str, Outlines]:
        drawings = {name: drawn.drawing for name, drawn in self._drawn.items()}
        return {name: d.outlines for name, d in drawings.items() if d.layer.visible and d.outlines}

    def with_color(self, entry: Entry) -> Entry:
        """An entry that remembers the color in which it is drawn."""
        drawn = self._drawn.get(entry.name)
        return styled(entry, color=drawn.color) if drawn and drawn.color else entry

    def refresh(self) -> None:
        if self._updating:
            return
        self._updating = True
        try:
            extent = self._workspace.extent if self._workspace.view.is_cis else None
            entries = [
                entry for entry in self._workspace.here() if has_outlines(entry.value) and extent
            ]
            for name in self._drawn.keys() - {entry.name for entry in entries}:
                self._viewer.layers.remove(self._forget(name))
            sides = self._sides(entries)
            for entry in entries:
                assert extent is not None
                self._draw(entry, extent, sides[entry.name])
        finally:
            self._updating = False

    def _sides(self, entries: list[Entry]) -> dict[str, Side]:
        """Each of two maps keeps its half; on one map, two sets of domains take a half each."""
        view, viewport = self._workspace.view, self._viewport
        if viewport.both_halves:
            return {e.name: "lower" if e.map == view.compared_with else "upper" for e in entries}
        sides: dict[str, Side] = {e.name: "upper" if viewport.triangle else "both" for e in entries}
        shown = [entry.name for entry in entries if holds_domains(entry) and is_visible(entry)]
        if len(shown) > 1 and not viewport.triangle:
            order = [name for name in (*self._drawn, *shown) if name in shown]
            for place, name in enumerate(dict.fromkeys(order)):
                sides[name] = "lower" if place % 2 else "upper"
        return sides

    def _draw(self, entry: Entry, extent: Region, side: Side) -> None:
        drawn = self._drawn.get(entry.name) or self._add(entry)
        layer, value = drawn.drawing.layer, entry.value
        layer.metadata = {METADATA_KEY: entry}
        if layer.visible != is_visible(entry):
            layer.visible = is_visible(entry)
        look = (value, extent, side, self._viewport.triangle, entry.style.get("community"))
        if not layer.visible:
            drawn.look = ()
        elif look != drawn.look:
            drawn.look = look
            outlines = outlines_of(value, extent, drawn.color, side, entry.style.get("community"))
            drawn.drawing.show(outlines, joinable=holds_domains(entry))

    def _add(self, entry: Entry) -> _Drawn:
        used = [drawn.color for drawn in self._drawn.values()]
        color = "" if isinstance(entry.value, Partition) else min(DOMAIN_COLORS, key=used.count)
        color = entry.style["color"] if entry.style.get("color") in DOMAIN_COLORS else color
        drawn = self._drawn[entry.name] = _Drawn(
            OutlineLayer(entry.name, self._viewport, self), color
        )
        layer, selected = drawn.drawing.layer, self._viewer.layers.selection.active
        self._viewer.add_layer(layer)
        if selected is not None:
            self._viewer.layers.selection.active = selected  # Its contrast slider stays at hand.
        layer.events.visible.connect(self._on_visible)
        layer.events.name.connect(self._on_renamed)
        layer.events.data.connect(self._on_reshaped)
        return drawn

    def _forget(self, name: str) -> Any:
        drawing = self._drawn.pop(name).drawing
        drawing.outlines = None
        drawing.deleteLater()
        return drawing.layer

    def _entry_of(self, layer: Any) -> Entry | None:
        """The entry behind a layer that the user, rather than `refresh`, has changed."""
        names = (name for name, drawn in self._drawn.items() if drawn.drawing.layer is layer)
        return None if self._updating else self._workspace.named(next(names, ""))

    def _on_removed(self, event: Any) -> None:
        if (entry := self._entry_of(event.value)) is not None:
            self._forget(entry.name)
            self._workspace.remove(entry)

    def _on_visible(self, event: Any) -> None:
        if (entry := self._entry_of(event.source)) is not None:
            self._workspace.swap(entry, styled(entry, visible=event.source.visible))

    def _on_renamed(self, event: Any) -> None:
        entry = self._entry_of(event.source)
        if entry is not None and entry.name != event.source.name:
            name = self._workspace.free_name(event.source.name)
            self._drawn[name] = self._drawn.pop(entry.name)
            self._workspace.swap(entry, replace(entry, name=name))

    def _on_reshaped(self, event: Any) -> None:
        entry = self._entry_of(event.source)
        if entry is None or event.action not in ("added", "changed", "removed"):
            return
        drawing = self._drawn[entry.name].drawing
        if drawing.is_drawing or drawing.outlines is None or not holds_domains(entry):
            return
        boxes = drawing.outlines.boxes[:, :2]
        shapes = [shape * BP_PER_UNIT for shape in event.source.data]
        edited = [_interval(shape, boxes[drawing.drawn]) for shape in shapes]
        others = np.delete(boxes, drawing.drawn, axis=0)
        self.reshaped.emit(entry, np.vstack([others, *edited]).round().astype(np.int64))


def _interval(shape: Any, earlier: Any) -> Any:
    """A shape's start and end on the diagonal. Where one side was dragged, that side counts."""
    ends = np.array([shape.min(axis=0), shape.max(axis=0)])
    is_new = np.abs(ends[..., None] - earlier.ravel()).min(axis=-1, initial=np.inf) > 50
    weights = np.where(is_new.any(axis=1, keepdims=True), is_new, True)
    return np.average(ends, axis=1, weights=weights)
