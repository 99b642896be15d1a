"""Track and Marks: a value per bin, and values at single positions."""

from collections.abc import Mapping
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
    """A value per bin, NaN where there is none. ``name`` labels it in plots."""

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
class Marks:
    """Values from 0 to 1 at positions of one chromosome, such as the confidence of boundaries."""

    positions_bp: IntArray
    values: FloatArray
