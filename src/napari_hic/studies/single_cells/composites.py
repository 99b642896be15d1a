"""Filtering single cells, and adding them up."""

import re
from collections.abc import Mapping
from typing import Annotated

import numpy as np
from annotated_types import Ge
from scipy import sparse

from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parallel import parallel_map


@analysis("Cells were filtered by their number of contacts")
def filter_cells(
    cells: CellStack,
    *,
    min_contacts: Annotated[int, Ge(0)] = 1,
    max_contacts: Annotated[int, Ge(0)] | None = None,
) -> CellStack:
    """Keep the cells with enough contacts in the region.

    Parameters
    ----------
    min_contacts
        Leave out cells with fewer contacts than this.
    max_contacts
        Leave out cells with more contacts than this, which may be two cells in one.

    Returns
    -------
    CellStack
        The cells that were kept.

    Examples
    --------
    >>> path = hic.sample_path("simulated_cells.scool")
    >>> cells = hic.open_cells(path, region="chrB", bin_size=100_000)
    >>> kept = hic.filter_cells(cells, min_contacts=10_000)
    >>> len(cells.names), len(kept.names)
    (12, 5)
    """
    depths = cells.depths
    kept = (depths >= min_contacts) & (depths <= (np.inf if max_contacts is None else max_contacts))
    if not kept.any():
        raise HicError(
            f"No cell is left: they have {depths.min():,.0f} to {depths.max():,.0f} contacts "
            f"in {cells.bins.region}."
        )
    names = [cells.names[index] for index in np.flatnonzero(kept)]
    record(cells=names)
    return cells.select(names)


@analysis("Their contacts were added up")
def composite(cells: CellStack) -> ContactMap:
    """The sum of all cells of a stack.

    Returns
    -------
    ContactMap
        The counts of all the cells, added up.

    Examples
    --------
    >>> path = hic.sample_path("simulated_cells.scool")
    >>> cells = hic.open_cells(path, region="chrB", bin_size=100_000)
    >>> hic.composite(cells).kind
    'counts'
    """
    missing = np.ones(len(cells.bins), bool)
    sums: list[sparse.csr_array] = []
    for contacts in parallel_map(cells.cell, cells.names, stage="Adding up cells"):
        contacts.check_analyzable()
        missing &= ~contacts.valid
        sums.append(contacts.upper)
        # Adding only sums of like size spares a pass over the whole composite for every cell.
        while len(sums) > 1 and 2 * sums[-1].nnz >= sums[-2].nnz:
            sums.append(sums.pop() + sums.pop())
    record(cells=cells.names)
    return ContactMap.from_upper(cells.bins, sum(sums[1:], sums[0].copy()), missing)


def composites(cells: CellStack, groups: Mapping[str, str] | None = None) -> dict[str, ContactMap]:
    """A composite per group. ``groups`` maps cells to groups; cells not in it are left out.

    By default a cell's group is its name without the last number, so GM1 and GM12 are in GM.

    Returns
    -------
    dict of ContactMap
        The summed counts of each group, by its name.

    Examples
    --------
    >>> path = hic.sample_path("simulated_cells.scool")
    >>> cells = hic.open_cells(path, region="chrB", bin_size=100_000)
    >>> list(hic.composites(cells))
    ['batch1_cell', 'batch2_cell']
    """
    members: dict[str, list[str]] = {}
    for name, group in (groups_by_name(cells) if groups is None else groups).items():
        members.setdefault(group, []).append(name)
    return {group: composite(cells.select(names)) for group, names in members.items()}


def groups_by_name(cells: CellStack) -> dict[str, str]:
    """Each cell's name without its last number: GM1 and GM12 are in the group GM."""
    return {name: re.sub(r"[\W_]*\d+\D*$", "", name) or "cells" for name in cells.names}
