"""Giving a finished figure the colors of a window.

matplotlib's own way to do that is its global settings, which the console and other plugins share.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

_COLORS = {
    Text: ("color",),
    Line2D: ("color", "markerfacecolor", "markeredgecolor"),
    Patch: ("facecolor", "edgecolor"),
    Collection: ("facecolor", "edgecolor"),
}


class Theme(NamedTuple):
    paper: str
    ink: str


def recolor(figure: Figure, theme: Theme) -> None:
    """Backgrounds become ``paper``, and all that has the usual color of text becomes ``ink``."""
    usual = to_rgb(rcParams["text.color"])
    for kind, names in _COLORS.items():
        for artist in figure.findobj(kind):
            for name in names:
                _replace(artist, name, usual, theme.ink)
    figure.set_facecolor(theme.paper)
    for axes in figure.findobj(Axes):
        axes.set_facecolor(theme.paper)
        axes.tick_params(which="both", colors=theme.ink)  # For ticks that are made while drawing.
    for backdrop in filter(None, (text.get_bbox_patch() for text in figure.findobj(Text))):
        backdrop.set_facecolor(theme.paper)
    for legend in figure.findobj(Legend):
        legend.get_frame().set_facecolor(theme.paper)


def _replace(artist: Any, name: str, old: tuple[float, ...], new: str) -> None:
    colors = to_rgba_array(getp(artist, name))
    is_old = (colors[:, :3] == old).all(axis=1) & (colors[:, 3] > 0)
    if is_old.any():
        colors = np.array(colors)
        colors[is_old, :3] = to_rgb(new)
        artist.set(**{name: colors if isinstance(artist, Collection) else tuple(colors[0])})
