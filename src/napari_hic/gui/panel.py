"""The Hi-C panel, and the docks that come with it."""

from functools import partial
from typing import Any

from napari import Viewer
from qtpy.QtCore import QSize
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_hic.gui.canvas.hover import Hover
from napari_hic.gui.docks.arrangement import Arrangement
from napari_hic.gui.files.drops import Drops
from napari_hic.gui.files.opening import Opener
from napari_hic.gui.files.projects import Projects
from napari_hic.gui.jobs.warm_up import warm_up
from napari_hic.gui.napari_internals import main_window, unwrapped
from napari_hic.gui.session import Session
from napari_hic.gui.tabs.communities import CommunitiesTab
from napari_hic.gui.tabs.conditions import ConditionsTab
from napari_hic.gui.tabs.domains import DomainsTab
from napari_hic.gui.tabs.loops import LoopsTab
from napari_hic.gui.tabs.map import MapTab
from napari_hic.gui.tabs.save import SaveTab
from napari_hic.gui.tabs.single_cells import CellsTab
from napari_hic.gui.tabs.smoothing_check import SmoothingTab
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.cell_slider import CellSlider
from napari_hic.gui.widgets.color_bar import ColorBar
from napari_hic.gui.widgets.controls import Chooser, boxed, button, column, row
from napari_hic.gui.widgets.navigator import Navigator
from napari_hic.gui.widgets.status_bar import StatusBar
from napari_hic.gui.widgets.tab_rows import TabRows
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
        self.docks = Arrangement(session)
        self.tracks, self.plots = self.docks.tracks, self.docks.plots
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
        self.colors = ColorBar(session)
        self.cells = CellSlider(session.workspace)
        self.map_tab, self.domains_tab = MapTab(session, self.opener), DomainsTab(session)
        self.loops_tab = LoopsTab(session)
        self.communities_tab = CommunitiesTab(session, self.plots)
        self.conditions_tab = ConditionsTab(session, self.plots)
        self.smoothing_tab = SmoothingTab(session, self.plots)
        self.cells_tab = CellsTab(session, self.opener)
        self.smoothing_tab.advised.connect(self.cells_tab.frequency.form.set_values)
        self.save_tab = SaveTab(session, self.projects)
        self.tabs = TabRows()
        self.sections = self._sections()
        self.communities_tab.compartments_wanted.connect(self.sections["compartments"].button.click)
        self.opener.got_samples.connect(partial(self.tabs.show_page, self.conditions_tab))
        self.setLayout(self._layout())
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        session.workspace.changed.connect(self._refresh)
        session.workspace.changed.emit()
        warm_up()

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_PIXELS, 600)

    def _sections(self) -> dict[str, WorkflowControls]:
        """Fill the tabs. Gives the controls of the workflows for which no tab has its own."""
        pages: dict[str, tuple[str, QWidget]] = {
            "Map": ("What does the map look like, and how good is it?", self.map_tab),
            "Domains": ("Where are the TADs, and which can I trust?", self.domains_tab),
            "Loops": ("Which places touch, and what does this one touch?", self.loops_tab),
            "Compartments": ("Which parts are A, and which B?", boxed(column())),
            "Save": ("How do I keep this, or put it in a paper?", self.save_tab),
            "Communities": ("What stays together, and at which scale?", self.communities_tab),
            "Conditions": ("What changed, and by more than replicates do?", self.conditions_tab),
            "Smoothing": ("Would smoothing help on this map?", self.smoothing_tab),
            "Single cells": ("What do the cells have in common?", self.cells_tab),
        }
        sections = {}
        for name, workflow in WORKFLOWS.items():
            if workflow.tab is not None:
                _, page = pages.setdefault(workflow.tab, (workflow.summary, boxed(column())))
                sections[name] = WorkflowControls(self.session, name)
                is_first = page.layout().count() == 0
                page.layout().addWidget(
                    sections[name].unfolded() if is_first else sections[name].folded()
                )
        for title, (question, page) in pages.items():
            self.tabs.add(title, question, page)
        return sections

    def _layout(self) -> Any:
        maps = row(self.maps, self.open_button, self.navigator.places)
        scope = row("Run on", self.scope, "at", self.bin_size)
        for part in (1, 2):
            maps.setStretch(part, 0)
        scope.setStretch(1, 2)
        layout = column(
            maps, self.cells, self.navigator, self.colors, scope, self.tabs, self.status
        )
        layout.setContentsMargins(4, 0, 4, 0)
        return layout

    def _refresh(self) -> None:
        workspace = self.session.workspace
        chosen = workspace.map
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
