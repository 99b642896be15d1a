"""A view of a map with its outlines, tracks, rulers and color bar: a figure for a paper."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D

from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, format_length
from napari_hic.plots.color_scale import MASKED_COLOR
from napari_hic.plots.layout.lettering import LINE, shortened, text_height, text_width, wrapped
from napari_hic.plots.layout.page import (
    EDGE,
    GAP,
    HAIRLINE,
    TICK,
    Page,
    Ticks,
    chromosome_ticks,
    position_ticks,
    set_ticks,
    unit_for,
    widest,
)
from napari_hic.plots.outlines import WEAK_BELOW, Outlines
from napari_hic.plots.region_view import MapPanel, RegionView
from napari_hic.plots.style import community_colors, literal
from napari_hic.plots.tracks import draw_track_rows
from napari_hic.plots.tracks.sheet import Look, Sheet
from napari_hic.plots.tracks.stack import printed_heights
from napari_hic.plots.zoomable_map import PairPicture

_DASHED = f"Confidence < {WEAK_BELOW:g}"
# In points.
_OUTLINE, _DASH, _BAR_WIDTH, _WIDEST_BAR_LABEL, _TRACK_AXIS = 0.7, 1.8, 4.0, 170.0, 24.0
_LOWEST_MAP, _LOWEST_TRIANGLE, _GRAIN = 30.0, 56.0, 0.4
_LETTERS_UNBROKEN = 18
_BAR_LENGTH = 15  # In multiples of the size of the text.
# As shares of the map's width.
_TALLEST_MAP, _FLATTEST_TRIANGLE = 1.3, 0.27
# From (column, row) to the position midway between them and their distance.
_LAID_FLAT = Affine2D.from_values(0.5, 1, 0.5, -1, 0, 0)


def labels_of(view: RegionView) -> list[str]:
    """The texts of a view's figure that ``labels`` can replace, each once."""
    names = [name for panel in view.panels for name in panel.names]
    rows = [row.name for row in view.track_rows]
    return list(dict.fromkeys(filter(None, (*names, *_keys(view), view.scale.label, *rows))))


def draw_view(
    figure: Figure, view: RegionView, *, width_mm: float = 183, labels: Mapping[str, str] = {}
) -> None:
    """Draw on an empty ``figure``, which becomes ``width_mm`` wide and as high as it needs.

    ``labels`` has the user's own text for any of `labels_of`. An empty one leaves the text out.
    The first Axes hold the panels, in order.
    """

    def say(text: str) -> str:
        return labels.get(text, text)

    page = Page(figure, width_mm)
    _set_margins(page, view)
    page.add_line(say(view.title), is_title=True)
    bar_box = _add_keys(page, view, say)
    height = _map_height(view, page.room)
    tops: list[float] = []
    for panel in view.panels:
        page.top += GAP * bool(tops)
        name = "" if _has_halves(panel) else " / ".join(filter(None, map(say, panel.names)))
        page.add_line(name := name * (name != say(view.title)))
        page.top += 0 if name else page.small / 2  # For the topmost tick's label.
        tops.append(page.top)
        ruled = page.add_axes(height)
        _draw_panel(ruled, view, panel, page.room)
        set_ticks(ruled.yaxis, _y_ticks(page, view, height))
        if _has_halves(panel):
            _name_halves(page, ruled, panel, say)
    _label_y_axis(page, view, tops[0], height)

    rows = [replace(row, name=say(row.name)) for row in view.track_rows]
    columns, look = view.columns, Look(page.points, page.small, _GRAIN, snaps=False)
    scale = (columns.end - columns.start) / page.room
    blank = Sheet(
        _on_the_map(view), columns.start, columns.end, scale, look, "black", view.marked, 1
    )
    if heights := printed_heights(rows, blank):
        page.top += GAP
        ruled = page.add_axes(sum(heights))
        ruled.set_facecolor("none")
        ruled.spines[["top", "left", "right"]].set_visible(False)
    _add_ruler(page, ruled, view)
    _draw_color_bar(page, view, bar_box)
    page.finish()
    if rows:
        draw_track_rows(ruled, rows, blank.region, marked=view.marked, look=look, heights=heights)


def _on_the_map(view: RegionView) -> Region:
    columns, extent = view.columns, view.panels[0].picture.columns
    return Region(columns.chrom, max(columns.start, extent.start), min(columns.end, extent.end))


def _has_halves(panel: MapPanel) -> bool:
    is_ratio = isinstance(panel.picture, PairPicture) and panel.picture.ratio
    return len(panel.names) == 2 and not is_ratio


