"""Ensemble: the partitions of many Louvain runs at one setting."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.sampler.kernels import ALONE, MASKED, number_by_position
from napari_hic.communities.sampler.sampling import sample
from napari_hic.communities.scale_check import ScaleCheck
from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, History
from napari_hic.model.partition import Partition
from napari_hic.model.region import format_length
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import parallel_map, random_stream
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Ensemble(BinnedResult):
    """Partitions of one map at one setting.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    partitions
        Runs × bins. Communities are numbered by their first bin, and masked bins are −1.
    quality
        The modularity Q of each run, without the diagonal.
    alpha, gamma, null_model
        The settings of `louvain` that the runs were made with.
    diagonal_share
        The diagonal's part of all contacts, which would add this constant to Q.
    check
        How the best run compares with distance alone, and how the scale fares on redrawn reads.
    redrawn
        Like ``partitions``, but each run is made on its own redraw of the reads.
    """

    bins: Bins
    partitions: IntArray
    quality: FloatArray
    alpha: float
    gamma: float
    null_model: NullModel
    diagonal_share: float
    check: ScaleCheck | None = None
    redrawn: IntArray | None = None

    @classmethod
    def from_partitions(
        cls,
        contacts: ContactMap,
        partitions: ArrayLike,
        *,
        alpha: float,
        gamma: float,
        null_model: NullModel = "power-law",
    ) -> "Ensemble":
        """An ensemble of partitions made elsewhere, with Q computed on the balanced map."""
        given, valid = np.asarray(partitions), contacts.valid
        if given.ndim != 2 or given.shape[1] != len(valid) or given.dtype.kind not in "iu":
            raise HicError(f"The partitions must be whole numbers, runs × {len(valid):,} bins.")
        if not len(given) or (given[:, valid] < 0).any():
            raise HicError("There must be a partition, with a community for every unmasked bin.")
        network, labels = Network.of(contacts), np.full(given.shape, MASKED, np.int32)
        for row, original in zip(labels, given, strict=True):
            row[valid] = np.unique(original[valid], return_inverse=True)[1]
            number_by_position(row)
        score = partial(network.quality, alpha=alpha, gamma=gamma, null_model=null_model)
        quality = np.array(list(parallel_map(score, list(labels), stage="Scoring partitions")))
        made = cls(contacts.bins, labels, quality, alpha, gamma, null_model, network.diagonal_share)
        return made.checked(network)

    def __len__(self) -> int:
        return len(self.partitions)

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self):,} runs on {self.bins}, gamma {self.gamma:g}>"

    def extended(self, more: "Ensemble") -> "Ensemble":
        """These runs followed by ``more`` of the same map and setting."""
        return replace(
            self,
            partitions=np.concatenate([self.partitions, more.partitions]),
            quality=np.concatenate([self.quality, more.quality]),
        )

    def checked(self, network: Network) -> "Ensemble":
        """These runs, with the best one compared with distance alone."""
        return replace(self, check=ScaleCheck.of(network, self.best.labels))

    def partition(self, run: int) -> Partition:
        """The communities of one run."""
        history = History("Ensemble.partition", {"run": run}, {"self": self.history})
        return Partition(self.bins, self.partitions[run], history=history)

    @property
    def best(self) -> Partition:
        """The partition with the highest Q."""
        return self.partition(int(self.quality.argmax()))

    @property
    def effective_sizes(self) -> FloatArray:
        """Per run, in bp: the size that equal communities of the same entropy would have."""
        return np.asarray(self._size_statistics[:, 0] * self.bins.bin_size)

    @property
    def effective_size(self) -> float:
        return float(self.effective_sizes.mean())

    @property
    def largest_share(self) -> float:
        """The mean share of the unmasked bins that a run's largest community holds."""
        return float(self._size_statistics[:, 1].mean())

    @property
    def alone_share(self) -> float:
        """The mean share of the unmasked bins that are a community of their own."""
        return float(self._size_statistics[:, 2].mean())

    @property
    def quality_cv(self) -> float:
        """CV(Q): the spread of Q over its mean, with the diagonal's constant added."""
        mean = self.quality.mean() + self.diagonal_share
        return float(self.quality.std() / mean) if mean > 0 else 0.0

    @property
    def summary(self) -> str:
        return (
            f"{len(self):,} runs at gamma {self.gamma:g} give communities "
            f"of about {format_length(self.effective_size)}."
        )

    def to_frame(self) -> "pd.DataFrame":
        """run, quality, communities and effective_size (bp): a row per run."""
        return table(
            run=np.arange(len(self)),
            quality=self.quality,
            communities=self.partitions.max(axis=1) + 1,
            effective_size=self.effective_sizes,
        )

    @cached_property
    def _size_statistics(self) -> FloatArray:
        return _size_statistics(self.partitions)


def run_louvain(
    network: Network,
    *,
    alpha: float,
    gamma: float,
    null_model: NullModel = "power-law",
    seed: int = 0,
    first: int = 0,
    stop: int,
    workers: int | None = None,
) -> Ensemble:
    """The runs ``first`` to ``stop`` of a seed. A run is the same whichever call makes it."""
    bins, runs = network.contacts.bins, stop - first
    require_memory(4 * runs * len(bins), f"An ensemble of {runs:,} runs", bins, growth=1)
    gains, scale = network.gains(alpha, gamma, null_model)
    partitions = np.empty((runs, len(bins)), np.int32)
    partitions[:] = np.where(network.contacts.valid, ALONE, MASKED)
    totals = np.zeros(runs, np.int64)
    streams = random_stream(seed).bit_generator.random_raw(stop)[first:]

    sample(gains, bins, streams, partitions, totals, workers)
    quality = totals / scale
    return Ensemble(bins, partitions, quality, alpha, gamma, null_model, network.diagonal_share)


@kernel
def _size_statistics(partitions: IntArray) -> FloatArray:
    """Per run: the effective size in bins, the largest community's share, the share alone."""
    found = np.empty((len(partitions), 3))
    for run in range(len(partitions)):
        sizes = np.zeros(partitions.shape[1] + 1, np.int64)
        for label in partitions[run]:
            sizes[label + 1] += 1
        nodes, weighted, largest, alone = partitions.shape[1] - sizes[0], 0.0, 0, 0
        for size in sizes[1:]:
            if size:
                weighted += size * np.log(size)
                largest, alone = max(largest, size), alone + (size == 1)
        found[run, 0] = np.exp(weighted / nodes)
        found[run, 1], found[run, 2] = largest / nodes, alone / nodes
    return found
