"""The layouts of text files, by the names that ``format=`` takes, and the words of ``columns=``."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from napari_hic.model.errors import HicError

Shape = Literal[
    "dense", "market", "triples", "pixels", "pairs", "intervals", "points", "anchors", "gtf", "wig"
]
"""Which reader a layout needs."""

MAP_SHAPES = ("dense", "market", "triples", "pixels", "pairs")
ANCHORS = ("chrom1", "start1", "end1", "chrom2", "start2", "end2")
COLUMN_WORDS = (
    *("chrom", "start", "end", "pos", "name", "value", "strand", "color", "summit"),
    *(*ANCHORS, "pos1", "pos2", "bin1", "bin2", "count", "cell", "-"),
)
_ANY = 10**9


@dataclass(frozen=True)
class TextLayout:
    """One way to set out a map or an annotation as text.

    Attributes
    ----------
    columns
        What each column holds, in `COLUMN_WORDS`. A few more words name columns that help to tell
        the layout: ``number`` is any number, ``strand1`` a read's strand, ``barcode1`` half of a
        cell's name, and ``other`` anything but a count.
    widths
        The fewest and the most columns of a file, if not just those.
    """

    title: str
    shape: Shape
    columns: str = ""
    widths: tuple[int, int] | None = None

    @property
    def is_map(self) -> bool:
        return self.shape in MAP_SHAPES

    def places(self, width: int = _ANY) -> dict[str, int]:
        """The column of each word, in a file of this width."""
        return {word: at for at, word in enumerate(self.columns.split(",")[:width]) if word != "-"}

    def takes(self, width: int) -> bool:
        """Whether a file may have this many columns."""
        fewest, most = self.widths or [self.columns.count(",") + 1] * 2
        return not self.columns or fewest <= width <= most


_ENDS = "chrom1,pos1,chrom2,pos2"
_JUICER = "strand1,chrom1,pos1,number,strand2,chrom2,pos2,-"
_BED6 = "chrom,start,end,name,-,strand"
_ANCHORS = ",".join(ANCHORS)

LAYOUTS = {
    "dense": TextLayout("a matrix with a line per row", "dense"),
    "matrix-market": TextLayout("a Matrix Market file", "market"),
    "triples": TextLayout("a list of two bins and a count", "triples", "bin1,bin2,count"),
    "hicstuff": TextLayout("hicstuff's or GRAAL's list of pixels", "triples", "bin1,bin2,count"),
    "catch": TextLayout("CaTCH's list of pixels", "triples", "chrom,bin1,bin2,count"),
    "bin-pairs": TextLayout(
        "a list of pixels by chromosome and bin number", "triples", "chrom1,bin1,chrom2,bin2,count"
    ),
    "bedgraph2": TextLayout("a bedGraph2 list of pixels", "pixels", f"{_ANCHORS},count", (7, _ANY)),
    "contact-counts": TextLayout(
        "a list of contacts with counts", "pairs", f"{_ENDS},count,cell", (5, 6)
    ),
    "contacts-cell": TextLayout(
        "a list of contacts, each with its cell", "pairs", f"{_ENDS},cell", (5, _ANY)
    ),
    "contacts": TextLayout("a list of contacts", "pairs", f"{_ENDS},other", (4, _ANY)),
    "cell-contacts": TextLayout(
        "a list of cells and their contacts", "pairs", f"cell,{_ENDS},count", (5, 6)
    ),
    "higashi": TextLayout("Higashi's list of contacts", "pairs", f"cell,number,{_ENDS},count"),
    "pairs": TextLayout("a 4DN list of read pairs", "pairs", f"-,{_ENDS},other", (5, _ANY)),
    "hicpro-pairs": TextLayout(
        "HiC-Pro's list of valid pairs", "pairs", "-,chrom1,pos1,-,chrom2,pos2", (6, _ANY)
    ),
    "juicer-short": TextLayout("Juicer's short list of read pairs", "pairs", _JUICER),
    "juicer-short-score": TextLayout(
        "Juicer's short list of read pairs with scores", "pairs", f"{_JUICER},count"
    ),
    "juicer-medium": TextLayout(
        "Juicer's medium list of read pairs", "pairs", f"-,{_JUICER}", (11, 11)
    ),
    "juicer-long": TextLayout("Juicer's long list of read pairs", "pairs", _JUICER, (10, _ANY)),
    "dip-c": TextLayout("Dip-C's list of contacts", "pairs", "chrom1,pos1,-,chrom2,pos2,-"),
    "sci-hic": TextLayout(
        "a sci-Hi-C list of read pairs",
        "pairs",
        f"{_ANCHORS},-,-,number,strand1,strand2,barcode1,barcode2",
        (13, _ANY),
    ),
    "bed": TextLayout("a BED file", "intervals", "chrom,start,end", (3, _ANY)),
    "bedgraph": TextLayout("a bedGraph file", "intervals", "chrom,start,end,value", (4, _ANY)),
    "narrowpeak": TextLayout("a narrowPeak file", "intervals", f"{_BED6},value,-,-,summit"),
    "broadpeak": TextLayout("a broadPeak file", "intervals", f"{_BED6},value,-,-"),
    "topdom": TextLayout("TopDom's domains", "intervals", "chrom,-,start,-,end,name", (6, _ANY)),
    "positions": TextLayout("a list of positions with values", "points", "chrom,pos,value"),
    "bedpe": TextLayout("a BEDPE file", "anchors", _ANCHORS, (6, _ANY)),
    "gtf": TextLayout("a GTF or GFF file", "gtf", "chrom,-,-,start,end,value,strand", (9, _ANY)),
    "wig": TextLayout("a wiggle file", "wig"),
}

LISTS_OF_READS = tuple(name for name in LAYOUTS if re.match("pairs|hicpro|juicer|dip|sci", name))
"""Their lines are added up, and their positions are always base pairs."""

# What a shape needs. Where one of the two chromosomes has no column, both are the same.
_NEEDS: tuple[tuple[Shape, set[str]], ...] = (
    ("anchors", set(ANCHORS)),
    ("pairs", {"chrom1", "pos1", "chrom2", "pos2"}),
    ("intervals", {"chrom", "start", "end"}),
    ("triples", {"bin1", "bin2"}),
    ("points", {"chrom", "pos"}),
)
TITLES: dict[Shape, str] = {
    "anchors": "a table of pairs of intervals",
    "pixels": "a table of pixels",
    "pairs": "a table of contacts",
    "intervals": "a table of intervals",
    "triples": "a table of pixels",
    "points": "a table of positions",
}
"""Of files whose columns are named, by their header or by the user."""


def shape_of(words: Collection[str]) -> Shape | None:
    """The shape of a table that has these columns."""
    held = {*words, *(("chrom1", "chrom2") if {"chrom", "chrom1"} & {*words} else ())}
    return next((shape for shape, needs in _NEEDS if needs <= held), None)


def stated_layout(format: str | None, columns: str | Sequence[str] | None) -> dict[str, str]:
    """The user's ``format`` and ``columns``, checked and as text, without those not given."""
    stated = {}
    if format:
        names = {_letters(name): name for name in LAYOUTS}
        if _letters(str(format)) not in names:
            raise HicError(f"There is no format '{format}'; choose from {', '.join(LAYOUTS)}.")
        stated["format"] = names[_letters(str(format))]
    if columns:
        given = columns if isinstance(columns, list | tuple) else str(columns).split(",")
        words = [str(word or "").strip().lower() or "-" for word in given]
        for word in words:
            if word not in COLUMN_WORDS:
                raise HicError(f"No column can be '{word}'; choose from {' '.join(COLUMN_WORDS)}.")
            if word != "-" and words.count(word) > 1:
                raise HicError(f"columns names {word} twice.")
        if shape_of(words) is None:
            choices = (",".join(sorted(needs, key=COLUMN_WORDS.index)) for _, needs in _NEEDS)
            raise HicError(f"columns must include one of these sets: {'; '.join(choices)}.")
        stated["columns"] = ",".join(words)
    return stated


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
