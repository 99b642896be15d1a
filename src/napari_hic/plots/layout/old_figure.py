"""A region of a map with its outlines, tracks, axes and color bar: a figure for a paper."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, format_length
from napari_hic.plots.color_scale import MASKED_COLOR, ColorScale
from napari_hic.plots.outlines import Outlines
from napari_hic.plots.style import literal
from napari_hic.plots.tracks import TrackRow, draw_ruler, draw_track_rows
from napari_hic.plots.zoomable_map import Picture

_MOST_BINS_ACROSS = 2000
# In inches. The whole is as wide as a journal's two columns.
_LEFT, _MAP, _RIGHT, _TOP, _ROW, _BOTTOM = 1.0, 5.1, 1.0, 0.45, 0.5, 0.5
_TRIANGLE_HEIGHT = 0.35


def plot_region(
    figure: Figure,
    picture: Picture,
    rows: Region,
    columns: Region | None = None,
    *,
    title: str = "",
    scale: ColorScale | None = None,
    colormap: str = "fall",
    triangle: bool = False,
    both_halves: bool = False,
    outlines: Mapping[str, Outlines] | None = None,
    track_rows: Sequence[TrackRow] = (),
) -> None:
    """Draw on an empty ``figure``, whose size is set to fit.

    ``triangle`` lays the diagonal flat, and ``both_halves`` then keeps what lies below it.
    """
    columns, scale = columns or rows, scale or picture.scale
    width_bp = columns.end - columns.start
    size = picture.size_for(max(width_bp, rows.end - rows.start) / _MOST_BINS_ACROSS)
    reach = int(_TRIANGLE_HEIGHT * width_bp)
    # The corners above a triangle's base hold contacts with what lies beyond its ends.
    wider = Region(columns.chrom, columns.start - reach, columns.end + reach)
    if (window := picture.window(*((wider, wider) if triangle else (rows, columns)), size)) is None:
        raise HicError(f"The map has nothing to draw in {rows}.")
    y_limits = (reach * both_halves, -reach) if triangle else (rows.end, rows.start)
    map_inches = min(_MAP * (y_limits[0] - y_limits[1]) / width_bp, 1.5 * _MAP)
    axes, row_axes, bar_axes = _lay_out(figure, map_inches, len(track_rows))

    # Positions are (column, row) here. The triangle turns them as the window does.
    turn = Affine2D.from_values(0.5, -0.5, 0.5, 0.5, 0, 0) if triangle else Affine2D()
    top, left = (bins.start for bins in window)
    image = axes.imshow(
        scale.shown(picture.values(*window)),
        cmap=scale.colormap(colormap).with_extremes(bad=MASKED_COLOR),
        vmin=scale.low,
        vmax=scale.high,
        extent=(left, left + len(window[1]) * size, top + len(window[0]) * size, top),
        transform=turn + axes.transData,
        interpolation="nearest",
        aspect="auto",
    )
    for drawn in (outlines or {}).values():
        corners = [box[:, ::-1] for box in drawn.vertices()]
        lines = [box if len(box) == 3 else np.vstack((box, box[:1])) for box in corners]
        for shapes in (
            PolyCollection(corners, facecolors=drawn.faces, linewidths=0),
            LineCollection(lines, colors=drawn.edges, linewidths=1),
        ):
            shapes.set_transform(turn + axes.transData)
            axes.add_collection(shapes, autolim=False)

    _legend(axes, outlines or {})
    axes.set_ylim(*y_limits)
    axes.set_title(literal(f"{title}\n{columns} at {format_length(size)}".strip()), size="small")
    for ruled in (axes, row_axes):
        draw_ruler(ruled, columns.start, columns.end, columns)
    axes.set_xticks([])
    if triangle:
        axes.set_axis_off()
    else:
        axes.yaxis.set_major_formatter(row_axes.xaxis.get_major_formatter())
        axes.set_ylabel(literal(rows.chrom))
    draw_track_rows(row_axes, track_rows, columns)
    row_axes.set_xlabel(literal(columns.chrom))
    row_axes.spines[["top", "left", "right"]].set_visible(False)
    _color_bar(bar_axes, image, scale)


def _lay_out(figure: Figure, map_inches: float, track_rows: int) -> tuple[Axes, Axes, Axes]:
    row_inches = _ROW * track_rows + 0.001
    width, height = _LEFT + _MAP + _RIGHT, _TOP + map_inches + row_inches + _BOTTOM
    figure.set_size_inches(width, height)
    figure.set_layout_engine("none")

    def axes_at(left: float, bottom: float, wide: float, tall: float) -> Axes:
        return figure.add_axes((left / width, bottom / height, wide / width, tall / height))

    floor, bar_inches = _BOTTOM + row_inches, min(map_inches, 2)
    return (
        axes_at(_LEFT, floor, _MAP, map_inches),
        axes_at(_LEFT, _BOTTOM, _MAP, row_inches),
        axes_at(_LEFT + _MAP + 0.1, floor + map_inches - bar_inches, 0.12, bar_inches),
    )


def _legend(axes: Axes, outlines: Mapping[str, Outlines]) -> None:
    named = {literal(name): drawn.color for name, drawn in outlines.items() if drawn.color}
    if len(named) > 1:
        keys = [Line2D([], [], color=color) for color in named.values()]
        axes.legend(keys, named, loc="upper right", fontsize="x-small", framealpha=0.9)


def _color_bar(axes: Axes, image: AxesImage, scale: ColorScale) -> None:
    bar, ticks = Colorbar(axes, image), scale.ticks()
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
    bar.set_label(literal(scale.label), size="small")
