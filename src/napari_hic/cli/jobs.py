"""Running a subcommand's job on every piece, so that an interrupted run can be continued."""

import argparse
import hashlib
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from napari_hic.cli.inputs import Input, add_inputs, open_inputs
from napari_hic.cli.outputs import Folder, Made, add_outputs
from napari_hic.cli.terminal import FAILED, OK, PARTLY_FAILED, complain, say, watched
from napari_hic.io.each_chromosome import Piece
from napari_hic.io.projects.moved_files import fingerprint
from napari_hic.io.projects.store import SUFFIX, load, save
from napari_hic.model.errors import Cancelled, HicError
from napari_hic.model.history import Result
from napari_hic.model.project import Entry, MapFiles, Project
from napari_hic.model.runtime.batch import Split, run_each
from napari_hic.model.version import __version__

# Options that change no result, or whose effect a piece's key holds in another form.
_NOT_IN_KEY = (
    *("run", "files", "region", "cell", "output", "force", "formats", "figures", "quiet"),
    *("workers", "scheduler"),
)


@dataclass(frozen=True)
class Job:
    """``compute`` gives a piece's results by the titles that the window has for them."""

    compute: Callable[[Piece], Mapping[str, Result]]
    split: Split = "chromosome"
    stacks_cells: bool = False


@dataclass(frozen=True)
class _Task:
    """A piece, what tells it from the others on its chromosome, and where it is kept meanwhile."""

    piece: Piece
    files: MapFiles
    label: tuple[str, ...]
    part: Path

    def __str__(self) -> str:
        return ", ".join((*self.label, self.piece.bins.chrom))


def add_job_options(parser: argparse.ArgumentParser, formats: str, figures: str = "none") -> None:
    """The options that every job has, with this one's defaults."""
    add_inputs(parser)
    add_outputs(parser, formats, figures)
    group = parser.add_argument_group("running")
    group.add_argument(
        "-j", "--workers", type=_count, metavar="N", help="Processor cores to use. (default: all)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
    group.add_argument("-q", "--quiet", action="store_true", help="Print only what goes wrong.")


def run_job(job: Job, arguments: argparse.Namespace) -> int:
    """Compute what an earlier run has not, write it all, and give the exit code."""
    tell = (lambda _: None) if arguments.quiet else say
    folder = Folder.of(arguments)
    folder.check_free()
    with watched(bars=not arguments.quiet), ExitStack() as stack:
        inputs = open_inputs(arguments, stack_cells=job.stacks_cells)
        tasks = list(_tasks(inputs, arguments, folder.parts))
        if arguments.scheduler is not None:
            from napari_hic.model.runtime.dask_cluster import on_cluster

            stack.enter_context(on_cluster(arguments.scheduler))
        folder.create(parts=True)
        try:
            done = _compute(job, tasks, arguments.workers, tell)
            made = [
                Made(title, task.label, task.files.name, task.piece, value)
                for task in tasks
                for title, value in done.get(task.part, {}).items()
            ]
            written = folder.write([given.files for given in inputs], made)
        except Cancelled:
            complain("The same command picks up where this run stopped.")
            raise
        finally:
            folder.remove_if_empty()
    if written:
        tell(f"Wrote {written} files to {folder.path}.")
    if failed := len(tasks) - len(done):
        again = " The same command with --force tries only those again." if done else ""
        complain(f"{failed} of {len(tasks)} failed.{again}")
        return PARTLY_FAILED if done else FAILED
    shutil.rmtree(folder.parts, ignore_errors=True)
    return OK


def _compute(
    job: Job, tasks: Sequence[_Task], workers: int | None, tell: Callable[[str], object]
) -> dict[Path, Mapping[str, Result]]:
    done: dict[Path, Mapping[str, Result]] = {}
    for task in tasks:
        with suppress(HicError):  # It is not there, or it is damaged.
            done[task.part] = {entry.name: entry.value for entry in load(task.part).entries}
    if done:
        tell(f"Continuing: {len(done)} of {len(tasks)} are done.")
    waiting = [task for task in tasks if task.part not in done]
    pieces = [task.piece for task in waiting]
    outcomes = run_each(job.compute, pieces, stage="Analyzing", split=job.split, workers=workers)
    for task, outcome in zip(waiting, outcomes, strict=True):
        if outcome.error:
            complain(f"{task}: {outcome.error}")
            continue
        results = done[task.part] = outcome.value
        save(Project(entries=tuple(Entry(*named) for named in results.items())), task.part)
        tell(f"{task}: {' '.join(summary(value) for value in results.values())}")
    return done


def summary(result: Result) -> str:
    """A result in a sentence or two."""
    if told := getattr(result, "summary", None):
        return str(told)
    text = repr(result)
    return f"{text.strip('<>') if text.startswith('<') else type(result).__name__}."


def _tasks(inputs: Sequence[Input], arguments: argparse.Namespace, parts: Path) -> Iterator[_Task]:
    """A part's name is a hash of all that it depends on, so a stale one is never taken."""
    settings = sorted(item for item in vars(arguments).items() if item[0] not in _NOT_IN_KEY)
    table = arguments.bin_table and fingerprint(str(Path(arguments.bin_table).expanduser()))
    for files, pieces in inputs:
        shared = repr((__version__, settings, table, files.name, files.paths, files.fingerprints))
        on_chrom = Counter((piece.bins.chrom, piece.cell) for piece in pieces)
        for piece in pieces:
            label = (
                files.name if len(inputs) > 1 else "",
                piece.cell if len(piece.source.cells) > 1 else "",
                str(piece.bins.region) if on_chrom[piece.bins.chrom, piece.cell] > 1 else "",
            )
            cells = piece.cell if piece.stack is None else piece.stack.names
            key = hashlib.sha256(f"{shared}{(piece.bins, cells)!r}".encode()).hexdigest()[:32]
            yield _Task(piece, files, tuple(filter(None, label)), parts / f"{key}{SUFFIX}")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)