def _is_mirrored(view: RegionView) -> bool:
    """Whether a triangle has a second one hanging below it."""
    return bool(view.depth) and any(map(_has_halves, view.panels))


def _map_height(view: RegionView, width: float) -> float:
    """Shallow triangles are stretched, so that their domains can be told apart."""
    span = view.columns.end - view.columns.start
    if not view.depth:
        true_shape = width * (view.rows.end - view.rows.start) / span
        return min(max(true_shape, _LOWEST_MAP), _TALLEST_MAP * width)
    share = min(max(view.depth / 2 / span, _FLATTEST_TRIANGLE), _TALLEST_MAP / 2)
    return max(share * width, _LOWEST_TRIANGLE) * (1 + _is_mirrored(view))


def _set_margins(page: Page, view: RegionView) -> None:
    """Leave room for the y axes, and for half of a label at the right end."""
    labeled = _x_ticks(page, view), view.scale.ticks()
    page.right -= max(widest(ticks, page.small) for ticks in labeled) / 2
    for _ in range(2):  # The margin makes the map lower, which may change its ticks.
        needed = _y_axis_width(page, view, _map_height(view, page.room))
        page.left = max(page.left, EDGE + max(needed, _TRACK_AXIS * bool(view.track_rows)))


def _add_keys(page: Page, view: RegionView, say: Callable[[str], str]) -> tuple[float, ...]:
    """The legend, and beside or below it the color bar's label. Returns the place for the bar."""
    keys = [(key, say(name)) for name, key in _keys(view).items() if say(name)]
    label = wrapped(say(view.scale.label), page.points, min(page.room, _WIDEST_BAR_LABEL))
    overhang = widest(view.scale.ticks(), page.small) / 2
    length = _BAR_LENGTH * page.points
    wide = max(length + overhang, text_width(label, page.points))
    top, left = page.top, page.right - wide
    needed = page.legend_width([name[:_LETTERS_UNBROKEN] for _, name in keys]) if keys else 0
    if keys and needed < left - page.left - 2 * GAP:
        page.add_legend(keys, left - 2 * GAP)
    elif keys:
        page.add_legend(keys, page.right)
        top = page.top
    middle = page.right - max(length, text_width(label, page.points)) / 2
    page.text(middle, top, label, ha="center")
    top += text_height(label, page.points) + 1
    page.top = max(page.top, top + _BAR_WIDTH + TICK + 2 + LINE * page.small)
    return middle - length / 2, top, length, _BAR_WIDTH


def _draw_panel(axes: Axes, view: RegionView, panel: MapPanel, width: float) -> None:
    rows, columns, scale, size = view.rows, view.columns, view.scale, view.bin_size
    if view.depth:
        # The corners above a triangle's base hold contacts with what lies beyond its ends.
        beyond = view.depth // 2
        rows = columns = Region(columns.chrom, columns.start - beyond, columns.end + beyond)
    if (window := panel.picture.window(rows, columns, size)) is None:
        raise HicError(f"The map has nothing to draw in {view.columns}.")
    placed = _LAID_FLAT + axes.transData if view.depth else axes.transData
    top, left = (bins.start for bins in window)
    axes.imshow(
        scale.shown(panel.picture.values(*window)),
        cmap=scale.colormap(view.colormap).with_extremes(bad=MASKED_COLOR),
        vmin=scale.low,
        vmax=scale.high,
        extent=(left, left + len(window[1]) * size, top + len(window[0]) * size, top),
        transform=placed,
        interpolation="nearest",
        origin="upper",
        aspect="auto",
    )
    dash_bp = _DASH * (view.columns.end - view.columns.start) / width
    for drawn in reversed(list(panel.outlines.values())):  # The legend's first lies on top.
        in_view = _in_view(drawn, view)
        if view.depth and not _has_halves(panel):
            in_view = replace(in_view, side="upper")
        # Laid flat, a side is foreshortened, and then stretched with the map.
        slope = _map_height(view, width) * dash_bp / _DASH / (view.depth or np.inf)
        longer = np.hypot(0.5, slope / (1 + _is_mirrored(view))) if view.depth else 1
        lines, colors = in_view.pieces(dash_bp / longer)
        shapes = LineCollection(
            [line[:, ::-1] for line in lines], colors=colors, linewidths=_OUTLINE, transform=placed
        )
        if not drawn.color:  # Some communities have colors that the map has too.
            shapes.set_path_effects([withStroke(linewidth=2 * _OUTLINE, foreground="white")])
        axes.add_collection(shapes, autolim=False)
    for border in view.borders[1:]:
        for draw_line in (axes.axvline, axes.axhline)[: 1 if view.depth else 2]:
            draw_line(border.start, color="#404040", linewidth=0.3)
    axes.set_xlim(view.columns.start, view.columns.end)
    if view.depth:
        axes.set_ylim(-view.depth * _is_mirrored(view), view.depth)
    else:
        axes.set_ylim(view.rows.end, view.rows.start)


