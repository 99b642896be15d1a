"""Running a workflow on every piece, so that an interrupted run can be continued."""

import argparse
import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from napari_hic.cli.folder import Folder
from napari_hic.cli.outputs import Made, methods_output, outputs_of, project_of
from napari_hic.cli.terminal import FAILED, OK, PARTLY_FAILED, complain, say
from napari_hic.io.projects.moved_files import fingerprint, fingerprints_of, input_paths
from napari_hic.io.projects.store import SUFFIX, load, save
from napari_hic.model.errors import Cancelled, HicError
from napari_hic.model.history import Result
from napari_hic.model.runtime.batch import run_each
from napari_hic.model.version import __version__
from napari_hic.model.work.project import Entry, MapFiles, Project
from napari_hic.studies.running.call import Call, Results
from napari_hic.studies.running.filing import entries_of
from napari_hic.studies.running.in_turn import Attempt, run_in_turn
from napari_hic.studies.running.piece import Piece

# Options that change no result, or whose effect a piece's key holds in another form.
_NOT_IN_KEY = (
    *("run", "files", "region", "cell", "output", "force", "formats", "figures", "quiet"),
    *("workers", "scheduler"),
)


@dataclass(frozen=True)
class _Task:
    """A piece of each map, and what tells it from the others.

    ``parts`` are where the results of each call are kept meanwhile.
    """

    pieces: tuple[Piece, ...]
    region: str
    label: tuple[str, ...]
    parts: tuple[Path, ...]

    def __str__(self) -> str:
        return ", ".join((*self.label, *(piece.bins.chrom for piece in self.pieces[:1]))) or "Done"


