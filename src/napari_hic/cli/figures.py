"""The figures that the command writes, each as a function of its path."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from napari_hic.io.exports.figure import save_figure
from napari_hic.io.figures.view import Choices, view_of
from napari_hic.io.opening_maps import computed_map
from napari_hic.model.work.identity import is_map
from napari_hic.model.work.project import Entry
from napari_hic.plots.by_result import figures_of
from napari_hic.plots.layout.short_names import short_name
from napari_hic.plots.region_figure import draw_view
from napari_hic.plots.region_view import RegionView
from napari_hic.plots.scene import scene_of
from napari_hic.studies.running.piece import AS_STORED, Piece

Writer = Callable[[Path], object]


def plots_of(entry: Entry, entries: Sequence[Entry]) -> dict[str, Writer]:
    drawings = figures_of(entry.value, [other.value for other in entries])
    return {title: partial(save_figure, draw) for title, draw in drawings.items()}


def figures_of_run(entries: Sequence[Entry], piece: Piece | None) -> dict[str, Writer]:
    """What the window would show after the run: the plots, and the map with the results on it."""
    found = {title: write for one in entries for title, write in plots_of(one, entries).items()}
    scene, first = scene_of(entries), entries[0]

    def on_map(path: Path, computed: Entry | None) -> None:
        shown, name = piece, ", ".join(filter(None, (short_name(first.map), first.cell)))
        if computed is not None:
            opened, name = computed_map(computed), computed.name
            shown = Piece(opened, opened.bins(None, None), normalization=AS_STORED)
        assert shown is not None
        region = shown.bins.region
        write_view(path, view_of({name: shown}, entries, region, region, Choices()))

    maps = {entry.title: partial(on_map, computed=entry) for entry in entries if is_map(entry)}
    if not maps and piece is not None and (scene.outlined or scene.rows):
        title = f"{first.title} on the map" if first.title in found else first.title
        maps = {title: partial(on_map, computed=None)}
    return found | maps


def write_view(path: Path, view: RegionView, **layout: Any) -> None:
    """``layout`` is for `draw_view`."""
    save_figure(lambda figure: draw_view(figure, view, **layout), path)
