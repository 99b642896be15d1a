"""The sum of all samples at coarse bins, which gives them the same compartments and cores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from napari_hic.communities.cores import cores
from napari_hic.communities.landscape import landscape
from napari_hic.communities.louvain import louvain
from napari_hic.matrix.compartments import compartments
from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.partition import Partition
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.progress import report
from napari_hic.model.track import Track
from napari_hic.model.upper_triangle import upper_of_dense

_COARSE_BP = 100_000
# Louvain and the eigenvector take time with the square of this, however few the reads are.
_MOST_COARSE_BINS = 1400
_RUNS = 50
_FEWEST_CORE_BINS = 4


def coarse_sum(maps: Sequence[sparse.csr_array], bins: Bins, valid: BoolArray) -> ContactMap:
    """The counts between ``valid`` bins, in bins of up to 100 kb: more on a long chromosome."""
    factor = max(_COARSE_BP // bins.bin_size, -(-len(bins) // _MOST_COARSE_BINS), 1)
    coarse = replace(bins, bin_size=factor * bins.bin_size)
    require_memory(20 * len(coarse) ** 2, "Summing the samples", coarse)
    summed, holder = (
        np.zeros((len(coarse),) * 2),
        (np.arange(len(bins)) // factor).astype(np.uint32),
    )
    for done, upper in enumerate(maps):
        report("Summing the samples", done, len(maps))
        _add_counts(upper.indptr, upper.indices, upper.data, valid, holder, summed)
    return ContactMap.from_upper(coarse, upper_of_dense(summed, np.ones(len(coarse), bool)))


def shared_compartments(summed: ContactMap, orient_by: Track | Annotation | None) -> Partition:
    """The two compartments of the balanced sum. Raises `HicError` if it has none."""
    if isinstance(orient_by, Annotation):
        orient_by = orient_by.to_track(summed.bins)
    elif orient_by is not None:
        holder, known = summed.bins.index(orient_by.bins.edges[:-1]), np.isfinite(orient_by.values)
        totals, counts = (
            np.bincount(holder, np.where(known, orient_by.values, 0)),
            np.bincount(holder, known),
        )
        orient_by = Track(summed.bins, totals / np.where(counts > 0, counts, np.nan))
    return compartments(summed, orient_by=orient_by).partition


def shared_cores(summed: ContactMap, seed: int) -> Partition:
    """The cores of the balanced sum, or its best communities if too few runs agree on cores."""
    land = landscape(louvain(summed, runs=_RUNS, check=False, seed=seed))
    found = cores(land, cluster=land.largest_cluster)
    labels = (found if found.trusted else land.ensemble.best).labels
    is_large = np.bincount(labels + 1)[labels + 1] >= _FEWEST_CORE_BINS
    return Partition(summed.bins, np.where(is_large, labels, -1))


def labels_on(bins: Bins, valid: BoolArray, coarse: Partition) -> IntArray:
    """A coarse partition's label for each of the finer ``bins``, and −1 where they are masked."""
    return np.where(valid, coarse.labels[coarse.bins.index(bins.edges[:-1])], -1)


@kernel
def _add_counts(
    starts: IntArray,
    columns: IntArray,
    data: FloatArray,
    valid: BoolArray,
    holder: IntArray,
    summed: FloatArray,
) -> None:
    for i in range(len(valid)):
        if valid[i]:
            row = summed[holder[i]]
            for at in range(starts[i], starts[i + 1]):
                row[holder[columns[at]]] += data[at] * valid[columns[at]]
