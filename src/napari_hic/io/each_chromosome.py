"""Running a job on every chromosome and cell of a file."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any

from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.io.read import open_source
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.batch import Outcome, Split, run_each
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece, pieces_of


def each_chromosome(
    job: Callable[[ContactMap], Any],
    path: str | PathLike[str],
    *,
    regions: Sequence[str] = (),
    bin_size: int | None = None,
    split: Split = "chromosome",
    workers: int | None = None,
    **options: Any,
) -> list[Outcome[Piece]]:
    """Run a job on every chromosome and cell of a file. The other settings are those of `read`.

    Each outcome has its ``piece`` (with ``bins`` and ``cell``), and a ``value`` or an ``error``.

    Parameters
    ----------
    job
        A function of the map as it is stored, such as ``hic.sweep``.
    path
        The file.
    regions
        The chromosomes or parts of them, if not all.
    bin_size
        The bin size in base pairs, if the file has several.
    split
        What the cores share out: each chromosome and cell, each run of `louvain`, or each setting
        of a sweep or replicate of an assessment. It never changes the result.
    workers
        How many chromosomes to work on at once. Unless it is set, one for each core.

    Returns
    -------
    list of Outcome
        One for each chromosome and cell. A failure on one does not stop the others.

    Examples
    --------
    >>> found = hic.each_chromosome(hic.normalize, hic.sample_path(), bin_size=250_000)
    >>> [(one.piece.bins.chrom, one.value.kind) for one in found]
    [('chrA', 'balanced'), ('chrB', 'balanced')]
    """
    source = SourceReference.to(open_source(path, bin_size=bin_size, **options))
    wanted = [regions] if isinstance(regions, str) else regions
    pieces = list(pieces_of(OpenMap(source.path, (source,)), wanted, bin_size))
    stage = "Chromosomes"
    return list(
        run_each(lambda p: job(p.counts()), pieces, stage=stage, split=split, workers=workers)
    )
