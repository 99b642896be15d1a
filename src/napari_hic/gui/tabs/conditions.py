"""The Conditions tab: sorting maps into conditions, checking replicates, and what changed."""

from dataclasses import replace
from functools import partial
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget

from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.session import Session
from napari_hic.gui.state.showing_changes import groups_of, show_change, show_kind
from napari_hic.gui.tabs.sample_table import SampleTable
from napari_hic.gui.widgets.controls import (
    Chooser,
    Folded,
    boxed,
    column,
    row,
    text_label,
)
from napari_hic.gui.widgets.forms import LiveSlider
from napari_hic.gui.widgets.result_table import ResultTable
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.region import format_length, list_names
from napari_hic.model.work.project import Entry
from napari_hic.studies.conditions.agreement import Agreement
from napari_hic.studies.conditions.compare import call_changes
from napari_hic.studies.conditions.differences import Differences
from napari_hic.studies.conditions.listing import description_of
from napari_hic.studies.conditions.loci import PLURALS

_HINT = "Drop the maps of all your samples on the window, or a sample sheet that lists them."
_OUTDATED = "The samples or the reference have changed since this comparison. Press Compare again."
_WARNING_STYLE = "border-left: 3px solid #e8892b; padding-left: 4px;"
_FORMATS = {
    "fold": "{:.2f}".format,
    "change": "{:+.2f}".format,
    "q": "{:.2g}".format,
    "start": format_length,
}
_SLIDER_REACH = 1.5
_TESTED = "tested"


