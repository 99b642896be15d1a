"""A source that can be saved or sent to another process, because it only refers to its file."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from napari_hic.io.files import changed
from napari_hic.io.read import open_source
from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.paths import split_path
from napari_hic.model.source import Pixels, Source


@dataclass(eq=False, kw_only=True)
class SourceReference(Source):
    """Knows what its file covers, and opens it when contacts are first needed."""

    @classmethod
    def to(cls, source: Source) -> "SourceReference":
        if not source.path:
            raise HicError("Cells that are held only in memory cannot be saved; save their maps.")
        reference = cls(**_description(source))
        if not isinstance(source, SourceReference):
            reference._opened = source
        return reference

    def __getstate__(self) -> dict[str, Any]:
        return _description(self)

    @cached_property
    def _opened(self) -> Source:
        source = open_source(self.path, **self.options)
        if source.chromosomes != self.chromosomes:
            raise changed(split_path(self.path)[0])
        return source

    def read(self, bins: Bins, cell: str | None = None) -> ContactMap:
        return self._opened.read(bins, cell)

    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        return self._opened.stored_pixels(rows, columns, cell)

    def missing(self, bins: Bins) -> BoolArray:
        return self._opened.missing(bins)

    def weight_names(self, bin_size: int) -> tuple[str, ...]:
        return self._opened.weight_names(bin_size)

    def weights(self, name: str, bins: Bins, cell: str | None = None) -> FloatArray:
        return self._opened.weights(name, bins, cell)


def _description(source: Source) -> dict[str, Any]:
    return {field.name: getattr(source, field.name) for field in fields(Source)}
