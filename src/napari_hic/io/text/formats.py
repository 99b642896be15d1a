"""Which layout a text file has, and which column holds what.

What the user says comes first, then the header, then the first rows. The file's name decides only
between layouts whose rows can look the same.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

from napari_hic.io.text import evidence
from napari_hic.io.text.first_lines import (
    holds_interval,
    holds_whole,
    is_value,
    mostly,
    sniff,
)
from napari_hic.io.text.headers import named_columns
from napari_hic.io.text.layouts import (
    ANCHORS,
    LAYOUTS,
    LISTS_OF_READS,
    MAP_SHAPES,
    TITLES,
    Shape,
    shape_of,
)
from napari_hic.io.text.numbers import LineError, check_points_in_positions, is_number
from napari_hic.io.text.table import WIDEST_LIST, Table
from napari_hic.model.errors import HicError, UnknownLayoutError

WAY_OUT = "give its format, or name its columns"
_ANNOTATION_SUFFIX = re.compile(
    "bed|bedpe|bedgraph|bg|bdg|narrowpeak|broadpeak|domain|wig|g[tf]f3?"
)
_WORDS: dict[Shape, tuple[str, ...]] = {
    "anchors": (*ANCHORS, "count", "cell"),
    "pairs": ("chrom1", "pos1", "chrom2", "pos2", "count", "cell"),
    "intervals": ("chrom", "start", "end"),
    "triples": ("chrom1", "bin1", "chrom2", "bin2", "count", "cell"),
    "points": ("chrom", "pos"),
}


@dataclass(frozen=True)
class TextFile:
    """A table of a known shape.

    Attributes
    ----------
    columns
        The column of each word of the layout.
    layout
        Its name in `LAYOUTS`. Empty where the header or the user names the columns.
    stated
        The user's ``format`` and ``columns``.
    """

    table: Table
    shape: Shape
    columns: Mapping[str, int]
    layout: str = ""
    stated: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, layout: str) -> "TextFile":
        return cls(table, LAYOUTS[layout].shape, LAYOUTS[layout].places(table.width), layout)

    @property
    def is_map(self) -> bool:
        return self.shape in MAP_SHAPES

    @property
    def described(self) -> str:
        return LAYOUTS[self.layout].title if self.layout else TITLES[self.shape]

    def side(self, word: str, number: int) -> int | None:
        """The column of chrom1, say, or else of the chromosome that both sides share."""
        shared = ("chrom", "chrom1") if word == "chrom" else ()
        held = (name for name in (f"{word}{number}", *shared) if name in self.columns)
        return self.columns.get(next(held, ""))

    @contextmanager
    def borne_out(self) -> Iterator[None]:
        """A line that does not fit may be damaged, or may show that the layout is another."""
        table = self.table
        places = [at for word, at in self.columns.items() if re.match("start|end|pos|bin", word)]
        fields = (one for at in places for one in zip(table.rows, table.column(at), strict=True))
        check_points_in_positions(fields, table.path)
        try:
            yield
        except LineError as error:
            if error.path != self.table.path:
                raise
            raise UnknownLayoutError(
                f"{error} The file was taken for {self.described}; if that is wrong, {WAY_OUT}."
            ) from None


def identify(
    path: Path, stated: Mapping[str, str], *, is_map: bool | None = None, kind: str | None = None
) -> TextFile:
    """The layout of a text file.

    ``is_map`` is what the caller expects, and settles doubt. Any ``kind`` rules out maps.
    """
    whole = sniff(path)
    if "columns" in stated:
        return replace(_by_user(whole, stated, is_map), stated=stated)
    if "format" in stated:
        return replace(_by_format(whole, stated["format"]), stated=stated)
    if found := _declared(whole) or _detected(whole, is_map, kind):
        return found
    line, fields = next(iter(whole.rows.items()))
    raise UnknownLayoutError(
        f"{path.name} is not a contact map, a track or a list of domains in a known format; "
        f"line {line:,} starts with '{' '.join(fields[:6])[:60]}'. If it is one, {WAY_OUT}."
    )


def is_named_as_annotation(path: str | PathLike[str]) -> bool:
    return bool(_ANNOTATION_SUFFIX.fullmatch(suffix_of(Path(path))))


def suffix_of(path: Path) -> str:
    """In lower case, without the dot, and without .gz or .txt after it."""
    return re.sub(r"(\.(txt|tsv|csv))?(\.gz)?$", "", path.name.lower()).rpartition(".")[2]


def _by_user(table: Table, stated: Mapping[str, str], is_map: bool | None) -> TextFile:
    columns = {word: at for at, word in enumerate(stated["columns"].split(",")) if word != "-"}
    shape = shape_of(columns)
    assert shape  # stated_layout saw to that.
    layout = LAYOUTS.get(stated.get("format", ""))
    is_map = layout.is_map if layout else is_map
    if shape == "anchors" and (is_map or {"count", "cell"} & {*columns}):
        shape = "pixels" if "count" in columns else "pairs"
    if layout and layout.shape != shape:
        raise UnknownLayoutError(f"Those are not the columns of {layout.title}; give only them.")
    if shape in MAP_SHAPES and "value" in columns:
        raise UnknownLayoutError("In a map's columns, the value is named count.")
    if (width := max(columns.values()) + 1) > table.width and table.is_complete:
        raise UnknownLayoutError(f"{table.path.name} has only {table.width} columns.")
    return TextFile(replace(table, width=max(table.width, width)), shape, columns)


def _by_format(whole: Table, name: str) -> TextFile:
    layout = LAYOUTS[name]
    if not layout.columns:
        return TextFile.of(whole, name)
    table = whole.without_margins()
    if not layout.takes(table.width):  # Its last columns may be empty so far.
        table = whole.without_margins(spare=1)
    named = _by_header(_with_declared_header(table))
    family = "anchors" if layout.shape == "pixels" else layout.shape
    if named and named.shape == family and name != "hicstuff":
        columns = {**layout.places(table.width), **named.columns} if not layout.is_map else {}
        columns = columns or {word: at for word, at in layout.places().items() if word == "count"}
        return TextFile(named.table, layout.shape, {**columns, **named.columns}, name)
    fitting = evidence.lists_that_fit(table) if layout.shape == "pairs" else []
    if not layout.takes(table.width) or (fitting and not evidence.fits(table, name)):
        other = f"; it looks like {LAYOUTS[fitting[0]].title}" if fitting else ""
        raise UnknownLayoutError(
            f"{table.path.name}, with its {table.width} columns, is not {layout.title}{other}. "
            "Give another format, or name its columns."
        )
    return TextFile.of(table, name)


def _declared(table: Table) -> TextFile | None:
    """The formats that name themselves."""
    comments = [line.lower() for line in table.comments]
    if any(line.startswith("%%matrixmarket") for line in comments):
        return TextFile.of(table, "matrix-market")
    if any(fields[0].startswith(("fixedStep", "variableStep")) for fields in table.above.values()):
        return TextFile.of(table, "wig")
    if not any(line.startswith(("## pairs", "#columns:")) for line in comments):
        return None
    if table.width < 4:
        raise HicError(f"{table.path.name} has too few columns for a list of pairs.")
    named = _by_header(table := _with_declared_header(table))
    usual = TextFile.of(table, "pairs" if table.width > 4 else "contacts")
    return replace(named, layout="pairs") if named and named.shape == "pairs" else usual


def _with_declared_header(table: Table) -> Table:
    """With the names in the ``#columns:`` line of a .pairs file."""
    for line in map(str.lower, table.comments):
        if line.startswith("#columns:"):
            names = re.findall(r"\w+", line.replace("_", ""))[1 : table.width + 1]
            return replace(table, header=tuple(names))
    return table


