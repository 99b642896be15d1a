"""The one function that decides what is on show. Layers, tracks, text and figures all follow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from napari_hic.gui.state.view import View
from napari_hic.model.region import Region
from napari_hic.model.work.identity import ancestry
from napari_hic.model.work.project import Entry
from napari_hic.plots.pictures.genome_overview import Genome
from napari_hic.plots.scene import Outlined, Scene, scene_of
from napari_hic.studies.running.open_map import OpenMap, strips_of


@dataclass(frozen=True)
class OnShow:
    """What the state comes to.

    Attributes
    ----------
    view
        The view, on chromosomes that the map has, and in its spelling.
    maps
        By id, those that can be chosen.
    map, compared
        The map on show, and the one below its diagonal, its triangle or its fraction bar.
    home
        The file's map that the map on show is, or was computed from. Without one, that map itself.
    cell
        The single cell on show, if any.
    entries
        The results and tracks that belong there, oldest first.
    """

    view: View = field(default_factory=View)
    maps: Mapping[str, OpenMap] = field(default_factory=dict)
    map: OpenMap | None = None
    compared: OpenMap | None = None
    home: OpenMap | None = None
    cell: str | None = None
    entries: Sequence[Entry] = ()
    scene: Scene = field(default_factory=Scene)

    @property
    def is_triangle(self) -> bool:
        return self.view.triangle and self.view.is_cis

    @property
    def has_two_halves(self) -> bool:
        return self.compared is not None and not (self.view.ratio or self.is_triangle)

    @property
    def is_ratio(self) -> bool:
        return self.compared is not None and self.view.ratio

    @property
    def strips(self) -> list[OpenMap]:
        """The maps that have a picture of their own, from the top. Only triangles have several."""
        if self.map is None or not self.is_triangle or self.is_ratio:
            return [self.map] if self.map else []
        wanted = dict.fromkeys([self.compared, *map(self.maps.get, self.view.strips)])
        return [self.map, *(m for m in wanted if m and can_compare(self.map, m, self.view.chrom))]

    def strips_of(self, entry: Entry) -> list[int]:
        return strips_of(entry, self.strips)

    def domains_on(self, strip: int) -> Outlined | None:
        """Those in use if they lie on a strip, or else its newest."""
        drawn = [one for one in self.scene.outlined if one.is_domains and one.entry.is_visible]
        ranked = filter(None, (self.scene.domains, *reversed(drawn)))
        return next((one for one in ranked if strip in self.strips_of(one.entry)), None)

    @property
    def regions(self) -> tuple[Region, Region] | None:
        """The rows and the columns of the whole map in view."""
        chosen, view = self.map, self.view
        if chosen is None or (rows := chosen.extent(view.chrom)) is None:
            return None
        if view.overview:
            return (Genome.of(chosen.source).region,) * 2
        return rows, chosen.extent(view.second_chrom or view.chrom) or rows


def on_show(
    view: View,
    files: Mapping[str, OpenMap],
    computed: Sequence[OpenMap],
    entries: Sequence[Entry],
) -> OnShow:
    # A map whose file is not open has no chromosomes around it, so it is on offer everywhere.
    alone = sorted((m for m in computed if m.root not in files), key=lambda m: _has(m, view.chrom))
    homes = {**files, **{one.id: one for one in alone}}
    home = next((homes[one] for one in ancestry(view.map) if one in homes), None)
    fitting = (one for one in homes.values() if one.extent(view.chrom))
    if (home := home or next(fitting, None) or next(iter(homes.values()), None)) is None:
        return OnShow(view, entries=[e for e in entries if e.chrom in ("", view.chrom)])
    view, cell = _within(view, home)
    maps = dict(homes)
    for one in computed:
        own = one.entry and one.entry.cell
        if _has(one, view.chrom) and (not own or (one.root, own) == (home.id, cell)):
            maps[one.id] = one
    wanted = ancestry(view.map if home.id in ancestry(view.map) else home.id)
    chosen = next(maps[one] for one in wanted if one in maps) if view.is_cis else home
    cell = (chosen.entry.cell or None) if chosen.entry else cell
    other = maps.get(view.compared_with) if view.is_cis else None
    other = other if other and can_compare(chosen, other, view.chrom) else None
    here = [entry for entry in entries if chosen.shows(entry, view.chrom, cell)]
    view = replace(view, map=wanted[0])
    shown = OnShow(view, maps, chosen, other, home, cell, here)
    if not view.is_cis:
        return shown
    lower = other.id if other and shown.has_two_halves else ""
    settings = {"own_map": chosen.id, "lower_map": lower, "picked": view.domains}
    return replace(shown, scene=scene_of(here, **settings, triangle=shown.is_triangle))


def can_compare(chosen: OpenMap, other: OpenMap, chrom: str) -> bool:
    return other is not chosen and _has(other, chrom) and chosen.shares_genome(other.assembly)


def _has(opened: OpenMap, chrom: str) -> bool:
    return opened.extent(chrom) is not None


def _within(view: View, home: OpenMap) -> tuple[View, str | None]:
    """The view on chromosomes and a cell that a map has, and that cell."""
    rows = home.extent(view.chrom) or next(iter(home.source.chromosomes.values()))
    columns = home.extent(view.second_chrom) if view.second_chrom else None
    cells = list(home.cells)
    frame = min(view.frame, max(len(cells) - 1, 0))
    second = columns.chrom if columns and columns != rows else ""
    overview = view.overview and home.files is not None
    view = replace(view, chrom=rows.chrom, second_chrom=second, frame=frame, overview=overview)
    return view, cells[frame] if cells else None
