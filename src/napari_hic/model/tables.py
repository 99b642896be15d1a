"""Results as pandas tables."""

from typing import TYPE_CHECKING, Any

from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins

if TYPE_CHECKING:
    import pandas as pd


def table(**columns: Any) -> "pd.DataFrame":
    # pandas takes longer to import than most analyses take to run.
    import pandas as pd

    return pd.DataFrame(columns)


def interval_table(bins: Bins, starts: IntArray, ends: IntArray, **columns: Any) -> "pd.DataFrame":
    """chrom, start and end in bp for intervals given in bins, then ``columns``."""
    return table(chrom=bins.chrom, start=bins.position(starts), end=bins.position(ends), **columns)
