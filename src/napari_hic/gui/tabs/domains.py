"""The Domains tab: calling TADs under a slider, their confidence, and what to do with them."""

from dataclasses import replace
from functools import partial
from typing import Any

from qtpy.QtWidgets import QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.tabs.domain_editor import Editor
from napari_hic.gui.tabs.domain_table import DomainTable
from napari_hic.gui.widgets.controls import (
    Chooser,
    Folded,
    boxed,
    button,
    check_box,
    column,
    row,
    text_label,
)
from napari_hic.gui.widgets.forms import LiveSlider, MethodForm
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.names import title_of
from napari_hic.model.region import format_length
from napari_hic.model.runtime.parameters import Parameter
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.studies.recipes.domains import confidence_title
from napari_hic.studies.running.piece import AS_STORED


class DomainsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self._tads, self.levels = (WorkflowControls(session, name) for name in ("tads", "levels"))
        self._tads.on_click = self._call
        self.callers: MethodForm = self._tads.forms["caller"]
        self.call_button, self.confidence_form = self._tads.button, self._tads.forms["confidence"]
        self._keeping = self._tads.forms["confident"]
        self._keeping.set_values({"threshold": 0})
        self.slider = LiveSlider(guarded(self._on_slider))
        self.confidence_button = button(
            "Confidence",
            "Redraw the reads many times, and see how often each boundary is found again. "
            "Weak boundaries become dashed.",
            guarded(partial(self._call, "confidence")),
        )
        self.keep_button = button(
            "Keep", "Set these domains aside, to compare them with the next call.", self._keep
        )
        self.threshold = LiveSlider(guarded(self._filter))
        self.threshold.show_value(self._keeping.parameters["threshold"], 0)
        self.threshold_label = text_label(wrap=False)
        self._filtering = boxed(row(self.threshold_label, self.threshold))
        self.on_counts = check_box(
            "Call on the raw counts",
            "Callers get the balanced map unless this is ticked.",
            guarded(lambda _: self._call_again()),
        )
        self.in_use = Chooser(
            "The domains that the table, the editor and the N and B keys work on.",
            lambda one: session.workspace.show(domains=one),
        )
        self.summary = text_label()
        self.editor, self.table = Editor(session), DomainTable(session.go_to)
        self._result = boxed(
            column(
                row("In use", self.in_use),
                self.summary,
                Folded("Edit", self.editor),
                Folded("Table", self.table),
            )
        )
        self._nesting = self.levels.folded()
        self.setLayout(
            column(
                row(self.call_button, self.confidence_button, self.keep_button),
                self.callers,
                self._filtering,
                self._result,
                self._nesting,
                Folded("Input and resampling", self.on_counts, self.confidence_form),
            )
        )
        self.callers.changed.connect(guarded(self._call_again))
        self.callers.switched.connect(self._refresh)
        session.workspace.changed.connect(self._refresh)

    @property
    def _tuned(self) -> Parameter:
        return next(iter(self.callers.form.parameters.values()))

    @property
    def _called(self) -> Entry | None:
        """The chosen caller's domains on the chosen map."""
        return self._session.workspace.titled(title_of(self.callers.name))

    @property
    def _confidence(self) -> Entry | None:
        return self._session.workspace.titled(confidence_title(self.callers.name))

    def _call(self, *switches: str, live: bool = False) -> None:
        session, (piece,) = self._session, self._tads.pieces()
        if self.on_counts.isChecked():
            piece = replace(piece, normalization=AS_STORED)

        def present(entries: list[Entry]) -> None:
            for entry in entries:
                session.present([entry])

        session.analyze(self._tads.call(switches=switches), [piece], then=present, live=live)

    def _call_again(self) -> None:
        if self._called is not None:
            self._call(live=True)

    def _on_slider(self, value: float) -> None:
        self.callers.form.set_values({self._tuned.name: self._tuned.type(value)})
        self._call(live=True)

    def _filter(self, threshold: float) -> None:
        self._keeping.set_values({"threshold": threshold})
        if (entry := self._confidence) is not None:
            title, keep = title_of(self.callers.name), partial(self._keeping.call(), entry.value)
            label = self._tads.workflow.label
            self._session.continue_from(entry, label, lambda: {title: keep()}, live=True)

    def _keep(self) -> None:
        if (entry := self._called) is not None:
            self._session.workspace.keep(entry, self._setting_text(entry))

    def _chosen_value(self, entry: Entry) -> Any:
        """What the slider's setting was in a call, even if it was left to the data."""
        steps = [{**step.parameters, **step.notes} for step in entry.value.history.steps()]
        return next((s[self._tuned.name] for s in steps[::-1] if s.get(self._tuned.name)), 0)

    def _setting_text(self, entry: Entry) -> str:
        return f"{title_of(self._tuned.name).lower()} {self._chosen_value(entry):g}"

    def _refresh(self) -> None:
        workspace, called = self._session.workspace, self._called
        if self.slider.parentWidget() is not self.callers.form:
            self.callers.form.layout().insertWidget(1, self.slider)
        value = self.callers.form.value(self._tuned.name)
        self.slider.show_value(
            self._tuned, self._chosen_value(called) if called and value is None else value
        )
        self.keep_button.setEnabled(called is not None)
        self._nesting.setVisible(self.callers.name == "catch")
        self._filtering.setVisible(self._confidence is not None)
        self.threshold_label.setText(f"Hide below {self.threshold.setting:.0%}")
        scene, domains = workspace.shown.scene, workspace.domains()
        self._result.setVisible(domains is not None)
        self.table.show_domains(domains)
        if scene.domains is None or domains is None:
            return
        entry, sets = scene.domains.entry, [one.entry for one in scene.outlined if one.is_domains]
        self.in_use.offer({one.name: id_of(one) for one in sets}, id_of(entry))
        how = [f"Bins of {format_length(domains.bins.bin_size)}"]
        how += ["edited by hand"] if entry.edited else []
        how += [self._setting_text(entry)] if entry is called else []
        self.summary.setText(f"{domains.summary} {', '.join(how)}.")
