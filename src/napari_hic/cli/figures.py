"""The figures that the command writes, each as a function of its path."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from napari_hic.io.exports.figure import save_figure
from napari_hic.io.in_memory import MapSource
from napari_hic.model.contacts import ContactMap
from napari_hic.model.history import Result
from napari_hic.model.project import Entry
from napari_hic.model.region import Region
from napari_hic.model.work.identity import is_map
from napari_hic.plots.by_result import figures_of
from napari_hic.plots.region_figure import plot_region
from napari_hic.plots.scene import scene_of
from napari_hic.plots.zoomable_map import picture_of
from napari_hic.studies.running.piece import Piece

Writer = Callable[[Path], object]


def plots_of(result: Result) -> dict[str, Writer]:
    return {title: partial(save_figure, draw) for title, draw in figures_of(result).items()}


def figures_of_run(entries: Sequence[Entry], piece: Piece | None) -> dict[str, Writer]:
    """What the window would show after the run: the plots, and the map with the results on it."""
    found = {title: write for one in entries for title, write in plots_of(one.value).items()}
    scene, first = scene_of(entries), entries[0]

    def on_map(path: Path, computed: Entry | None) -> None:
        contacts = piece.balanced() if computed is None and piece else computed and computed.value
        assert isinstance(contacts, ContactMap)
        title = computed.name if computed else ", ".join(filter(None, (first.map, first.cell)))
        write_region(path, contacts, entries, contacts.bins.region, title=title)

    maps = {entry.title: partial(on_map, computed=entry) for entry in entries if is_map(entry)}
    if not maps and piece is not None and (scene.outlined or scene.rows):
        title = f"{first.title} on the map" if first.title in found else first.title
        maps = {title: partial(on_map, computed=None)}
    return found | maps


def write_region(
    path: Path,
    contacts: ContactMap,
    entries: Sequence[Entry],
    region: Region,
    *,
    triangle: bool = False,
    **style: Any,
) -> None:
    """A region of a map, with the ``entries``, which belong on it."""
    scene, picture = scene_of(entries, triangle=triangle), picture_of(contacts, MapSource(contacts))
    style |= {"outlines": scene.outlines(region), "track_rows": scene.rows, "triangle": triangle}
    save_figure(lambda figure: plot_region(figure, picture, region, **style), path)
