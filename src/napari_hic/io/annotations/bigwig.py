"""bigWig signals and bigBed features."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pybigtools

from napari_hic.io.files import DAMAGE, reading
from napari_hic.model.annotation import mark_of
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import round_up
from napari_hic.model.runtime.progress import report

_LARGEST_EXACT_BYTES = 8_000_000
"""Of compressed data: one or two million intervals."""
_MOST_MEANS = 4_000_000
_FINEST_STEP_BP = 10
_MEANS_AT_ONCE = 2_000


def read_bigwig(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The intervals, and notes for the history. Those of a large file are averaged in steps."""
    with _opened(path) as file:
        table, step = _read(file)
    # By the mark, `Annotation.detail` knows that it may read finer values from the file.
    return table, {"averaged_over_bp": step, "file_mark": mark_of(path)} if step else {}


def unpack_bigbed(path: Path, bed: Path) -> None:
    """Write the BED file that a bigBed holds."""
    with _opened(path) as file, bed.open("w", encoding="utf-8") as text:
        for done, chrom in enumerate(chroms := file.chroms()):
            report("Reading", done, len(chroms))
            text.writelines(
                "\t".join(map(str, (chrom, *row))) + "\n" for row in file.records(chrom)
            )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    # Opened by us, since pybigtools would choose the format by the file's suffix.
    with reading(path, *DAMAGE, pybigtools.BBIReadError), path.open("rb") as raw:
        try:
            with pybigtools.open(raw) as file:
                yield file
        except BaseException as error:
            if type(error).__name__ != "PanicException":  # Rust's, which no module exports.
                raise
            raise HicError(f"{path.name} cannot be read; it may be damaged or cut short.") from None


def _read(file: Any) -> tuple[pd.DataFrame, int | None]:
    lengths, step = file.chroms(), None
    if file.info()["primaryDataSize"] > _LARGEST_EXACT_BYTES:
        step = round_up(max(sum(lengths.values()) / _MOST_MEANS, _FINEST_STEP_BP))
    parts = []
    for done, (chrom, length) in enumerate(lengths.items()):
        for rows in _means(file, chrom, length, step) if step else [_intervals(file, chrom)]:
            report("Reading", done, len(lengths))
            parts.append(pd.DataFrame(rows, columns=["start", "end", "value"]).assign(chrom=chrom))
    table = pd.concat(parts, ignore_index=True).astype({"start": np.int64, "end": np.int64})
    return table[["chrom", "start", "end", "value"]], step


def _intervals(file: Any, chrom: str) -> FloatArray:
    return np.fromiter(file.records(chrom), np.dtype((np.float64, 3)))


def _means(file: Any, chrom: str, length: int, step: int) -> Iterator[FloatArray]:
    """Start, end and mean of each step that has data."""
    whole = length // step * step
    cuts = sorted({*range(0, whole, step * _MEANS_AT_ONCE), whole, length})
    for start, end in pairwise(cuts):
        starts = np.arange(start, end, step)
        means = file.values(chrom, start, end, bins=len(starts), exact=True, fillna=None)
        yield np.column_stack((starts, np.minimum(starts + step, end), means))[~np.isnan(means)]
