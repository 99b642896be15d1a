"""The alluvial diagram: how bins regroup from one scale to the next.

The `alluvial` package makes an artist per ribbon, and takes some 25 times as long for the scales
of one chromosome, which is too slow for a plot that fills in while a sweep runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array

from napari_hic.communities.divisions import Division
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.region import format_length
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.style import community_colors, label_lengths, literal
from napari_hic.plots.tracks.colors import class_colors

_HALF_WIDTH = 0.09
_SHARE_OF_GAPS = 0.12
_WIDEST_GAP = 0.025
_POSITION_BLOCKS = 200
_CURVE = (1 - np.cos(np.linspace(0, np.pi, 16))) / 2
_BLOCK_OPACITY, _RIBBON_OPACITY, _FADED = 1.0, 0.65, 0.25
_UNLABELED_RGB = (0.5, 0.5, 0.5)
_SMALLEST_NAMED_SHARE = 0.05
_MOST_IN_OWN_COLORS = 8


@dataclass(frozen=True, eq=False)
class _Column:
    """Per drawn bin: its block (numbered from the top), the block's top in bp, and its look."""

    block: IntArray
    top: FloatArray
    rgb: FloatArray
    solid: BoolArray
    bin_height: float


def plot_alluvial(
    axes: Axes,
    sweep: Sweep,
    settings: Sequence[Setting] | None = None,
    division: Division | None = None,
    known: object = None,
) -> Hotspots:
    """Position, then the communities of each setting, then those of a known ``division``.

    Communities are ordered and colored by their mean position, or if few, colored as on the map.
    Bins outside the cores are faded. By default the settings are the sweep's `Sweep.highlights`,
    from small to large. Classes have the colors of their track, if ``known`` is their annotation.
    """
    settings = sweep.highlights() if settings is None else settings
    if division is not None and division.bins != sweep.bins:
        raise HicError(f"{division.name} is of {division.bins}, but the sweep is of {sweep.bins}.")
    bins, drawn = sweep.bins, np.flatnonzero(sweep.settings[0].labels >= 0)
    columns = [_position_column(bins, drawn)]
    titles = ["Position"]
    for setting in settings:
        columns.append(_stack(bins, drawn, setting.labels[drawn], setting.core_labels[drawn] >= 0))
        titles.append(f"{format_length(setting.effective_size)}\nα {setting.alpha:g}")
    if division is not None:
        labels = division.labels[drawn]
        columns.append(_stack(bins, drawn, labels, labels >= 0))
        if division.classes:
            named = class_colors(division.classes, known)
            rgb = to_rgba_array([named[name] for name in division.classes])[:, :3]
            columns[-1] = replace(columns[-1], rgb=np.vstack((rgb, _UNLABELED_RGB))[labels])
        titles.append(literal(division.name))
        _name_classes(axes, len(columns) - 1, columns[-1], labels, division.classes)

    for x, (left, right) in enumerate(pairwise(columns)):
        into_classes = division is not None and bool(division.classes) and right is columns[-1]
        _draw_ribbons(axes, x, left, right, None if into_classes else drawn / len(bins))
    middles = [_draw_blocks(axes, x, column) for x, column in enumerate(columns)]
    axes.set_xticks(range(len(titles)), titles, fontsize="small")
    axes.set(xlim=(-_HALF_WIDTH, len(columns) - 1 + _HALF_WIDTH), ylim=(bins.end, bins.start))
    axes.set_ylabel(literal(bins.chrom))
    axes.tick_params(axis="x", length=0)
    axes.spines[:].set_visible(False)
    label_lengths(axes.yaxis)

    spots = [(x, y, setting) for x, setting in enumerate(settings, 1) for y in middles[x]]
    xy = np.array([spot[:2] for spot in spots]).reshape(-1, 2)
    owners = [spot[2] for spot in spots]
    return Hotspots(axes, xy, [owner.summary for owner in owners], owners, radius_pixels=40)


def _position_column(bins: Bins, drawn: IntArray) -> _Column:
    """Short runs of bins, each at its place on the chromosome."""
    piece = drawn * _POSITION_BLOCKS // len(bins)
    starts_block = (np.diff(drawn, prepend=-2) > 1) | (np.diff(piece, prepend=-1) > 0)
    block = np.cumsum(starts_block) - 1
    first = drawn[starts_block][block]
    top = bins.position(first).astype(float)
    return _Column(block, top, _color(first / len(bins)), np.ones(len(drawn), bool), bins.bin_size)


