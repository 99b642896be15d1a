"""The Smooth? tab: whether smoothing helps on this map, and maps to try that on."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget

from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.files.opening import Opener
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import Selection
from napari_hic.gui.tabs.single_cells import Cells
from napari_hic.gui.widgets.controls import Folded, boxed, button, column, heading, row, text_label
from napari_hic.gui.widgets.forms import Form, MethodForm
from napari_hic.model.history import Result
from napari_hic.model.names import title_of
from napari_hic.model.project import Entry
from napari_hic.studies.simulation.result import Simulation
from napari_hic.studies.simulation.simulators import SIMULATORS
from napari_hic.studies.smoothing_check.assessment import Assessment, assess_smoothing
from napari_hic.studies.smoothing_check.depths import assess_depths
from napari_hic.tads.callers import CALLERS


class SmoothingTab(QWidget):
    def __init__(self, session: Session, plots: PlotPanel, opener: Opener) -> None:
        super().__init__()
        self._session = session
        self._applied: list[str] = []
        guarded = session.guarded
        self.form = Form(assess_smoothing, main=["replicates"])
        self.assess_button = button(
            "Should I smooth this map?",
            "Call domains with and without each smoothing, and score them against other reads.",
            guarded(self._assess),
        )
        self.depths_button = button(
            "Try depths from 5% to 50%", "Repeat that with ever fewer reads.", guarded(self._depths)
        )
        self.comparison = text_label()
        self.advice = {caller: heading("") for caller in CALLERS}
        self.verdicts = {caller: text_label() for caller in CALLERS}
        self.apply_buttons = {
            caller: button(
                "Apply",
                "Follow this advice: draw the map and its domains.",
                guarded(partial(self._apply, caller, None)),
            )
            for caller in CALLERS
        }
        self._rows = {}
        for caller in CALLERS:
            top = row(self.advice[caller], self.apply_buttons[caller])
            top.setStretch(1, 0)
            self.verdicts[caller].setAlignment(Qt.AlignmentFlag.AlignTop)
            self._rows[caller] = boxed(column(top, self.verdicts[caller]))
        self.cells = Cells(session, opener)
        self.simulators = MethodForm("Simulate", SIMULATORS)
        self.simulate_button = button(
            "Simulate", "Add a simulated map, with its true domains.", guarded(self._simulate)
        )
        self.setLayout(
            column(
                self.assess_button,
                *self._rows.values(),
                self.comparison,
                self.form,
                self.depths_button,
                self.cells,
                Folded("Simulated maps", self.simulators, self.simulate_button),
            )
        )
        plots.clicked.connect(guarded(self._on_plot_click))
        session.workspace.changed.connect(self._refresh)

    def _assess(self) -> None:
        self._study("Smoothing check", self.form.call())

    def _depths(self) -> None:
        settings = {name: value for name, value in self.form.values().items() if name != "fraction"}
        self._study("Depth series", partial(assess_depths, **settings))

    def _study(self, title: str, study: Callable[[Any], Result]) -> None:
        workspace = self._session.workspace
        original = workspace.unsmoothed
        simulations = [
            e.value for e in workspace.here(Simulation) if original and e.map == original.name
        ]

        def compute(selection: Selection) -> Mapping[str, Result]:
            if selection.map.is_stack:
                return {title: study(selection.cells())}
            return {title: study(simulations[0] if simulations else selection.counts())}

        task = Task("Assessing smoothing", compute, repeatable=True, partial_title=title)
        self._session.analyze(task, of=original)

    def _on_plot_click(self, entry: Entry, value: Any) -> None:
        if isinstance(entry.value, Assessment):
            smoothing, caller = value
            self._apply(caller, smoothing, entry)

    def _apply(self, caller: str, smoothing: str | None, entry: Entry | None = None) -> None:
        session, workspace = self._session, self._session.workspace
        entry = entry or workspace.newest(Assessment)
        if entry is None or not isinstance(assessment := entry.value, Assessment):
            return
        kind = smoothing or assessment.verdicts[caller].smoothing
        self.cells.frequency_form.set_values({"caller": caller, "smoothing": kind})

        def compute(selection: Selection) -> Mapping[str, Result]:
            contacts, domains = assessment.apply(selection.counts(), caller, kind)
            smoothed = {f"{kind} map": contacts} if contacts.kind == "smoothed" else {}
            return {**smoothed, f"{title_of(caller)} on {kind}": domains}

        def show(entries: list[Entry]) -> None:
            earlier = set(self._applied) - {new.name for new in entries}
            self._applied = [new.name for new in entries]
            workspace.remove(*(old for old in workspace.here() if old.name in earlier))
            workspace.show(map=entry.map)
            session.choose_new_map(entries)

        session.continue_from(
            entry, Task("Applying the advice", compute, follows_map=True, then=show)
        )

    def _simulate(self) -> None:
        workspace, title = self._session.workspace, f"Simulated {self.simulators.name}"

        def show(simulation: Simulation) -> None:
            name, chrom = workspace.free_name(title), simulation.contacts.bins.chrom
            workspace.put(
                Entry(name, simulation.contacts),
                Entry(f"Simulation ({name})", simulation, chrom, name),
                Entry(f"True domains ({name})", simulation.domains, chrom, name),
                map=name,
                overview=False,
                second_chrom="",
            )

        self._session.runner.start("simulate", Job("Simulating", self.simulators.form.call(), show))

    def _refresh(self) -> None:
        assessment = self._session.workspace.latest(Assessment)
        verdicts = {} if assessment is None else assessment.verdicts
        for caller, line in self._rows.items():
            line.setVisible(caller in verdicts)
            if caller in verdicts:
                reason = verdicts[caller].sentence.partition(": ")[2]
                self.advice[caller].setText(f"{title_of(caller)}: {verdicts[caller].advice}")
                self.verdicts[caller].setText(reason[:1].upper() + reason[1:])
        self.comparison.setText("" if assessment is None else f"Scored: {assessment.comparison}.")
        self.comparison.setVisible(assessment is not None)
