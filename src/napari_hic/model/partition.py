"""Partition: a label per bin, and the colors that labels have in figures and in files."""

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

# Tableau's colors without the grays, which mark masked bins, and the reds, which maps are drawn in.
COMMUNITY_COLORS = (
    *("#1f77b4", "#2ca02c", "#ff7f0e", "#9467bd", "#17becf", "#bcbd22", "#e377c2"),
    *("#8c564b", "#aec7e8", "#98df8a", "#ffbb78", "#c5b0d5", "#9edae5", "#dbdb8d"),
)


@dataclass(frozen=True, eq=False)
class Partition(BinnedResult):
    """A community per bin, −1 for none. Communities need not be contiguous.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    labels
        The number of each bin's community.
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
        """The communities with any fringes that ``labels`` leaves out."""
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


def community_rgb(label: int) -> tuple[int, ...]:
    """Red, green and blue from 0 to 255."""
    return tuple(bytes.fromhex(COMMUNITY_COLORS[label % len(COMMUNITY_COLORS)][1:]))
