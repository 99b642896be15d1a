"""The forms, the choosers and the button of a row of the table of workflows."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from qtpy.QtCore import QObject
from qtpy.QtWidgets import QLayout, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import Chooser, Folded, boxed, button, column, row, text_label
from napari_hic.gui.widgets.forms import Form, MethodForm
from napari_hic.model.annotation import Annotation
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.names import title_of
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.call import Call, inputs_of
from napari_hic.studies.running.piece import Piece
from napari_hic.studies.running.several_maps import on_same_bins
from napari_hic.studies.workflows import WORKFLOWS


class WorkflowControls(QObject):
    """`folded` lays them out as a section. A tab may place them itself, and replace `on_click`."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self._session, self.workflow = session, WORKFLOWS[name]
        self.forms: dict[str, Any] = {
            key: MethodForm(title_of(step.choice), step.functions, step.default)
            if step.choice
            else Form(step.functions[""], main=step.main, omit=step.omit, folds=bool(step.main))
            for key, step in self.workflow.settings.items()
        }
        self._inputs = inputs_of(self.workflow.place)
        self.choosers = {
            key: Chooser(wanted.help or "One that you have opened or computed.")
            for key, wanted in self._inputs.items()
            if not wanted.many
        }
        self.second_map = Chooser("The map to set against the one on show.")
        self.on_click = self.run
        click = session.guarded(lambda: self.on_click())
        self.button = button(self.workflow.button, self.workflow.summary, click)
        session.workspace.changed.connect(self._refresh)

    @property
    def form(self) -> Any:
        """That of its first step."""
        return next(iter(self.forms.values()))

    def folded(self) -> Folded:
        return Folded(self.workflow.label, self.unfolded())

    def input_rows(self) -> list[QWidget | QLayout]:
        return [
            row(self.workflow.inputs.get(key, (title_of(key),))[0], chooser)
            for key, chooser in self.choosers.items()
        ]

    def unfolded(self) -> QWidget:
        parts = self.input_rows()
        parts += [row("With", self.second_map)] if self.workflow.maps == 2 else []
        return boxed(
            column(text_label(self.workflow.summary), *parts, *self.forms.values(), self.button)
        )

    def call(self, *, switches: Collection[str] = (), **inputs: Sequence[Entry]) -> Call:
        """With the settings as they are now. ``inputs`` take the place of the chosen ones."""
        steps = {
            key: self.forms[key].call()
            for key, step in self.workflow.settings.items()
            if step.switch is None or step.switch[0] in switches
        }
        chosen = {key: self._chosen(key) for key in self._inputs.keys() - inputs.keys()}
        return Call(self.workflow, steps, chosen | inputs)

    def pieces(self) -> list[Piece]:
        """One of each map that it takes."""
        session, shown, workflow = self._session, self._session.workspace.shown, self.workflow
        if workflow.maps == 0:
            return []
        if workflow.maps == "conditions":
            return session.samples.to_compare()
        first = session.piece(shown.home if workflow.cells == "only" else None)
        if workflow.cells != "each":
            return [replace(first, cell=None)]
        if workflow.maps == "all":
            # A coarser map that is open too must not decide the bin size.
            sizing = Call(workflow, {}, chooses_size=shown.view.bin_size is None)
            return session.samples.beside(*sizing.at_one_size([first]))
        if workflow.maps == 1:
            return [first]
        if (second := shown.maps.get(self.second_map.value)) is None:
            raise HicError("Open a second map of this genome first.")
        return on_same_bins([first, session.piece(second)], first.bins.bin_size)

    def run(self) -> None:
        pieces = self.pieces()
        self._session.analyze(self.call(), pieces, then=self._session.present)

    def _chosen(self, key: str) -> list[Entry]:
        workspace, wanted = self._session.workspace, self._inputs[key]
        ids = self._candidates(key).values() if wanted.many else [self.choosers[key].value]
        entries = [entry for one in ids if (entry := workspace.find(one))]
        if wanted.required and not entries:
            label = self.workflow.inputs.get(key, (title_of(key),))[0]
            raise HicError(f"There is nothing to take for “{label}” yet: open or compute it first.")
        return [like for entry in entries for like in workspace.everywhere(entry)]

    def _candidates(self, key: str) -> dict[str, str | None]:
        """By name, the ids of what an input can take, likeliest first."""
        workspace, wanted = self._session.workspace, self._inputs[key]
        kinds, scene = self.workflow.inputs.get(key, ("",))[1:], workspace.shown.scene
        if wanted.types == (Domains,):
            sets = [one.entry for one in scene.outlined if one.is_domains]
            sets = [scene.domains.entry, *sets] if scene.domains and not wanted.many else sets
            return {entry.name: id_of(entry) for entry in sets}
        loaded = {e: e.value.kind for e in workspace.here() if isinstance(e.value, Annotation)}
        # Side by side, every map is shown at the features of any one of them.
        results = workspace.own() if self.workflow.maps == 1 else workspace.here()
        found: dict[str, str | None] = {}
        for kind in (*(kinds or dict.fromkeys(loaded.values())), ""):
            if not (kind or wanted.required):
                found["(automatic)" if kinds[:1] == ("",) else "(none)"] = None
            own = [e for e in (loaded if kind else reversed(results)) if loaded.get(e, "") == kind]
            found |= {e.name: id_of(e) for e in own if wanted.takes(e.value)}
        return found

    def _refresh(self) -> None:
        for key, chooser in self.choosers.items():
            chooser.suggest(self._candidates(key))
        if self.workflow.maps == 2:
            compared = self._session.workspace.shown.compared
            self.second_map.offer(
                self._session.workspace.comparable(), compared.id if compared else ...
            )
