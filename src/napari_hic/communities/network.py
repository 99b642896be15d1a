"""A contact map as a network, and its null models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from napari_hic.communities.sampler.kernels import LARGEST_SUM, Gains
from napari_hic.communities.sampler.layouts import upper_gains
from napari_hic.matrix.decay import autocorrelation, mean_by_distance
from napari_hic.matrix.excess import DistanceBaseline
from napari_hic.matrix.normalize import balances_first
from napari_hic.matrix.symmetric import main_diagonal, row_sums
from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.memory import require_memory

NullModel = Literal["power-law", "observed"]

_BYTES_PER_PIXEL = 24
# Larger values are no reads: they are whole only because floats that large all are.
_MOST_READS_PER_BIN = 1e12


@dataclass(frozen=True, eq=False)
class Network:
    """What all settings share for one balanced map. Make it with `Network.of`.

    Attributes
    ----------
    upper, total
        The upper triangle of A, and the sum 2m of both triangles and the diagonal.
    strength, diagonal
        The row sums k and the diagonal, as shares of ``total``.
    """

    contacts: ContactMap
    upper: sparse.csr_array
    total: float
    strength: FloatArray
    diagonal: FloatArray

    @classmethod
    def of(cls, contacts: ContactMap) -> "Network":
        if contacts.reach is not None and contacts.reach < len(contacts):
            raise HicError(
                "This map is known only near its diagonal, and communities need all of its "
                "contacts; use the map before smoothing."
            )
        require_memory(_BYTES_PER_PIXEL * contacts.upper.nnz, "A network", contacts.bins)
        if not links_bins(contacts.upper):
            raise HicError(
                f"The map of {contacts.bins.chrom} has no contacts between different bins, "
                "so it has no communities."
            )
        return cls.with_cells(contacts, contacts.upper)

    @classmethod
    def with_cells(cls, contacts: ContactMap, upper: sparse.csr_array) -> "Network":
        """On the map's bins and mask, with ``upper`` in place of its own cells."""
        total = float((sums := row_sums(upper)).sum())
        return cls(contacts, upper, total, sums / total, main_diagonal(upper) / total)

    @property
    def nodes(self) -> int:
        return int(self.contacts.valid.sum())

    @cached_property
    def diagonal_share(self) -> float:
        return float(self.diagonal.sum())

    @cached_property
    def baseline(self) -> DistanceBaseline:
        """Of the map before any smoothing, which would make its noise look like communities."""
        return balances_first(DistanceBaseline.of)(self.contacts.unsmoothed or self.contacts)

    @cached_property
    def has_counts(self) -> bool:
        """Whether the map is its weights times counts of reads, which can be redrawn."""
        reads = self.contacts.reads_per_bin if self.contacts.weights is not None else None
        return (
            self.contacts.unsmoothed is None and reads is not None and reads < _MOST_READS_PER_BIN
        )

    def expected(self, alpha: float, null_model: NullModel) -> FloatArray:
        """Per distance in bins, what multiplies ``k[i] * k[j]`` to give P; 0 at distance 0."""
        decay = np.zeros(len(self.strength))
        if null_model == "observed":
            decay[1:] = self._mean_by_distance[1:]
        else:
            decay[1:] = np.arange(1.0, len(decay)) ** -alpha
        return np.asarray(decay / (2 * (decay * self._pairs_by_distance).sum()))

    def gains(self, alpha: float, gamma: float, null_model: NullModel) -> tuple[Gains, float]:
        """``A − γP`` for the sampler, and its scale: the finest at which its sums fit 32 bits."""
        decay = self.expected(alpha, null_model)
        reached = np.cumsum(decay)
        most_expected = (self.strength * (reached + reached[::-1])).max() * self.strength.max()
        most_observed = (self.strength - self.diagonal).max()
        scale = LARGEST_SUM / max(most_observed, gamma * most_expected)
        null = self.strength * np.sqrt(gamma * scale), np.concatenate([decay[:0:-1], decay])
        return upper_gains(self.upper, scale / self.total, *null), scale

    def quality(self, labels: IntArray, alpha: float, gamma: float, null_model: NullModel) -> float:
        """Q of one partition, in floating point."""
        upper, decay = self.upper, gamma * self.expected(alpha, null_model)
        cells = upper.indptr, upper.indices, upper.data / self.total
        return _quality(*cells, self.strength, decay, labels)

    @cached_property
    def _mean_by_distance(self) -> FloatArray:
        return np.nan_to_num(mean_by_distance(self.contacts))

    @cached_property
    def _pairs_by_distance(self) -> FloatArray:
        return autocorrelation(self.strength)


def links_bins(upper: sparse.csr_array) -> bool:
    """Whether any contact lies off the diagonal."""
    return bool(np.count_nonzero(upper.data > 0) > np.count_nonzero(main_diagonal(upper)))


@kernel
def _quality(
    starts: IntArray,
    columns: IntArray,
    contacts: FloatArray,
    strength: FloatArray,
    decay: FloatArray,
    labels: IntArray,
) -> float:
    total = 0.0
    for i in range(len(labels)):
        for at in range(starts[i], starts[i + 1]):
            if columns[at] > i and labels[columns[at]] == labels[i]:
                total += contacts[at]
        for j in range(i):
            if labels[j] == labels[i]:
                total -= strength[i] * strength[j] * decay[i - j]
    return 2 * total
