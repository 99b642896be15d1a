"""Several calls on the same pieces, which are read and balanced only once."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import NamedTuple

from napari_hic.model.runtime.batch import attempted
from napari_hic.model.runtime.map_cache import MapCache
from napari_hic.studies.running.call import Call, Results
from napari_hic.studies.running.filing import entries_of
from napari_hic.studies.running.piece import Piece


class Attempt(NamedTuple):
    """A call's results, or why it failed. A call that had nothing to work on has neither."""

    results: Results | None
    error: str = ""


def run_in_turn(
    calls: Sequence[Call], run: tuple[Sequence[Piece], Sequence[Results | None]]
) -> list[Attempt]:
    """``run`` has the pieces, and each call's results where known. A failure stops no other."""
    pieces = [replace(piece, cache=MapCache()) for piece in run[0]]
    attempts: list[Attempt] = []
    for call, known in zip(calls, run[1], strict=True):
        if known is not None:
            attempts.append(Attempt(known))
        elif not call.fed:
            attempts.append(Attempt(*attempted(call, pieces)))
        elif found := _with_content(attempts[-1].results or {}):
            fed = replace(call, inputs={**call.inputs, call.fed: entries_of(found, pieces)})
            attempts.append(Attempt(*attempted(fed, pieces)))
        else:
            attempts.append(Attempt(None))
    return attempts


def _with_content(results: Results) -> Results:
    return {title: one for title, one in results.items() if not isinstance(one, Sized) or len(one)}
