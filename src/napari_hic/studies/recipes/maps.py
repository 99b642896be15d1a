"""The workflows that give a map."""

from typing import Any

from napari_hic.model.cell_stack import CellStack
from napari_hic.model.names import title_of
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.studies.running.call import Bound, Results
from napari_hic.studies.running.piece import Piece
from napari_hic.studies.single_cells.composites import composite, composites


def balance(piece: Piece) -> Results:
    return {"Normalized": piece.balanced()}


def smooth(piece: Piece, smoother: Bound) -> Results:
    return {title_of(smoother.func.__name__): smoother(piece.balanced())}


def thin(piece: Piece, subsample: Bound) -> Results:
    return {f"{_setting(subsample, 'fraction') * 100:g}% of the reads": subsample(piece.counts())}


def simulate(simulator: Bound) -> Results:
    return {simulator.func.__name__.replace("simulate_", "Simulated "): simulator()}


def _setting(step: Bound, name: str) -> Any:
    return step.keywords.get(name, parameters_of(step.func)[name].default)


def summed(cells: CellStack, *, by_group: bool = False) -> Results:
    """The sum of the cells.

    Parameters
    ----------
    by_group
        Make one sum for each name without its number, such as GM and PBMC.
    """
    if not by_group:
        return {"Composite": composite(cells)}
    return {f"Composite of {group}": total for group, total in composites(cells).items()}
