"""Runs: what is computed for the workspace, and how its results get there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.history import Result
from napari_hic.model.runtime.batch import run_each
from napari_hic.model.runtime.progress import publish
from napari_hic.model.work.identity import ancestry, key_of
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.call import Call, Results
from napari_hic.studies.running.filing import entries_of
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

_Compute = Callable[[Sequence[Piece]], Results]
_Place = tuple[str, tuple[str, ...], str, str]


@dataclass(frozen=True, eq=False)
class Run:
    """``compute`` gets the ``pieces``, one of each map, on a worker.

    Attributes
    ----------
    project
        The workspace's, when it began.
    family
        That of its results, unless it is named after the first of them.
    is_partial
        Whether it replaces only results with its own titles, and leaves the rest of their family.
    follows
        Whether to run it again for another cell, or when its map is made anew.
    """

    label: str
    compute: _Compute
    pieces: tuple[Piece, ...]
    project: object
    family: str = ""
    is_partial: bool = False
    follows: bool = False
    leader: "_Followed | None" = None

    @property
    def slot(self) -> str:
        """A run takes the place of a running one in its slot."""
        return ascii((self.label, [(piece.map.id, piece.bins.chrom) for piece in self.pieces]))


@dataclass(eq=False)
class _Followed:
    """A run, the piece that it last went to, its newest results, and those not asked for."""

    run: Run
    piece: Piece
    newest: list[Result]
    passing: set[Result] = field(default_factory=set)


class Runs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._followed: dict[_Place, _Followed] = {}

    def is_current(self, run: Run) -> bool:
        """Whether its project is still the workspace's, and its maps are still there."""
        workspace = self._workspace
        is_superseded = run.leader is not None and run.leader not in self._followed.values()
        has_maps = all(workspace.holds(piece.map) for piece in run.pieces)
        return run.project is workspace.project and has_maps and not is_superseded

    def finish(self, run: Run, results: Results) -> list[Entry]:
        """Put the results in place of those that they succeed, and give their entries."""
        workspace, entries = self._workspace, entries_of(results, run.pieces, family=run.family)
        if not entries or not self.is_current(run):
            return []
        if not run.pieces:
            workspace.add(*entries, overview=False, second_chrom="")
            return workspace.entries[-len(entries) :]
        place, values = _place_of(entries[0]), [entry.value for entry in entries]
        outdated = [e for e in self._family(place, entries[0].cell) if not run.is_partial]
        if (leader := run.leader) is not None:
            outdated += self._passed(leader, place)
            leader.newest, leader.passing = values, {*leader.passing, *values}
            leader.passing -= {entry.value for entry in outdated}
        elif run.follows:
            self._followed[place] = _Followed(replace(run, family=place[0]), run.pieces[0], values)
        else:
            self._followed.pop(place, None)
        workspace.put(*entries, dropping=outdated)
        return [entry for entry in workspace.entries if entry.value in values]

    def finish_genome(self, run: Run, results: Results) -> list[Entry]:
        """Results of all chromosomes together, which are on show with each.

        They also take the place of those from a set of maps to which one was added or lost since.
        """
        workspace, entries = self._workspace, entries_of(results, run.pieces, chrom="")
        if not entries or not self.is_current(run):
            return []
        first, values = entries[0], [entry.value for entry in entries]
        alike = (e for e in workspace.entries if (e.family, e.cell) == (first.family, first.cell))
        workspace.put(*entries, dropping=[e for e in alike if {*e.maps} & {*first.maps}])
        return [entry for entry in workspace.entries if entry.value in values]

    def show_unfinished(self, run: Run, title: str, value: Result) -> None:
        """It stands beside the last finished result, which a cancelled run must not cost."""
        unfinished = replace(run, family=title, is_partial=True, follows=False)
        self.finish(unfinished, {f"{title}, unfinished": value})

    def due(self) -> Iterator[Run]:
        """The runs whose map was made anew, or has moved on to a cell without their results."""
        workspace, shown = self._workspace, self._workspace.shown
        held = {entry.value for entry in workspace.entries if entry.family}
        for place, followed in list(self._followed.items()):
            last, now = followed.piece, shown.maps.get(followed.piece.map.id)
            if not (held & {*followed.newest} and last.map.root in shown.maps):
                del self._followed[place]
            elif now and shown.map and (now.root, place[2]) == (shown.map.root, shown.view.chrom):
                bins = now.computed.bins if now.computed else last.bins
                piece = replace(last, map=now, bins=bins, cell=workspace.piece(of=now).cell)
                followed.piece = piece
                if piece != last and not self._family(place, piece.own_cell):
                    yield replace(followed.run, pieces=(piece,), leader=followed)

    def _family(self, place: _Place, cell: str) -> list[Entry]:
        return [e for e in self._workspace.entries if (_place_of(e), e.cell) == (place, cell)]

    def _passed(self, followed: _Followed, place: _Place) -> list[Entry]:
        """Its results on a map that was replaced, and those of cells that were only passed by."""
        workspace = self._workspace
        kept = [entry for entry in workspace.entries if entry.edited or not entry.family]
        in_use = {(one, e.chrom, e.cell) for e in kept for own in e.maps for one in ancestry(own)}
        return [
            entry
            for entry in workspace.entries
            if entry.family
            and key_of(entry) not in in_use
            and (
                (entry.value in followed.newest and _place_of(entry) != place)
                or (entry.value in followed.passing and entry not in workspace.shown.entries)
            )
        ]