def _in_view(outlines: Outlines, view: RegionView) -> Outlines:
    near = outlines.near(view.columns.start, view.columns.end)
    return outlines[near if view.depth else near & outlines.near(view.rows.start, view.rows.end)]


def _keys(view: RegionView) -> dict[str, Any]:
    """The legend's lines by their names, for what is in view."""

    def line(color: Any, **look: Any) -> Line2D:
        return Line2D([], [], color=color, linewidth=1.5 * _OUTLINE, solid_capstyle="butt", **look)

    keys: dict[str, Any] = {}
    shown = [(n, _in_view(o, view)) for panel in view.panels for n, o in panel.outlines.items()]
    for name, drawn in shown:
        if len(drawn):
            many = tuple(map(line, community_colors(np.arange(3))))
            keys[name] = line(drawn.color) if drawn.color else many
    if unsure := {one.color for _, one in shown if one.weak is not None and one.weak.any()}:
        keys[_DASHED] = line(unsure.pop() if len(unsure) == 1 else "#404040", dashes=(2, 1.6))
    return keys


def _name_halves(page: Page, axes: Axes, panel: MapPanel, say: Callable[[str], str]) -> None:
    for name, corner, sign in zip(map(say, panel.names), (1, 0), (-1, 1), strict=True):
        axes.annotate(
            literal(wrapped(name, page.points, 0.45 * page.room)),
            (corner, corner),
            (sign * GAP, sign * GAP),
            xycoords="axes fraction",
            textcoords="offset points",
            ha=("left", "right")[corner],
            va=("bottom", "top")[corner],
            size=page.points,
            bbox={"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1.2},
        )


def _y_ticks(page: Page, view: RegionView, height: float) -> Ticks:
    if view.depth:
        reach, halves = Region("", 0, view.depth), 1 + _is_mirrored(view)
        ticks = position_ticks(reach, reach, height / halves, 0.8 * page.small)
        return {sign * at: text for at, text in ticks.items() for sign in (1, -1)[:halves]}
    if view.borders:
        return chromosome_ticks(view.rows, view.borders, height, page.small)
    return position_ticks(view.rows, view.panels[0].picture.rows, height, page.small)


def _label_y_axis(page: Page, view: RegionView, top: float, height: float) -> None:
    text = f"Distance ({unit_for(view.depth)[1]})" if view.depth else _axis_name(view, view.rows)
    text = shortened(text, page.points, max(page.top - top, _LOWEST_TRIANGLE))
    x = page.left - _y_axis_width(page, view, height)
    page.text(x, (top + page.top) / 2, text, rotation=90, ha="left", va="center")


def _y_axis_width(page: Page, view: RegionView, height: float) -> float:
    return LINE * page.points + 1 + widest(_y_ticks(page, view, height), page.small) + TICK + 1.5


def _axis_name(view: RegionView, side: Region) -> str:
    if view.borders:
        return "Chromosome"
    name = f"chr{side.chrom}" if side.chrom.isdecimal() or len(side.chrom) == 1 else side.chrom
    return f"{name} ({unit_for(side.end - side.start)[1]})"


def _x_ticks(page: Page, view: RegionView) -> Ticks:
    if view.borders:
        return chromosome_ticks(view.columns, view.borders, page.room, page.small)
    return position_ticks(view.columns, _on_the_map(view), page.room, page.small)


def _add_ruler(page: Page, axes: Axes, view: RegionView) -> None:
    set_ticks(axes.xaxis, _x_ticks(page, view))
    axes.set_xlim(view.columns.start, view.columns.end)
    page.top += TICK + 2 + LINE * page.small
    name = f"{_axis_name(view, view.columns)}, {format_length(view.bin_size)} bins"
    page.add_line(name, centered=True)


def _draw_color_bar(page: Page, view: RegionView, box: tuple[float, ...]) -> None:
    axes, ticks = page.axes_at(*box), view.scale.ticks()
    bar = Colorbar(axes, page.figure.axes[0].images[0], orientation="horizontal")
    axes.spines["outline"].set_linewidth(HAIRLINE)
    share = np.diff(sorted(ticks)).min(initial=np.inf) / (view.scale.high - view.scale.low)
    kept = sorted(ticks)[:: int((widest(ticks, page.small) + 1) / (share * box[2])) + 1]
    bar.set_ticks(kept, labels=[ticks[at] for at in kept])
