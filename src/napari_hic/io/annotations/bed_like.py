"""The rows of a text annotation as a table, and what kind of features they are."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from napari_hic.io.annotations.gtf import read_gtf
from napari_hic.io.annotations.wig import read_wig
from napari_hic.io.text.first_lines import are_equal, is_value, mostly, sampled
from napari_hic.io.text.formats import TextFile, suffix_of
from napari_hic.io.text.headers import named_columns
from napari_hic.io.text.layouts import LAYOUTS
from napari_hic.io.text.numbers import MISSING, LineError, is_number
from napari_hic.io.text.table import Table
from napari_hic.io.text.typed_columns import read_columns
from napari_hic.model.annotation import AnnotationKind
from napari_hic.model.arrays import BoolArray
from napari_hic.model.region import SMALLEST_BIN_BP

_LONGEST_PEAK_BP = 5_000
_SHORTEST_GENE_BP = 1_000
_SHORTEST_DOMAIN_BP = 30_000
_TOPDOM_TAGS = {"domain", "gap", "boundary"}
_EXTRAS = ("name", "value", "strand", "color", "summit", "exon_sizes", "exon_starts")
_BED = {"name": 3, "value": 4, "strand": 5, "color": 8, "exon_sizes": 10, "exon_starts": 11}
_KINDS: dict[str, AnnotationKind] = {
    "bedgraph": "signal",
    "narrowpeak": "peaks",
    "broadpeak": "peaks",
}
_MOST_CLASSES = 200
_CLASS_NAME = re.compile(r"[AB]\d?|.*community_\d+")
_DOMAIN_WORD = re.compile("(?<![a-z])tads?(?![a-z])|domain")


class Features(NamedTuple):
    """The table of an `Annotation`, its likeliest kind, its format, and notes for the history."""

    rows: pd.DataFrame
    kind: AnnotationKind
    described: str
    notes: dict[str, Any]


def read_features(file: TextFile, kind: AnnotationKind | None) -> Features:
    """``kind`` is what the user says that they are."""
    if file.shape == "wig":
        return Features(read_wig(file.table), "signal", file.described, {})
    if file.shape == "gtf":
        return Features(*read_gtf(file.table), file.described, {})
    if file.shape == "anchors":
        return _loops_or_domains(file, kind)
    if not file.stated and file.shape == "intervals":
        file = _with_closer_layout(file)
    rows = _intervals(file, kind)
    if "summit" in rows:  # It counts from the start, and is -1 where none was called.
        middles = (rows["end"] - rows["start"]) // 2
        rows["summit"] = rows["start"] + rows["summit"].where(
            rows["summit"].between(0, 2 * middles + 1), middles
        ).astype(np.int64)
    if "name" in rows and "domain" in (tags := set(rows["name"].unique())) and tags <= _TOPDOM_TAGS:
        domains = rows[rows["name"] == "domain"].drop(columns="name")
        return Features(domains, "domains", file.described, {})
    found = _kind(file, rows)
    is_graph = file.layout == "bed" and found == "signal" and not file.stated
    return Features(rows, found, LAYOUTS["bedgraph"].title if is_graph else file.described, {})


def _with_closer_layout(file: TextFile) -> TextFile:
    table = file.table
    if not _is_peak_file(table):
        return file
    peaks = TextFile.of(table, "narrowpeak" if _filled_width(table) == 10 else "broadpeak")
    return replace(peaks, columns={**peaks.columns, **file.columns, **_named_extras(file)})


def _intervals(file: TextFile, kind: AnnotationKind | None) -> pd.DataFrame:
    """Where the first rows leave open which column has the values, the whole file decides."""
    table = file.table
    columns = {("start" if word == "pos" else word): at for word, at in file.columns.items()}
    columns = {
        word: at for word, at in columns.items() if word in ("chrom", "start", "end", *_EXTRAS)
    }
    choices: list[int] = []
    if file.layout in ("", "bed") and "columns" not in file.stated:
        if table.width == 3 and not (table.header or table.is_complete):
            with suppress(LineError):
                return read_columns(table, columns, is_even=True)
            table = replace(table, width=4)  # Later rows may have a name or a value.
        extras, choices = _extra_columns(replace(file, table=table), kind)
        columns |= extras
    try:
        rows = _with_values(table, columns, choices)
    except LineError as error:
        # A column that starts out blank may hold names.
        if not (blank := [at for at in choices if _is_blank(table, at)]):
            raise
        others = [at for at in choices if at not in blank]
        rows = _with_values(table, {"name": blank[0], **columns}, others)
        if "name" in rows and rows["name"].dropna()[:1000].map(is_number).mean() > 2 / 3:
            raise error from None
    if "end" not in rows:
        rows.insert(2, "end", rows["start"] + _spacing(table, rows))
    return rows


def _with_values(table: Table, columns: dict[str, int], choices: list[int]) -> pd.DataFrame:
    """Of several columns of numbers, as cooltools writes, the first with fractions is shown."""
    keys = {f"value {at}": at for at in choices}
    rows = read_columns(table, columns | keys)
    held = [key for key in keys if key in rows]
    if held:
        fractional = (key for key in held if len(held) == 1 or (rows[key] % 1 > 0).any())
        best = next(fractional, held[0])
        rows = rows.rename(columns={best: "value"})
    return rows[[word for word in ("chrom", "start", "end", *_EXTRAS) if word in rows]]


def _spacing(table: Table, rows: pd.DataFrame) -> int:
    """Evenly spaced positions are the starts of bins. Others, such as boundaries, are one base."""
    steps = np.diff(np.unique(rows["start"]))
    if len(steps) < 2 or "confidence" in table.header:
        return 1
    step = int(steps.min())
    is_even = not (steps % step).any() and np.mean(steps == step) >= 0.6
    return step if is_even and step >= SMALLEST_BIN_BP else 1


def _is_strand(field: str) -> bool:
    return field in ("+", "-", ".", "*", "")


def _is_score(field: str) -> bool:
    return field == "." or is_value(field)


def _are_fractions(table: Table, at: int) -> BoolArray:
    return abs(np.modf(sampled(table, at))[0]) > 0


def _is_blank(table: Table, at: int) -> bool:
    return not table.is_complete and {*table.column(at)} <= {*MISSING, "."}


def _filled_width(table: Table) -> int:
    return 1 + max(at for at in range(table.width) if not at or any(table.column(at)))


def _is_peak_file(table: Table) -> bool:
    """narrowPeak or broadPeak, whose columns 7 and 8 are not BED's positions."""
    if _filled_width(table) not in (9, 10) or not mostly(table, 5, _is_strand):
        return False
    if not any(table.column(5)) or (table.header and table.header[5] != "strand"):
        return False
    thick_end = sampled(table, 7)
    is_bed = ((thick_end >= sampled(table, 1)) & (thick_end <= sampled(table, 2))) | (
        thick_end == 0
    )
    is_named = suffix_of(table.path).endswith("peak")
    return mostly(table, 6, _is_score) and (is_named or not is_bed.all())


