"""Loops: pairs of places that touch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from napari_hic.model.arrays import BoolArray, IntArray
from napari_hic.model.history import Result
from napari_hic.model.region import ByChrom, match_chrom
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Loops(Result):
    """Loops within chromosomes, whether a file listed them or an analysis found them.

    Attributes
    ----------
    chroms
        The chromosome of each loop.
    anchors
        Loops × 4: the start and the end of the first anchor and of the second, in bp.
    scores
        Further columns of the table, each with a value per loop.
    """

    chroms: np.ndarray[Any, Any]
    anchors: IntArray
    scores: Mapping[str, np.ndarray[Any, Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.anchors)

    @property
    def chrom(self) -> str:
        return next(iter(self._by_chrom)) if len(self._by_chrom) == 1 else ""

    @property
    def chromosomes(self) -> list[str]:
        """The chromosomes that have loops."""
        return list(self._by_chrom)

    @cached_property
    def _by_chrom(self) -> ByChrom[IntArray]:
        """The numbers of each chromosome's loops. The screen asks for them on every pan."""
        order = np.argsort(self.chroms, kind="stable")
        names, firsts = np.unique(self.chroms[order], return_index=True)
        return ByChrom(zip(names.tolist(), np.split(order, firsts)[1:], strict=True))

    @property
    def summary(self) -> str:
        return f"{len(self):,} loops."

    def parts(self) -> Mapping[str, "Loops"]:
        return {"Loops": self}

    def on(self, chrom: str) -> "Loops":
        """Those of one chromosome, however it is spelled."""
        own = match_chrom(chrom, self._by_chrom)
        return self.where(np.zeros(0, int) if own is None else self._by_chrom[own])

    def where(self, kept: BoolArray | IntArray) -> "Loops":
        """Those that ``kept`` flags or numbers."""
        scores = {name: values[kept] for name, values in self.scores.items()}
        return Loops(self.chroms[kept], self.anchors[kept], scores, history=self.history)

    def to_frame(self) -> "pd.DataFrame":
        """chrom1, start1, end1, chrom2, start2 and end2 in bp, then the scores."""
        start1, end1, start2, end2 = self.anchors.T
        first = {"chrom1": self.chroms, "start1": start1, "end1": end1}
        return table(**first, chrom2=self.chroms, start2=start2, end2=end2, **self.scores)
