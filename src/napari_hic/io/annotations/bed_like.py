"""The rows of a text annotation as a table, and what kind of features they are."""

import re
from typing import Any

import numpy as np
import pandas as pd

from napari_hic.io.annotations.gtf import read_genes
from napari_hic.io.text.first_lines import are_equal, is_value, mostly, sampled
from napari_hic.io.text.formats import TextFile, suffix_of
from napari_hic.io.text.numbers import is_number
from napari_hic.io.text.table import Table
from napari_hic.io.text.typed_columns import read_columns
from napari_hic.model.annotation import AnnotationKind
from napari_hic.model.arrays import BoolArray

_LONGEST_PEAK_BP = 5_000
_SHORTEST_GENE_BP = 1_000
_SHORTEST_DOMAIN_BP = 30_000
_TOPDOM_TAGS = {"domain", "gap", "boundary"}
_HEADERS = {
    "name": (
        *("genename", "genesymbol", "symbol", "name2", "name", "gene", "tag", "label"),
        *("community", "compartment", "subcompartment", "class", "state", "type"),
    ),
    "value": ("signalvalue", "value", "signal", "e1", "pc1", "eigenvector", "score"),
    "strand": ("strand",),
    "color": ("itemrgb", "color", "rgb"),
    "summit": ("peak",),
}
_MOST_CLASSES = 200
_CLASS_NAME = re.compile(r"[AB]\d?|.*community_\d+")
_DOMAIN_WORD = re.compile("(?<![a-z])tads?(?![a-z])|domain")


def read_features(file: TextFile) -> tuple[pd.DataFrame, AnnotationKind, dict[str, Any]]:
    """The table of an `Annotation`, its likeliest kind, and notes for the history."""
    if file.shape == "gtf":
        return read_genes(file.table), "genes", {}
    if file.shape == "anchors":
        return _loops_or_domains(file)
    extras = _extra_columns(file)
    rows = read_columns(
        file.table, dict(zip(("chrom", "start", "end"), file.columns, strict=True)) | extras
    )
    if "summit" in rows:  # It counts from the start, and is -1 where none was called.
        middles = (rows["end"] - rows["start"]) // 2
        rows["summit"] = rows["start"] + rows["summit"].where(
            rows["summit"].between(0, 2 * middles + 1), middles
        ).astype(np.int64)
    if "name" in rows and "domain" in (tags := set(rows["name"].unique())) and tags <= _TOPDOM_TAGS:
        return rows[rows["name"] == "domain"].drop(columns="name"), "domains", {}
    return rows, _kind(file.table, rows), {}


def _is_strand(field: str) -> bool:
    return field in ("+", "-", ".", "*", "")


def _is_score(field: str) -> bool:
    return field == "." or is_value(field)


def _are_fractions(table: Table, at: int) -> BoolArray:
    return abs(np.modf(sampled(table, at))[0]) > 0


def _is_peak_file(table: Table) -> bool:
    """narrowPeak or broadPeak, whose columns 7 and 8 are not BED's positions."""
    if table.width not in (9, 10) or not mostly(table, 5, _is_strand):
        return False
    thick_end = sampled(table, 7)
    is_bed = ((thick_end >= sampled(table, 1)) & (thick_end <= sampled(table, 2))) | (
        thick_end == 0
    )
    is_named = suffix_of(table.path).endswith("peak")
    return mostly(table, 6, _is_score) and (is_named or not is_bed.all())