class ConditionsTab(QWidget):
    def __init__(self, session: Session, plots: PlotPanel) -> None:
        super().__init__()
        self._session, guarded = session, session.guarded
        self.check, self.compare = (WorkflowControls(session, n) for n in ("replicates", "compare"))
        self.check.on_click = partial(self._run, self.check)
        self.compare.on_click = partial(self._run, self.compare)
        self.samples, self._hint = SampleTable(session), text_label(_HINT)
        self.reference = Chooser(
            "The condition that each of the others is compared with.",
            lambda name: session.workspace.show(reference=name),
        )
        self.agreement, self.headline, self.caveats = text_label(), text_label(), text_label()
        self.outdated = text_label(_OUTDATED)
        self.outdated.setStyleSheet(_WARNING_STYLE)
        self.slider, self._slider_label = LiveSlider(guarded(self._recall)), text_label(wrap=False)
        self.table = ResultTable(_FORMATS)
        self.table.picked.connect(lambda at: guarded(self._go_to)(self._row(at)))
        self.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
        self.listing = Chooser("Which changes the table lists and the map shows.", self._list)
        self.condition = Chooser("The condition whose changes are on show.", self._list)
        self._listed: tuple[Differences | None, Any] = None, None
        self._sampling = Folded("Samples", self.samples, row("Reference", self.reference))
        self._result = boxed(
            column(
                self.condition,
                self.headline,
                row(self._slider_label, self.slider, self.listing),
                self.table,
                self.caveats,
            )
        )
        self._result.layout().itemAt(2).setStretch(0, 0)
        self.setLayout(
            column(
                self._hint,
                self._sampling,
                row(self.check.button, self.compare.button),
                self.outdated,
                self.agreement,
                self._result,
                Folded("Settings", *self.compare.input_rows(), self.compare.form),
            )
        )
        self._had_result = True
        plots.clicked.connect(guarded(self._on_plot_click))
        session.workspace.changed.connect(self._refresh)

    def _newest(self, kind: type) -> Entry | None:
        return next(reversed(self._session.workspace.here(kind)), None)

    def _run(self, controls: WorkflowControls) -> None:
        def present(entries: list[Entry]) -> None:
            if isinstance(entries[0].value, Differences):
                self._session.samples.rename_sums(groups_of(entries[0]))
                self._list()

        self._session.analyze(controls.call(), controls.pieces(), then=present)

    def _recall(self, min_change: float) -> None:
        self.compare.form.set_values({"min_change": min_change})
        workspace, entry = self._session.workspace, self._newest(Differences)
        if entry is None or not isinstance(found := entry.value, Differences):
            return

        def work() -> Differences:
            again = call_changes(found.as_first_called(), max_q=found.max_q, min_change=min_change)
            again.parts()  # Cached now, off the GUI thread.
            return again

        def done(again: Differences) -> None:
            # An earlier step of the slider may have replaced the entry, but not its scores.
            now = self._newest(Differences)
            if now and isinstance(now.value, Differences) and now.value.scores is found.scores:
                workspace.put(replace(now, value=again))

        self._session.runner.follow("changes", Job("Calling changes", work, done))

    def _on_plot_click(self, entry: Entry, value: Any) -> None:
        if isinstance(entry.value, Differences) and hasattr(value, "verdict"):
            self._go_to(value, entry)

    def _row(self, at: int) -> Any:
        return next(self._listed[1].iloc[[at]].itertuples())

    def _go_to(self, change: Any, entry: Entry | None = None) -> None:
        session = self._session
        held = (one for one in session.workspace.entries if entry and one.value is entry.value)
        if (entry := next(held, None) or self._newest(Differences)) is not None:
            session.go_to(show_change(session.workspace, session.samples, entry, change))

    def _list(self, _: object = None) -> None:
        self._listed = None, None
        if (entry := self._newest(Differences)) is not None:
            kind = self.listing.value if self.listing.value in PLURALS else ""
            show_kind(self._session.workspace, entry, kind, self.condition.value)

    def _refresh(self) -> None:
        groups = self._session.samples.groups
        self._hint.setVisible(len(groups) < 2)
        self._sampling.setVisible(bool(self._session.samples.conditions))
        self.reference.offer({name: name for name in groups}, next(iter(groups), None))
        changes, checked = self._newest(Differences), self._newest(Agreement)
        self._show_agreement(checked.value if checked else None, is_brief=changes is not None)
        self._result.setVisible(changes is not None)
        is_outdated = changes and _design(groups_of(changes)) != _design(groups)
        self.outdated.setVisible(bool(is_outdated) and len(groups) > 1)
        if self._had_result != (changes is not None):  # The results need the room.
            self._had_result = changes is not None
            self._sampling.open(changes is None)
        if changes and isinstance(found := changes.value, Differences):
            self._show_changes(found)

    def _show_agreement(self, found: Any, *, is_brief: bool) -> None:
        warnings = found.warnings if found else []
        text = " ".join(warnings) if is_brief or not found else found.summary
        self.agreement.setText(text)
        self.agreement.setStyleSheet(_WARNING_STYLE if warnings else "")
        self.agreement.setVisible(bool(text))

    def _show_changes(self, found: Differences) -> None:
        if found is self._listed[0]:
            return
        others = list(dict.fromkeys(found.conditions))[1:]
        condition = self.condition.offer({name: name for name in others}).value
        self.condition.setVisible(len(others) > 1)
        self.headline.setText(found.headline.splitlines()[others.index(condition)])
        chroms = list_names(bins.chrom for bins in found.chromosomes)
        where = f"Bins of {format_length(found.bin_size)} on {chroms}."
        self.caveats.setText(" ".join([*found.caveats, where]))
        setting = self.compare.form.parameters["min_change"]
        self.slider.show_value(setting, found.min_change, up_to=_SLIDER_REACH)
        self._slider_label.setText(f"Over {2**found.min_change:.2f}-fold")
        kinds = {PLURALS[kind]: kind for kind in found.amplitudes}
        kind = self.listing.offer({"all kinds": "", **kinds, "all that were tested": _TESTED}).value
        rows = found.to_frame() if kind == _TESTED else found.calls
        rows = rows[rows["kind"] == kind] if kind in PLURALS else rows
        rows = rows[rows["condition"] == condition]
        self._listed = found, rows
        self.table.show_frame(_columns(rows, found))


def _design(groups: dict[str, list[str]]) -> object:
    """The reference and each condition's maps, whatever their order."""
    return next(iter(groups), None), {name: {*own} for name, own in groups.items()}


def _columns(rows: Any, found: Differences) -> dict[str, Any]:
    """Those that tell the most come first, since the panel is narrow."""
    said = [description_of(one) for one in rows[["kind", "verdict", "called"]].itertuples()]
    first = {"fold": 2 ** rows["change"].abs(), "what": said}
    names = ["chrom", "start", "q"]
    rest = ["change", "se", "total_change", *(f"score_{name}" for name in found.samples)]
    size = {"size": rows["end"] - rows["start"]}
    return first | {n: rows[n] for n in names} | size | {n: rows[n] for n in rest}
