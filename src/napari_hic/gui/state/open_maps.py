"""The maps that are open, and the part of one that an analysis gets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from threading import RLock
from typing import Any, NamedTuple

from napari_hic.io.in_memory import MapSource
from napari_hic.io.read import open_source, read_weighted
from napari_hic.matrix.normalize import normalize
from napari_hic.model.bins import Bins
from napari_hic.model.cell_stack import CellStack, common_extents, locations_by_name, padded
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.project import MapFiles
from napari_hic.model.region import Region, match_chrom
from napari_hic.model.source import Source
from napari_hic.plots.zoomable_map import level_sizes

# Up to here every analysis of a whole chromosome takes seconds.
_MOST_BINS_BY_DEFAULT = 3000
_MAPS_REMEMBERED = 4


class Frame(NamedTuple):
    """A bulk map, or one cell of a stack."""

    source: Source
    cell: str | None = None
    name: str = ""


@dataclass(eq=False)
class OpenMap:
    """What an image layer shows: either ``files``, or a map that was ``computed``."""

    name: str
    frames: tuple[Frame, ...]
    files: MapFiles | None = None
    computed: ContactMap | None = None
    sources: tuple[Source, ...] = ()
    """The opened files. The frames of several are padded to one extent."""
    _remembered: dict[Any, ContactMap] = field(default_factory=dict, init=False, repr=False)
    _lock: Any = field(default_factory=RLock, init=False, repr=False)

    @classmethod
    def open(cls, files: MapFiles) -> "OpenMap":
        sources = [open_source(path, **files.options) for path in files.paths]
        if len({source.resolutions for source in sources}) > 1:
            raise HicError("The cells of a stack must all have the same bin sizes.")
        extents = common_extents(sources)
        frames = [
            Frame(padded(source, extents), cell, name)
            for name, (source, cell) in locations_by_name(sources).items()
            if not files.cells or name in files.cells
        ]
        return cls(files.name, tuple(frames), files, sources=tuple(sources))

    @classmethod
    def of(cls, name: str, computed: ContactMap) -> "OpenMap":
        return cls(name, (Frame(MapSource(computed)),), computed=computed)

    def __deepcopy__(self, memo: Any) -> "OpenMap":
        """napari copies a layer's metadata to duplicate or save it; open files cannot be copied."""
        return self

    @property
    def source(self) -> Source:
        return self.frames[0].source

    @property
    def is_stack(self) -> bool:
        return len(self.frames) > 1

    def extent(self, chrom: str) -> Region | None:
        """What the map covers of a chromosome, under its own spelling."""
        own = match_chrom(chrom, self.source.chromosomes)
        return None if own is None else self.source.chromosomes[own]

    @cached_property
    def bin_sizes(self) -> tuple[int, ...]:
        """Those at which it can be analyzed."""
        if self.computed is not None:
            return (self.computed.bins.bin_size,)
        stored = self.source.resolutions
        return tuple(sorted({*stored, *level_sizes(stored, self._longest_bp)}))

    @property
    def default_bin_size(self) -> int:
        least = self._longest_bp / _MOST_BINS_BY_DEFAULT
        return next((size for size in self.bin_sizes if size >= least), self.bin_sizes[-1])

    @property
    def _longest_bp(self) -> int:
        return max(extent.end - extent.start for extent in self.source.chromosomes.values())

    def remember(self, key: Any, compute: Callable[[], ContactMap]) -> ContactMap:
        """The display and the analyses ask for the same few maps, often at the same time."""
        with self._lock:
            found = self._remembered.pop(key, None)
            self._remembered[key] = found = compute() if found is None else found
            if len(self._remembered) > _MAPS_REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
            return found


@dataclass(frozen=True)
class Selection:
    """The bins of a map that a job works on. Its methods read, so they belong in the job.

    ``normalization`` holds the settings of `normalize`, or ``weights``: a name stored in the file.
    """

    map: OpenMap
    bins: Bins
    normalization: Mapping[str, Any]
    frame: int = 0

    def counts(self) -> ContactMap:
        """The values as stored, or as computed."""
        if self.map.computed is not None:
            return self.map.computed
        return self.map.remember((self.frame, self.bins), self._read)

    def cells(self) -> CellStack:
        stack = CellStack.from_sources(self.map.sources, self.bins.region, self.bins.bin_size)
        names = [frame.name for frame in self.map.frames]
        return stack if len(stack) == len(names) else stack.select(names)

    def _read(self) -> ContactMap:
        source, cell, name = self.map.frames[self.frame]
        return (
            self.cells().cell(name) if len(self.map.sources) > 1 else source.read(self.bins, cell)
        )

    def balanced(self) -> ContactMap:
        if self.map.computed is not None and self.map.computed.kind not in ("counts", "stored"):
            return self.map.computed
        key = (self.frame, self.bins, frozenset(self.normalization.items()))
        return self.map.remember(key, self._balance)

    def _balance(self) -> ContactMap:
        if "weights" not in self.normalization:
            return normalize(self.counts(), **self.normalization)
        source, cell, _ = self.map.frames[self.frame]
        return read_weighted(source, self.bins, cell, self.normalization["weights"])
