"""What is drawn on a map and under it, for the window's layers and tracks and for figures alike.

A result's domains or loops are outlined on the map, and so is a result that is itself a partition.
Its other parts are rows under the map, and communities, loops and changes are both. Of several
sets of curves, only one is on show at a time.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from math import inf
from typing import Any, NamedTuple

import numpy as np

from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.model.annotation import Annotation
from napari_hic.model.domains import Domains
from napari_hic.model.history import Result
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region
from napari_hic.model.track import Curves, Marks, Track
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.plots.layout.short_names import short_names
from napari_hic.plots.outlines import DOMAIN_COLORS, Outlinable, Outlines, Side, outlines_of
from napari_hic.plots.tracks import TrackRow
from napari_hic.plots.tracks.colors import ROW_COLORS, has_own_colors
from napari_hic.tads.confidence import Confidence

_COLOR = re.compile(r"#[0-9a-fA-F]{6}")
_HEADROOM = 1.4
_SCALE_HEIGHT = 0.85


class Outlined(NamedTuple):
    """``label`` is its name in a legend, and ``confidence`` that of its boundaries."""

    entry: Entry
    part: Outlinable
    color: str = ""
    side: Side = "both"
    label: str = ""
    confidence: Marks | None = None

    @property
    def is_domains(self) -> bool:
        return isinstance(self.part, Domains) or getattr(self.part, "kind", "") == "domains"

    def within(self, region: Region) -> Outlines:
        community = self.entry.style.get("community")
        return outlines_of(self.part, region, self.color, self.side, community, self.confidence)


@dataclass(frozen=True)
class Scene:
    """``outlined`` has the hidden results too. ``domains`` and ``communities`` are those in use."""

    outlined: Sequence[Outlined] = ()
    rows: Sequence[TrackRow] = ()
    domains: Outlined | None = None
    communities: Outlined | None = None

    def outlines(self, region: Region) -> dict[str, Outlines]:
        """By their labels, those that are not hidden."""
        return {one.label: one.within(region) for one in self.outlined if one.entry.is_visible}

    def reach(self, region: Region) -> int:
        """A triangle's depth that holds nearly all domains and loops there, or 0 for none."""
        usual = [0.0]
        for one in self.outlined:
            if one.entry.is_visible and not isinstance(one.part, Partition):
                drawn = one.within(region)
                if len(boxes := drawn.boxes[drawn.near(region.start, region.end)]):
                    usual.append(float(np.percentile(np.ptp(boxes, axis=1), 95)))
        return int(_HEADROOM * max(usual))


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
    labels = _labels(entries)
    outlined = [
        one._replace(label=labels[one.entry], confidence=_confidence_of(one, entries))
        for one in _placed(_colored(list(_outlined(entries))), lower_map, triangle)
    ]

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
    colors = _row_colors(entries, outlined)
    rows = [
        (_style_of(entry, row), replace(row, color=row.color or colors.get((entry, row.key), "")))
        for entry in shown
        if entry.is_visible
        for row in rows_of(entry, is_in_use=entry in leading, label=labels[entry])
    ]
    rows.sort(key=lambda styled: styled[0].get("order", inf))
    kept = [row for style, row in rows if not style.get("hidden")]
    return Scene(outlined, kept, domains, communities)


def outlined_part(value: Result) -> Outlinable | None:
    for part in value.parts().values():
        if isinstance(part, Domains | Loops) or (isinstance(part, Partition) and part is value):
            return part
        if isinstance(part, Annotation) and part.kind in ("domains", "changes"):
            return part
    return None


def free_color(entries: Sequence[Entry]) -> str:
    used = [entry.style.get("color") for entry in entries]
    return min(DOMAIN_COLORS, key=used.count)


def rows_of(entry: Entry, *, is_in_use: bool = True, label: str = "") -> Iterator[TrackRow]:
    """As the user styled them, and with the hidden ones.

    Of all domains and of all communities, only those in use show the signals behind them.
    """
    for row in _plain_rows(entry, label or entry.name, is_in_use):
        style = _style_of(entry, row)
        limits = style.get("limits")
        yield replace(
            row,
            name=style.get("label", row.name),
            color=style.get("color", ""),
            height=style.get("height", row.height),
            limits=(limits[0], limits[1]) if limits else None,
        )


def _style_of(entry: Entry, row: TrackRow) -> dict[str, Any]:
    return dict(entry.style.get("rows", {}).get(row.key[1], {}))


