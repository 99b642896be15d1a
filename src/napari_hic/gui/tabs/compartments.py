"""What communities are measured against: compartments, annotations and the distance decay."""

from collections.abc import Mapping
from typing import Any

from qtpy.QtWidgets import QWidget

from napari_hic.communities.compare_annotation import compare_annotation
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import Selection
from napari_hic.gui.state.workspace import annotation_names
from napari_hic.gui.widgets.controls import Chooser, Folded, button, column, row
from napari_hic.gui.widgets.forms import Form
from napari_hic.matrix.compartments import Compartments, compartments
from napari_hic.matrix.decay import distance_decay
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result


class KnownStructure(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self.annotation = Chooser(
            "Subcompartments, compartments or domains, loaded or called here."
        )
        self.compare_button = button(
            "Compare", "Find the scale of the sweep that is most like it.", guarded(self._compare)
        )
        self.orientation = Chooser("A track that is high in the A compartment, such as genes.")
        self.compartments_button = button(
            "Find A and B",
            "The map's leading eigenvector, as a track.",
            guarded(self._compartments),
        )
        self.decay_form = Form(distance_decay, main=["fit_from", "fit_to"])
        self.decay_button = button(
            "Fit alpha",
            "Plot contact probability against distance, and fit its slope.",
            guarded(self._decay),
        )
        self.setLayout(
            column(
                Folded("Compare with an annotation", self.annotation, self.compare_button),
                Folded(
                    "A/B compartments",
                    row("A is high in", self.orientation),
                    self.compartments_button,
                ),
                Folded("Distance decay", self.decay_form, self.decay_button),
            )
        )
        session.workspace.changed.connect(self._refresh)

    def _value_named(self, name: str | None) -> Any:
        entry = self._session.workspace.named(name or "")
        return entry and entry.value

    def _compare(self) -> None:
        entry, name = self._session.workspace.newest(Sweep), self.annotation.value
        if entry is None or not isinstance(swept := entry.value, Sweep):
            raise HicError("Find robust scales, or run a sweep, first.")
        if (known := self._value_named(name)) is None:
            raise HicError("Open a BED file or a domain list, or find compartments, first.")
        task = Task(
            "Comparing with the annotation",
            lambda _: {f"Comparison with {name}": compare_annotation(swept, known)},
            then=self._session.summarize,
        )
        self._session.continue_from(entry, task)

    def _compartments(self) -> None:
        guide = self._value_named(self.orientation.value)

        def compute(selection: Selection) -> Mapping[str, Result]:
            track = None if guide is None else guide.to_track(selection.bins)
            return {"Compartments": compartments(selection.balanced(), orient_by=track)}

        task = Task("Finding compartments", compute, repeatable=True, then=self._session.summarize)
        self._session.analyze(task)

    def _decay(self) -> None:
        settings = self.decay_form.values()
        task = Task(
            "Fitting the decay",
            lambda selection: {"Distance decay": distance_decay(selection.balanced(), **settings)},
            repeatable=True,
            then=self._session.summarize,
        )
        self._session.analyze(task)

    def _refresh(self) -> None:
        entries = self._session.workspace.here()
        own = [entry.name for entry in entries if isinstance(entry.value, Domains | Compartments)]
        known = annotation_names(entries, "intervals", "domains") + own
        self.annotation.suggest({name: name for name in known})
        guides = annotation_names(entries, "genes") + annotation_names(entries, "signal", "peaks")
        self.orientation.suggest({**{name: name for name in guides}, "(unoriented)": None})
