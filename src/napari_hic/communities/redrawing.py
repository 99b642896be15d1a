"""Louvain runs on redrawn reads, which show what another sample of the same library would give."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from napari_hic.communities.distances import mean_of_pairs, partition_distances
from napari_hic.communities.ensemble import run_louvain
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.sampling import bytes_per_run
from napari_hic.matrix.poisson import poisson_draws
from napari_hic.matrix.symmetric import with_values
from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import (
    derived_seed,
    parallel_map,
    random_stream,
    workers_that_fit,
)

REDRAWS = 40

_FEWEST_REDRAWS = 10
_BYTES_PER_PIXEL = 40


def run_on_redrawn_reads(
    network: Network,
    *,
    alpha: float,
    gamma: float,
    null_model: NullModel,
    runs: int,
    seed: int,
    workers: int | None,
) -> tuple[IntArray, float]:
    """Partitions (runs × bins), each of its own redraw, and one minus their mean distance.

    They go with an ensemble of ``runs`` runs, and a small ensemble gets fewer of them.
    """
    bins, pixel_bytes = network.contacts.bins, _BYTES_PER_PIXEL * network.matrix.nnz
    require_memory(2 * pixel_bytes, "Redrawing the reads", bins, growth=1)
    work = partial(_run_once, _Reads.of(network), alpha, gamma, null_model, seed)
    workers = workers_that_fit(workers, pixel_bytes + bytes_per_run(len(bins), network.matrix.nnz))
    redraws = range(min(max(runs, _FEWEST_REDRAWS), REDRAWS))
    found = np.array(list(parallel_map(work, redraws, stage="Redrawing reads", workers=workers)))
    return found, 1 - mean_of_pairs(partition_distances(found, workers))


@dataclass(frozen=True, eq=False)
class _Reads:
    """A network's upper triangle as ``counts`` times the weights of two bins.

    ``added`` is the part of a read that balancing put on each bin's diagonal. ``source`` gives, for
    each stored cell of the whole matrix, its place in that triangle.
    """

    network: Network
    counts: FloatArray
    added: FloatArray
    weights: FloatArray
    source: IntArray

    @classmethod
    def of(cls, network: Network) -> "_Reads":
        contacts, matrix = network.contacts, network.matrix
        assert contacts.weights is not None
        total = 2 * contacts.upper.data.sum() - contacts.upper.diagonal().sum()
        weights, added = np.nan_to_num(contacts.weights), np.zeros(len(contacts))
        counts, source = np.empty(matrix.nnz), np.empty(matrix.nnz, np.uint32)
        stored = matrix.indptr, matrix.indices, matrix.data
        size = _take_apart(*stored, weights / np.sqrt(total), counts, added, source)
        return cls(network, counts[:size], added, weights, source)

    def redrawn(self, random: np.random.Generator) -> Network:
        """Poisson counts under the same weights and mask."""
        matrix, off_diagonal = self.network.matrix, 0.0
        values, sums = np.empty(matrix.nnz), np.zeros((2, len(self.weights)))
        cells = matrix.indptr, matrix.indices, self.source, self.added, self.weights
        while not off_diagonal:  # A map of a few reads can lose them all.
            drawn = poisson_draws(self.counts, random).astype(np.float32)
            off_diagonal = _put_together(*cells, drawn, values, *sums)
        values *= 1 / sums[0].sum()
        return Network(self.network.contacts, with_values(matrix, values), *sums / sums[0].sum())


@kernel
def _take_apart(
    starts: IntArray,
    columns: IntArray,
    values: FloatArray,
    weights: FloatArray,
    counts: FloatArray,
    added: FloatArray,
    source: IntArray,
) -> int:
    """Fill the last three, and return the number of cells in the upper triangle."""
    size, mirrored = 0, starts[:-1].copy()
    for i in range(len(weights)):
        for at in range(starts[i], starts[i + 1]):
            j = columns[at]
            if j >= i:
                reads = values[at] / (weights[i] * weights[j])
                counts[size] = np.floor(reads + 1e-3)
                source[at] = size
                if j == i:
                    added[i] = reads - counts[size]
                else:  # The rows come in order, and so do their mirror images in row j.
                    source[mirrored[j]] = size
                    mirrored[j] += 1
                size += 1
    return size


@kernel
def _put_together(
    starts: IntArray,
    columns: IntArray,
    source: IntArray,
    added: FloatArray,
    weights: FloatArray,
    drawn: FloatArray,
    values: FloatArray,
    strength: FloatArray,
    diagonal: FloatArray,
) -> float:
    """Fill the last three. Returns the contact off the diagonal."""
    off_diagonal = 0.0
    for i in range(len(weights)):
        span = slice(starts[i], starts[i + 1])
        own, places, row, total = columns[span], source[span], values[span], 0.0
        for at in range(len(row)):
            row[at] = drawn[places[at]] * (weights[i] * weights[np.uint32(own[at])])
            total += row[at] * (own[at] != i)
        middle = np.searchsorted(own, i)
        if middle < len(own) and own[middle] == i:
            row[middle] += added[i] * weights[i] ** 2
            diagonal[i] = row[middle]
        strength[i] = total + diagonal[i]
        off_diagonal += total
    return off_diagonal


def _run_once(
    reads: _Reads, alpha: float, gamma: float, null_model: NullModel, seed: int, index: int
) -> IntArray:
    network, own = reads.redrawn(random_stream(seed, index, 0)), derived_seed(seed, index, 1)
    run = run_louvain(network, alpha=alpha, gamma=gamma, null_model=null_model, seed=own, stop=1)
    return np.asarray(run.partitions[0])
