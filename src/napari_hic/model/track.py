"""Track: a value per bin."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.history import Result
from napari_hic.model.tables import interval_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Track(Result):
    """A value per bin, NaN where there is none. ``name`` labels it in plots."""

    bins: Bins
    values: FloatArray
    name: str = "signal"

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start, end and value: a row per bin."""
        index = np.arange(len(self.bins))
        return interval_table(self.bins, index, index + 1, value=self.values)
