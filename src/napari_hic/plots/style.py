"""What the plots share: colors, genomic axes and literal text.

Plots draw their guides in the color of text from ``rcParams``, which `recolor` then finds.
"""

from collections.abc import Iterable
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.partition import COMMUNITY_COLORS
from napari_hic.model.region import format_length

_COMMUNITY_COLORS = to_rgba_array(COMMUNITY_COLORS)
_CONDITION_COLORS = ("#8a93a0", "#e8892b", "#a66bdb", "#1fa3a3", "#d6453d", "#b5a617", "#e07b91")
_NARROW_INCHES = 6


def literal(text: str) -> str:
    """A user's text, safe to put in a label: matplotlib would read ``$...$`` as a formula."""
    return text.replace("$", r"\$")


def community_colors(labels: IntArray) -> FloatArray:
    """RGBA per label. Labels that are close get different colors."""
    return np.asarray(_COMMUNITY_COLORS[np.asarray(labels) % len(_COMMUNITY_COLORS)])


def condition_colors(conditions: Iterable[str]) -> dict[str, str]:
    """By condition, in their order. The first, which is the reference, is gray."""
    return dict(zip(dict.fromkeys(conditions), cycle(_CONDITION_COLORS)))


def is_narrow(figure: Figure | SubFigure) -> bool:
    """Whether it is like the panel beside the map, which has no room for legends at its side."""
    return bool(figure.bbox.width / figure.dpi < _NARROW_INCHES)


def label_lengths(axis: Axis) -> None:
    """Make an axis of base pairs read as kb and Mb."""
    if axis is axis.axes.xaxis and axis.get_scale() == "linear" and is_narrow(axis.axes.figure):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda length, _: format_length(length)))


def color_bar(axes: Axes, scale: ScalarMappable, label: str) -> None:
    # Inside the axes' own space, the bar goes when the axes are cleared for the next result.
    bar = axes.figure.colorbar(scale, cax=axes.inset_axes((1.02, 0, 0.025, 1)), label=label)
    bar.ax.ticklabel_format(useOffset=False)
