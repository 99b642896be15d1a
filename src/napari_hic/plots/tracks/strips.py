"""Rows of colored stretches: communities, compartments, and a file's classes or intervals."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

from napari_hic.model.annotation import Annotation
from napari_hic.model.partition import Partition
from napari_hic.plots.outlines import FRINGE_ALPHA, fringes_of
from napari_hic.plots.style import community_colors
from napari_hic.plots.tracks.colors import ROW_COLORS, class_colors, classes_of
from napari_hic.plots.tracks.row import TrackRow
from napari_hic.plots.tracks.sheet import Sheet
from napari_hic.plots.tracks.signals import draw_density

_THINNEST = 3.0
_MOST_COMMUNITIES_NAMED = 6


def draw_strip(sheet: Sheet, row: TrackRow, top: float, bottom: float) -> float:
    """Returns where the strip begins, below its name and legend."""
    if isinstance(row.content, Partition):
        return _draw_partition(sheet, row, row.content, top, bottom)
    assert isinstance(row.content, Annotation)
    rows, classes = row.content.within(sheet.region), classes_of(row.content)
    starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
    colors, keys = np.full(len(rows), row.color or ROW_COLORS[0], object), {}
    grains = (sheet.region.end - sheet.region.start) / sheet.grain_bp
    if classes and not row.color:
        colors, in_view = rows["name"].map(classes).fillna("").to_numpy(), set(rows["name"])
        keys = {name: color for name, color in classes.items() if name in in_view}
        if len(rows) > grains:
            # Widening each to be seen would let the last class cover the others.
            edges = np.linspace(sheet.region.start, sheet.region.end, int(grains) + 1)
            at = np.maximum(np.searchsorted(starts, edges[:-1], "right") - 1, 0)
            is_covered = (starts[at] <= edges[:-1]) & (edges[:-1] < ends[at])
            starts, ends, colors = edges[:-1], edges[1:], np.where(is_covered, colors[at], "")
    elif len(rows) > grains:
        draw_density(sheet, row, top, bottom)
        return top
    elif "color" in rows and not row.color:
        colors = rows["color"].fillna(ROW_COLORS[0]).to_numpy()
    top = min(sheet.heading(top, bottom - _THINNEST, row.name, keys=keys), bottom - _THINNEST)
    for color in sorted(set(colors) - {""}):
        sheet.bars(starts[colors == color], ends[colors == color], top, bottom, color)
    return top


def _draw_partition(
    sheet: Sheet, row: TrackRow, cores: Partition, top: float, bottom: float
) -> float:
    whole, span = row.whole or cores.whole, cores.bins.span(sheet.region.start, sheet.region.end)
    fringes = fringes_of(cores, whole)
    count = max(whole.labels.max(initial=0), cores.labels.max(initial=0)) + 1
    colors = community_colors(np.arange(count))
    names = [str(label) for label in range(count)] if count <= _MOST_COMMUNITIES_NAMED else []
    if plain := row.color or cores.color:
        colors[:], names = to_rgba(plain), []
    elif cores.classes and row.whole is None:
        names = list(cores.classes)
        colors = np.array([to_rgba(class_colors(names)[name]) for name in names])
    in_view = np.unique(whole.labels[span])
    keys: dict[str, Any] = {
        name: tuple(colors[label]) for label, name in enumerate(names) if label in in_view
    }
    if row.whole is None and (fringes.labels[span] >= 0).any():
        keys["pale: fringe"] = to_rgba(tuple(colors[in_view[in_view >= 0][0]]), FRINGE_ALPHA)
    top = min(sheet.heading(top, bottom - _THINNEST, row.name, keys=keys), bottom - _THINNEST)
    distinct, color_of = np.unique(colors, axis=0, return_inverse=True)
    for part, alpha in ((fringes, FRINGE_ALPHA), (cores, 1)):
        firsts, stops, labels = part.runs()
        near = (stops > span.start) & (firsts < span.stop)
        for at in np.unique(color_of[labels[near]]):
            own = near & (color_of[labels] == at)
            starts, ends = cores.bins.position(firsts[own]), cores.bins.position(stops[own])
            sheet.bars(starts, ends, top, bottom, tuple(distinct[at]), alpha)
    return top
