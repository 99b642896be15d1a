"""One viewer's workspace, with the layers, camera and jobs that serve it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from napari import Viewer
from qtpy.QtCore import QObject, Signal

from napari_hic.gui.canvas.map_layers import MapLayers
from napari_hic.gui.canvas.result_layers import ResultLayers
from napari_hic.gui.canvas.viewport import Viewport
from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.jobs.tasks import AllChromosomes, Task, entries_of
from napari_hic.gui.napari_internals import canvas_widget, main_window
from napari_hic.gui.state.genome_overview import Genome
from napari_hic.gui.state.open_maps import OpenMap, Selection
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.project import Entry
from napari_hic.model.region import Region


class Session(QObject):
    """``told`` gives a sentence for the user, and whether it reports a failure."""

    told = Signal(str, bool)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__(main_window(viewer))
        self.viewer = viewer
        self.workspace = Workspace(self)
        self.runner = Runner(self)
        self.viewport = Viewport(viewer, self)
        self.map_layers = MapLayers(viewer, self.workspace, self.viewport, self.runner)
        self.result_layers = ResultLayers(viewer, self.workspace, self.viewport)
        self._following: dict[str, tuple[Task, Selection, str]] = {}
        self._place: tuple[Any, ...] = ()
        self._framed: tuple[Region, Region] | None = None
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
        chosen, view = self.workspace.map, self.workspace.view
        if chosen is None or (rows := self.workspace.extent) is None:
            return None
        if view.overview:
            return (Genome.of(chosen.source).region,) * 2
        return rows, chosen.extent(view.second_chrom or view.chrom) or rows

    def visible_region(self) -> Region | None:
        return None if self.regions is None else self.viewport.visible(self.regions[1])

    def go_to(self, region: Region) -> None:
        self.workspace.show(chrom=region.chrom, second_chrom="", overview=False)
        self.viewport.go_to(region)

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

    def selection(self, of: OpenMap | None = None) -> Selection:
        """What an analysis works on, on this chromosome."""
        view = self.workspace.view
        if self.workspace.map is not None and not view.is_cis:
            raise HicError("Analyses work within a chromosome: pick one first.")
        in_view = view.scope == "visible region"
        return self.workspace.selection(self.visible_region() if in_view else None, of)

    def analyze(self, task: Task, *, of: OpenMap | None = None, live: bool = False) -> None:
        """Run a task on what the user has selected, of the chosen map or ``of`` another.

        A ``live`` run waits for the one before it, where another would replace it.
        """
        selection = self.selection(of)
        self.say("")
        if self.workspace.view.scope == "all chromosomes" and task.repeatable and not live:
            batch = AllChromosomes(self.workspace, task, selection, self.told.emit)
            self.runner.start(f"all: {task.label}", batch.job())
        else:
            self._start(task, selection, live=live)

    def continue_from(self, entry: Entry, task: Task, *, live: bool = False) -> None:
        """Run a task on the very bins and normalization that an earlier result came from."""
        self.say("")
        self._start(task, self.workspace.selection_behind(entry), live=live)

    def _start(self, task: Task, selection: Selection, *, live: bool) -> None:
        def finish(results: Mapping[str, Result]) -> None:
            entries = entries_of(self.workspace, results, selection)
            if task.follows_map:
                self._following[task.label] = task, selection, entries[0].name
            self.workspace.put(*entries)
            if task.then is not None:
                task.then(entries)

        def show_partial(value: Result) -> None:
            self.workspace.put(*entries_of(self.workspace, {task.partial_title: value}, selection))

        self._following.pop(task.label, None)
        on_partial = show_partial if task.partial_title else None
        job = Job(
            task.label, partial(task.compute, selection), finish, on_partial, selection.map.name
        )
        (self.runner.follow if live else self.runner.start)(task.label, job)

    def _follow_maps(self) -> None:
        """Run tasks again whose map was made anew, or has moved on to another cell."""
        for task, selection, name in list(self._following.values()):
            entry, current = self.workspace.named(name), self.workspace.maps.get(selection.map.name)
            if entry is None or current is None or entry.chrom != selection.bins.chrom:
                continue
            frame = min(self.workspace.view.frame, len(current.frames) - 1)
            bins = selection.bins if current.computed is None else current.computed.bins
            now = replace(selection, map=current, bins=bins, frame=frame)
            if (now.map, now.frame) != (selection.map, selection.frame):
                self._start(replace(task, then=None), now, live=True)

    def choose_new_map(self, entries: list[Entry]) -> None:
        """Put a computed map, the first of ``entries``, on show."""
        if entries[0].name in self.workspace.maps:
            self.workspace.show(map=entries[0].name)

    def summarize(self, entries: list[Entry]) -> None:
        self.say(getattr(entries[0].value, "summary", ""))

    def _refresh(self) -> None:
        view, viewport, regions = self.workspace.view, self.viewport, self.regions
        was_visible = self._framed and viewport.visible(self._framed[1])
        viewport.triangle = view.triangle and view.is_cis
        viewport.both_halves = bool(view.compared_with) and not view.ratio
        turned = (viewport.triangle, viewport.triangle and viewport.both_halves)
        place = regions and (view.overview, view.chrom, view.second_chrom, turned)
        self.map_layers.refresh()
        if regions is not None and place != self._place:
            self.say("")
            stays = was_visible and view.is_cis and self._place[:3] == (place or ())[:3]
            viewport.go_to(*((was_visible,) if was_visible and stays else regions))
        self._place, self._framed = place or (), regions
        self.result_layers.refresh()
        self._follow_maps()
