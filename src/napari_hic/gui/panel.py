"""The Hi-C panel, and the docks that come with it."""

from typing import Any

from napari import Viewer
from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import QFrame, QScrollArea, QSizePolicy, QTabWidget, QWidget

from napari_hic.gui.canvas.hover import Hover
from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.docks.tracks import TrackPanel
from napari_hic.gui.files.drops import Drops
from napari_hic.gui.files.opening import Opener
from napari_hic.gui.files.projects import Projects
from napari_hic.gui.jobs.warm_up import warm_up
from napari_hic.gui.napari_internals import main_window, unwrapped
from napari_hic.gui.session import Session
from napari_hic.gui.tabs.communities import CommunitiesTab
from napari_hic.gui.tabs.domains import DomainsTab
from napari_hic.gui.tabs.map import MapTab
from napari_hic.gui.tabs.save import SaveTab
from napari_hic.gui.tabs.smoothing_check import SmoothingTab
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.cell_slider import CellSlider
from napari_hic.gui.widgets.color_bar import ColorBar
from napari_hic.gui.widgets.controls import Chooser, boxed, button, column, row
from napari_hic.gui.widgets.navigator import Navigator
from napari_hic.gui.widgets.status_bar import StatusBar
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.region import format_length
from napari_hic.studies.workflows import WORKFLOWS

_WIDTH_PIXELS = 350
_SCOPES = ("chromosome", "visible region", "all chromosomes")


class HicPanel(QWidget):
    """A viewer has one, made by `panel_of`. It outlives its dock, so closing that loses nothing."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        session = self.session = Session(viewer)
        show = session.workspace.show
        self.holder: QWidget | None = None
        self.tracks, self.plots = TrackPanel(session), PlotPanel(session)
        self.projects = Projects(session, self)
        self.opener = Opener(session, self.projects, self)
        Hover(session)
        Drops(viewer, self, self.opener.open_each)
        self.navigator, self.status = Navigator(session), StatusBar(session)
        self.maps = Chooser("The map that is shown and analyzed.", lambda one: show(map=one))
        self.open_button = button(
            "Open…",
            "Open maps, single cells, tracks, lists of domains or loops, or a saved project.",
            lambda: self.opener.open_each(dialogs.ask_open_paths(self, "Open")),
        )
        self.scope = Chooser("What Run works on.", lambda scope: show(scope=scope))
        self.bin_size = Chooser(
            "The bin size at which analyses run. Auto gives each kind of analysis one that suits "
            "it and the map's depth. The picture sharpens on its own as you zoom.",
            lambda size: show(bin_size=size),
        )
        self.fit_button = button(
            "Fit",
            "Fit the colors to the part in view. They stay as they are while you zoom.",
            session.guarded(session.map_layers.fit_colors),
        )
        self.cells = CellSlider(session.workspace)
        self.map_tab, self.domains_tab = MapTab(session), DomainsTab(session)
        self.communities_tab = CommunitiesTab(session, self.plots)
        self.smoothing_tab = SmoothingTab(session, self.plots, self.opener)
        self.save_tab = SaveTab(session, self.projects)
        self.sections: dict[str, WorkflowControls] = {}
        """The workflows for which no tab has controls of its own."""
        self.tabs = QTabWidget()
        self.tabs.setStyleSheet("QTabBar::tab { padding: 3px 4px; min-width: 0; }")
        self.tabs.setUsesScrollButtons(False)
        tabs: dict[str, QWidget] = {
            "Map": self.map_tab,
            "Domains": self.domains_tab,
            "Communities": self.communities_tab,
            "Smooth?": self.smoothing_tab,
            "Save": self.save_tab,
        }
        for title, tab in tabs.items():
            self.tabs.addTab(_scrolling(tab), title)
            for name, workflow in WORKFLOWS.items():
                if workflow.tab == title:
                    self.sections[name] = WorkflowControls(session, name)
                    tab.layout().addWidget(self.sections[name].folded())
        self.setLayout(self._layout())
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._dock_tracks_and_plots()
        session.workspace.changed.connect(self._refresh)
        session.workspace.changed.emit()
        warm_up()

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_PIXELS, 600)

    def _layout(self) -> Any:
        maps, scope = (
            row("Map", self.maps, self.open_button),
            row("Run on", self.scope, "at", self.bin_size),
        )
        maps.setStretch(2, 0)
        scope.setStretch(1, 2)
        colors = row(ColorBar(self.session), self.fit_button)
        colors.setStretch(1, 0)
        layout = column(maps, self.cells, self.navigator, colors, scope, self.tabs, self.status)
        layout.setContentsMargins(4, 0, 4, 0)
        return layout

    def _dock_tracks_and_plots(self) -> None:
        viewer = self.session.viewer
        window, areas = main_window(viewer), Qt.DockWidgetArea
        # The side docks take the full height, which leaves the tracks as wide as the map.
        window.setCorner(Qt.Corner.BottomLeftCorner, areas.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, areas.RightDockWidgetArea)
        self._track_dock, self._plot_dock = (
            viewer.window.add_dock_widget(widget, name=name, area="bottom")
            for name, widget in (("Hi-C tracks", self.tracks), ("Hi-C plots", self.plots))
        )
        window.splitDockWidget(self._track_dock, self._plot_dock, Qt.Orientation.Vertical)
        for dock in (self._track_dock, self._plot_dock):
            dock.hide()
            dock.setTitleBarWidget(QWidget())  # They come and go with their contents.

    def _refresh(self) -> None:
        workspace = self.session.workspace
        chosen = workspace.map
        self.fit_button.setVisible(chosen is not None)
        self._track_dock.setVisible(chosen is not None)
        maps = {workspace.name_of(one): one.id for one in workspace.shown.maps.values()}
        self.maps.offer(maps, chosen and chosen.id)
        self.scope.offer({scope: scope for scope in _SCOPES}, workspace.view.scope)
        sizes: dict[str, int | None] = {"auto": None} if chosen and chosen.bin_sizes[1:] else {}
        sizes |= {format_length(size): size for size in chosen.bin_sizes} if chosen else {}
        wanted = workspace.view.bin_size
        self.bin_size.offer(sizes, wanted if wanted in sizes.values() else None)


class HicWidget(QWidget):
    """What napari's Plugins menu docks."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        panel = panel_of(napari_viewer)
        self.setLayout(column(panel))
        self.setSizePolicy(panel.sizePolicy())
        panel.holder = self  # Qt would delete the panel along with a forgotten holder.


def panel_of(viewer: Viewer) -> HicPanel:
    viewer = unwrapped(viewer)
    window = main_window(viewer)
    if not hasattr(window, "hic_panel"):
        window.hic_panel = HicPanel(viewer)
    panel: HicPanel = window.hic_panel
    return panel


def show_panel(viewer: Viewer) -> HicPanel:
    dock, _ = viewer.window.add_plugin_dock_widget("napari-hic", "Hi-C")
    dock.show()
    return panel_of(viewer)


def _scrolling(tab: QWidget) -> QScrollArea:
    layout = column(tab)
    layout.addStretch(1)
    layout.setContentsMargins(2, 4, 2, 0)
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    area.widget().setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area
