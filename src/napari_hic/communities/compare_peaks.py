"""Where two peaks of a landscape disagree."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from napari_hic.communities.landscape import Landscape
from napari_hic.model.partition import Partition
from napari_hic.model.runtime.analysis import analysis


@dataclass(frozen=True, eq=False)
class PeakDifference(Partition):
    """0 in the bins that two peaks group differently, and −1 elsewhere.

    Attributes
    ----------
    share
        The share of the bins that differ.
    """

    share: float

    color = "black"

    @property
    def summary(self) -> str:
        return f"The two solutions group {self.share:.1%} of the bins differently."


@analysis("Two clusters of partitions were compared bin by bin")
def compare_peaks(
    land: Landscape, *, first: Annotated[int, Ge(0)] = 0, second: Annotated[int, Ge(0)] = 1
) -> PeakDifference:
    """Find the bins that two peaks put in different communities.

    Two communities correspond if each overlaps the other more than any third.

    Parameters
    ----------
    first
        One peak of the landscape; 0 holds the best partition.
    second
        The other peak.

    Returns
    -------
    PeakDifference
        The bins that differ, and their ``share`` of the map.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> land = hic.landscape(hic.louvain(counts, size=1_000_000, runs=50), d_max=0.001)
    >>> hic.compare_peaks(land, first=0, second=1).share > 0
    True
    """
    one, other = land.center(first).labels, land.center(second).labels
    valid = one >= 0
    pairs, pair_of_bin, overlaps = np.unique(
        np.column_stack((one, other))[valid], axis=0, return_inverse=True, return_counts=True
    )
    order = np.argsort(-overlaps, kind="stable")
    ours, theirs = [order[np.unique(side, return_index=True)[1]] for side in pairs[order].T]
    differs = ~np.isin(pair_of_bin, np.intersect1d(ours, theirs))
    labels = np.full_like(one, -1)
    labels[np.flatnonzero(valid)[differs]] = 0
    return PeakDifference(land.bins, labels, float(differs.mean()))
