"""Partition: a label per bin."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.history import Result
from napari_hic.model.tables import interval_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Partition(Result):
    """A community per bin, −1 for none. Communities need not be contiguous."""

    bins: Bins
    labels: IntArray

    def runs(self) -> tuple[IntArray, IntArray, IntArray]:
        """Starts, exclusive ends and labels of the unbroken runs of one community."""
        starts = np.flatnonzero(np.diff(self.labels, prepend=-2))
        ends = np.append(starts[1:], len(self.labels))
        labeled = self.labels[starts] >= 0
        return starts[labeled], ends[labeled], self.labels[starts][labeled]

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start, end and community: a row per run."""
        starts, ends, labels = self.runs()
        return interval_table(self.bins, starts, ends, community=labels)