def _extra_columns(file: TextFile) -> dict[str, int]:
    """Where the name, value, strand, color and summit are."""
    table = file.table
    found = {
        name: at for name, known in _HEADERS.items() if (at := table.named(*known)) is not None
    }
    others = [at for at in range(max(file.columns) + 1, table.width) if at not in found.values()]
    if file.columns == (0, 2, 4) and table.width > 5:
        found.setdefault("name", 5)
    elif _is_peak_file(table):
        found = {"name": 3, "strand": 5, "value": 6, "summit": 9} | found
    elif len(others) == 1 and not found:
        # Among fractions, a field that is no number is a mistake to be named, not a label.
        is_signal = (
            mostly(table, others[0], _is_score) or np.mean(_are_fractions(table, others[0])) > 0.2
        )
        return {"value" if is_signal else "name": others[0]}
    elif table.header and not found and others:
        # Of several named columns, such as cooltools writes, the first with fractions is shown.
        fractional = (
            at for at in others if _are_fractions(table, at).any() or not any(table.column(at))
        )
        found["value"] = next(fractional, others[0])
    elif file.columns == (0, 1, 2) and not table.header:
        found = {"name": 3, "value": 4, "strand": 5, "color": 8}
        if mostly(table, 3, lambda field: is_number(field) and "." in field):
            found = {"value": 3}
    checks = {"value": _is_score, "summit": _is_score, "strand": _is_strand}
    return {
        name: at
        for name, at in found.items()
        if at < table.width and (name not in checks or mostly(table, at, checks[name]))
    }


def _kind(table: Table, rows: pd.DataFrame) -> AnnotationKind:
    lengths = (rows["end"] - rows["start"]).to_numpy()
    length, are_bins = np.median(lengths), are_equal(lengths) and len(rows) > 2
    labels = rows["name"].dropna() if "name" in rows else pd.Series([], dtype=str)
    title = table.path.name.lower()
    are_domain_sized = length >= _SHORTEST_DOMAIN_BP and not are_bins
    is_titled_domains = _DOMAIN_WORD.search(title) and not are_bins
    has_colors = "color" in rows and rows["color"].nunique() > 2  # Two alternate along domains.
    if _is_peak_file(table):
        return "peaks"
    if "value" in rows and _is_declared_graph(table):
        return "signal"
    if "value" in rows and labels.empty and "strand" not in rows and not is_titled_domains:
        has_scores = table.header and table.named("value", "signal") is None
        are_numbered = (abs(np.diff(rows["value"])) == 1).mean() > 0.9 if len(rows) > 2 else False
        return "domains" if are_domain_sized and (has_scores or are_numbered) else "signal"
    if _are_classes(labels):
        return "intervals"
    if len(labels) and all(_DOMAIN_WORD.search(label.lower()) for label in labels[:100]):
        return "domains"
    is_gene_like = "strand" in rows and length >= _SHORTEST_GENE_BP
    if len(labels) and (is_gene_like or re.search("(?<![a-z])genes?(?![a-z])", title)):
        return "genes"
    if is_titled_domains or (are_domain_sized and not has_colors):
        return "domains"
    return "peaks" if length <= _LONGEST_PEAK_BP else "intervals"


def _is_declared_graph(table: Table) -> bool:
    in_track_line = any("type=bedgraph" in line.lower() for line in table.comments)
    return in_track_line or suffix_of(table.path) in ("bedgraph", "bg", "bdg")


def _are_classes(labels: pd.Series) -> bool:
    """Whether names are those of compartments, states or communities, which recur."""
    distinct = labels.unique()
    are_known = all(_CLASS_NAME.fullmatch(label) for label in distinct)
    are_few = len(distinct) <= _MOST_CLASSES and 2 * len(distinct) <= len(labels)
    return len(distinct) > 0 and (are_known or (len(distinct) > 1 and are_few))


def _loops_or_domains(file: TextFile) -> tuple[pd.DataFrame, AnnotationKind, dict[str, Any]]:
    """A pair of intervals that are the same is a domain."""
    both = ("chrom", "start", "end", "chrom2", "start2", "end2")
    rows = read_columns(file.table, dict(zip(both, file.columns, strict=True)))
    in_cis = rows["chrom"] == rows.pop("chrom2")
    notes = {} if in_cis.all() else {"left_out_between_chromosomes": int((~in_cis).sum())}
    rows = rows[in_cis].copy()
    first, second = rows[["start", "end"]].to_numpy(), rows[["start2", "end2"]].to_numpy()
    if np.array_equal(first, second):
        return rows[["chrom", "start", "end"]], "domains", notes
    in_order = first[:, :1] <= second[:, :1]
    rows[["start", "end", "start2", "end2"]] = np.where(
        in_order, np.hstack((first, second)), np.hstack((second, first))
    )
    return rows, "loops", notes