def _named_extras(file: TextFile) -> dict[str, int]:
    named = named_columns(file.table, *_EXTRAS)
    return {word: at for word, at in named.items() if at not in file.columns.values()}


def _fitting(table: Table, columns: dict[str, int]) -> dict[str, int]:
    """Those of the columns that exist, and hold what their words say."""
    is_list = re.compile(r"[\d,]+").fullmatch
    checks = {"value": _is_score, "summit": _is_score, "strand": _is_strand}
    return {
        word: at
        for word, at in columns.items()
        if at < table.width
        and mostly(table, at, is_list if "exon" in word else checks.get(word, lambda _: True))
    }


def _extra_columns(file: TextFile, kind: AnnotationKind | None) -> tuple[dict[str, int], list[int]]:
    """Where the name, strand and so on are, and the columns that may hold the values."""
    table, found = file.table, _named_extras(file)
    later = range(max(file.columns.values()) + 1, table.width)
    others = [at for at in later if at not in found.values()]
    numeric = [at for at in others if mostly(table, at, _is_score)]
    if file.columns.get("end") == 4 and file.columns["start"] == 2 and table.width > 5:
        found.setdefault("name", 5)  # TopDom's tag.
    elif not found and others and _filled_width(table) <= others[0] + 1 and not file.stated:
        # Among fractions, a field that is no number is a mistake to be named, not a label.
        is_signal = others[0] in numeric or np.mean(_are_fractions(table, others[0])) > 0.2
        if is_signal:
            return {}, [at for at in others if at == others[0] or table.header]
        found = {"name": others[0]} if table.header else _BED
    elif table.header and not found:
        fractional = [at for at in numeric if _are_fractions(table, at).any()][:1]
        open_ones = [at for at in numeric if _is_blank(table, at) or at == others[0]]
        choices = [at for at in open_ones if not fractional or at < fractional[0]] + fractional
        return {}, choices or (numeric if kind == "signal" else [])
    elif not table.header:
        found = _BED
        if not file.stated and mostly(table, 3, lambda field: is_number(field) and "." in field):
            return {}, [3]
        is_stranded = bool({"+", "-", "."} & {*table.column(5)})
        if not (file.stated or is_stranded) and _is_blank(table, 3):
            return {}, [at for at in numeric if at < 5]
    found = _fitting(table, found)
    return found, numeric if kind == "signal" and "value" not in found else []


