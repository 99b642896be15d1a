"""How much more contact groups of bins hold than their distances explain."""

from dataclasses import dataclass

import numpy as np

from napari_hic.matrix.decay import measured_pairs
from napari_hic.matrix.symmetric import sums_by_distance, with_values
from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap

LEAST_EXCESS = 0.02
"""Balancing alone raises the contacts near a map's ends, which gives groups up to this excess."""


@dataclass(frozen=True, eq=False)
class DistanceBaseline:
    """The mean and variance of a balanced map at each distance. Make it with `of`.

    The main diagonal is left out of everything, and ``total`` is the sum of the cells above it.
    Groups are given as a label per bin, −1 for none.
    """

    balanced: ContactMap
    means: FloatArray
    variances: FloatArray
    total: float

    @classmethod
    def of(cls, balanced: ContactMap) -> "DistanceBaseline":
        upper, pairs = balanced.upper, np.maximum(measured_pairs(balanced), 1)
        sums = sums_by_distance(upper)
        means, squares = sums / pairs, sums_by_distance(with_values(upper, upper.data**2)) / pairs
        return cls(balanced, means, np.maximum(squares - means**2, 0), float(sums[1:].sum()))

    def excess(self, labels: IntArray) -> float:
        """The contact within groups, less the mean at its distances, as a share of all contact."""
        upper, labels = self.balanced.upper, self._unmasked(labels)
        within = _contact_within(upper.indptr, upper.indices, upper.data, labels)
        return self._share(within - _pairs_within(labels) @ self.means)

    def noise(self, labels: IntArray) -> float:
        """The sd of a bin's contact with its group if each diagonal were shuffled, as a share."""
        labels = self._unmasked(labels)
        variance = 2 * (_pairs_within(labels) @ self.variances) / ((labels >= 0).sum() or 1)
        return self._share(np.sqrt(variance))

    def _unmasked(self, labels: IntArray) -> IntArray:
        return np.where(self.balanced.valid, labels, -1).astype(np.int64)

    def _share(self, contact: float | FloatArray) -> float:
        return float(contact / self.total) if self.total else 0.0


def _pairs_within(labels: IntArray) -> FloatArray:
    """Per distance in bins, the pairs of different bins that share a group."""
    return _count_pairs(labels, np.argsort(labels, kind="stable"))


@kernel
def _count_pairs(labels: IntArray, by_group: IntArray) -> FloatArray:
    pairs, first = np.zeros(len(labels)), 0
    for at, node in enumerate(by_group):
        if labels[node] < 0 or labels[node] != labels[by_group[first]]:
            first = at
        for earlier in by_group[first:at]:
            pairs[node - earlier] += 1
    return pairs


@kernel
def _contact_within(
    starts: IntArray, columns: IntArray, contacts: FloatArray, labels: IntArray
) -> float:
    total = 0.0
    for i in range(len(labels)):
        if labels[i] >= 0:
            for at in range(starts[i], starts[i + 1]):
                if columns[at] != i and labels[columns[at]] == labels[i]:
                    total += contacts[at]
    return total
