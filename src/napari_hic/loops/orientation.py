"""Whether the CTCF motifs at the two anchors of loops point toward each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge

from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.loops import Loops
from napari_hic.model.region import LONGEST_BP, Region
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.parameters import BASE_PAIRS
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

_LEAST_MARGIN_BP, _MOST_MARGIN_BP = 5_000, 25_000


@dataclass(frozen=True, eq=False)
class Convergence(Result):
    """How many loops join CTCF motifs that face each other.

    Attributes
    ----------
    loops, with_motifs
        How many loops there are, and how many of them have a motif at both anchors.
    convergent
        How many have a plus-strand motif at their first anchor and a minus-strand one at their
        second.
    by_chance
        How many would, if each of the same motifs pointed either way at random. That is a quarter
        of ``with_motifs`` where each anchor has one motif, and more where it has several.
    chrom
        The chromosome. It is empty if there are several.
    """

    loops: int
    with_motifs: int
    convergent: int
    by_chance: float
    chrom: str = ""

    @property
    def share(self) -> float:
        """The convergent loops among those with a motif at both anchors. NaN if there are none."""
        return self.convergent / self.with_motifs if self.with_motifs else np.nan

    @property
    def chance(self) -> float:
        """What chance would make of `share`."""
        return self.by_chance / self.with_motifs if self.with_motifs else np.nan

    @property
    def summary(self) -> str:
        if not self.with_motifs:
            return f"None of the {self.loops:,} loops has a motif at both anchors."
        return (
            f"{self.share:.0%} are convergent, where chance gives {self.chance:.0%}, among the "
            f"{self.with_motifs:,} of {self.loops:,} loops that have a motif at both anchors."
        )

    def to_frame(self) -> "pd.DataFrame":
        """One row: loops, with_motifs, convergent, share and chance."""
        names = ("loops", "with_motifs", "convergent", "share", "chance")
        return table(**{name: [getattr(self, name)] for name in names})


@analysis(
    "A loop counted as convergent if it had a plus-strand motif at its first anchor and a "
    "minus-strand motif at its second, and chance was the share under random strands"
)
def loop_convergence(
    loops: Loops | Annotation,
    motifs: Annotation,
    *,
    margin: Annotated[int, Ge(0), BASE_PAIRS] | None = None,
    chrom: str | None = None,
) -> Convergence:
    """Count the loops whose CTCF motifs point toward each other, as those of most true loops do.

    Parameters
    ----------
    loops
        Loops that were called here, or a list of loops.
    motifs
        CTCF motifs with their strands, at best only those that CTCF binds.
    margin
        How far outside an anchor a motif may lie. Unless it is set, as far as the anchor is wide,
        but from 5 to 25 kb.
    chrom
        The one chromosome to count on. Unless it is set, all of them.

    Returns
    -------
    Convergence
        The share of the loops that are convergent, and the share that chance gives.

    Examples
    --------
    The strands of genes have nothing to do with loops, so they give about what chance does.

    >>> loops = hic.read_annotation(hic.sample_path("simulated_loops.bedpe"))
    >>> genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    >>> found = hic.loop_convergence(loops, genes, margin=100_000)
    >>> abs(found.share - found.chance) < 0.15
    True
    """
    listed: Loops | None = next(iter(loops.parts_of(Loops).values()), None)
    if listed is None:
        raise HicError(f"{getattr(loops, 'name', '')} is not a list of loops.")
    if not has_strands(motifs):
        raise HicError(f"{motifs.name} has no strands (+ and -), so it shows no directions.")
    chroms = listed.chromosomes if chrom is None else [chrom]
    each = [_on_chromosome(listed.on(one), motifs, one, margin) for one in chroms]
    return _summed(each, chrom or listed.chrom)


@analysis("The counts of the chromosomes were added up")
def pool_convergence(parts: Sequence[Convergence]) -> Convergence:
    """Add up the convergent loops of several chromosomes.

    Parameters
    ----------
    parts
        What `loop_convergence` gave for each chromosome.

    Returns
    -------
    Convergence
        The shares among all of their loops.

    Examples
    --------
    >>> loops = hic.read_annotation(hic.sample_path("simulated_loops.bedpe"))
    >>> genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    >>> each = [hic.loop_convergence(loops, genes, chrom=one) for one in ("chrA", "chrB")]
    >>> hic.pool_convergence(each).loops
    101
    """
    return _summed(parts)


def has_strands(annotation: Annotation) -> bool:
    return "strand" in annotation.table and bool(annotation.table["strand"].isin(["+", "-"]).any())


def _summed(parts: Sequence[Convergence], chrom: str = "") -> Convergence:
    return Convergence(
        sum(part.loops for part in parts),
        sum(part.with_motifs for part in parts),
        sum(part.convergent for part in parts),
        float(sum(part.by_chance for part in parts)),
        chrom,
    )


def _on_chromosome(loops: Loops, motifs: Annotation, chrom: str, margin: int | None) -> Convergence:
    rows = motifs.within(Region(chrom, 0, LONGEST_BP))
    middles, strands = (rows["start"] + rows["end"]).to_numpy() // 2, rows["strand"].to_numpy()
    starts, ends = loops.anchors[:, ::2], loops.anchors[:, 1::2]
    slack = np.clip(ends - starts, _LEAST_MARGIN_BP, _MOST_MARGIN_BP) if margin is None else margin

    def at_anchors(strand: str) -> IntArray:
        places = np.unique(middles[strands == strand])
        return np.asarray(places.searchsorted(ends + slack) - places.searchsorted(starts - slack))

    plus, minus = at_anchors("+"), at_anchors("-")
    with_motifs = np.count_nonzero((plus + minus).all(axis=1))
    convergent = np.count_nonzero((plus[:, 0] > 0) & (minus[:, 1] > 0))
    by_chance = (1 - 0.5 ** (plus + minus)).prod(axis=1).sum()
    return Convergence(len(loops), int(with_motifs), int(convergent), float(by_chance))
