"""Genes from GTF and GFF files."""

import numpy as np
import pandas as pd

from napari_hic.io.text.numbers import refuse
from napari_hic.io.text.table import Table
from napari_hic.io.text.typed_columns import converted

_GENE_NAMES = ("gene_name", "gene", "Name", "gene_id", "ID")


def read_genes(table: Table) -> pd.DataFrame:
    """A GTF's or GFF's genes, or where it lists none, the span of each gene's parts."""
    has_genes = False
    parts: list[pd.DataFrame] = []
    for block in table.blocks([0, 2, 3, 4, 6, *range(8, table.width)], text=[0, 2, 6], least=5):
        is_gene = block[2].str.strip().str.lower() == "gene"
        if is_gene.any() and not has_genes:
            parts, has_genes = [], True
        block = block[is_gene] if has_genes else block
        attributes = block[8].astype(str)
        for at in range(9, table.width):  # Where spaces separate the columns, they split this one.
            attributes = attributes + " " + block[at].astype("string").fillna("")
        name = pd.Series(None, block.index, object)
        for key in _GENE_NAMES:
            unnamed = attributes[name.isna()]
            name[unnamed.index] = unnamed.str.extract(rf'(?:^|[;\s]){key}[\s=]"?([^";]+)')[0]
        columns = {"chrom": 0, "start": 3, "end": 4, "strand": 6}
        part = pd.DataFrame({key: converted(key, block[at], table) for key, at in columns.items()})
        refuse(
            (part["end"] < part["start"]).to_numpy(), block[4], table.path, "an end after the start"
        )
        parts.append(part.assign(name=name.to_numpy(), start=np.maximum(part["start"] - 1, 0)))
    rows = pd.concat(parts, ignore_index=True)
    if not has_genes:
        named = rows["name"].notna()
        spans = rows[named].groupby(["chrom", "name", "strand"], dropna=False, as_index=False)
        rows = pd.concat([spans.agg({"start": "min", "end": "max"}), rows[~named]])
    return rows[["chrom", "start", "end", "name", "strand"]]
