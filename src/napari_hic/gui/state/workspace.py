"""The window's state. Controls change it; layers, tracks and plots follow its one signal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from qtpy.QtCore import QObject, Signal

from napari_hic.gui.state.open_maps import OpenMap, Selection
from napari_hic.model.annotation import Annotation, AnnotationKind
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.names import unused_name
from napari_hic.model.project import Entry
from napari_hic.model.region import Region, chrom_key

_Value = TypeVar("_Value", bound=Result)


@dataclass(frozen=True)
class View:
    """What is shown, and what analyses work on. Its fields are saved in projects by name."""

    map: str = ""
    chrom: str = ""
    second_chrom: str = ""
    """The columns' chromosome, when it is not the rows'."""
    overview: bool = False
    frame: int = 0
    values: str = "balanced"
    triangle: bool = False
    colormap: str = "fall"
    compared_with: str = ""
    ratio: bool = False
    domains: str = ""
    bin_size: int | None = None
    scope: Literal["chromosome", "visible region", "all chromosomes"] = "chromosome"
    normalization: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_cis(self) -> bool:
        """Whether one chromosome is shown against itself, as results need."""
        return not (self.overview or self.second_chrom)


class Workspace(QObject):
    """Maps, results and the view. An entry is known by its name and its chromosome."""

    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.view = View()
        self.files: dict[str, OpenMap] = {}
        self.entries: list[Entry] = []
        self._computed: dict[tuple[str, ContactMap], OpenMap] = {}

    @property
    def maps(self) -> dict[str, OpenMap]:
        """The open files, and the maps computed for this chromosome."""
        return self.files | {computed.name: computed for computed in self._computed.values()}

    @property
    def map(self) -> OpenMap | None:
        return self.maps.get(self.view.map)

    @property
    def home(self) -> OpenMap | None:
        """The chosen map if it is a file's, or else the file's map that it was computed from."""
        name, seen = self.view.map, set()
        while name not in self.files and name not in seen and (entry := self.named(name)):
            seen.add(name)
            name = entry.map
        return self.files.get(name, self.map)

    @property
    def unsmoothed(self) -> OpenMap | None:
        """The chosen map or, if that is a smoothed one, the map that it was made from."""
        entry = self.named(self.view.map)
        is_smoothed = (
            entry and isinstance(entry.value, ContactMap) and entry.value.kind == "smoothed"
        )
        return self.maps.get(entry.map, self.map) if entry and is_smoothed else self.map

    @property
    def extent(self) -> Region | None:
        """What the chosen map covers of this chromosome."""
        return None if self.map is None else self.map.extent(self.view.chrom)

    def here(self, kind: type[Result] | Any = Result) -> list[Entry]:
        """The entries of this chromosome whose values are of a type, oldest first."""
        return [entry for entry in self.entries if self._is_here(entry, kind)]

    def newest(self, kind: type[Result]) -> Entry | None:
        """The newest entry of a type, preferring those computed from the chosen map."""
        entries = self.here(kind)
        own = [entry for entry in entries if entry.map == self.view.map]
        return (own or entries)[-1] if entries else None

    def latest(self, kind: type[_Value]) -> _Value | None:
        """The value of the `newest` entry."""
        entry = self.newest(kind)
        return entry.value if entry and isinstance(entry.value, kind) else None

    def domain_entry(self) -> Entry | None:
        """The domains in use: those that the user picked, or else the newest on show."""
        entries = [entry for entry in self.here() if holds_domains(entry)]
        picked = [entry for entry in entries if entry.name == self.view.domains]
        return next(reversed(picked or [e for e in entries if is_visible(e)] or entries), None)

    def domains(self, entry: Entry | None = None) -> Domains | None:
        """An entry's domains (None: those in use); a file's are put on the chosen map's bins."""
        value = (entry := entry or self.domain_entry()) and entry.value
        if isinstance(value, Annotation):
            return value.to_domains(self.selection().bins)
        return value if isinstance(value, Domains) else None

    def named(self, name: str) -> Entry | None:
        return next((entry for entry in self.here() if entry.name == name), None)

    def selection(self, region: Region | None = None, of: OpenMap | None = None) -> Selection:
        """A region (None: this chromosome) of a map (None: the chosen one), to analyze."""
        chosen = of or self.map
        if chosen is None:
            raise HicError("Open a Hi-C map first: drop a file on the window, or press Open.")
        if (extent := chosen.extent(self.view.chrom)) is None:
            raise HicError(f"{chosen.name} has no chromosome {self.view.chrom}.")
        wanted = self.view.bin_size
        size = wanted if wanted in chosen.bin_sizes else chosen.default_bin_size
        bins = chosen.source.bins(extent if chosen.computed else region or extent, size)
        normalization = dict(self.view.normalization)
        if normalization.get("weights") not in chosen.source.weight_names(bins.bin_size):
            normalization.pop("weights", None)
        return Selection(chosen, bins, normalization, min(self.view.frame, len(chosen.frames) - 1))

    def selection_behind(self, entry: Entry) -> Selection:
        """The map, bins and normalization that a result was computed from."""
        if entry.map not in self.maps:
            raise HicError(f"{entry.name} does not come from a map that is open.")
        selection, normalization = self.selection(of=self.maps[entry.map]), {}
        for step in entry.value.history.steps():
            if step.function == "normalize":
                normalization = dict(step.parameters)
            elif step.function == "read" and "weights" in step.parameters:
                normalization = {"weights": step.parameters["weights"]}
        bins = getattr(entry.value, "bins", selection.bins)
        return replace(selection, bins=bins, normalization=normalization)

    def show(self, **changes: Any) -> None:
        """Change fields of the view."""
        view = replace(self.view, **changes)
        if view.chrom != self.view.chrom and "map" not in changes and self.home is not None:
            view = replace(view, map=self.home.name)  # A computed map stays on its chromosome.
        if view != self.view:
            self.view = view
            self._announce()

    def open(self, opened: OpenMap) -> None:
        """Add a file's map, or put it in place of the one of that name, and choose it."""
        self.files[opened.name] = opened
        self.view = replace(self.view, map=opened.name, frame=0, overview=False, second_chrom="")
        self._announce()

    def close(self, name: str) -> None:
        del self.files[name]
        self._announce()

    def put(self, *entries: Entry, **view_changes: Any) -> None:
        """Add entries, each in place of any with its name and chromosome."""
        keys = {_key(entry) for entry in entries}
        self.entries = [old for old in self.entries if _key(old) not in keys] + list(entries)
        self.view = replace(self.view, **view_changes)
        self._announce()

    def swap(self, old: Entry, new: Entry) -> None:
        """Change an entry without making it the newest."""
        self.entries = [new if entry is old else entry for entry in self.entries]
        self._announce()

    def keep(self, entry: Entry, detail: str) -> None:
        """Rename an entry, so that running its analysis again does not replace it."""
        self.swap(entry, replace(entry, name=self.free_name(f"{entry.name}, {detail}")))

    def remove(self, *entries: Entry) -> None:
        self.entries = [entry for entry in self.entries if entry not in entries]
        self._announce()

    def restore(self, files: Iterable[OpenMap], entries: Iterable[Entry], view: View) -> None:
        self.files = {opened.name: opened for opened in files}
        self.entries, self.view = list(entries), view
        self._announce()

    def free_name(self, name: str) -> str:
        """``name``, with a number if a map or an entry here has it."""
        return unused_name(name, {*self.files, *(entry.name for entry in self.here())})

    def _is_here(self, entry: Entry, kind: Any) -> bool:
        on_this = not entry.chrom or chrom_key(entry.chrom) == chrom_key(self.view.chrom)
        return on_this and isinstance(entry.value, kind)

    def _announce(self) -> None:
        """Bring the view in line with what exists, and tell the followers."""
        self._find_computed_maps()
        if self.map is None:
            self.view = replace(self.view, map=next(iter(self.maps), ""))
        if self.map is not None and self.extent is None:
            self.view = replace(self.view, chrom=next(iter(self.map.source.chromosomes)))
            self._find_computed_maps()
        if self.view.compared_with not in self.maps.keys() - {self.view.map}:
            self.view = replace(self.view, compared_with="")
        self.changed.emit()

    def _find_computed_maps(self) -> None:
        keys = [(e.name, e.value) for e in self.here() if isinstance(e.value, ContactMap)]
        self._computed = {key: self._computed.get(key) or OpenMap.of(*key) for key in keys}


def _key(entry: Entry) -> tuple[str, str]:
    return entry.name, entry.chrom and chrom_key(entry.chrom)


def holds_domains(entry: Entry) -> bool:
    value = entry.value
    return isinstance(value, Domains) or (isinstance(value, Annotation) and value.kind == "domains")


def is_visible(entry: Entry) -> bool:
    return bool(entry.style.get("visible", True))


def styled(entry: Entry, **style: Any) -> Entry:
    return replace(entry, style={**entry.style, **style})


def annotation_names(entries: Iterable[Entry], *kinds: AnnotationKind) -> list[str]:
    return [e.name for e in entries if isinstance(e.value, Annotation) and e.value.kind in kinds]


def is_edited(entry: Entry) -> bool:
    return entry.value.history.function == "edit_domains"
