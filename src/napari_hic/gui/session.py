"""One viewer's workspace, with the layers, camera and jobs that serve it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from napari import Viewer
from qtpy.QtCore import QObject, Signal

from napari_hic.gui.canvas.map_layers import MapLayers
from napari_hic.gui.canvas.markings import Markings
from napari_hic.gui.canvas.place_keeper import PlaceKeeper
from napari_hic.gui.canvas.result_layers import ResultLayers
from napari_hic.gui.canvas.screen_view import screen_view
from napari_hic.gui.canvas.viewport import Viewport
from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.jobs.warm_up import after_compiling
from napari_hic.gui.napari_internals import canvas_widget, main_window
from napari_hic.gui.state.runs import Genomewide, Run, Runs
from napari_hic.gui.state.samples import Samples
from napari_hic.gui.state.saved_work import SavedWork
from napari_hic.gui.state.view import Place
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, list_names
from napari_hic.model.work.identity import id_of, is_map
from napari_hic.model.work.project import Entry
from napari_hic.plots.region_view import RegionView
from napari_hic.studies.running.call import Call, Results
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

Then = Callable[[list[Entry]], object]
"""Called on the GUI thread with a run's new entries."""


class Session(QObject):
    """``told`` gives a sentence for the user, and whether it reports a failure."""

    told = Signal(str, bool)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(main_window(viewer))
        self.viewer = viewer
        self.workspace = Workspace()
        self.runs, self.saved = Runs(self.workspace), SavedWork(self.workspace)
        self.samples, self.runner = Samples(self.workspace), Runner(self)
        self.viewport = Viewport(viewer, self)
        self.map_layers = MapLayers(viewer, self.workspace, self.viewport, self.runner)
        self.result_layers = ResultLayers(viewer, self.workspace, self.viewport)
        self.markings = Markings(viewer, self.workspace, self.viewport, self.map_layers)
        self.result_layers.dashed.connect(self.markings.explain_dashes)
        self.places = PlaceKeeper(self.workspace, self.viewport)
        self.workspace.changed.connect(self._refresh)
        self.runner.failed.connect(self.complain)
        viewer.layers.events.removing.connect(self._use_canvas_context)

    def _use_canvas_context(self) -> None:
        """napari frees a removed layer's shaders in whichever OpenGL context is current. If that
        is the window's and not the canvas's, Mesa can crash at a later drawing.
        """
        canvas_widget(self.viewer).makeCurrent()

    @property
    def regions(self) -> tuple[Region, Region] | None:
        """The rows and the columns of the whole map in view."""
        return self.workspace.shown.regions

    def visible_region(self) -> Region | None:
        return None if self.regions is None else self.viewport.visible(self.regions[1])

    def region_view(self) -> RegionView:
        """Exactly what is on the screen."""
        return screen_view(self.workspace, self.viewport, self.map_layers)

    def go_to(self, rows: Region, columns: Region | None = None) -> None:
        self.go_to_place(Place.of(rows, columns or rows))

    def place(self) -> Place:
        return self.places.place()

    def go_to_place(self, place: Place) -> None:
        self.places.go_to(place)

    def complain(self, sentence: str) -> None:
        self.told.emit(sentence, True)

    def say(self, sentence: str) -> None:
        self.told.emit(sentence, False)

    def guarded(self, action: Callable[..., object]) -> Callable[..., None]:
        """``action`` for a control to call: what the user did wrong is shown as a sentence."""

        def attempt(*arguments: Any) -> None:
            try:
                action(*arguments)
            except HicError as error:
                self.complain(str(error))

        return attempt

    def write(self, path: Path, work: Callable[[], object]) -> None:
        job = Job(f"Saving {path.name}", work, lambda _: self.say(f"Saved {path.name}."))
        self.runner.start(f"save {path}", job)

    def piece(self, of: OpenMap | None = None) -> Piece:
        """What an analysis works on, on this chromosome."""
        view = self.workspace.view
        if self.workspace.map is not None and not view.is_cis:
            raise HicError("Analyses work within a chromosome: pick one first.")
        in_view = view.scope == "visible region"
        return self.workspace.piece(self.visible_region() if in_view else None, of)

    def analyze(
        self,
        call: Call,
        pieces: Sequence[Piece],
        *,
        then: Then | None = None,
        live: bool = False,
        family: str = "",
        everywhere: bool = True,
    ) -> None:
        """Run a workflow on the pieces or, if the user has asked for that, on all chromosomes.

        A ``live`` run waits for the one before it, where another would replace it.
        """
        workflow, view = call.workflow, self.workspace.view
        call = replace(call, chooses_size=view.bin_size is None)
        compute = partial(after_compiling, call) if workflow.runs_louvain else call
        project = self.workspace.project
        run = Run(workflow.label, compute, tuple(pieces), project, family, follows=call.follows)
        everywhere &= bool(workflow.everywhere and pieces) and not live
        if everywhere and (view.scope == "all chromosomes" or workflow.everywhere == "always"):
            self._run_everywhere(Genomewide(run, call, self.workspace.computed_maps), then)
        else:
            unfinished = partial(self.runs.show_unfinished, run, workflow.title)
            self._start(run, then, live=live, on_partial=unfinished)

    def continue_from(
        self, entry: Entry, label: str, compute: Callable[[], Results], *, live: bool = False
    ) -> None:
        """Add to the results of the run that an entry came from, or change some of them."""
        pieces = (self.workspace.piece_behind(entry),)
        run = Run(label, lambda _: compute(), pieces, self.workspace.project, entry.family, True)
        self._start(run, self.present, live=live)

    def present(self, entries: list[Entry]) -> None:
        """Put the first of a run's results to use, and say what it found."""
        first = entries[0]
        if first not in self.workspace.here() and id_of(first) not in self.workspace.shown.maps:
            return  # The user has gone elsewhere.
        if is_map(first):
            self.workspace.show(map=id_of(first))
        elif any(
            one.is_domains and one.entry is first for one in self.workspace.shown.scene.outlined
        ):
            self.workspace.show(domains=id_of(first))
        else:
            self.say(first.value.summary)

    def _start(
        self,
        run: Run,
        then: Then | None,
        *,
        live: bool,
        on_partial: Callable[[Any], object] | None = None,
    ) -> None:
        def finish(results: Results) -> None:
            if (entries := self.runs.finish(run, results)) and then is not None:
                self.guarded(then)(entries)

        if run.leader is None:
            self.say("")
        is_wanted = partial(self.runs.is_current if run.follows else self._goes_on, run)
        job = Job(run.label, partial(run.compute, run.pieces), finish, on_partial, is_wanted)
        (self.runner.follow if live else self.runner.start)(run.slot, job)

    def _run_everywhere(self, batch: Genomewide, then: Then | None) -> None:
        def finish(combined: Results) -> None:
            whole, failures = batch.file(self.runs, combined), batch.failures
            done, reason = len(batch.finished), next(iter(failures.values()), "")
            if whole and then is not None:
                self.guarded(then)(whole)
            if failures or not whole:
                said = f"Finished {done} of {done + len(failures)} chromosomes."
                said += f" Not {list_names(failures)}: {reason}" * bool(failures)
                self.told.emit(said if done else reason, bool(failures))

        self.say("")
        run, is_wanted = batch.run, partial(self._goes_on, batch.run)
        job = Job(
            run.label, batch.work, finish, lambda _: batch.file_finished(self.runs), is_wanted
        )
        first, steps = run.pieces[0], [step.func.__name__ for step in batch.call.steps.values()]
        self.runner.start(f"all: {run.label} {first.map.id} {first.own_cell} {steps}", job)

    def _goes_on(self, run: Run) -> bool:
        if not (is_current := self.runs.is_current(run)) and run.project is self.workspace.project:
            self.told.emit(f"{run.label} was stopped, because its map changed or closed.", False)
        return is_current

    def _refresh(self) -> None:
        if self.places.refresh():
            self.say("")
        self.runner.drop_unwanted()
        self.map_layers.refresh()
        self.result_layers.refresh()
        for run in list(self.runs.due()):
            self._start(run, None, live=True)
