"""How often each boundary occurs across single cells."""

from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from napari_hic.model.cell_stack import CellStack
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parallel import parallel_map, portable
from napari_hic.model.runtime.parameters import Workers
from napari_hic.model.track import Track
from napari_hic.studies.smoothing_check.scoring import Procedure
from napari_hic.studies.smoothing_check.smoothings import KindName, make_kind
from napari_hic.tads.callers import CallerName


@analysis(
    "Domains were called in each cell with {caller}, and the share of cells with a boundary "
    "was found for each bin"
)
def boundary_frequency(
    cells: CellStack,
    *,
    caller: CallerName = "topdom",
    smoothing: KindName = "KR",
    window: Annotated[int, Ge(1)] | None = None,
    level: Annotated[float, Ge(0), Le(1)] | None = None,
    tolerance: Annotated[int, Ge(0)] = 1,
    workers: Workers = None,
) -> Track:
    """The share of cells with a domain boundary at the start of each bin.

    Cells without contacts in the region are left out. Where every cell has a gap there is no value.

    Parameters
    ----------
    caller
        The TAD caller to run on each cell.
    smoothing
        What is done to each cell first: count is nothing, KR balances it, and the others smooth it.
    window
        The window of TopDom and insulation in bins, if not their own choice.
    level
        The level of CaTCH, if not its own choice.
    tolerance
        A boundary also counts for the bins this far from it.
    workers
        How many processor cores to use. Unless it is set, all of them.
    """
    procedure = Procedure((smoothing,), (caller,), window=window, level=level)
    call = partial(_call_cell, cells, procedure)
    index = np.arange(len(cells.bins))
    found, covered, called = np.zeros(len(index)), np.zeros(len(index), bool), 0
    for domains in parallel_map(call, cells.names, stage="Calling cells", workers=workers):
        if domains is not None:
            edges, reach = domains.boundaries, min(tolerance, len(index))
            found += edges.searchsorted(index + reach, "right") > edges.searchsorted(index - reach)
            covered |= domains.valid
            called += 1
    if not called:
        raise HicError(f"No cell has contacts in {cells.bins.region}.")
    record(cells_called=called)
    return Track(cells.bins, np.where(covered, found / called, np.nan), "boundary frequency")


@portable
def _call_cell(cells: CellStack, procedure: Procedure, name: str) -> Domains | None:
    contacts = cells[name]
    if not contacts.upper.data.any():
        return None
    (smoothing,), (caller,) = procedure.smoothings, procedure.callers
    return procedure.call(make_kind(contacts, smoothing))[caller]
