"""Measuring text, fitting it into a given room, and drawing it quickly. Lengths are in points."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

LINE = 1.25
"""The height of a line of text, as a multiple of its size."""
BOLD = 1.16
"""How much wider bold text is."""


@lru_cache(maxsize=4096)
def _letter_width(letter: str) -> float:
    font = FontProperties(size=100)
    between, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{letter}|", "||")
    )
    return float(between - without) / 100


def text_width(text: str, points: float) -> float:
    """That of the longest line, with a little to spare for letters that are fitted to pixels."""
    return 1.03 * points * max(sum(map(_letter_width, line)) for line in text.split("\n"))


def text_height(text: str, points: float) -> float:
    return LINE * points * len(text.splitlines())


def wrapped(text: str, points: float, room: float) -> str:
    """Broken into lines at spaces, or within a word that is too long for a line."""
    lines = [""]
    for word in text.split():
        if text_width(joined := f"{lines[-1]} {word}".lstrip(), points) <= room:
            lines[-1] = joined
            continue
        lines += [""] * bool(lines[-1])
        for letter in word:
            lines += [""] * bool(lines[-1] and text_width(lines[-1] + letter, points) > room)
            lines[-1] += letter
    return "\n".join(lines)


def shortened(text: str, points: float, room: float) -> str:
    """On one line. The middle goes first, because like names often differ at their ends."""
    text = fitting = " ".join(text.split())
    for kept in range(len(text) - 1, 0, -1):
        if text_width(fitting, points) <= room:
            break
        fitting = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return fitting


class QuickText(Text):
    """Text that is turned into pixels once, and then only copied. In PDF and SVG it stays text."""

    def draw(self, renderer: RendererBase) -> None:
        if not isinstance(renderer, RendererAgg) or not self.get_text():
            super().draw(renderer)
            return
        pixels, left, bottom = _stamp(
            renderer.dpi,
            text=self.get_text(),
            size=self.get_fontsize(),
            weight=self.get_fontweight(),
            style=self.get_fontstyle(),
            color=to_rgba(self.get_color()),
            ha=self.get_horizontalalignment(),
            va=self.get_verticalalignment(),
        )
        x, y = self.get_transform().transform(self.get_position())
        renderer.draw_image(renderer.new_gc(), round(x) + left, round(y) + bottom, pixels)


@lru_cache(maxsize=2048)
def _stamp(dpi: float, **look: Any) -> tuple[Any, int, int]:
    """A text's pixels, bottom row first, and where their corner lies from the text's position."""
    text = Text(**look)
    text.set_figure(_figure_at(dpi))
    box = text.get_window_extent(RendererAgg(1, 1, dpi)).padded(dpi / 36)
    left, bottom = int(box.x0), int(box.y0)
    text.set_position((-left, -bottom))
    text.draw(renderer := RendererAgg(int(box.width) + 1, int(box.height) + 1, dpi))
    return np.asarray(renderer.buffer_rgba())[::-1].copy(), left, bottom


@lru_cache
def _figure_at(dpi: float) -> Figure:
    return Figure(dpi=dpi)
