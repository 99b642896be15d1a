"""A page of a given width, filled from the top down. Lengths are in points."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend_handler import HandlerTuple
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, ScaledTranslation

from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.plots.layout.lettering import BOLD, text_height, text_width, wrapped
from napari_hic.plots.style import literal

NARROWEST_MM, WIDEST_MM = 50, 1200
EDGE, GAP, TICK, HAIRLINE = 2.0, 3.0, 2.0, 0.5
_TWO_COLUMNS_FROM_MM = 120
_KEY_LENGTH = 2.2  # In multiples of the size of the text, as are the two below.
_KEY_PAD, _KEY_SPACING = 0.5, 1.2

Ticks = Mapping[float, str]


class Page:
    """``top`` is how far down it is filled. What is added lies between ``left`` and ``right``."""

    def __init__(self, figure: Figure, width_mm: float) -> None:
        if not NARROWEST_MM <= width_mm <= WIDEST_MM:
            raise HicError(f"The width must be {NARROWEST_MM} to {WIDEST_MM} mm, not {width_mm:g}.")
        figure.set_layout_engine("none")
        self.figure, self.width = figure, width_mm / 25.4 * 72
        self.points = 7.0 if width_mm >= _TWO_COLUMNS_FROM_MM else 6.0
        self.small = self.points - 0.5
        self.top, self.left, self.right = EDGE, EDGE, self.width - EDGE
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}
        corner = ScaledTranslation(0, 1, cast(Affine2D, figure.transFigure))
        self._from_corner = Affine2D().scale(1 / 72, -1 / 72) + figure.dpi_scale_trans + corner

    @property
    def room(self) -> float:
        return self.right - self.left

    def text(self, x: float, y: float, text: str, **look: Any) -> None:
        look = {"size": self.points, "va": "top", **look}
        self.figure.text(x, y, literal(text), transform=self._from_corner, **look)

    def add_line(self, text: str, *, is_title: bool = False, centered: bool = False) -> None:
        points = self.points + is_title
        if text := wrapped(text, points * (BOLD if is_title else 1), self.room):
            x, ha = (self.left + self.room / 2, "center") if centered else (self.left, "left")
            self.text(x, self.top, text, size=points, ha=ha, weight=700 if is_title else 400)
            self.top += text_height(text, points) + (GAP if is_title else 1)

    def legend_width(self, names: Sequence[str]) -> float:
        """That of a legend with one column."""
        longest = max(text_width(name, self.points) for name in names)
        return longest + (_KEY_LENGTH + _KEY_PAD) * self.points

    def add_legend(self, keys: Sequence[tuple[Any, str]], right: float) -> None:
        """In as many columns as fit. A key is a line, or a tuple of lines to put side by side."""
        room, beside = right - self.left, self.legend_width([""])
        names = [wrapped(name, self.points, room - beside) for _, name in keys]
        widths = np.array([text_width(name, self.points) + beside for name in names])

        def fits(columns: int) -> bool:
            needed = sum(column.max() for column in np.array_split(widths, columns))
            return bool(needed + (columns - 1) * _KEY_SPACING * self.points <= room)

        legend = self.figure.legend(
            [key for key, _ in keys],
            list(map(literal, names)),
            ncols=max(filter(fits, range(1, len(keys) + 1)), default=1),
            loc="upper left",
            bbox_to_anchor=(self.left, self.top),
            bbox_transform=self._from_corner,
            handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
            fontsize=self.points,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.3,
            handlelength=_KEY_LENGTH,
            handletextpad=_KEY_PAD,
            columnspacing=_KEY_SPACING,
        )
        self.top += legend.get_window_extent().height * 72 / self.figure.dpi + GAP

    def axes_at(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
        axes.tick_params(labelsize=self.small, length=TICK, width=HAIRLINE, pad=1.5)
        axes.spines[:].set_linewidth(HAIRLINE)
        self._boxes[axes] = left, top, width, height
        return axes

    def add_axes(self, height: float) -> Axes:
        self.top += height
        return self.axes_at(self.left, self.top - height, self.room, height)

    def finish(self) -> None:
        """Cut the page off below what was added."""
        tall = self.top + EDGE
        self.figure.set_size_inches(self.width / 72, tall / 72)
        for axes, (left, top, width, height) in self._boxes.items():
            box = left / self.width, 1 - (top + height) / tall, width / self.width, height / tall
            axes.set_position(box)


def unit_for(span_bp: float) -> tuple[float, str]:
    return (1e6, "Mb") if span_bp > 200_000 else (1e3, "kb")


def position_ticks(shown: Region, extent: Region, length: float, points: float) -> Ticks:
    """Round positions in the `unit_for` what is shown, as many as stand well apart."""
    unit, ticks = unit_for(shown.end - shown.start)[0], {}
    first, last = max(shown.start, extent.start), min(shown.end, extent.end)
    for most in range(8, 0, -1):
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        positions = np.asarray(locator.tick_values(shown.start, shown.end))
        step = positions[1] - positions[0]
        digits = max(0, -int(np.floor(np.log10(step / unit) + 1e-9)))
        ticks = {at: f"{at / unit:,.{digits}f}" for at in positions if first <= at <= last}
        if step / (shown.end - shown.start) * length >= widest(ticks, points) + 1.5 * points:
            break
    return ticks


def chromosome_ticks(
    shown: Region, chromosomes: Sequence[Region], length: float, points: float
) -> Ticks:
    """The names of the chromosomes at their middles, but for those that would touch."""
    ticks, free_from, bp_per_point = {}, -np.inf, (shown.end - shown.start) / length
    for one in chromosomes:
        start, end = max(one.start, shown.start), min(one.end, shown.end)
        name, middle = one.chrom.removeprefix("chr"), (start + end) / 2
        half = (max(text_width(name, points), points) + points / 3) / 2 * bp_per_point
        if start < end and middle - half >= free_from:
            ticks[middle], free_from = name, middle + half
    return ticks


def set_ticks(axis: Axis, ticks: Ticks) -> None:
    axis.set_ticks(list(ticks), list(map(literal, ticks.values())))


def widest(ticks: Ticks, points: float) -> float:
    return max((text_width(text, points) for text in ticks.values()), default=0)
