"""Editing domains with the mouse, with undo."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from app_model.types import KeyCode, KeyMod
from qtpy.QtWidgets import QPushButton, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.state.edits import Edits
from napari_hic.gui.widgets.controls import button, column, row, text_label
from napari_hic.model.arrays import IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.work.identity import id_of
from napari_hic.tads import editing

_HINTS = {
    "Move": "Drag a boundary on the map.",
    "Split": "Click inside a domain, where it is to be cut.",
    "Merge": "Click the boundary between two domains.",
    "Add": "Drag along the diagonal, from start to end.",
    "Delete": "Click inside a domain.",
}
_DRAGGING_TOOLS = ("Move", "Add")
_Edit = Callable[[np.ndarray], IntArray]


class Editor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._edits = Edits(session.workspace)
        self.tool = ""
        self.tools: dict[str, QPushButton] = {
            name: button(name, hint, partial(self._choose, name)) for name, hint in _HINTS.items()
        }
        for control in self.tools.values():
            control.setCheckable(True)
        self.undo_button = button(
            "Undo", "Take back the last edit (Ctrl+Z or Cmd+Z).", self._edits.undo
        )
        self.hint = text_label()
        self.setLayout(column(row(*self.tools.values(), self.undo_button), self.hint))
        self.setStyleSheet("QPushButton { padding: 4px 1px; }")
        self._choose("")
        session.viewer.mouse_drag_callbacks.append(self._on_drag)
        session.viewer.bind_key(
            KeyMod.CtrlCmd | KeyCode.KeyZ, lambda _: self._edits.undo(), overwrite=True
        )
        # napari's own shape tools moved something, which now snaps to the diagonal's bins.
        session.result_layers.reshaped.connect(session.guarded(self._edits.apply))
        session.result_layers.deleting.connect(self._edits.note_deleted)
        session.workspace.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.undo_button.setEnabled(self._edits.undoable is not None)

    def hideEvent(self, event: Any) -> None:
        """A tool that is out of sight must not go on catching clicks."""
        self._choose("")

    def _choose(self, name: str) -> None:
        self.tool = "" if name == self.tool else name
        for other, control in self.tools.items():
            control.setChecked(other == self.tool)
        self.hint.setText(_HINTS.get(self.tool, "Pick a tool, then use it on the map."))

    def _on_drag(self, viewer: Any, event: Any) -> Iterator[None]:
        session = self._session
        if not self.tool or event.button != 1 or not session.workspace.view.is_cis:
            return
        strip = session.viewport.strip_at(event.position)
        if (pointed := session.workspace.shown.domains_on(strip)) is not None:
            session.workspace.show(domains=id_of(pointed.entry))
        if pointed is None or (domains := session.workspace.domains()) is None:
            session.complain("There are no domains to edit: call or load some first.")
            return

        def place() -> np.ndarray:
            """The row and the column under the mouse, in bins."""
            loci = np.array(session.viewport.loci(event.position, strip))
            in_bins = (loci - domains.bins.start) / domains.bins.bin_size
            return np.asarray(in_bins.clip(0, len(domains.bins)))

        shown, amends = editing.intervals_of(domains), False
        camera = viewer.scene.camera
        could_pan, camera.mouse_pan = camera.mouse_pan, False
        try:
            edit = self._gesture(shown, place())
            if self.tool in _DRAGGING_TOOLS:
                yield
            while True:
                intervals = edit(place())
                in_use = session.workspace.shown.scene.domains
                if in_use is not None and not np.array_equal(intervals, shown):
                    self._edits.apply(in_use, domains.bins.position(intervals), amends=amends)
                    shown, amends = intervals, True
                if event.type != "mouse_move":
                    break
                yield
        except HicError as error:
            session.complain(str(error))
        finally:
            camera.mouse_pan = could_pan

    def _gesture(self, intervals: IntArray, pressed: np.ndarray) -> _Edit:
        """The intervals as they would be with the mouse at a place, after a press at another."""
        middle = round(pressed.mean())
        if self.tool == "Add":

            def add(place: np.ndarray) -> IntArray:
                start, end = sorted((middle, round(place.mean())))
                return editing.add_domain(intervals, start, end) if start < end else intervals

            return add
        if self.tool == "Split":
            return lambda _: editing.split_domain(intervals, middle)
        if self.tool == "Delete":
            return lambda _: editing.delete_domain(intervals, *np.sort(pressed).astype(int))
        if not len(intervals):
            raise HicError("There are no boundaries: add a domain first.")
        # A boundary is drawn as a row and as a column, and either may be grabbed.
        edges = np.unique(intervals)
        axis, nearest = np.unravel_index(np.abs(pressed[:, None] - edges).argmin(), (2, len(edges)))
        edge = int(edges[nearest])
        if self.tool == "Merge":
            return lambda _: editing.merge_domains(intervals, edge)
        return lambda place: editing.move_boundary(
            intervals, edge, edge + round(place[axis] - pressed[axis])
        )