def _kind(file: TextFile, rows: pd.DataFrame) -> AnnotationKind:
    table, lengths = file.table, (rows["end"] - rows["start"]).to_numpy()
    length, are_bins = np.median(lengths), are_equal(lengths) and len(rows) > 2
    labels = rows["name"].dropna() if "name" in rows else pd.Series([], dtype=str)
    title = table.path.name.lower()
    are_domain_sized = length >= _SHORTEST_DOMAIN_BP and not are_bins
    is_titled_domains = _DOMAIN_WORD.search(title) and not are_bins and length > _LONGEST_PEAK_BP
    has_colors = "color" in rows and rows["color"].nunique() > 2  # Two alternate along domains.
    if file.layout in _KINDS:
        return _KINDS[file.layout]
    if "value" in rows and (file.shape == "points" or _is_declared_graph(table)):
        return "signal"
    if "startq" in table.header:  # Our own table.
        return "domains"
    if "value" in rows and labels.empty and "strand" not in rows and not is_titled_domains:
        has_scores = table.header and table.named("value", "signal") is None
        are_numbered = (abs(np.diff(rows["value"])) == 1).mean() > 0.9 if len(rows) > 2 else False
        return "domains" if are_domain_sized and (has_scores or are_numbered) else "signal"
    is_gene_like = "strand" in rows and length >= _SHORTEST_GENE_BP
    if _are_classes(labels) and not (is_gene_like and _are_isoforms(rows)):
        return "intervals"
    if len(labels) and all(_DOMAIN_WORD.search(label.lower()) for label in labels[:100]):
        return "domains"
    is_titled_genes = re.search("(?<![a-z])genes?(?![a-z])", title) and length >= _SHORTEST_GENE_BP
    if len(labels) and (is_gene_like or is_titled_genes):
        return "genes"
    if is_titled_domains or (are_domain_sized and not has_colors):
        return "domains"
    return "peaks" if length <= _LONGEST_PEAK_BP else "intervals"


def _are_isoforms(rows: pd.DataFrame) -> bool:
    """Whether the rows of one name overlap, as a gene's transcripts do and a class's do not."""
    named = rows.groupby(["chrom", "name"]).agg({"start": "max", "end": "min"})
    return bool((named["start"] < named["end"]).mean() > 0.5) and len(named) < len(rows)


def _is_declared_graph(table: Table) -> bool:
    in_track_line = any("type=bedgraph" in line.lower() for line in table.comments)
    return in_track_line or suffix_of(table.path) in ("bedgraph", "bg", "bdg")


def _are_classes(labels: pd.Series) -> bool:
    """Whether names are those of compartments, states or communities, which recur."""
    distinct = labels.unique()
    are_known = all(_CLASS_NAME.fullmatch(label) for label in distinct)
    are_few = len(distinct) <= _MOST_CLASSES and 2 * len(distinct) <= len(labels)
    return len(distinct) > 0 and (are_known or (len(distinct) > 1 and are_few))


def _loops_or_domains(file: TextFile, kind: AnnotationKind | None) -> Features:
    """A pair of intervals that are the same is a domain."""
    table = file.table
    places = {word: file.side(word, 1) for word in ("chrom", "start", "end")}
    places |= {f"{word}2": file.side(word, 2) for word in ("chrom", "start", "end")}
    columns = {word: at for word, at in places.items() if at is not None}
    rows = read_columns(table, columns | _name_and_value(file))
    in_cis = rows["chrom"] == rows.pop("chrom2")
    notes = {} if in_cis.all() else {"left_out_between_chromosomes": int((~in_cis).sum())}
    rows = rows[in_cis].copy()
    first, second = rows[["start", "end"]].to_numpy(), rows[["start2", "end2"]].to_numpy()
    if np.array_equal(first, second) and kind != "loops":
        return Features(rows.drop(columns=["start2", "end2"]), "domains", file.described, notes)
    in_order = first[:, :1] <= second[:, :1]
    rows[["start", "end", "start2", "end2"]] = np.where(
        in_order, np.hstack((first, second)), np.hstack((second, first))
    )
    return Features(rows, "loops", file.described, notes)


def _name_and_value(file: TextFile) -> dict[str, int]:
    table = file.table
    if "columns" in file.stated:
        return {word: at for word, at in file.columns.items() if word in ("name", "value")}
    if table.header:
        named = named_columns(table, "name", "value", "count")
        named = {"value": named.pop("count")} | named if "count" in named else named
        return _fitting(table, named)
    if file.columns["end2"] != 5:
        return {}
    # Many programs put a number straight after the anchors, where BEDPE has the name.
    is_scored = mostly(table, 6, is_value) and not mostly(table, 8, "+-.".count)
    is_scored = is_scored and (any(table.column(6)) or table.width == 7)
    return _fitting(table, {"value": 6} if is_scored else {"name": 6, "value": 7})
