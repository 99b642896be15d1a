"""Editing domains with the mouse, with undo."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtWidgets import QPushButton, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.state.workspace import is_edited, styled
from napari_hic.gui.widgets.controls import button, column, row, text_label
from napari_hic.model.arrays import IntArray
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.project import Entry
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
    """Edits go into an entry of their own, which no caller overwrites."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._undoable: list[tuple[Entry, str]] = []
        self.tool = ""
        self.tools: dict[str, QPushButton] = {
            name: button(name, hint, partial(self._choose, name)) for name, hint in _HINTS.items()
        }
        for control in self.tools.values():
            control.setCheckable(True)
        self.undo_button = button("Undo", "Take back the last edit (Ctrl+Z).", self.undo)
        self.undo_button.setEnabled(False)
        self.hint = text_label()
        self.setLayout(column(row(*self.tools.values(), self.undo_button), self.hint))
        self.setStyleSheet("QPushButton { padding: 4px 1px; }")
        self._choose("")
        session.viewer.mouse_drag_callbacks.append(self._on_drag)
        session.viewer.bind_key("Control-Z", lambda _: self.undo(), overwrite=True)
        session.result_layers.reshaped.connect(session.guarded(self._on_reshaped))

    def undo(self) -> None:
        if not self._undoable:
            return
        workspace, (before, name) = self._session.workspace, self._undoable.pop()
        self.undo_button.setEnabled(bool(self._undoable))
        chrom = before.chrom or workspace.view.chrom
        workspace.show(chrom=chrom)
        if before.name != name and (edited := workspace.named(name)) is not None:
            workspace.remove(edited)
            before = styled(workspace.named(before.name) or before, visible=True)
        workspace.put(before, domains=before.name)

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
        entry, domains = session.workspace.domain_entry(), session.workspace.domains()
        if not self.tool or event.button != 1 or not session.workspace.view.is_cis:
            return
        if entry is None or domains is None:
            session.complain("There are no domains to edit: call or load some first.")
            return

        def place() -> np.ndarray:
            """The row and the column under the mouse, in bins."""
            loci = np.array(session.viewport.loci(event.position))
            in_bins = (loci - domains.bins.start) / domains.bins.bin_size
            return np.asarray(in_bins.clip(0, len(domains.bins)))

        name, shown = self._name_for(entry), editing.intervals_of(domains)
        camera = viewer.scene.camera
        could_pan, camera.mouse_pan = camera.mouse_pan, False
        try:
            edit = self._gesture(shown, place())
            if self.tool in _DRAGGING_TOOLS:
                yield
            while True:
                intervals = edit(place())
                if not np.array_equal(intervals, shown):
                    self._apply(entry, domains, name, domains.bins.position(shown := intervals))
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

    def _on_reshaped(self, entry: Entry, intervals_bp: IntArray) -> None:
        """napari's own shape tools moved something, which now snaps to the diagonal's bins."""
        domains = self._session.workspace.domains(entry)
        assert domains is not None
        self._apply(entry, domains, self._name_for(entry), intervals_bp)

    def _name_for(self, entry: Entry) -> str:
        free_name = self._session.workspace.free_name
        return entry.name if is_edited(entry) else free_name(f"{entry.name}, edited")

    def _apply(self, entry: Entry, domains: Domains, name: str, intervals_bp: IntArray) -> None:
        workspace = self._session.workspace
        starts, ends = intervals_bp.T.tolist()
        edited = editing.edit_domains(domains, starts=starts, ends=ends)
        changed = [Entry(name, edited, domains.bins.chrom, entry.map or workspace.view.map)]
        if is_edited(entry):  # One step from the call, however many edits there have been.
            history = replace(edited.history, inputs=domains.history.inputs)
            changed = [replace(entry, value=edited.with_history(history))]
        else:
            changed.insert(0, styled(entry, visible=False))
        if not self._undoable or self._undoable[-1][0] is not entry:
            self._undoable.append((entry, name))
        self.undo_button.setEnabled(True)
        workspace.put(*changed, domains=name)
