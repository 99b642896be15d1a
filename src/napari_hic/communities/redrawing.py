"""Louvain runs on redrawn reads, which show what another sample of the same library would give."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from napari_hic.communities.distances import mean_of_pairs, partition_distances
from napari_hic.communities.ensemble import run_louvain
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.sampling import bytes_per_run
from napari_hic.matrix.symmetric import scaled, with_values
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import (
    derived_seed,
    parallel_map,
    random_stream,
    workers_that_fit,
)

REDRAWS = 40

_FEWEST_REDRAWS = 10
_TABLED_COUNTS, _QUANTILES = 64, 4096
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
    """A network's upper triangle as ``counts`` times ``weights``.

    ``added`` is the part of a read that balancing put on the diagonal. ``source`` gives, for each
    stored cell of the whole matrix, its place in that triangle.
    """

    network: Network
    counts: IntArray
    added: FloatArray
    weights: FloatArray
    source: IntArray
    off_diagonal: BoolArray

    @classmethod
    def of(cls, network: Network) -> "_Reads":
        contacts, matrix = network.contacts, network.matrix
        assert contacts.weights is not None
        cells = np.arange(matrix.nnz)
        mirrored = with_values(matrix, cells).T.tocsr().data
        in_upper = cells <= mirrored
        source = (np.cumsum(in_upper) - 1)[np.minimum(cells, mirrored)]
        ones = with_values(matrix, np.ones(matrix.nnz))
        weights = scaled(ones, contacts.weights).data[in_upper]
        total = 2 * contacts.upper.data.sum() - contacts.upper.diagonal().sum()
        values = matrix.data[in_upper] * total / weights
        counts, off_diagonal = (
            np.floor(values + 1e-3).astype(np.int64),
            (cells < mirrored)[in_upper],
        )
        return cls(network, counts, values - counts, weights, source, off_diagonal)

    def redrawn(self, random: np.random.Generator) -> Network:
        """Poisson counts under the same weights and mask."""
        counts = self._poisson(random)
        # A map of a few reads can lose them all.
        while not np.logical_and(counts, self.off_diagonal).any():
            counts = self._poisson(random)
        counts += self.added
        counts *= self.weights
        values = counts.take(self.source, mode="clip")
        values /= values.sum()
        matrix = with_values(self.network.matrix, values)
        return Network(self.network.contacts, matrix, matrix.sum(axis=1))

    def _poisson(self, random: np.random.Generator) -> FloatArray:
        """Small means are looked up, since NumPy's draws would take longer than the run itself."""
        quantiles = random.integers(_QUANTILES, size=len(self.counts), dtype=np.uint16)
        drawn = _poisson_quantiles().take(self._table_rows + quantiles, mode="clip").astype(float)
        drawn[self._large] = random.poisson(self.counts[self._large])
        return drawn

    @cached_property
    def _table_rows(self) -> IntArray:
        return self.counts * _QUANTILES

    @cached_property
    def _large(self) -> IntArray:
        return np.flatnonzero(self.counts >= _TABLED_COUNTS)


@cache
def _poisson_quantiles() -> IntArray:
    """Means × evenly spaced quantiles."""
    from scipy.special import pdtr

    shares, counts = (np.arange(_QUANTILES) + 0.5) / _QUANTILES, np.arange(256)
    return np.array([pdtr(counts, m).searchsorted(shares) for m in range(_TABLED_COUNTS)], np.uint8)


def _run_once(
    reads: _Reads, alpha: float, gamma: float, null_model: NullModel, seed: int, index: int
) -> IntArray:
    network, own = reads.redrawn(random_stream(seed, index, 0)), derived_seed(seed, index, 1)
    run = run_louvain(network, alpha=alpha, gamma=gamma, null_model=null_model, seed=own, stop=1)
    return np.asarray(run.partitions[0])