def _detected(whole: Table, is_map: bool | None, kind: str | None) -> TextFile | None:
    table = whole.without_margins()
    leans_to_annotation = bool(kind) or is_named_as_annotation(whole.path)
    if table.width in (2, 6) and not table.is_complete:
        table = whole.without_margins(spare=1)  # The values of a masked first bin may be empty.
    is_bed = evidence.is_bed(table, is_expected=leans_to_annotation)
    is_square_by_chance = leans_to_annotation and is_bed and len(table.rows) <= 4
    if not (kind or is_square_by_chance) and evidence.is_matrix(whole):
        return TextFile.of(whole, "dense")
    found = _by_header(table) or _by_rows(table, is_bed, leans_to_annotation, kind)
    if found and found.shape == "intervals":
        if not leans_to_annotation and evidence.is_too_wide_for_bed(whole):
            return TextFile.of(whole, "dense")
        # Columns that are empty so far may be filled further down.
        found = _with_second_anchor(found, kind)
        return replace(found, table=whole.without_margins(spare=WIDEST_LIST))
    if found and found.shape == "anchors" and not kind:
        return _loops_or_pixels(found, is_map)
    if found and found.layout not in LISTS_OF_READS and evidence.numbers_bins(table, found.columns):
        columns = {word.replace("pos", "bin"): at for word, at in found.columns.items()}
        return TextFile(table, "triples", columns, "bin-pairs")
    if not (found or leans_to_annotation) and evidence.ends_in_numbers(whole, 2):
        return TextFile.of(whole, "dense")
    return found


