"""Signals in wiggle text, in fixed or variable steps."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from napari_hic.io.files import require_room
from napari_hic.io.text.numbers import LineError, numbers, positions
from napari_hic.io.text.table import IS_REMARK, Table, open_text
from napari_hic.model.region import LONGEST_BP
from napari_hic.model.runtime.progress import check_cancelled

_BYTES_PER_LINE = 200
_LINES_AT_ONCE = 100_000
_STEPS = ("fixedStep", "variableStep")


def read_wig(table: Table) -> pd.DataFrame:
    """Its positions count from 1, and a value covers one base unless a span says more."""
    parts: list[pd.DataFrame] = []
    for _, batch in groupby(_lines(table), lambda row: row[0] // _LINES_AT_ONCE):
        check_cancelled()
        require_room(_BYTES_PER_LINE * _LINES_AT_ONCE * len(parts), table.path)
        rows = pd.DataFrame(batch, columns=["line", "chrom", "start", "span", "value"])
        rows = rows.set_index("line")
        starts = np.maximum(positions(rows["start"], table.path) - 1, 0)
        values = numbers(rows["value"], table.notation)
        values = np.where(np.isfinite(values), values, np.nan)
        parts.append(rows.assign(start=starts, end=starts + rows["span"], value=values))
    if not parts:
        return pd.DataFrame()
    return pd.concat(parts, ignore_index=True)[["chrom", "start", "end", "value"]]


def _lines(table: Table) -> Iterator[tuple[int, str, int | str, int, str]]:
    """The number, chromosome, position, span and value of each line of data."""
    chrom, is_fixed, start, step, span = "", False, 1, 1, 1
    with open_text(table.path) as (file, _):
        for number, line in enumerate(file, 1):
            fields = line.split()
            if not fields or IS_REMARK.match(line):
                continue
            if fields[0] in _STEPS:
                given, is_fixed = (
                    dict(re.findall(r'(\w+)="?([^\s"]+)', line)),
                    fields[0] == _STEPS[0],
                )
                texts = [given.get(key, "1") for key in ("start", "step", "span")]
                is_whole = all(text.isdecimal() and int(text) < LONGEST_BP for text in texts)
                if not (is_whole and "chrom" in given and ("start" in given or not is_fixed)):
                    raise _wrong(table, number, "is not a whole declaration")
                chrom, (start, step, span) = given["chrom"], map(int, texts)
            elif not chrom or len(fields) != 2 - is_fixed:
                raise _wrong(table, number, "does not fit the declaration above it")
            else:
                yield number, chrom, start if is_fixed else fields[0], span, fields[-1]
                start += step


def _wrong(table: Table, line: int, what: str) -> LineError:
    return LineError(f"Line {line:,} of {table.path.name} {what}.", table.path)
