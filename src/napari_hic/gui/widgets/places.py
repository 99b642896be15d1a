"""Back, Forward and bookmarks."""

from dataclasses import asdict
from functools import partial

from qtpy.QtWidgets import QMenu, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.state.view import Place
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.controls import button, row
from napari_hic.model.names import unused_name
from napari_hic.model.work.assembly import Assembly

_MOST_STEPS = 200
_BUTTON_PIXELS = 24


class Places(QWidget):
    """Wherever the view comes to rest is a step. The steps end with their genome and project."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._steps: list[Place] = []
        self._at, self._is_stepping = -1, False
        self._owner: tuple[object, Assembly | None] = (None, None)
        self.back = button("◀", "Back to the last place.", partial(self._step, -1))
        self.forward = button("▶", "Forward again.", partial(self._step, 1))
        self.bookmarks = button("★", "Bookmark this place, or go to a bookmark.", self._show_menu)
        for control in (self.back, self.forward, self.bookmarks):
            control.setFixedWidth(_BUTTON_PIXELS)
            control.setStyleSheet("padding: 4px 0;")
        self.setLayout(row(self.back, self.forward, self.bookmarks))
        self.layout().setSpacing(2)
        session.viewport.settled.connect(self._note_place)
        self._enable()

    def _note_place(self) -> None:
        workspace = self._session.workspace
        if (chosen := workspace.map) is None:
            return
        project, genome = self._owner
        if project is not workspace.project or not chosen.shares_genome(genome):
            self._steps, self._at = [], -1
        self._owner, place = (workspace.project, chosen.assembly), self._session.place()
        if self._steps and (self._is_stepping or place.is_near(self._steps[self._at])):
            self._steps[self._at] = place
        else:
            self._steps = [*self._steps[: self._at + 1], place][-_MOST_STEPS:]
            self._at = len(self._steps) - 1
        self._is_stepping = False
        self._enable()

    def _step(self, direction: int) -> None:
        self._at, self._is_stepping = self._at + direction, True
        self._enable()
        self._go(self._steps[self._at])

    def _enable(self) -> None:
        self.back.setEnabled(self._at > 0)
        self.forward.setEnabled(self._at < len(self._steps) - 1)

    def _go(self, place: Place) -> None:
        self._session.guarded(self._session.go_to_place)(place)

    def _show_menu(self) -> None:
        workspace, self.menu = self._session.workspace, QMenu(self)
        marks = workspace.view.bookmarks
        self.menu.addAction("Bookmark this place…").triggered.connect(self._add)
        self.menu.addSeparator()
        removing = QMenu("Remove", self.menu)
        for name, fields in marks.items():
            text, rest = name.replace("&", "&&"), {k: v for k, v in marks.items() if k != name}
            self.menu.addAction(text).triggered.connect(
                lambda *_, own=fields: self._go(Place(**own))
            )
            removing.addAction(text).triggered.connect(
                lambda *_, kept=rest: workspace.show(bookmarks=kept)
            )
        if marks:
            self.menu.addSeparator()
            self.menu.addMenu(removing)
        self.menu.popup(self.bookmarks.mapToGlobal(self.bookmarks.rect().bottomLeft()))

    def _add(self) -> None:
        workspace, place = self._session.workspace, self._session.place()
        suggested = workspace.view.marked or str(self._session.visible_region())
        if (answers := dialogs.ask_texts(self, "Bookmark", {"Name": suggested})) is not None:
            name = unused_name(answers[0].strip() or suggested, workspace.view.bookmarks)
            workspace.show(bookmarks={**workspace.view.bookmarks, name: asdict(place)})
