"""Lines that run from the mouse through the map, the rulers and the tracks."""

from typing import Any

from qtpy.QtCore import QEvent, QObject, QPoint, QRect, Qt
from qtpy.QtWidgets import QWidget

from napari_hic.gui.canvas.viewport import BP_PER_UNIT
from napari_hic.gui.docks.tracks import TrackPanel
from napari_hic.gui.napari_internals import canvas_widget, main_window
from napari_hic.gui.session import Session

_STYLE = "background: rgba(90, 160, 255, 170);"


class Crosshair(QObject):
    """A contact has two loci, so the tracks get a line at each where both lie on their ruler.

    The lines are widgets, which move without the map being drawn again.
    """

    def __init__(self, session: Session, tracks: TrackPanel) -> None:
        super().__init__(session)
        self._session, self._tracks = session, tracks
        self._window, self._canvas = main_window(session.viewer), canvas_widget(session.viewer)
        self.lines = [QWidget(self._window) for _ in range(4)]
        for line in self.lines:
            line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            line.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
            line.setStyleSheet(_STYLE)
            line.hide()
        for widget in (self._canvas, tracks.canvas):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        if event.type() == QEvent.Type.MouseMove:
            is_pointing = self._session.workspace.map and event.buttons() == Qt.MouseButton.NoButton
            at = watched.mapTo(self._window, event.position().toPoint())
            self._show(self._places(at, watched is self._canvas) if is_pointing else [])
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.Wheel, QEvent.Type.Resize):
            self._show([])
        return False

    def _places(self, at: QPoint, on_map: bool) -> list[QRect]:
        session, ruler = self._session, self._tracks.ruler
        shown, corner = session.workspace.shown, QPoint(0, 0)
        canvas, below = (
            QRect(widget.mapTo(self._window, corner), widget.size())
            for widget in (self._canvas, self._tracks)
        )
        down = QRect(at.x(), canvas.top(), 1, canvas.height())
        if not on_map:
            return [down, QRect(at.x(), below.top(), 1, below.height())]
        inside = at - canvas.topLeft()
        viewport, pixels = session.viewport, (inside.y(), inside.x())
        world = [viewport.span(axis)[0] + pixels[axis] * viewport.bp_per_pixel for axis in (0, 1)]
        loci = viewport.loci([one / BP_PER_UNIT for one in world])
        left = ruler.mapTo(self._window, corner).x()
        xs = [left + round(ruler.pixel_of(one)) for one in loci[not shown.view.is_cis :]]
        marks = [
            QRect(x, below.top(), 1, below.height()) for x in xs if below.contains(x, below.top())
        ]
        across = QRect(canvas.left(), at.y(), canvas.width(), 1)
        return marks if shown.is_triangle else [down, across, *marks]

    def _show(self, places: list[QRect]) -> None:
        for at, line in enumerate(self.lines):
            line.setVisible(at < len(places))
            if at < len(places):
                line.setGeometry(places[at])
                line.raise_()
