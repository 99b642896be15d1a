"""The Smoothing tab: whether smoothing helps on this map, and smoothing it."""

from dataclasses import replace
from functools import partial
from typing import Any

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QWidget

from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import boxed, button, column, heading, row, text_label
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.names import title_of
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.piece import AS_STORED
from napari_hic.studies.simulation.result import Simulation
from napari_hic.studies.smoothing_check.assessment import Assessment
from napari_hic.studies.smoothing_check.depths import DepthSeries
from napari_hic.tads.callers import CALLERS


class SmoothingTab(QWidget):
    """``advised`` gives the caller and the smoothing that the user has applied."""

    advised = Signal(dict)

    def __init__(self, session: Session, plots: PlotPanel) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self._check, depths, self._advice = (
            WorkflowControls(session, name) for name in ("assess", "depths", "apply")
        )
        self.form = depths.forms["check"] = self._check.form
        self.assess_button, self.depths_button = self._check.button, depths.button
        for controls in (self._check, depths):
            controls.on_click = partial(self._study, controls)
        self.comparison, self.by_depth = text_label(), text_label()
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
        self.smoothing = WorkflowControls(session, "smooth")
        self.smoothing.on_click = self._smooth
        self.setLayout(
            column(
                self.assess_button,
                *self._rows.values(),
                self.comparison,
                self.form,
                self.depths_button,
                self.by_depth,
                self.smoothing.folded(),
            )
        )
        plots.clicked.connect(guarded(self._on_plot_click))
        session.workspace.changed.connect(self._refresh)

    def _smooth(self) -> None:
        """Smooth the chosen map, or if that is smoothed already, the one that it came from."""
        session = self._session
        piece = session.piece(session.workspace.unsmoothed)
        if (call := self.smoothing.call()).needs_counts:
            piece = replace(piece, normalization=AS_STORED)
        session.analyze(call, [piece], then=session.present)

    def _study(self, controls: WorkflowControls) -> None:
        workspace, original = self._session.workspace, self._session.workspace.unsmoothed
        piece = replace(self._session.piece(original), cell=None)
        call = controls.call(simulation=workspace.own(Simulation, original)[-1:])
        self._session.analyze(call, [piece])

    def _on_plot_click(self, entry: Entry, value: Any) -> None:
        if isinstance(entry.value, Assessment):
            smoothing, caller = value
            self._apply(caller, smoothing, entry)

    def _apply(self, caller: str, smoothing: str | None, entry: Entry | None = None) -> None:
        session, workspace = self._session, self._session.workspace
        entry = entry or workspace.newest(Assessment, workspace.unsmoothed)
        if entry is None or not isinstance(assessment := entry.value, Assessment):
            return
        settings = {
            "caller": caller,
            "smoothing": smoothing or assessment.verdicts[caller].smoothing,
        }
        self._advice.form.set_values(settings)
        self.advised.emit(settings)
        piece = workspace.piece_behind(entry)

        def show(entries: list[Entry]) -> None:
            if entries[-1] in workspace.here():
                workspace.show(map=piece.map.id, domains=id_of(entries[-1]))
                session.present(entries)

        call = self._advice.call(assessment=[entry])
        session.analyze(call, [piece], then=show, family=call.workflow.title)

    def _refresh(self) -> None:
        workspace = self._session.workspace
        assessment = workspace.latest(Assessment, workspace.unsmoothed)
        verdicts = {} if assessment is None else assessment.verdicts
        for caller, line in self._rows.items():
            line.setVisible(caller in verdicts)
            if caller in verdicts:
                reason = verdicts[caller].reason
                self.advice[caller].setText(f"{title_of(caller)}: {verdicts[caller].advice}")
                self.verdicts[caller].setText(reason[:1].upper() + reason[1:])
        self.comparison.setText(
            ""
            if assessment is None
            else " ".join([f"Scored: {assessment.comparison}.", *assessment.caveats])
        )
        self.comparison.setVisible(assessment is not None)
        series = workspace.latest(DepthSeries, workspace.unsmoothed)
        self.by_depth.setText("" if series is None else series.summary)
        self.by_depth.setVisible(series is not None)
