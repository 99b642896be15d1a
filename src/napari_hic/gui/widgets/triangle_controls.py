"""The triangle view: whether it is on, how deep it is, and which maps it stacks."""

from functools import partial

from qtpy.QtWidgets import QMenu, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import Chooser, button, check_box, row
from napari_hic.model.region import format_length

_DEPTHS_KB = (50, 100, 200, 300, 500, 750, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000, 50_000)


class TriangleControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, show = session, session.workspace.show
        self.triangle = check_box(
            "Triangle", "Lay the diagonal flat, above the tracks.", lambda on: show(triangle=on)
        )
        self.depth = Chooser(
            "The greatest distance between two loci that the triangle shows. Auto fits the "
            "domains and loops on show. Picking a depth turns the triangle on.",
            lambda depth: show(depth=depth, triangle=True),
        )
        self.depth.setMaxVisibleItems(len(_DEPTHS_KB) + 2)
        self.stack = button(
            "Stack…",
            "Show other maps of this genome as strips under this one, on the same color scale.",
            self._show_menu,
        )
        self.menu = QMenu(self)
        self.setLayout(layout := row(self.triangle, "Depth", self.depth, self.stack))
        for part in (0, 3):
            layout.setStretch(part, 0)
        session.workspace.changed.connect(self._refresh)
        session.viewport.rearranged.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        workspace, strips = self._session.workspace, self._session.viewport.strips
        view, extent = workspace.view, workspace.extent
        self.setEnabled(view.is_cis)
        self.triangle.setChecked(view.triangle)
        length = extent.end - extent.start if extent else 0
        depths = {kb * 1000 for kb in _DEPTHS_KB if kb * 1000 <= length} | {view.depth}
        auto = f"auto ({format_length(strips.depth)})" if strips and not view.depth else "auto"
        choices = {auto: 0} | {format_length(one): one for one in sorted(depths - {0})}
        self.depth.offer(choices, view.depth)
        self.stack.setEnabled(bool(workspace.comparable()))

    def _show_menu(self) -> None:
        workspace = self._session.workspace
        stacked = [one.id for one in workspace.shown.strips]
        self.menu.clear()
        for name, map_id in workspace.comparable().items():
            action = self.menu.addAction(name.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(map_id in stacked)
            action.toggled.connect(partial(self._stack, map_id))
        self.menu.popup(self.stack.mapToGlobal(self.stack.rect().bottomLeft()))

    def _stack(self, map_id: str, is_wanted: bool) -> None:
        workspace = self._session.workspace
        view = workspace.view
        others = tuple(one for one in view.strips if one != map_id)
        if is_wanted:
            workspace.show(strips=(*others, map_id), triangle=True, ratio=False)
        else:
            compared = "" if view.compared_with == map_id else view.compared_with
            workspace.show(strips=others, compared_with=compared)