def _place_of(entry: Entry) -> _Place:
    return entry.family, entry.maps, entry.chrom, entry.region


@dataclass
class Genomewide:
    """A run on each chromosome in turn, starting with its own. A failure does not stop the rest.

    A computed map has one chromosome, and finds its like on the others among the ``computed``.
    """

    run: Run
    call: Call
    computed: Sequence[OpenMap] = ()
    failures: dict[str, str] = field(default_factory=dict)
    finished: list[tuple[Run, Results]] = field(default_factory=list)
    _filed: int = 0

    def work(self) -> Results:
        """On a worker. It gives what is combined, or publishes when `file_finished` has more."""
        first = self.run.pieces[0]
        listed = (chrom for one in self._kin(first.map) for chrom in one.source.chromosomes)
        found = (
            [one for piece in self.run.pieces for one in self._moved(piece, chrom)]
            for chrom in dict.fromkeys([first.bins.chrom, *listed])
        )
        runs = [tuple(pieces) for pieces in found if len(pieces) == len(self.run.pieces)]
        for outcome in run_each(self.run.compute, runs, stage=self.run.label, split="run"):
            if outcome.error:
                self.failures[outcome.piece[0].bins.chrom] = outcome.error
            else:
                self.finished.append((replace(self.run, pieces=outcome.piece), outcome.value))
                if not self.call.workflow.combine:
                    publish(len(self.finished))
        each = [results for _, results in self.finished]
        return self.call.combined(each) if self.call.workflow.combine else {}

    def file_finished(self, runs: Runs) -> None:
        fresh = self.finished[self._filed :]
        self._filed += len(fresh)
        for run, results in fresh:
            runs.finish(run, results)

    def file(self, runs: Runs, whole: Results) -> list[Entry]:
        """File what `work` gave, or else the chromosomes that are left. Gives the genome's."""
        if not whole:
            self.file_finished(runs)
        return runs.finish_genome(self.run, whole)

    def _kin(self, opened: OpenMap) -> list[OpenMap]:
        if (entry := opened.entry) is None:
            return [opened]
        same_id = [one for one in self.computed if one.id == opened.id]
        return [opened, *(one for one in same_id if one.entry and one.entry.cell == entry.cell)]

    def _moved(self, piece: Piece, chrom: str) -> list[Piece]:
        """The piece on another chromosome, if its map has that."""
        having = [one for one in self._kin(piece.map) if one.extent(chrom)][:1]
        return [
            replace(piece, map=one, bins=one.bins(one.extent(chrom), piece.bins.bin_size))
            for one in having
        ]
