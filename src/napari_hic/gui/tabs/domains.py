"""The Domains tab: calling TADs under a slider, their confidence, and what to do with them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtWidgets import QWidget

from napari_hic.gui.jobs.tasks import Task, entry_name
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import Selection
from napari_hic.gui.state.workspace import holds_domains, is_edited
from napari_hic.gui.tabs.domain_comparison import DomainComparisons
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
from napari_hic.gui.widgets.forms import Form, LiveSlider, MethodForm
from napari_hic.model.history import Result
from napari_hic.model.names import title_of
from napari_hic.model.project import Entry
from napari_hic.model.region import format_length
from napari_hic.model.runtime.parameters import Parameter, parameters_of
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.catch import catch_levels
from napari_hic.tads.confidence import boundary_confidence, confident_domains

_LABEL = "Calling domains"


class DomainsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self.callers = MethodForm("Caller", CALLERS)
        self.slider = LiveSlider(guarded(self._on_slider))
        self.call_button = button("Call TADs", "Draw this caller's domains.", guarded(self._call))
        self.confidence_button = button(
            "Confidence",
            "Redraw the reads many times, and see how often each boundary is found again. "
            "Domains with a weak boundary turn white.",
            guarded(self._resample),
        )
        self.keep_button = button(
            "Keep", "Set these domains aside, to compare them with the next call.", self._keep
        )
        self.threshold = LiveSlider(guarded(self._filter))
        self.threshold.show_value(parameters_of(confident_domains)["threshold"], 0)
        self.threshold_label = text_label(wrap=False)
        self._filtering = boxed(row(self.threshold_label, self.threshold))
        self.on_counts = check_box(
            "Call on the raw counts",
            "Callers get the balanced map unless this is ticked.",
            guarded(lambda _: self._call_again()),
        )
        self.confidence_form = Form(boundary_confidence, omit=["caller", "balance"], folds=False)
        self.nested_button = button(
            "Draw nested levels",
            "Several levels of CaTCH's hierarchy at once.",
            guarded(self._nest),
        )
        self.levels_form = Form(catch_levels, omit=["bridge"], folds=False)
        self.in_use = Chooser(
            "The domains that the table, the editor and the N and B keys work on.",
            lambda name: session.workspace.show(domains=name),
        )
        self.summary = text_label()
        self.editor, self.table = Editor(session), DomainTable(session.go_to)
        self.comparisons = DomainComparisons(session)
        self._result = boxed(
            column(
                row("In use", self.in_use),
                self.summary,
                Folded("Edit", self.editor),
                Folded("Compare", self.comparisons),
                Folded("Table", self.table),
            )
        )
        self._nesting = Folded("Nested levels", self.levels_form, self.nested_button)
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

    def _name(self, suffix: str) -> str:
        """The name of the chosen caller's result on the chosen map."""
        workspace = self._session.workspace
        return entry_name(workspace, title_of(self.callers.name) + suffix, workspace.view.map)

    def _entry(self, suffix: str = "") -> Entry | None:
        return self._session.workspace.named(self._name(suffix))

    def _call(self, *, live: bool = False) -> None:
        title, call = title_of(self.callers.name), self.callers.form.call()
        values = Selection.counts if self.on_counts.isChecked() else Selection.balanced
        self._drop_confidence(everywhere=not live)
        task = Task(
            _LABEL,
            lambda selection: {title: call(values(selection))},
            repeatable=True,
            follows_map=True,
            then=self._use,
        )
        self._session.analyze(task, live=live)

    def _drop_confidence(self, *, everywhere: bool) -> None:
        """It belongs to the calls that are about to be replaced."""
        workspace = self._session.workspace
        name = self._name(" confidence")
        everywhere &= workspace.view.scope == "all chromosomes"
        entries = workspace.entries if everywhere else workspace.here()
        if outdated := [entry for entry in entries if entry.name == name]:
            workspace.remove(*outdated)

    def _call_again(self) -> None:
        if self._entry() is not None:
            self._call(live=True)

    def _on_slider(self, value: float) -> None:
        self.callers.form.set_values({self._tuned.name: self._tuned.type(value)})
        self._call(live=True)

    def _resample(self) -> None:
        title, threshold = title_of(self.callers.name), self.threshold.setting
        settings: dict[str, Any] = self.callers.form.values() | self.confidence_form.values()
        settings |= {"caller": self.callers.name, "balance": not self.on_counts.isChecked()}

        def compute(selection: Selection) -> Mapping[str, Result]:
            balanced = selection.balanced() if settings["balance"] else None
            found = boundary_confidence(selection.counts(), balanced=balanced, **settings)
            return {
                title: confident_domains(found, threshold=threshold),
                f"{title} confidence": found,
            }

        def show(entries: list[Entry]) -> None:
            self._use(entries)
            self._session.summarize(entries[1:])

        self._session.analyze(Task(_LABEL, compute, repeatable=True, then=show))

    def _filter(self, threshold: float) -> None:
        if (entry := self._entry(" confidence")) is not None:
            title = title_of(self.callers.name)
            keep: Any = partial(confident_domains, threshold=threshold)
            task = Task(_LABEL, lambda _: {title: keep(entry.value)}, then=self._use)
            self._session.continue_from(entry, task, live=True)

    def _nest(self) -> None:
        nest = self.levels_form.call()
        task = Task(_LABEL, lambda s: {"CaTCH levels": nest(s.balanced())}, True, then=self._use)
        self._session.analyze(task)

    def _use(self, entries: list[Entry]) -> None:
        self._session.workspace.show(domains=entries[0].name)

    def _keep(self) -> None:
        if (entry := self._entry()) is not None:
            self._session.workspace.keep(entry, f"{self._tuned.name} {self._chosen_value(entry):g}")

    def _chosen_value(self, entry: Entry) -> Any:
        """What the slider's setting was in a call, even if it was left to the data."""
        steps = [{**step.parameters, **step.notes} for step in entry.value.history.steps()]
        return next((s[self._tuned.name] for s in steps[::-1] if s.get(self._tuned.name)), 0)

    def _refresh(self) -> None:
        workspace, called = self._session.workspace, self._entry()
        if self.slider.parentWidget() is not self.callers.form:
            self.callers.form.layout().insertWidget(1, self.slider)
        value = self.callers.form.value(self._tuned.name)
        self.slider.show_value(
            self._tuned, self._chosen_value(called) if called and value is None else value
        )
        self.keep_button.setEnabled(called is not None)
        self._nesting.setVisible(self.callers.name == "catch")
        self._filtering.setVisible(self._entry(" confidence") is not None)
        self.threshold_label.setText(f"Hide below {self.threshold.setting:.0%}")
        entry = workspace.domain_entry() if workspace.map is not None else None
        domains = None if entry is None else workspace.domains(entry)
        self._result.setVisible(entry is not None)
        self.table.show_domains(domains)
        if entry is None or domains is None:
            return
        self.in_use.offer(
            {e.name: e.name for e in workspace.here() if holds_domains(e)}, entry.name
        )
        facts = [f"{len(domains):,} domains", *["edited by hand"] * is_edited(entry)]
        if len(domains):
            facts.insert(1, f"median {format_length(float(np.median(domains.sizes_bp)))}")
        if entry is called and value is None:
            facts.append(f"{self._tuned.name} {self._chosen_value(entry):g}")
        self.summary.setText(", ".join(facts) + ".")
