"""Keeps a shapes layer in step with each result that is drawn on the map."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from napari import Viewer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.gui.canvas.layer_names import name_layers
from napari_hic.gui.canvas.map_layers import METADATA_KEY
from napari_hic.gui.canvas.outline_layer import OutlineLayer
from napari_hic.gui.canvas.viewport import BP_PER_UNIT, Viewport
from napari_hic.gui.napari_internals import add_unselected
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.plots.scene import Outlined

# The window paints and takes input in this pause.
_MILLISECONDS_BETWEEN_STEPS = 10


@dataclass(eq=False)
class _Drawn:
    drawing: OutlineLayer
    look: tuple[Any, ...] = ()


class ResultLayers(QObject):
    """``reshaped`` gives an `Outlined` and all its intervals in bp, once the user moves one.

    ``dashed`` says whether any boundary is drawn as weak, and ``deleting`` gives the entry whose
    layer the user has deleted. ``finished`` fires when it `is_drawing` no more.
    """

    reshaped = Signal(object, object)
    dashed = Signal(bool)
    deleting = Signal(object)
    finished = Signal()

    def __init__(self, viewer: Viewer, workspace: Workspace, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewer, self._workspace, self._viewport = viewer, workspace, viewport
        self._drawn: dict[str, _Drawn] = {}
        self._updating = False
        self._adoption = QTimer(self, interval=0, singleShot=True)
        self._adoption.timeout.connect(self._adopt)
        self._next_step = QTimer(self, interval=_MILLISECONDS_BETWEEN_STEPS, singleShot=True)
        self._next_step.timeout.connect(self._step)
        viewer.layers.events.inserted.connect(self._on_inserted)
        viewer.layers.events.removed.connect(self._on_removed)

    @property
    def is_drawing(self) -> bool:
        return bool(self._next_step.isActive())

    def refresh(self) -> None:
        """Remove and rename layers now. Adding and filling them follows, step by step."""
        if self._updating:
            return
        with self._own_changes():
            wanted = self._wanted()
            for gone in self._drawn.keys() - wanted.keys():
                self._viewer.layers.remove(self._forget(gone))
            self._describe(wanted)
        if not self.is_drawing and self._waiting(wanted):
            self._next_step.start()
        self._tell_dashes()

    def _step(self) -> None:
        """napari takes a tenth of a second to add a layer or to fill one, so a step does one."""
        with self._own_changes():
            for entry_id in self._waiting(wanted := self._wanted())[:1]:
                if entry_id in self._drawn:
                    self._fill(self._drawn[entry_id], wanted[entry_id])
                else:
                    self._add(entry_id)
        self.refresh()
        if not self.is_drawing:
            self.finished.emit()

    def _waiting(self, wanted: dict[str, Outlined]) -> list[str]:
        looks = {one: drawn.look for one, drawn in self._drawn.items()}
        return [one for one, outlined in wanted.items() if looks.get(one) != self._look(outlined)]

    @contextmanager
    def _own_changes(self) -> Iterator[None]:
        self._updating = True
        try:
            yield
        finally:
            self._updating = False

    def _describe(self, wanted: dict[str, Outlined]) -> None:
        entries = {drawn.drawing.layer: wanted[one].entry for one, drawn in self._drawn.items()}
        for layer, entry in entries.items():
            layer.metadata = {METADATA_KEY: entry}
            if layer.visible != entry.is_visible:
                layer.visible = entry.is_visible
        name_layers({layer: entry.name for layer, entry in entries.items()})

    def _tell_dashes(self) -> None:
        self.dashed.emit(any(one.drawing.dashes.node.visible for one in self._drawn.values()))

    def _wanted(self) -> dict[str, Outlined]:
        return {id_of(one.entry): one for one in self._workspace.shown.scene.outlined}

    def _look(self, outlined: Outlined) -> tuple[Any, ...]:
        """All that its drawing depends on. It is empty for what is not to be seen."""
        (entry, *rest), extent = outlined, self._workspace.extent
        if not entry.is_visible or extent is None:
            return ()
        strips = self._workspace.shown.strips_of(entry)
        return *rest, extent, strips, self._viewport.triangle, entry.style.get("community")

    def _fill(self, drawn: _Drawn, outlined: Outlined) -> None:
        drawn.look, extent = self._look(outlined), self._workspace.extent
        if drawn.look and extent is not None:
            strips = self._workspace.shown.strips_of(outlined.entry)
            drawn.drawing.show(outlined.within(extent), strips, joinable=outlined.is_domains)

    def _add(self, entry_id: str) -> None:
        drawn = self._drawn[entry_id] = _Drawn(OutlineLayer(self._viewer, self._viewport, self))
        drawn.drawing.dashed.connect(self._tell_dashes)
        layer = drawn.drawing.layer
        add_unselected(self._viewer, layer)  # The map's contrast slider stays at hand.
        layer.events.visible.connect(self._on_visible)
        layer.events.name.connect(self._on_renamed)
        layer.events.current_edge_color.connect(self._on_recolored)
        layer.events.edge_color.connect(self._on_recolored)
        layer.events.data.connect(self._on_reshaped)

    def _forget(self, entry_id: str) -> Any:
        drawing = self._drawn.pop(entry_id).drawing
        drawing.remove()
        return drawing.layer

    def _behind(self, layer: Any) -> Outlined | None:
        """What lies behind a layer that the user, rather than `refresh`, has changed."""
        ids = (entry_id for entry_id, drawn in self._drawn.items() if drawn.drawing.layer is layer)
        return None if self._updating else self._wanted().get(next(ids, ""))

    def _drawn_on(self, layer: Any) -> Outlined | None:
        """Like `_behind`, unless the layer's shapes are being drawn or are yet to be."""
        if (outlined := self._behind(layer)) is None:
            return None
        drawn = self._drawn[id_of(outlined.entry)]
        return None if drawn.drawing.is_drawing or drawn.look != self._look(outlined) else outlined

    def _on_inserted(self) -> None:
        self._adoption.start()

    def _adopt(self) -> None:
        """napari's "Duplicate layer" makes plain shapes, which would stay on every chromosome."""
        for layer in list(self._viewer.layers):
            entry = layer.metadata.get(METADATA_KEY)
            if isinstance(entry, Entry) and self._behind(layer) is None:
                self._viewer.layers.remove(layer)
                self._workspace.duplicate(entry, layer.name)

    def _on_removed(self, event: Any) -> None:
        if (outlined := self._behind(event.value)) is not None:
            self._forget(id_of(outlined.entry))
            self.deleting.emit(outlined.entry)
            self._workspace.remove(outlined.entry)

    def _on_visible(self, event: Any) -> None:
        if (outlined := self._behind(event.source)) is not None:
            self._workspace.restyle(outlined.entry, visible=event.source.visible)

    def _on_recolored(self, event: Any) -> None:
        """napari colors only the selected shapes, but a result has one color."""
        layer, outlined = event.source, self._drawn_on(event.source)
        if not (outlined and outlined.color):
            return
        colors = [layer.current_edge_color, *layer.edge_color]
        picked = (color for color in map(to_hex, colors) if color != to_hex(outlined.color))
        if color := next(picked, ""):
            self._workspace.restyle(outlined.entry, color=color)

    def _on_renamed(self, event: Any) -> None:
        outlined = self._behind(event.source)
        if outlined is not None and outlined.entry.name != event.source.name:
            renamed = self._workspace.renamed(outlined.entry, event.source.name)
            self._drawn[id_of(renamed)] = self._drawn.pop(id_of(outlined.entry))
            self._workspace.rename(outlined.entry, event.source.name)

    def _on_reshaped(self, event: Any) -> None:
        outlined = self._drawn_on(event.source)
        if outlined is None or event.action not in ("added", "changed", "removed"):
            return
        drawing = self._drawn[id_of(outlined.entry)].drawing
        if drawing.outlines is None or not outlined.is_domains:
            return
        boxes = drawing.outlines.boxes[:, :2]
        shapes = [shape * BP_PER_UNIT for shape in event.source.data]
        edited = [_interval(shape, boxes[drawing.drawn]) for shape in shapes]
        others = np.delete(boxes, drawing.drawn, axis=0)
        self.reshaped.emit(outlined, np.vstack([others, *edited]).round().astype(np.int64))


def _interval(shape: Any, earlier: Any) -> Any:
    """A shape's start and end on the diagonal. Where one side was dragged, that side counts."""
    ends = np.array([shape.min(axis=0), shape.max(axis=0)])
    is_new = np.abs(ends[..., None] - earlier.ravel()).min(axis=-1, initial=np.inf) > 50
    weights = np.where(is_new.any(axis=1, keepdims=True), is_new, True)
    return np.average(ends, axis=1, weights=weights)