def _plain_rows(entry: Entry, label: str, is_in_use: bool) -> Iterator[TrackRow]:
    value, outlined = entry.value, outlined_part(entry.value)
    is_alone = isinstance(value, Track) or (isinstance(value, Partition) and bool(value.color))
    if isinstance(outlined, Loops):
        yield TrackRow(label, outlined, key=(id_of(entry), "Loops"))
    parts = value.parts_of(Track | Curves | Marks | Annotation | Partition)
    scales = value.scales if isinstance(value, Sweep) else []
    for at, (title, part) in enumerate(parts.items()):
        if part is value and isinstance(part, Track | Partition):
            yield TrackRow(label, part, key=(id_of(entry), title))
        elif isinstance(part, Curves):
            if title == entry.style.get("curves", next(iter(value.parts_of(Curves)))):
                yield TrackRow(title, part, key=(id_of(entry), title))
        elif getattr(part, "kind", "") == "changes":
            yield TrackRow(title, _chosen_rows(entry, part), key=(id_of(entry), title))
        elif not is_alone and part is not outlined and (is_in_use or outlined is not value):
            is_plain = part is value or title.lower() in entry.name.lower()
            # "TopDom signal" needs no second "TopDom" before it, only the name of its map.
            own = entry.title or entry.name
            is_named = title.startswith(own) and label.startswith(own)
            name = title + label.removeprefix(own) if is_named else f"{label}: {title}"
            name = label if is_plain else name
            row = TrackRow(name, part, not isinstance(value, Domains), key=(id_of(entry), title))
            if scales:
                row = replace(
                    row, whole=Partition(part.bins, scales[at].labels), height=_SCALE_HEIGHT
                )
            yield row


def _labels(entries: Sequence[Entry]) -> dict[Entry, str]:
    """Names that came from files are shortened, and those that the user gave stay."""
    short = short_names(entry.name for entry in entries)

    def is_given(entry: Entry) -> bool:
        is_file = isinstance(entry.value, Annotation) and entry.name == entry.value.name
        return not (is_file or (entry.title and entry.name != entry.title))

    return {entry: entry.name if is_given(entry) else short[entry.name] for entry in entries}


def _row_colors(entries: Sequence[Entry], outlined: Sequence[Outlined]) -> dict[Any, str]:
    """By entry and key, in the order in which the rows came, whether or not they are on show.

    Files take theirs from the other end than results do, which differ from one chromosome to the
    next. Confidence has the color of its domains, and arcs that of their loops.
    """
    free = {True: cycle(ROW_COLORS), False: cycle(reversed(ROW_COLORS))}
    colors = {}
    for entry in entries:
        for row in _plain_rows(entry, "", True):
            own = (one.color for one in outlined if _rests_on(one.entry, entry))
            if isinstance(row.content, Marks | Loops) and (color := next(own, "")):
                colors[entry, row.key] = color
            elif not has_own_colors(row.content):
                colors[entry, row.key] = next(free[isinstance(entry.value, Annotation)])
    return colors


def _rests_on(entry: Entry, other: Entry) -> bool:
    is_alike = (entry.maps, entry.cell) == (other.maps, other.cell)
    return is_alike and other.value.history in entry.value.history.steps()


def _confidence_of(one: Outlined, entries: Sequence[Entry]) -> Marks | None:
    sources = (e for e in entries if isinstance(e.value, Confidence) and _rests_on(one.entry, e))
    return next((marks for e in sources for marks in e.value.parts_of(Marks).values()), None)


def _outlined(entries: Sequence[Entry]) -> Iterator[Outlined]:
    """A result that only holds its domains gives way to domains that were taken from it."""
    found = [Outlined(e, part) for e in entries if (part := outlined_part(e.value)) is not None]
    drawn_from = [given for one in found for given in one.entry.value.history.inputs.values()]
    for one in found:
        if one.part is one.entry.value or one.entry.value.history not in drawn_from:
            yield one._replace(part=_chosen_rows(one.entry, one.part))


def _chosen_rows(entry: Entry, part: Any) -> Any:
    """Of features, a style may ask for only some, such as the changes of one kind."""
    only = entry.style.get("only")
    return part.where(**only) if only and isinstance(part, Annotation) else part


def _colored(outlined: list[Outlined]) -> list[Outlined]:
    styled = [one.entry for one in outlined]
    for at, one in enumerate(outlined):
        if not isinstance(one.part, Partition):
            if not _COLOR.fullmatch(str(one.entry.style.get("color"))):
                styled[at] = one.entry.styled(color=free_color(styled))
            outlined[at] = one._replace(color=styled[at].style["color"])
    return outlined


def _placed(outlined: list[Outlined], lower_map: str, triangle: bool) -> list[Outlined]:
    """Each of two maps keeps its half; on one map, two sets of domains take a half each."""
    rivals = [one for one in outlined if one.is_domains and one.entry.is_visible]
    # By color, a set keeps its half when it is called again. The user's own colors come last.
    rivals.sort(key=lambda one: (*DOMAIN_COLORS, one.color).index(one.color))

    def side(one: Outlined) -> Side:
        if lower_map:
            return "lower" if lower_map in one.entry.maps else "upper"
        if triangle:
            return "upper"
        if len(rivals) > 1 and one in rivals:
            return "lower" if rivals.index(one) % 2 else "upper"
        return "both"

    return [one._replace(side=side(one)) for one in outlined]
