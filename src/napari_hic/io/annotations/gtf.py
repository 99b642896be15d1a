"""Genes, or whatever else they list, from GTF and GFF files."""

import re
from urllib.parse import unquote

import numpy as np
import pandas as pd

from napari_hic.io.text.numbers import refuse
from napari_hic.io.text.table import Table
from napari_hic.io.text.typed_columns import converted
from napari_hic.model.annotation import AnnotationKind

_GENE = re.compile(r"(?:.*_|pseudo)?gene", re.IGNORECASE)
_GENE_PART = re.compile(r"exon|cds|.*(?:transcript|rna|utr|codon)", re.IGNORECASE)
_NAMES = ("gene_name", "gene", "Name", "gene_id", "ID")
_PLACE = ["chrom", "start", "end", "name", "strand"]


def read_gtf(table: Table) -> tuple[pd.DataFrame, AnnotationKind]:
    """A file's genes; where it lists none, the span of each gene's parts; or else all its rows."""
    has_genes = False
    parts: list[pd.DataFrame] = []
    for block in table.blocks([0, *range(2, 7), *range(8, table.width)], text=[0, 2, 6], least=8):
        is_gene = _are(block[2], _GENE)
        if is_gene.any() and not has_genes:
            parts, has_genes = [], True
        if not has_genes:
            parts.append(_features(table, block, has_genes))
        elif is_gene.any():
            parts.append(_features(table, block[is_gene], has_genes))
    rows = pd.concat(parts, ignore_index=True)
    if has_genes:
        return rows[_PLACE], "genes"
    if not rows["is_part"].any():
        return rows[[*_PLACE, "value"]].dropna(axis="columns", how="all"), "intervals"
    return _spans(rows[rows["is_part"]]), "genes"


def _are(types: pd.Series, pattern: re.Pattern[str]) -> pd.Series:
    return types.isin([name for name in types.cat.categories if pattern.fullmatch(name.strip())])


def _features(table: Table, block: pd.DataFrame, are_genes: bool) -> pd.DataFrame:
    attributes = block[8].astype("string").fillna("")
    for at in range(9, table.width):  # Where spaces separate the columns, they split this one.
        attributes = attributes + " " + block[at].astype("string").fillna("")
    texts = attributes.tolist()
    columns = {"chrom": 0, "start": 3, "end": 4, "strand": 6} | ({} if are_genes else {"value": 5})
    part = pd.DataFrame({key: converted(key, block[at], table) for key, at in columns.items()})
    refuse((part["end"] < part["start"]).to_numpy(), block[4], table.path, "an end after the start")
    part = part.assign(name=_attribute(texts, *_NAMES), start=np.maximum(part["start"] - 1, 0))
    if are_genes:
        return part
    is_part = _are(block[2], _GENE_PART).to_numpy()
    return part.assign(is_part=is_part, owner=_attribute(texts, "gene_id", "Parent", "ID"))


def _attribute(texts: list[str], *keys: str) -> pd.Series:
    """The value of the first of these keys that each row has: key=value, or key "value"."""
    found: list[str | None] = [None] * len(texts)
    for key in keys:
        search = re.compile(rf'(?:^|;) *{key}(?:=([^;]+)| +"([^"]+)"| +([^\s;"]+) *(?:;|$))').search
        for at, text in enumerate(texts):
            if found[at] is None and key in text and (match := search(text)):
                found[at] = unquote(match[1].strip('" ')) if match[1] else match[2] or match[3]
    return pd.Series(found, dtype=object)


def _spans(rows: pd.DataFrame) -> pd.DataFrame:
    owners = rows["owner"].fillna(rows["name"])
    owned = rows.assign(owner=owners)[owners.notna()]
    genes = owned.groupby(["chrom", "owner", "strand"], dropna=False, as_index=False)
    spans = genes.agg({"start": "min", "end": "max", "name": "first"})
    spans["name"] = spans["name"].fillna(spans["owner"])
    return pd.concat([spans, rows[owners.isna()]])[_PLACE]
