"""Where the rulers, the tracks and the plots go in napari's window."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDockWidget, QWidget

from napari_hic.gui.docks.crosshair import Crosshair
from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.docks.ruler import Ruler
from napari_hic.gui.docks.tracks import TrackPanel
from napari_hic.gui.napari_internals import main_window
from napari_hic.gui.session import Session


class Arrangement:
    """A map is square and a screen is wide, so the plots go beside it, under the layer list."""

    def __init__(self, session: Session) -> None:
        self._session = session
        viewer, window, areas = session.viewer, main_window(session.viewer), Qt.DockWidgetArea
        self.tracks, self.plots, self.ruler = (
            TrackPanel(session),
            PlotPanel(session),
            Ruler(session, 0),
        )
        self.crosshair = Crosshair(session, self.tracks)
        window.centralWidget().layout().insertWidget(0, self.ruler)
        # The side docks take the full height, which leaves the tracks as wide as the map.
        window.setCorner(Qt.Corner.BottomLeftCorner, areas.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, areas.RightDockWidgetArea)
        self._track_dock = viewer.window.add_dock_widget(
            self.tracks, name="Hi-C tracks", area="bottom"
        )
        plot_dock = viewer.window.add_dock_widget(self.plots, name="Hi-C plots", area="left")
        if not (controls := layer_controls(window)).isHidden():
            # A laptop has no room for a third dock there, and the user's own stay as they are.
            window.tabifyDockWidget(controls, plot_dock)
        for dock in (self._track_dock, plot_dock):
            dock.hide()
            dock.setTitleBarWidget(QWidget())  # They come and go with their contents.
        session.workspace.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self._track_dock.setVisible(self._session.workspace.map is not None)


def layer_controls(window: QWidget) -> QDockWidget:
    return window.findChild(QDockWidget, "layer controls")
