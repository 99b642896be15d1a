"""Opening files of single cells as one stack."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.io.read import open_source
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.region import Region
from napari_hic.model.runtime.progress import report


def open_cells(
    paths: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    region: str | Region | None = None,
    bin_size: int | None = None,
    **options: Any,
) -> CellStack:
    """Open a .scool file, or a file per cell. The settings are those of `read`.

    Returns
    -------
    CellStack
        The cells, whose contacts are read when an analysis needs them.

    Examples
    --------
    >>> path = hic.sample_path("simulated_cells.scool")
    >>> cells = hic.open_cells(path, region="chrB", bin_size=100_000)
    >>> cells.names[:2]
    ('batch1_cell01', 'batch1_cell02')
    """
    files = [paths] if isinstance(paths, str | PathLike) else list(paths)
    sources = []
    for done, path in enumerate(files):
        report("Opening cells", done, len(files))
        sources.append(SourceReference.to(open_source(path, bin_size=bin_size, **options)))
    return CellStack.from_sources(sources, region, bin_size)
