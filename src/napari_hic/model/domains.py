"""Domains: intervals on the diagonal."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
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
    bins
        The chromosome, the region and the bin size.
    starts, ends
        The first bin of each domain, and the bin after its last. `to_frame` gives base pairs.
    valid
        Per bin, False in the gaps, where nothing could be called.
    scores
        Further columns of the table, each with a value per domain.
    signal
        What the caller looked at, for a track under the map.
    why_none
        If a caller found no domains, a sentence that says why.
    """

    bins: Bins
    starts: IntArray
    ends: IntArray
    valid: BoolArray
    scores: Mapping[str, np.ndarray[Any, Any]] = field(default_factory=dict)
    signal: Track | None = None
    why_none: str = field(default="", kw_only=True)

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

    def edge_tests(self) -> dict[str, FloatArray]:
        """``q`` and ``strength`` per bin edge, NaN but at tested boundaries. Empty if untested."""
        names = ("q", "strength")
        if any(f"{end}_{name}" not in self.scores for end in ("start", "end") for name in names):
            return {}
        found = {name: np.full(len(self.bins) + 1, np.nan) for name in names}
        for name, values in found.items():
            np.fmax.at(values, self.starts, self.scores[f"start_{name}"])
            np.fmax.at(values, self.ends, self.scores[f"end_{name}"])
        return found

    def with_edge_scores(self, by_edge: Mapping[str, FloatArray]) -> Self:
        """With the columns ``start_x`` and ``end_x`` for each ``x`` with a value per bin edge."""
        ends = {"start": self.starts, "end": self.ends}
        added = {f"{end}_{name}": by_edge[name][at] for end, at in ends.items() for name in by_edge}
        return replace(self, scores={**self.scores, **added})

    @property
    def sizes_bp(self) -> IntArray:
        """The length of each domain in base pairs."""
        return self.bins.position(self.ends) - self.bins.position(self.starts)

    @property
    def summary(self) -> str:
        if not len(self):
            return f"No domains. {self.why_none}".rstrip()
        return f"{len(self):,} domains, median {format_length(float(np.median(self.sizes_bp)))}."

    def parts(self) -> Mapping[str, "Domains | Track"]:
        return {"Domains": self} | ({self.signal.name: self.signal} if self.signal else {})

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start and end in bp, then the scores. Gaps have no rows."""
        return interval_table(self.bins, self.starts, self.ends, **self.scores)
