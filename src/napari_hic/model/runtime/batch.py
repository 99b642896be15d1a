"""One job on many chromosomes or cells, where a failure does not stop the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from napari_hic.model.errors import HicError
from napari_hic.model.runtime.parallel import is_on_cluster, parallel_map, portable, rescued
from napari_hic.model.runtime.progress import current_monitor, report

Split = Literal["chromosome", "run", "setting"]
"""The finest part of a job that is worth a core: the whole of a chromosome or cell, one of its
runs, or one of its settings or replicates. Runs stay on one machine, and settings need not."""

# These only wait for the cluster, but each holds a map.
_PIECES_AT_ONCE_FOR_CLUSTER = 8


@dataclass(frozen=True)
class Outcome[Item]:
    """What a job gave for one ``piece``: its ``value``, or else an ``error`` as a sentence.

    Attributes
    ----------
    piece
        What the job ran on. It has ``bins``, and a ``cell`` if the file holds single cells.
    value
        What the job returned, or None if it failed.
    error
        Why it failed. It is empty if the job succeeded.
    """

    piece: Item
    value: Any = None
    error: str = ""


def run_each[Item](
    job: Callable[[Item], Any],
    pieces: Sequence[Item],
    *,
    stage: str,
    split: Split = "chromosome",
    workers: int | None = None,
) -> Iterator[Outcome[Item]]:
    """Yield the outcome of each piece in order, computed on threads or on the cluster in use."""
    spread = partial(parallel_map, items=pieces, stage=stage, rescue=_failure)
    if is_on_cluster() and split == "setting":
        found = spread(lambda piece: _attempt(job, piece), workers=_PIECES_AT_ONCE_FOR_CLUSTER)
    elif is_on_cluster() or (split == "chromosome" and (len(pieces) > 1 or workers == 1)):
        found = spread(partial(_attempt, job), workers=workers)
    else:
        found = _in_turn(job, pieces, stage)
    for piece, (value, error) in zip(pieces, found, strict=True):
        yield Outcome(piece, value, error)


def _in_turn[Item](
    job: Callable[[Item], Any], pieces: Sequence[Item], stage: str
) -> Iterator[tuple[Any, str]]:
    """Each piece has all cores, and its own stages are reported under its number."""
    for done, piece in enumerate(pieces):
        report(stage, done, len(pieces))
        outer = current_monitor()
        numbered = partial(_report_inside, outer.on_progress, f"{done + 1} of {len(pieces)}")
        with replace(outer, on_progress=numbered, on_partial=None).watching():
            found = attempted(job, piece)
        yield found
    report(stage, len(pieces), len(pieces))


def attempted[Item](job: Callable[[Item], Any], piece: Item) -> tuple[Any, str]:
    """The job's value, or else None and a sentence on why it failed."""
    return rescued(partial(_attempt, job, piece), _failure)


def _report_inside(tell: Any, number: str, stage: str, done: int, total: int) -> None:
    if tell is not None:
        tell(f"{number}: {stage}", done, total)


@portable
def _attempt[Item](job: Callable[[Item], Any], piece: Item) -> tuple[Any, str]:
    # A refusal is sent back as a value, which Dask's workers do not log as a crash.
    try:
        return job(piece), ""
    except HicError as error:
        return _failure(error)


def _failure(error: Exception) -> tuple[Any, str]:
    return None, str(error) if isinstance(error, HicError) else f"{type(error).__name__}: {error}"
