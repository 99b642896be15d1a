"""What is drawn on a map and under it, for the window's layers and tracks and for figures alike.

A result's domains or loops are outlined on the map, and so is a result that is itself a partition.
Its other parts are rows under the map.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from napari_hic.model.annotation import Annotation
from napari_hic.model.domains import Domains
from napari_hic.model.history import Result
from napari_hic.model.loops import Loops
from napari_hic.model.marks import Marks
from napari_hic.model.partition import Partition
from napari_hic.model.project import Entry
from napari_hic.model.region import Region
from napari_hic.model.track import Track
from napari_hic.model.work.identity import id_of
from napari_hic.plots.outlines import DOMAIN_COLORS, Outlinable, Outlines, Side, outlines_of
from napari_hic.plots.tracks import TrackRow


class Outlined(NamedTuple):
    entry: Entry
    part: Outlinable
    color: str = ""
    side: Side = "both"

    @property
    def is_domains(self) -> bool:
        return isinstance(self.part, Domains | Annotation)

    def within(self, region: Region) -> Outlines:
        community = self.entry.style.get("community")
        return outlines_of(self.part, region, self.color, self.side, community)


@dataclass(frozen=True)
class Scene:
    """``outlined`` has the hidden results too. ``domains`` and ``communities`` are those in use."""

    outlined: Sequence[Outlined] = ()
    rows: Sequence[TrackRow] = ()
    domains: Outlined | None = None
    communities: Outlined | None = None

    def outlines(self, region: Region) -> dict[str, Outlines]:
        """By name, those that are not hidden."""
        return {one.entry.name: one.within(region) for one in self.outlined if one.entry.is_visible}


def scene_of(
    entries: Sequence[Entry],
    *,
    own_map: str = "",
    lower_map: str = "",
    picked: str = "",
    triangle: bool = False,
) -> Scene:
    """The scene of the entries that belong on a map, oldest first. The others are given by id.

    Parameters
    ----------
    lower_map
        The map that is shown below the diagonal, if any.
    picked
        The domains that the user chose to work on.
    """
    outlined = _placed(_colored(list(_outlined(entries))), lower_map, triangle)

    def in_use(alike: list[Outlined]) -> Outlined | None:
        def rank(one: Outlined) -> tuple[bool, ...]:
            return id_of(one.entry) == picked, one.entry.is_visible, own_map in one.entry.maps

        return max(reversed(alike), key=rank, default=None)

    domains = in_use([one for one in outlined if one.is_domains])
    communities = in_use(
        [o for o in outlined if isinstance(o.part, Partition) and not o.part.color]
    )
    # Our own signals lie nearest to the map, and then come the loaded tracks.
    shown = sorted(entries, key=lambda entry: (isinstance(entry.value, Annotation), entry.name))
    leading = [one.entry for one in (domains, communities) if one is not None]
    rows = [row for e in shown if e.is_visible for row in rows_of(e, is_in_use=e in leading)]
    return Scene(outlined, rows, domains, communities)


def outlined_part(value: Result) -> Outlinable | None:
    for part in value.parts().values():
        if isinstance(part, Domains | Loops) or (isinstance(part, Partition) and part is value):
            return part
        if isinstance(part, Annotation) and part.kind == "domains":
            return part
    return None


def free_color(entries: Sequence[Entry]) -> str:
    used = [entry.style.get("color") for entry in entries]
    return min(DOMAIN_COLORS, key=used.count)


def rows_of(entry: Entry, *, is_in_use: bool = True) -> Iterator[TrackRow]:
    """Of all domains and of all communities, only those in use show the signals behind them."""
    value, outlined = entry.value, outlined_part(entry.value)
    if isinstance(value, Track) or (isinstance(value, Partition) and value.color):
        yield TrackRow(entry.name, value)
    elif is_in_use or outlined is not value:
        for title, part in value.parts_of(Track | Marks | Annotation | Partition).items():
            is_plain = part is value or title.lower() in entry.name.lower()
            name = entry.name if is_plain else f"{entry.name}: {title}"
            if part is not outlined:
                yield TrackRow(name, part, from_zero=not isinstance(value, Domains))


def _outlined(entries: Sequence[Entry]) -> Iterator[Outlined]:
    """A result that only holds its domains gives way to domains that were taken from it."""
    found = [Outlined(e, part) for e in entries if (part := outlined_part(e.value)) is not None]
    drawn_from = [given for one in found for given in one.entry.value.history.inputs.values()]
    for one in found:
        if one.part is one.entry.value or one.entry.value.history not in drawn_from:
            yield one


def _colored(outlined: list[Outlined]) -> list[Outlined]:
    styled = [one.entry for one in outlined]
    for at, one in enumerate(outlined):
        if not isinstance(one.part, Partition):
            if one.entry.style.get("color") not in DOMAIN_COLORS:
                styled[at] = one.entry.styled(color=free_color(styled))
            outlined[at] = one._replace(color=styled[at].style["color"])
    return outlined


def _placed(outlined: list[Outlined], lower_map: str, triangle: bool) -> list[Outlined]:
    """Each of two maps keeps its half; on one map, two sets of domains take a half each."""
    rivals = [one for one in outlined if one.is_domains and one.entry.is_visible]
    rivals.sort(key=lambda one: DOMAIN_COLORS.index(one.color))

    def side(one: Outlined) -> Side:
        if lower_map:
            return "lower" if lower_map in one.entry.maps else "upper"
        if triangle:
            return "upper"
        if len(rivals) > 1 and one in rivals:
            return "lower" if rivals.index(one) % 2 else "upper"
        return "both"

    return [one._replace(side=side(one)) for one in outlined]
