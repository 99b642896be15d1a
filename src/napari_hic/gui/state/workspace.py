"""The window's state. Controls change it; layers, tracks and plots follow its one signal."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from psygnal import Signal

from napari_hic.gui.state.on_show import OnShow, can_compare, on_show
from napari_hic.gui.state.view import View
from napari_hic.io.opening_maps import computed_map
from napari_hic.model.annotation import Annotation
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, Result
from napari_hic.model.names import unused_name
from napari_hic.model.region import Region
from napari_hic.model.runtime.map_cache import MapCache
from napari_hic.model.work import identity
from napari_hic.model.work.identity import id_of, is_map, key_of
from napari_hic.model.work.project import Entry
from napari_hic.plots.scene import Outlined, free_color, outlined_part
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

_LASTING_STYLES = ("color", "rows")


class Workspace:
    """The maps, the results and the view of one project at a time.

    Attributes
    ----------
    files, names
        By id, the files' maps that are open, and the names of those and of closed ones.
    project
        What stands for the present project. All that was begun in another ends with that.
    shown
        What all of this comes to on the screen.
    """

    changed = Signal()

    def __init__(self) -> None:
        self.files: dict[str, OpenMap] = {}
        self.names: dict[str, str] = {}
        self.entries: list[Entry] = []
        self.project, self.shown = object(), OnShow()
        self._computed: dict[tuple[str, Result], OpenMap] = {}
        self._cache = MapCache()

    @property
    def view(self) -> View:
        return self.shown.view

    @property
    def map(self) -> OpenMap | None:
        return self.shown.map

    @property
    def extent(self) -> Region | None:
        """What the chosen map covers of this chromosome."""
        return self.map.extent(self.view.chrom) if self.map else None

    @property
    def unsmoothed(self) -> OpenMap | None:
        """The chosen map or, if that is a smoothed one, the map that it was made from."""
        chosen = self.map
        if chosen and chosen.entry and chosen.computed and chosen.computed.kind == "smoothed":
            return self.shown.maps.get(next(iter(chosen.entry.maps), ""), chosen)
        return chosen

    @property
    def computed_maps(self) -> list[OpenMap]:
        """Those of all chromosomes and cells."""
        return list(self._computed.values())

    def name_of(self, opened: OpenMap) -> str:
        entry = self.entry_of(opened)
        return self.names.get(opened.id, "") if entry is None else entry.name

    def entry_of(self, opened: OpenMap) -> Entry | None:
        """The entry that holds a computed map now, unless it was removed or made anew."""
        alike = (entry for entry in self.entries if entry.value is opened.computed)
        return next((entry for entry in alike if id_of(entry) == opened.id), None)

    def holds(self, opened: OpenMap) -> bool:
        return self.files.get(opened.id) is opened or self.entry_of(opened) is not None

    def comparable(self) -> dict[str, str]:
        """By name, the ids of the maps that can be set against the chosen one."""
        chosen, chrom = self.map, self.view.chrom
        others = [
            one for one in self.shown.maps.values() if chosen and can_compare(chosen, one, chrom)
        ]
        return {self.name_of(one): one.id for one in others}

    def here(self, kind: Any = Result) -> list[Entry]:
        """The entries on show whose values are of a type, oldest first."""
        return [entry for entry in self.shown.entries if isinstance(entry.value, kind)]

    def own(self, kind: Any = Result, of: OpenMap | None = None) -> list[Entry]:
        """Those that come from a map (None: the chosen one), or from none."""
        chosen = of or self.map
        return [e for e in self.here(kind) if not (e.maps and chosen) or chosen.id in e.maps]

    def newest(self, kind: type[Result], of: OpenMap | None = None) -> Entry | None:
        return next(reversed(self.own(kind, of)), None)

    def latest[Value: Result](self, kind: type[Value], of: OpenMap | None = None) -> Value | None:
        """The value of the `newest` entry."""
        entry = self.newest(kind, of)
        return entry.value if entry and isinstance(entry.value, kind) else None

    def titled(self, title: str) -> Entry | None:
        """The chosen map's result with this title."""
        return next((entry for entry in self.own() if entry.title == title), None)

    def find(self, entry_id: str | None) -> Entry | None:
        """The entry on show that has an id."""
        return next((entry for entry in self.here() if id_of(entry) == entry_id), None)

    def everywhere(self, entry: Entry) -> list[Entry]:
        """An entry, and its like on the other chromosomes of the same map and cell."""
        return [e for e in self.entries if (id_of(e), e.cell) == (id_of(entry), entry.cell)]

    def domains(self, outlined: Outlined | None = None) -> Domains | None:
        """Those of a layer (None: the one in use). A file's are put on the chosen map's bins."""
        part = (outlined := outlined or self.shown.scene.domains) and outlined.part
        if isinstance(part, Annotation):
            return part.to_domains(self.piece().bins)
        return part if isinstance(part, Domains) else None

    def piece(self, region: Region | None = None, of: OpenMap | None = None) -> Piece:
        """A region (None: this chromosome) of a map (None: the chosen one), to analyze or draw."""
        view, chosen = self.view, of or self.map
        if chosen is None:
            raise HicError("Open a Hi-C map first: drop a file on the window, or press Open.")
        if (extent := chosen.extent(view.chrom)) is None:
            raise HicError(f"{self.name_of(chosen)} has no chromosome {view.chrom}.")
        size = view.bin_size if view.bin_size in chosen.bin_sizes else chosen.default_bin_size
        bins, normalization = chosen.bins(region or extent, size), dict(view.normalization)
        if normalization.get("weights") not in chosen.source.weight_names(bins.bin_size):
            normalization.pop("weights", None)
        cells = list(chosen.cells)
        cell = cells[view.frame if chosen is self.shown.home else 0] if cells else None
        return Piece(chosen, bins, cell, normalization, self._cache, self.name_of(chosen))

    def piece_behind(self, entry: Entry) -> Piece:
        """The map, bins and normalization that a result on show was computed from."""
        if (source := self.shown.maps.get(next(iter(entry.maps), ""))) is None:
            raise HicError(f"{entry.name} does not come from a map that is open.")
        piece = replace(self.piece(of=source), normalization=entry.normalization)
        value = entry.value
        return replace(piece, bins=value.bins) if isinstance(value, BinnedResult) else piece

    def show(self, **changes: Any) -> None:
        """Change fields of the view."""
        if "map" in changes and identity.root_of(changes["map"]) != identity.root_of(self.view.map):
            changes = {"frame": 0} | changes
        if (view := replace(self.view, **changes)) != self.view:
            self._settle(view)

    def unused(self, opened: OpenMap) -> OpenMap:
        """A file's map under an id that no open map has, since a file may be opened twice."""
        if opened.files is None or opened.id not in self.files:
            return opened
        files = replace(opened.files, id=unused_name(opened.id, self.files))
        return replace(opened, id=files.id, files=files)

    def open(self, opened: OpenMap) -> None:
        """Add a file's map, or put it in place of the one with its id, and choose it."""
        assert opened.files is not None
        self.files[opened.id] = opened
        self.names.setdefault(opened.id, self._free_name(opened.files.name))
        self._settle(replace(self.view, map=opened.id, frame=0, overview=False, second_chrom=""))

    def open_beside(self, *maps: OpenMap, **view_changes: Any) -> None:
        """Add files' maps that are not open yet, and choose none of them."""
        for opened in maps:
            assert opened.files is not None
            self.files.setdefault(opened.id, opened)
            self.names.setdefault(opened.id, self._free_name(opened.files.name))
        self._settle(replace(self.view, **view_changes))

    def close(self, opened: OpenMap) -> None:
        """The results of a file's map stay, under its name."""
        if (entry := self.entry_of(opened)) is not None:
            self.remove(entry)
        elif self.files.pop(opened.id, None):
            self._settle(self.view)

    def rename_map(self, opened: OpenMap, name: str) -> None:
        if (entry := self.entry_of(opened)) is not None:
            self.rename(entry, name)
        elif name != self.names[opened.id]:
            self.names[opened.id] = self._free_name(name)
            self._settle(self.view)

    def put(self, *entries: Entry, dropping: Iterable[Entry] = (), **view_changes: Any) -> None:
        """Add entries, each in place of any with its key, and in one step drop others."""
        earlier = {key_of(entry): entry for entry in self.entries}
        new: list[Entry] = []
        gone = {*dropping, *(earlier[key] for key in map(key_of, entries) if key in earlier)}
        for entry in entries:
            # A result looks like the one before it, or like its kind on another chromosome.
            before = next((e.style for e in self.entries if id_of(e) == id_of(entry)), {})
            kept = {name: before[name] for name in _LASTING_STYLES if name in before}
            if outlined_part(entry.value) is not None:
                kept.setdefault("color", free_color([*self.shown.entries, *new]))
            entry = replace(entry, style={**kept, **entry.style})
            new.append(entry)
        self.entries = [entry for entry in self.entries if entry not in gone]
        for old in filter(is_map, gone):
            # What came from a map must not pass for a result of the next one with its title.
            self._follow_id(old, self._retitled(old, f"earlier {old.title or old.name}"))
        self.entries += new
        self._settle(replace(self.view, **view_changes))

    def add(self, *entries: Entry, **view_changes: Any) -> None:
        """Add what replaces nothing, and lies on the first of the entries if not on its own."""
        first, *rest = entries
        taken = {*self.names.values(), *(e.title or e.name for e in self.entries if not e.maps)}
        name = unused_name(first.title or first.name, taken)
        free = replace(first, name=name, title=first.title and name)
        rest = [identity.moved(entry, id_of(first), id_of(free)) for entry in rest]
        view_changes |= {"map": id_of(free)} if is_map(free) else {}
        self.put(free, *rest, **view_changes)

    def remove(self, *entries: Entry) -> None:
        self.put(dropping=entries)

    def restyle(self, entry: Entry, *, everywhere: bool = False, **style: Any) -> None:
        changed = self.everywhere(entry) if everywhere else [entry]
        self.entries = [one.styled(**style) if one in changed else one for one in self.entries]
        self._settle(self.view)

    def keep(self, entry: Entry, detail: str) -> None:
        """Set an entry aside, so that running its analysis again does not replace it."""
        self._swap(entry, self._retitled(entry, f"{entry.title or entry.name}, {detail}"))

    def rename(self, entry: Entry, name: str) -> None:
        """That also sets it aside."""
        if name != entry.name:
            self._swap(entry, self.renamed(entry, name))

    def duplicate(self, entry: Entry, name: str) -> None:
        copy = self.renamed(entry, name)
        self.put(copy, map=id_of(copy) if is_map(copy) else self.view.map)

    def choose_cells(self, stack: OpenMap, cells: tuple[str, ...]) -> None:
        """What came from all of the earlier cells is set aside, under their number."""
        if cells == tuple(stack.cells):
            return
        assert stack.files is not None
        for entry in list(self.entries):
            if stack.id in entry.maps and entry.family and not entry.cell:
                self.keep(entry, f"{len(stack.cells):,} cells")
        cell = self.shown.cell
        self.open(replace(stack, files=replace(stack.files, cells=cells)))
        self.show(frame=cells.index(cell) if cell in cells else 0)

    def renamed(self, entry: Entry, name: str) -> Entry:
        return replace(entry, name=self._free_name(name), title="", region="", family="")

    def free_title(self, entry: Entry, title: str) -> str:
        return self._retitled(entry, title).title

    def restore(
        self,
        files: Iterable[OpenMap],
        names: Mapping[str, str],
        entries: Iterable[Entry],
        view: View,
    ) -> None:
        self.files, self.names = {opened.id: opened for opened in files}, dict(names)
        self.entries, self.project = list(entries), object()
        self._settle(view)

    def _free_name(self, name: str) -> str:
        name = " ".join(name.split()) or "unnamed"
        return unused_name(name, {*self.names.values(), *(entry.name for entry in self.entries)})

    def _retitled(self, entry: Entry, title: str) -> Entry:
        """Under a title that nothing has, and that no result knows a map by."""
        near = [e for e in self.entries if (e.chrom, e.cell) == (entry.chrom, entry.cell)]
        used = {one for e in near for own in (id_of(e), *e.maps) for one in identity.ancestry(own)}
        titles = (f"{title} {number}".removesuffix(" 1") for number in range(1, len(used) + 2))
        tried = (replace(entry, title=free, family="") for free in titles)
        return next(one for one in tried if id_of(one) not in used)

    def _swap(self, old: Entry, new: Entry) -> None:
        """Change an entry without making it the newest."""
        self.entries = [new if entry is old else entry for entry in self.entries]
        self._follow_id(old, new)

        def moved(one: str) -> str:
            return identity.moved_id(one, id_of(old), id_of(new))

        view = self.view
        ids: dict[str, Any] = {n: moved(vars(view)[n]) for n in ("map", "compared_with", "domains")}
        self._settle(replace(view, **ids, strips=tuple(map(moved, view.strips))))

    def _follow_id(self, old: Entry, new: Entry) -> None:
        self.entries = [
            identity.moved(entry, id_of(old), id_of(new))
            if entry.chrom in (old.chrom, "") and entry.cell == old.cell
            else entry
            for entry in self.entries
        ]

    def _settle(self, view: View) -> None:
        """Bring the names and what is on show in line with what exists, and tell the followers."""
        in_use = identity.samples_in(self.entries, self.files)
        self.names = {one: name for one, name in self.names.items() if one in in_use}
        self.entries = identity.named(self.entries, self.names)
        held = {(id_of(entry), entry.value): entry for entry in self.entries if is_map(entry)}
        self._computed = {k: self._computed.get(k) or computed_map(e) for k, e in held.items()}
        self._cache.keep_only({*self.files.values(), *self._computed.values()})
        self.shown = on_show(view, self.files, self.computed_maps, self.entries)
        self.changed.emit()