def add_job_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    group.add_argument(
        "-j", "--workers", type=_count, metavar="N", help="Processor cores to use. (default: all)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
    group.add_argument("-q", "--quiet", action="store_true", help="Print only what goes wrong.")


def run_all(
    calls: Sequence[Call],
    runs: Sequence[tuple[Piece, ...]],
    folder: Folder,
    arguments: argparse.Namespace,
) -> int:
    """Compute what an earlier run has not, write it all, and give the exit code."""
    tell = (lambda _: None) if arguments.quiet else say
    maps = [one.files for one in dict.fromkeys(p.map for run in runs for p in run) if one.files]
    tasks = list(_tasks(len(calls), runs, maps, arguments, folder))
    read = [*folder.inputs, *(path for files in maps for path in input_paths(files))]
    with ExitStack() as stack:
        if arguments.scheduler is not None:
            from napari_hic.model.runtime.dask_cluster import on_cluster

            stack.enter_context(on_cluster(arguments.scheduler))
        folder = stack.enter_context(replace(folder, inputs=read).held())
        folder.earlier_files()  # It refuses now, rather than after all the work.
        try:
            done, failed = _compute(calls, tasks, arguments.workers, tell)
            of_calls = [list(_made(one, at, tasks, done, tell)) for at, one in enumerate(calls)]
            if made := [one for own in of_calls for one in own]:
                pieces = [piece for run in runs for piece in run]
                project = project_of(made, maps, pieces, chose_size=calls[0].chooses_size)
                methods = methods_output([one for own in of_calls for one in _first_per_map(own)])
                outputs = [methods, *outputs_of(made, project, arguments, tell)]
                tell(f"Wrote {folder.write(outputs, project)} files to {folder.path}.")
        except Cancelled:
            complain("The same command picks up where this run stopped.")
            raise
        if failed:
            again = " The same command with --force tries only those again." if done else ""
            partly = ", at least in part" * (len(calls) > 1)
            complain(f"{failed} of {len(tasks)} failed{partly}.{again}")
            return PARTLY_FAILED if done else FAILED
        folder.drop_parts()
    return OK


def _compute(
    calls: Sequence[Call],
    tasks: Sequence[_Task],
    workers: int | None,
    tell: Callable[[str], object],
) -> tuple[dict[Path, Results], int]:
    """The results by their parts, and the number of tasks in which something failed."""
    done: dict[Path, Results] = {}
    for part in (part for task in tasks for part in task.parts if part.exists()):
        with suppress(HicError):  # It is damaged.
            done[part] = {entry.name: entry.value for entry in load(part).entries}
    waiting, failed = [task for task in tasks if not done.keys() >= {*task.parts}], 0
    if len(waiting) < len(tasks):
        tell(f"Continuing: {len(tasks) - len(waiting)} of {len(tasks)} are done.")
    runs = [(task.pieces, [done.get(part) for part in task.parts]) for task in waiting]
    job, split = partial(run_in_turn, calls), calls[0].split
    outcomes = run_each(job, runs, stage="Analyzing", split=split, workers=workers)
    for task, outcome in zip(waiting, outcomes, strict=True):
        attempts: list[Attempt] = outcome.value or [Attempt(None, outcome.error)]
        failed += any(attempt.error for attempt in attempts)
        for call, part, (results, error) in zip(calls, task.parts, attempts, strict=False):
            name = f"{task}, {call.workflow.label}" if calls[1:] else str(task)
            if error:
                complain(f"{name}: {error}")
            elif results and part not in done:
                done[part] = results
                save(Project(entries=tuple(Entry(*named) for named in results.items())), part)
                # A chromosome's own figures would contradict those of the genome that follow.
                is_final = not _is_combined(call, tasks)
                said = " ".join(one.summary for one in results.values()) if is_final else "Done."
                tell(f"{name}: {said}")
    return done, failed


def _made(
    call: Call,
    at: int,
    tasks: Sequence[_Task],
    done: dict[Path, Results],
    tell: Callable[[str], object],
) -> Iterator[Made]:
    """Of the call with this number. Each map's chromosomes are combined, if it does that."""
    alike: dict[tuple[str, ...], list[_Task]] = {}
    for task in (task for task in tasks if task.parts[at] in done):
        alike.setdefault(task.label, []).append(task)
    for label, own in alike.items():
        found = [done[task.parts[at]] for task in own]
        if _is_combined(call, own):
            whole = call.combined(found)
            yield Made(entries_of(whole, own[0].pieces, chrom=""), label, None)
        else:
            whole = found[0]
            for task, results in zip(own, found, strict=True):
                entries = entries_of(results, task.pieces, region=task.region)
                yield Made(entries, label, next(iter(task.pieces), None))
        if _is_combined(call, tasks):  # Their figures were held back until now.
            for title, value in whole.items():
                tell(f"{', '.join((*label, title))}: {value.summary}")


def _is_combined(call: Call, tasks: Sequence[_Task]) -> bool:
    return bool(call.workflow.combine and tasks[1:])


def _first_per_map(made: Sequence[Made]) -> list[Result]:
    """One chromosome stands for all. The project has each one's own choices of settings."""
    firsts: dict[tuple[str, ...], Result] = {}
    for one in made:
        firsts.setdefault(one.entries[0].maps, one.entries[0].value)
    return list(firsts.values())


def _tasks(
    calls: int,
    runs: Sequence[tuple[Piece, ...]],
    maps: Sequence[MapFiles],
    arguments: argparse.Namespace,
    folder: Folder,
) -> Iterator[_Task]:
    """A part's name is a hash of all that it depends on, so a stale one is never taken."""
    settings = sorted(item for item in vars(arguments).items() if item[0] not in _NOT_IN_KEY)
    given = [fingerprint(str(Path(path).expanduser())) for path in folder.inputs]
    shared = _digest(__version__, settings, given)
    of_map = {files.id: _digest(files.id, fingerprints_of(files)) for files in maps}
    names = {files.id: files.name for files in maps}
    on_chrom = Counter((p.map, p.bins.chrom, p.cell) for run in runs for p in run[:1])
    for run in runs:
        is_shared = any(on_chrom[p.map, p.bins.chrom, p.cell] > 1 for p in run[:1])
        region = str(run[0].bins.region) if is_shared else ""
        # Where every run has all the maps, their names tell nothing apart.
        only = run[0] if len(run) == 1 else None
        label = (
            names[only.map.id] if only and len(maps) > 1 else "",
            only.cell if only and len(only.map.source.cells) > 1 else "",
            region,
        )
        key = [
            (of_map[p.map.id], p.bins, p.cell or list(p.map.cells), p.name, p.condition)
            for p in run
        ]
        parts = tuple(folder.parts / f"{_digest(shared, key, at)}{SUFFIX}" for at in range(calls))
        yield _Task(run, region, tuple(filter(None, label)), parts)


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)
