"""Lists with a column that says which single cell each line is from."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from napari_hic.io.maps.bin_layout import Layout
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.row_source import GrowingArray, Rows, RowSource
from napari_hic.io.text.formats import TextFile
from napari_hic.io.text.numbers import names
from napari_hic.model.arrays import BoolArray
from napari_hic.model.runtime.progress import report
from napari_hic.model.source import Pixels, Source


class CellColumn:
    """The cell of each line. sci-Hi-C names it by two barcodes. Some lists have no such column."""

    def __init__(self, file: TextFile) -> None:
        words = ("cell", "barcode1", "barcode2")
        self.columns = [file.columns[word] for word in words if word in file.columns]
        self.numbers: dict[str, int] = {}
        self._notation, self._of_lines = file.table.notation, GrowingArray(np.int32)

    def add(self, block: pd.DataFrame, kept: BoolArray | slice = slice(None)) -> None:
        if not self.columns:
            return
        found, codes = names(block[self.columns[0]], self._notation, "a cell")
        for at in self.columns[1:]:
            more, others = names(block[at], self._notation, "a cell")
            codes, both = pd.factorize(codes * len(more) + others)
            found = [f"{found[n // len(more)]}-{more[n % len(more)]}" for n in both.tolist()]
        numbers = np.array([self.numbers.setdefault(name, len(self.numbers)) for name in found])
        self._of_lines.add(numbers[codes][kept])

    def source(
        self,
        hints: FileHints,
        layout: Layout,
        pixels: Pixels,
        upper_of: Callable[[Pixels], sparse.csr_array],
    ) -> Source:
        """The cells of the lines that were added, whose ``pixels`` these are."""
        cells = self._of_lines.whole()
        uppers: dict[str | None, sparse.coo_array] = {}
        stops = np.cumsum(np.bincount(cells, minlength=len(self.numbers)))
        of_cells = np.split(np.argsort(cells, kind="stable"), stops[:-1])
        for name, lines in zip(self.numbers, of_cells, strict=True):
            report("Sorting cells", len(uppers), len(self.numbers))
            uppers[name] = upper_of(Pixels(*(axis[lines] for axis in pixels))).tocoo()
        return _CellSource(uppers=uppers, cells=tuple(self.numbers), **layout.description(hints))


@dataclass(eq=False, kw_only=True)
class _CellSource(RowSource):
    """An index of rows for each cell would outweigh its contacts, so it is made when needed."""

    uppers: Mapping[str | None, sparse.coo_array]

    def rows(self, bin_size: int, cell: str | None) -> AbstractContextManager[Rows]:
        upper = self.uppers[cell].tocsr()
        return nullcontext(Rows(upper.indptr, upper.indices, upper.data))
