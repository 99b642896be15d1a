"""Louvain runs on redrawn reads, which show what another sample of the same library would give."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from napari_hic.communities.distances import mean_of_pairs, partition_distances
from napari_hic.communities.ensemble import run_louvain
from napari_hic.communities.network import Network, NullModel, links_bins
from napari_hic.communities.sampler.sampling import bytes_per_run
from napari_hic.matrix.poisson import poisson_draws
from napari_hic.matrix.symmetric import scaled, with_values
from napari_hic.model.arrays import FloatArray, IntArray, ratio_or_zero
from napari_hic.model.contacts import ContactMap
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
    bins, pixel_bytes = network.contacts.bins, _BYTES_PER_PIXEL * network.upper.nnz
    require_memory(2 * pixel_bytes, "Redrawing the reads", bins, growth=1)
    work = partial(_run_once, _Reads.of(network.contacts), alpha, gamma, null_model, seed)
    workers = workers_that_fit(workers, pixel_bytes + bytes_per_run(len(bins), network.upper.nnz))
    redraws = range(min(max(runs, _FEWEST_REDRAWS), REDRAWS))
    found = np.array(list(parallel_map(work, redraws, stage="Redrawing reads", workers=workers)))
    return found, 1 - mean_of_pairs(partition_distances(found, workers))


@dataclass(frozen=True, eq=False)
class _Reads:
    """A balanced map's cells as ``counts`` times the ``weights`` of two bins.

    ``added`` is the part of a read that balancing put on each row's first cell, at ``firsts``, if
    that lies on the diagonal.
    """

    contacts: ContactMap
    counts: sparse.csr_array
    weights: FloatArray
    firsts: IntArray
    added: FloatArray

    @classmethod
    def of(cls, contacts: ContactMap) -> "_Reads":
        assert contacts.weights is not None
        weights = np.nan_to_num(contacts.weights)
        reads = scaled(contacts.upper, ratio_or_zero(1, weights)).copy()
        reads.eliminate_zeros()
        counts, rows = np.floor(reads.data + 1e-3), np.flatnonzero(np.diff(reads.indptr))
        firsts = reads.indptr[rows]
        added = (reads.data[firsts] - counts[firsts]) * (reads.indices[firsts] == rows)
        return cls(contacts, with_values(reads, counts), weights, firsts, added)

    def redrawn(self, random: np.random.Generator) -> Network:
        """Poisson counts under the same weights and mask."""
        while True:
            drawn = with_values(self.counts, poisson_draws(self.counts.data, random))
            if links_bins(drawn):  # A map of a few reads can lose them all.
                drawn.data[self.firsts] += self.added
                return Network.with_cells(self.contacts, scaled(drawn, self.weights))


def _run_once(
    reads: _Reads, alpha: float, gamma: float, null_model: NullModel, seed: int, index: int
) -> IntArray:
    network, own = reads.redrawn(random_stream(seed, index, 0)), derived_seed(seed, index, 1)
    run = run_louvain(network, alpha=alpha, gamma=gamma, null_model=null_model, seed=own, stop=1)
    return np.asarray(run.partitions[0])
