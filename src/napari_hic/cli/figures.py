"""The figures that the command writes, each as a function of its path."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from napari_hic.io.each_chromosome import Piece
from napari_hic.io.exports.figure import save_figure
from napari_hic.io.in_memory import MapSource
from napari_hic.matrix.normalize import normalize
from napari_hic.model.annotation import Annotation
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.history import Result
from napari_hic.model.names import unused_name
from napari_hic.model.partition import Partition
from napari_hic.model.project import Entry
from napari_hic.model.region import Region, match_chrom
from napari_hic.model.track import Track
from napari_hic.plots import outlines
from napari_hic.plots.by_result import figures_of
from napari_hic.plots.region_figure import plot_region
from napari_hic.plots.tracks import TrackRow
from napari_hic.plots.zoomable_map import picture_of

Writer = Callable[[Path], object]


def plots_of(result: Result) -> dict[str, Writer]:
    return {title: partial(save_figure, draw) for title, draw in figures_of(result).items()}


def figures_of_made(value: Result, piece: Piece, title: str, name: str) -> dict[str, Writer]:
    """A result's plots, and the map itself or the map with the result drawn on it."""
    found, region = plots_of(value), piece.bins.region
    if isinstance(value, ContactMap):
        found[title] = lambda path: write_region(path, value, [], region, title=name)
    elif isinstance(value, Domains | Partition):
        entries = [Entry(title, value)]
        found[title] = lambda path: write_region(
            path, normalize(piece.read()), entries, region, title=name
        )
    return found


def write_region(
    path: Path, contacts: ContactMap, entries: Sequence[Entry], region: Region, **style: Any
) -> None:
    """A region of a map, with those of the ``entries`` that can be drawn on it or under it."""
    colors = outlines.DOMAIN_COLORS
    side: outlines.Side = "upper" if style.get("triangle") else "both"
    drawn: dict[str, outlines.Outlines] = {}
    track_rows = []
    for entry in entries:
        value = entry.value
        if hasattr(value, "bins") and not match_chrom(region.chrom, [value.bins.chrom]):
            continue
        if outlines.has_outlines(value):
            color = colors[len(drawn) % len(colors)]
            drawn[unused_name(entry.name, drawn)] = outlines.outlines_of(value, region, color, side)
            if isinstance(value, Domains) and value.signal:
                track_rows.append(TrackRow(value.signal.name, value.signal, from_zero=False))
        elif isinstance(value, Annotation | Track):
            track_rows.append(TrackRow(entry.name, value))
    picture = picture_of(contacts, MapSource(contacts))
    shown = {"outlines": drawn, "track_rows": track_rows, **style}
    save_figure(lambda figure: plot_region(figure, picture, region, **shown), path)
