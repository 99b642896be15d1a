"""Columns of a text table as chromosomes, positions, names, colors and values."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from napari_hic.io.files import require_room
from napari_hic.io.text.numbers import MISSING, names, numbers, positions, refuse
from napari_hic.io.text.table import Table

_BYTES_PER_ROW = 120
_TEXT = ("name", "strand", "color", "exon_starts", "exon_sizes")
_NOTHING = {*MISSING, "."}
_RGB = re.compile(r"(\d{1,3}), ?(\d{1,3}), ?(\d{1,3})")


def read_columns(
    table: Table, columns: Mapping[str, int], *, is_even: bool = False
) -> pd.DataFrame:
    """Columns, converted as their names ask. Optional ones that hold nothing are left out."""
    text = [at for name, at in columns.items() if name.startswith(("chrom", *_TEXT))]
    least = (
        max(at for name, at in columns.items() if name.startswith(("chrom", "start", "end"))) + 1
    )
    parts, count = [], 0
    for block in table.blocks(
        sorted(set(columns.values())), text=text, least=least, is_even=is_even
    ):
        count += len(block)
        require_room(_BYTES_PER_ROW * count, table.path)
        part = {name: converted(name, block[at], table) for name, at in columns.items()}
        for anchor in (anchor for anchor in ("", "2") if f"end{anchor}" in part):
            backward = part[f"end{anchor}"] < part[f"start{anchor}"]
            refuse(backward, block[columns[f"end{anchor}"]], table.path, "an end after the start")
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True).dropna(axis="columns", how="all")


def converted(name: str, fields: pd.Series, table: Table) -> Any:
    if name.startswith("chrom"):
        chroms, codes = names(fields, table.notation)
        return np.array(chroms, object)[codes]
    if name.startswith(("start", "end")):
        return positions(fields, table.path)
    if name in _TEXT:
        tidy = _color if name == "color" else _text
        # A missing field has the code -1.
        return np.array([*map(tidy, fields.cat.categories.tolist()), None], object)[
            fields.cat.codes
        ]
    values = numbers(fields, table.notation)
    return np.where(np.isfinite(values), values, np.nan)


def _text(field: str) -> str | None:
    return None if field.strip() in _NOTHING else field.strip()


def _color(field: str) -> str | None:
    if rgb := _RGB.fullmatch(field.strip()):
        return "#" + "".join(f"{min(int(part), 255):02x}" for part in rgb.groups())
    return field.lower() if re.fullmatch("#[0-9a-fA-F]{6}", field) else None
