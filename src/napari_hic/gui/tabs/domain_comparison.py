"""Comparing domains with each other and with a file of peaks."""

from qtpy.QtWidgets import QWidget

from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.session import Session
from napari_hic.gui.state.workspace import annotation_names, holds_domains
from napari_hic.gui.widgets.controls import Chooser, button, column, row
from napari_hic.gui.widgets.forms import Form
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.tads.compare import compare_domains
from napari_hic.tads.enrichment import boundary_enrichment


class DomainComparisons(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.compare_button = button(
            "Compare all",
            "How alike every two sets of domains on this chromosome are.",
            session.guarded(self._compare),
        )
        self.form = Form(compare_domains, omit=["names"], folds=False)
        self.peaks = Chooser("A file of peaks that you have opened, such as CTCF's.")
        self.enrichment_button = button(
            "Enrichment of these peaks",
            "Plot the density of these peaks around the boundaries in use.",
            session.guarded(self._enrich),
        )
        self.setLayout(
            column(row(self.form, self.compare_button), self.peaks, self.enrichment_button)
        )
        session.workspace.changed.connect(self._refresh)

    def _compare(self) -> None:
        workspace, settings = self._session.workspace, self.form.values()
        found = {e.name: workspace.domains(e) for e in workspace.here() if holds_domains(e)}
        calls = {name: domains for name, domains in found.items() if domains is not None}
        if len(calls) < 2:
            raise HicError("Call, keep or open a second set of domains to compare with.")
        task = Task(
            "Comparing domains",
            lambda _: {
                "Comparison": compare_domains(list(calls.values()), names=list(calls), **settings)
            },
            then=self._session.summarize,
        )
        self._session.analyze(task)

    def _enrich(self) -> None:
        workspace = self._session.workspace
        entry, domains = workspace.named(self.peaks.value or ""), workspace.domains()
        if entry is None or domains is None or not isinstance(peaks := entry.value, Annotation):
            raise HicError("Open a file of peaks first.")
        task = Task(
            "Counting peaks",
            lambda _: {"Enrichment": boundary_enrichment(domains, peaks)},
            then=self._session.summarize,
        )
        self._session.analyze(task)

    def _refresh(self) -> None:
        entries = self._session.workspace.here()
        names = annotation_names(entries, "peaks") + annotation_names(entries, "intervals", "genes")
        self.peaks.suggest({name: name for name in names})
