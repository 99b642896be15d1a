"""How often each boundary occurs across single cells."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class BoundaryFrequency(Track):
    """Per bin, the share of cells with a boundary at its start.

    Attributes
    ----------
    cells, cells_with_boundaries
        How many cells had contacts, and how many of those have any boundary.
    tested
        Whether each cell's boundaries were tested against its own noise.
    """

    cells: int = 0
    cells_with_boundaries: int = 0
    tested: bool = False

    @property
    def summary(self) -> str:
        found = f"{self.cells_with_boundaries:,} of {self.cells:,} cells have boundaries"
        if not self.tested:
            return f"{found}. They were not tested, and noise alone gives many in a sparse cell."
        if not self.cells_with_boundaries:
            return "No cell has a boundary stronger than noise. Try larger bins, or a composite."
        return (
            f"{found} stronger than noise, and the commonest shows in {np.nanmax(self.values):.0%} "
            "of the cells. Sparse cells hide boundaries, so the true shares may be higher."
        )


@analysis(
    "Domains were called in each cell with {caller}, and the share of cells with a boundary "
    "was found for each bin",
    formerly={"refine": False},
)
def boundary_frequency(
    cells: CellStack,
    *,
    caller: CallerName = "topdom",
    smoothing: KindName = "KR",
    refine: bool = True,
    window: Annotated[int, Ge(1)] | None = None,
    level: Annotated[float, Ge(0), Le(1)] | None = None,
    tolerance: Annotated[int, Ge(0)] = 1,
    workers: Workers = None,
) -> Track:  # Release 0.1.0 saved a plain Track, and only a result of this type can be replayed.
    """The share of cells with a domain boundary at the start of each bin.

    Cells without contacts in the region are left out. Where every cell has a gap there is no value.

    Parameters
    ----------
    caller
        The TAD caller to run on each cell.
    smoothing
        What is done to each cell first: count is nothing, KR balances it, and the others smooth it.
    refine
        Count only the boundaries that are stronger than the noise in their own cell.
    window
        The window of TopDom and insulation in bins, if not their own choice.
    level
        The level of CaTCH, if not its own choice.
    tolerance
        A boundary also counts for the bins this far from it.
    workers
        How many processor cores to use. Unless it is set, all of them.

    Returns
    -------
    BoundaryFrequency
        A track with values from 0 to 1.

    Examples
    --------
    >>> path = hic.sample_path("simulated_cells.scool")
    >>> cells = hic.open_cells(path, region="chrB", bin_size=100_000)
    >>> hic.boundary_frequency(cells).cells
    12
    """
    procedure = Procedure((smoothing,), (caller,), window=window, level=level, refine=refine)
    call = partial(_call_cell, cells, procedure)
    index = np.arange(len(cells.bins))
    found, covered, called = np.zeros(len(index)), np.zeros(len(index), bool), 0
    with_boundaries = 0
    for domains in parallel_map(call, cells.names, stage="Calling cells", workers=workers):
        if domains is not None:
            edges, reach = domains.boundaries, min(tolerance, len(index))
            found += edges.searchsorted(index + reach, "right") > edges.searchsorted(index - reach)
            covered |= domains.valid
            called, with_boundaries = called + 1, with_boundaries + bool(len(edges))
    if not called:
        raise HicError(f"No cell has contacts in {cells.bins.region}.")
    record(cells_called=called)
    shares = np.where(covered, found / called, np.nan)
    return BoundaryFrequency(
        cells.bins, shares, "boundary frequency", called, with_boundaries, refine
    )


@portable
def _call_cell(cells: CellStack, procedure: Procedure, name: str) -> Domains | None:
    contacts = cells[name]
    if not contacts.upper.data.any():
        return None
    (smoothing,), (caller,) = procedure.smoothings, procedure.callers
    return procedure.call(make_kind(contacts, smoothing))[caller]
