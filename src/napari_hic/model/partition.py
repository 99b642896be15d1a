"""Partition: a label per bin."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.history import BinnedResult
from napari_hic.model.tables import interval_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Partition(BinnedResult):
    """A community per bin, −1 for none. Communities need not be contiguous.

    Attributes
    ----------
    classes
        The name of each label, where they have names.
    """

    bins: Bins
    labels: IntArray
    classes: tuple[str, ...] = field(default=(), kw_only=True)

    color: ClassVar[str] = ""
    """One color for a kind that only marks bins. Otherwise each community has its own."""

    @property
    def whole(self) -> "Partition":
        """The communities with any fringes that `labels` leaves out."""
        return self

    def parts(self) -> Mapping[str, object]:
        return {"Communities": self}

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
