"""Domains: intervals on the diagonal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from napari_hic.model.arrays import BoolArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.history import BinnedResult
from napari_hic.model.region import format_length
from napari_hic.model.tables import interval_table
from napari_hic.model.track import Track

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Domains(BinnedResult):
    """Half-open intervals of bins, sorted by start. A caller's never overlap; a file's may nest.

    Attributes
    ----------
    valid
        Per bin, False in the gaps, where nothing could be called.
    scores
        Further columns of the table, each with a value per domain.
    signal
        What the caller looked at, for a track under the map.
    """

    bins: Bins
    starts: IntArray
    ends: IntArray
    valid: BoolArray
    scores: Mapping[str, np.ndarray[Any, Any]] = field(default_factory=dict)
    signal: Track | None = None

    @classmethod
    def between(cls, bins: Bins, cuts: IntArray, valid: BoolArray) -> "Domains":
        """The pieces that remain when the ``valid`` bins are cut at the bin edges ``cuts``."""
        is_edge = np.diff(valid, prepend=False, append=False)
        is_edge[cuts] = True
        edges = np.flatnonzero(is_edge)
        kept = valid[edges[:-1]]
        return cls(bins, edges[:-1][kept], edges[1:][kept], valid)

    def __len__(self) -> int:
        return len(self.starts)

    def __repr__(self) -> str:
        return f"<{len(self)} domains of {self.bins}>"

    @property
    def boundaries(self) -> IntArray:
        """The bin edges where a domain starts or ends, but for the ends of gaps and of the map."""
        edges = np.union1d(self.starts, self.ends)
        inside = np.concatenate(([False], self.valid[:-1] & self.valid[1:], [False]))
        return np.extract(inside[edges], edges)

    @property
    def sizes_bp(self) -> IntArray:
        return self.bins.position(self.ends) - self.bins.position(self.starts)

    @property
    def summary(self) -> str:
        if not len(self):
            return "No domains."
        return f"{len(self):,} domains, median {format_length(float(np.median(self.sizes_bp)))}."

    def parts(self) -> Mapping[str, "Domains | Track"]:
        return {"Domains": self} | ({self.signal.name: self.signal} if self.signal else {})

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start and end in bp, then the scores. Gaps have no rows."""
        return interval_table(self.bins, self.starts, self.ends, **self.scores)