def _stack(bins: Bins, drawn: IntArray, labels: IntArray, solid: BoolArray) -> _Column:
    """Communities from top to bottom, each as a solid block over a faded one."""
    community = np.unique(labels, return_inverse=True)[1]
    means = np.bincount(community, drawn) / np.bincount(community)
    means[community[labels < 0]] = np.inf
    rank = np.argsort(np.argsort(means, kind="stable"))[community]
    _, block, sizes = np.unique(2 * rank + ~solid, return_inverse=True, return_counts=True)
    gap = min(_SHARE_OF_GAPS / max(len(means) - 1, 1), _WIDEST_GAP)
    filled = 1 - gap * (len(means) - 1)
    top = filled * (np.cumsum(sizes) - sizes)[block] / len(drawn) + gap * rank
    rgb = _color(means[community] / len(bins))
    if labels.max() < _MOST_IN_OWN_COLORS:  # Large ones are scattered, so their means are alike.
        rgb = community_colors(labels)[:, :3]
    rgb = np.where((labels < 0)[:, None], _UNLABELED_RGB, rgb)
    length = bins.end - bins.start
    return _Column(block, bins.start + top * length, rgb, solid, filled * length / len(drawn))


def _color(share_of_chromosome: FloatArray) -> FloatArray:
    # The ends of the map are too dark to see on a dark background.
    return np.asarray(colormaps["turbo"](0.08 + 0.84 * np.minimum(share_of_chromosome, 1))[:, :3])


def _draw_blocks(axes: Axes, x: int, column: _Column) -> FloatArray:
    """Draw a column, and return the height of each block's middle."""
    _, first, sizes = np.unique(column.block, return_index=True, return_counts=True)
    top, height = column.top[first], sizes * column.bin_height
    opacity = np.where(column.solid[first], _BLOCK_OPACITY, _FADED)
    xs = np.array([x - _HALF_WIDTH, x + _HALF_WIDTH])
    _fill(axes, xs, top[:, None], (top + height)[:, None], column.rgb[first], opacity)
    return np.asarray(top + height / 2)


def _draw_ribbons(
    axes: Axes, x: int, left: _Column, right: _Column, shares: FloatArray | None
) -> None:
    """A ribbon for each pair of blocks that share bins.

    It is colored by the mean of those bins' ``shares`` of the chromosome, or else as its right end.
    """
    pairs = left.block * (right.block.max() + 1) + right.block
    _, first, ribbon, sizes = np.unique(pairs, True, True, True)
    starts, ends = (
        _ribbon_edges(left, right, first, sizes),
        _ribbon_edges(right, left, first, sizes),
    )
    top, bottom = starts[..., None] + (ends - starts)[..., None] * _CURVE
    xs = np.linspace(x + _HALF_WIDTH, x + 1 - _HALF_WIDTH, len(_CURVE))
    rgb = right.rgb[first] if shares is None else _color(np.bincount(ribbon, shares) / sizes)
    opacity = _RIBBON_OPACITY * np.where(left.solid[first] & right.solid[first], 1, _FADED)
    _fill(axes, xs, top, bottom, rgb, opacity)


def _ribbon_edges(column: _Column, other: _Column, first: IntArray, sizes: IntArray) -> FloatArray:
    """The top and bottom of each ribbon at ``column``, where they leave a block uncrossed."""
    block = column.block[first]
    order = np.lexsort((other.block[first], block))
    above = np.empty_like(sizes)
    above[order] = np.cumsum(sizes[order]) - sizes[order]
    block_sizes = np.bincount(column.block)
    within = above - (np.cumsum(block_sizes) - block_sizes)[block]
    return np.asarray(column.top[first] + np.array([within, within + sizes]) * column.bin_height)


def _fill(
    axes: Axes,
    xs: FloatArray,
    top: FloatArray,
    bottom: FloatArray,
    rgb: FloatArray,
    opacity: FloatArray,
) -> None:
    """Bands between two curves each, as one artist: an artist per band is too slow to draw."""
    shape = (len(rgb), len(xs))
    ys = np.hstack([np.broadcast_to(top, shape), np.broadcast_to(bottom, shape)[:, ::-1]])
    outlines: Any = np.dstack(np.broadcast_arrays(np.append(xs, xs[::-1]), ys))
    colors: Any = np.column_stack([rgb, opacity])
    axes.add_collection(PolyCollection(outlines, facecolors=colors, linewidths=0), autolim=False)


def _name_classes(
    axes: Axes, x: int, column: _Column, labels: IntArray, classes: Sequence[str]
) -> None:
    for label, name in enumerate(classes):
        members = np.flatnonzero(labels == label)
        if len(members) >= _SMALLEST_NAMED_SHARE * len(labels):
            middle = column.top[members[0]] + len(members) * column.bin_height / 2
            axes.text(x + 1.3 * _HALF_WIDTH, middle, literal(name), va="center", fontsize="small")
