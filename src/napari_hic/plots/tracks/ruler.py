"""The ruler under the map in the window."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from napari_hic.model.region import Region
from napari_hic.plots.layout.page import unit_for

_PIXELS_PER_TICK = 70


def draw_ruler(
    axes: Axes, start: float, end: float, extent: Region, margin_pixels: int = 0
) -> None:
    """Make the x axis run from ``start`` to ``end``, with positions marked along ``extent``."""
    unit, name = unit_for(end - start)
    axes.set_xlim(start, end)
    ticks = max(2, int(axes.bbox.width * 100 / axes.figure.dpi / _PIXELS_PER_TICK))
    positions = MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True).tick_values(start, end)
    room = (end - start) * margin_pixels / axes.bbox.width
    first, last = max(start + room, extent.start), min(end - room, extent.end)
    axes.set_xticks([at for at in positions if first <= at <= last])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda at, _: f"{at / unit:,.10g} {name}"))