def _by_header(table: Table) -> TextFile | None:
    named = named_columns(table) if table.header else {}
    if {"start2", "end2"} <= {*named} and "start2" in table.header:
        named = {f"{word}1": named[word] for word in ("start", "end") if word in named} | named
    if (shape := shape_of(named)) is None or (shape == "triples" and "count" not in named):
        return None
    if shape in MAP_SHAPES and "count" not in named and (at := table.named("score")) is not None:
        named["count"] = at
    if "chrom1" in _WORDS[shape] and (first := named.get("chrom1", named.get("chrom"))) is not None:
        # The second chromosome may be there under a name that we do not know.
        others = (at for at in range(table.width) if at not in named.values())
        second = next((at for at in others if evidence.repeats_column(table, first, at)), first)
        named = {"chrom1": first, "chrom2": second} | named
    return TextFile(table, shape, {word: named[word] for word in _WORDS[shape] if word in named})


def _by_rows(
    table: Table, is_bed: bool, leans_to_annotation: bool, kind: str | None
) -> TextFile | None:
    is_stranded = mostly(table, 6, "+-.?".count) and not mostly(table, 2, is_number)
    if table.width >= 9 and is_stranded and holds_whole(table, 3, 4):
        return TextFile.of(table, "gtf")
    if mostly(table, 5, ("domain", "gap", "boundary").count) and holds_whole(table, 1, 2, 3, 4):
        return TextFile.of(table, "topdom")
    is_taken_for_bed = is_bed and leans_to_annotation
    lists = [] if kind else evidence.lists_that_fit(table)
    # Where a bedGraph's first ends are small, they can pass for chromosomes.
    if lists := [name for name in lists if table.width > 5 or not is_taken_for_bed]:
        return _only_one(table, lists)
    is_bedpe = table.width > 5 and suffix_of(table.path) == "bedpe" and holds_whole(table, 4, 5)
    if is_bed and (is_bedpe or evidence.holds_second_anchor(table)):
        return TextFile.of(table, "bedpe")
    if table.width == 3 and not is_bed and evidence.holds_points(table, is_expected=bool(kind)):
        return TextFile.of(table, "positions")
    if not (kind or is_taken_for_bed):
        if evidence.starts_with_sizes(table):
            return TextFile.of(table, "hicstuff")
        if evidence.is_triples(table, is_bed):
            return TextFile.of(table, "triples" if table.width == 3 else "catch")
    return TextFile.of(table, "bed") if is_bed else None


def _only_one(table: Table, layouts: list[str]) -> TextFile:
    """Layouts with their positions in the same columns are listed with the more telling first."""
    files = [TextFile.of(table, name) for name in layouts]
    if len({(file.columns["chrom1"], file.columns["chrom2"]) for file in files}) > 1:
        choices = " or ".join(f"{file.described} ({file.layout})" for file in files)
        raise UnknownLayoutError(f"{table.path.name} may be {choices}; {WAY_OUT}.")
    return files[0]


def _with_second_anchor(file: TextFile, kind: str | None) -> TextFile:
    """Without a header or the user's word, a later interval is more often a gene than an anchor."""
    table, first = file.table, list(file.columns.values())
    if kind == "loops" or (table.header and not kind):
        for at in range(max(first) + 1, table.width - 2):
            if holds_interval(table, at, at + 1, at + 2) and evidence.repeats_column(
                table, first[0], at
            ):
                columns = dict(zip(ANCHORS, (*first, at, at + 1, at + 2), strict=False))
                return TextFile(table, "anchors", columns)
    return file


def _loops_or_pixels(file: TextFile, is_map: bool | None) -> TextFile:
    """Pairs of intervals with a number are a map (bedGraph2), or else loops or domains."""
    table, name = file.table, file.table.path.name.lower()
    is_named_map = "bg2" in name.split(".")
    is_counted = "count" in file.columns
    if not (is_counted or mostly(table, 6, is_value)) or (
        table.width > 8 and not (is_counted or is_named_map)
    ):
        return file
    holds_pixels = evidence.holds_pixels(table, file.columns)
    if holds_pixels is None:  # Equal domains look like a map's diagonal.
        holds_pixels = is_map or (is_map is None and not re.search("domain|tad|bedpe", name))
    elif is_map is False:
        holds_pixels &= suffix_of(table.path) != "bedpe"
    else:
        holds_pixels |= is_named_map or bool(is_map and "count" in table.header)
    if not holds_pixels:
        return file
    return TextFile(table, "pixels", {"count": 6, **file.columns}, "bedgraph2")
