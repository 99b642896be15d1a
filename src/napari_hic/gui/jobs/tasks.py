"""Tasks: what a Run button computes, on one chromosome or on all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.state.open_maps import Selection
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.history import Result
from napari_hic.model.project import Entry
from napari_hic.model.region import list_names
from napari_hic.model.runtime.batch import run_each
from napari_hic.model.runtime.progress import publish

_Finished = list[tuple[Mapping[str, Result], Selection]]


@dataclass(frozen=True)
class Task:
    """``compute`` runs on a worker and gives results by title, which go into the workspace.

    Attributes
    ----------
    label
        Names the work for the user. A task replaces a running one of the same label.
    repeatable
        Whether it makes sense on every chromosome, rather than resting on this one's results.
    follows_map
        Whether to run it again when its map is made anew or moves on to another cell.
    partial_title
        The title for what the analysis publishes on its way.
    then
        Called on the GUI thread with the new entries.
    """

    label: str
    compute: Callable[[Selection], Mapping[str, Result]]
    repeatable: bool = False
    follows_map: bool = False
    partial_title: str = ""
    then: Callable[[list[Entry]], object] | None = None


def entries_of(
    workspace: Workspace, results: Mapping[str, Result], selection: Selection
) -> list[Entry]:
    name, chrom = selection.map.name, selection.bins.chrom
    return [
        Entry(entry_name(workspace, title, name), value, chrom, name)
        for title, value in results.items()
    ]


def entry_name(workspace: Workspace, title: str, map_name: str) -> str:
    """A result's name, which tells it from those of other maps."""
    is_first = map_name == next(iter(workspace.files), map_name)
    return title if is_first else f"{title} ({map_name})"


@dataclass
class AllChromosomes:
    """A task on each chromosome in turn, starting ``here``. A failure does not stop the rest."""

    workspace: Workspace
    task: Task
    here: Selection
    tell: Callable[[str, bool], object]
    failures: dict[str, str] = field(default_factory=dict)
    shown: int = 0

    def job(self) -> Job:
        return Job(self.task.label, self._work, self._finish, self._show, self.here.map.name)

    def _work(self) -> _Finished:
        source, first = self.here.map.source, self.here.bins
        chroms = dict.fromkeys([first.chrom, *source.chromosomes])
        parts = [replace(self.here, bins=source.bins(chrom, first.bin_size)) for chrom in chroms]
        finished: _Finished = []
        for outcome in run_each(self.task.compute, parts, stage=self.task.label, split="run"):
            if outcome.error:
                self.failures[outcome.piece.bins.chrom] = outcome.error
            else:
                finished.append((outcome.value, outcome.piece))
                publish(list(finished))
        return finished

    def _show(self, finished: _Finished) -> None:
        fresh, self.shown = finished[self.shown :], len(finished)
        self.workspace.put(
            *(entry for pair in fresh for entry in entries_of(self.workspace, *pair))
        )

    def _finish(self, finished: _Finished) -> None:
        self._show(finished)
        sentence = f"Finished {len(finished)} of {len(finished) + len(self.failures)} chromosomes."
        if self.failures:
            sentence += f" Not {list_names(self.failures)}: {next(iter(self.failures.values()))}"
        self.tell(sentence, bool(self.failures))
