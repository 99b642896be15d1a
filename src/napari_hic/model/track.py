"""Track, Curves and Marks: a value per bin, several to compare, and values at positions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.history import BinnedResult
from napari_hic.model.tables import interval_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Track(BinnedResult):
    """A value per bin, NaN where there is none.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    values
        A number for each bin.
    name
        Its label in plots.
    """

    bins: Bins
    values: FloatArray
    name: str = "signal"

    @property
    def summary(self) -> str:
        return f"A track of {self.name} on {self.bins}."

    def parts(self) -> Mapping[str, object]:
        return {self.name: self}

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start, end and value: a row per bin."""
        index = np.arange(len(self.bins))
        return interval_table(self.bins, index, index + 1, value=self.values)


@dataclass(frozen=True, eq=False)
class Curves:
    """Tracks that are drawn as lines on one axis.

    Attributes
    ----------
    groups
        By the name of each track, the group that gives it its color.
    on
        Gives a chromosome's tracks by name.
    place_in_bin
        Where a value belongs: 0 is its bin's left edge, and 0.5 the middle.
    """

    groups: Mapping[str, str]
    on: Callable[[str], Mapping[str, Track]]
    place_in_bin: float = 0.5


@dataclass(frozen=True, eq=False)
class Marks:
    """Values from 0 to 1 at positions of one chromosome, such as the confidence of boundaries."""

    positions_bp: IntArray
    values: FloatArray
