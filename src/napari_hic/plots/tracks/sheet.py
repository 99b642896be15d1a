"""What the rows are drawn on. Across, it is in bp, and down, in points from the top.

All shapes go into one collection and texts are used again, which keeps panning quick.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from numpy.typing import ArrayLike

from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import Region
from napari_hic.plots.layout.lettering import LINE, QuickText, shortened, text_width
from napari_hic.plots.style import literal

_OURS = "tracks"
_SWATCH, _AFTER_KEY = 1.05, 0.7  # In multiples of the size of the text.


class Look(NamedTuple):
    """The sizes of a row's name, of other text, and of the finest detail, in points.

    ``snaps`` moves edges to whole pixels. That is sharp on a screen, but a figure may be drawn at
    any resolution, and a peak narrower than a pixel could vanish.
    """

    points: float = 7
    small: float = 6.5
    grain: float = 0.72
    snaps: bool = True


@dataclass
class Sheet:
    """``region`` is the part of the map that lies between ``left`` and ``right``."""

    region: Region
    left: float
    right: float
    bp_per_point: float
    look: Look
    ink: str = "black"
    marked: str = ""
    margin: float = 0
    _shapes: dict[Any, list[FloatArray]] = field(
        init=False, default_factory=lambda: defaultdict(list)
    )
    _texts: list[tuple[float, float, tuple[Any, ...]]] = field(init=False, default_factory=list)

    @property
    def grain_bp(self) -> float:
        return self.look.grain * self.bp_per_point

    @property
    def heading_height(self) -> float:
        return LINE * self.look.points + 0.5

    def polygons(self, corners: FloatArray, color: Any, alpha: float = 1) -> None:
        """``corners`` is polygons × corners × (x, y). What is beyond the region is cut off."""
        corners[..., 0] = corners[..., 0].clip(self.region.start, self.region.end)
        self._shapes[to_rgba(color, alpha)].append(corners)

    def bars(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        top: ArrayLike,
        bottom: ArrayLike,
        color: Any,
        alpha: float = 1,
    ) -> None:
        """None is narrower than the finest detail."""
        slack = np.maximum(self.grain_bp - np.subtract(ends, starts), 0) / 2
        self.polygons(
            _boxes(np.subtract(starts, slack), np.add(ends, slack), top, bottom), color, alpha
        )

    def box(self, start: float, end: float, top: float, bottom: float, color: Any) -> None:
        """A guide or a key, which may lie beyond the region."""
        self._shapes[to_rgba(color)].append(_boxes(start, end, top, bottom))

    def text(self, x: float, middle: float, text: str, **look: Any) -> None:
        look = {"size": self.look.small, "color": self.ink, "va": "baseline", **look}
        baseline = middle + 0.36 * look["size"]
        self._texts.append((x, baseline, tuple({"text": literal(text), **look}.items())))

    def heading(
        self, top: float, lowest: float, name: str, note: str = "", keys: Mapping[str, Any] = {}
    ) -> float:
        """A row's name and legend, in lines that end above ``lowest``. Returns where they end."""
        points, small, scale = self.look.points, self.look.small, self.bp_per_point
        if not (name or note or keys):
            return top
        first = self.left + (0 if self.margin else 2) * scale
        room, middle = (self.right - first) / scale, top + LINE * points / 2
        name = shortened(name, points, room - text_width(note, points)) + note
        self.text(first, middle, name, size=points)
        used = text_width(name, points) + points * bool(name)
        for at, (key, color) in enumerate(keys.items()):
            key = shortened(key, small, room / 2)
            wide = _SWATCH * small + text_width(key, small)
            is_last_line = middle + 1.5 * LINE * points > lowest
            if used + wide + small * (is_last_line and at + 1 < len(keys)) > room:
                if is_last_line:
                    self.text(first + used * scale, middle, "…" if used + small <= room else "")
                    break
                used, middle = 0, middle + LINE * points
            x, half = first + used * scale, 0.38 * small
            self.box(x, x + 2 * half * scale, middle - half, middle + half, color)
            self.text(x + _SWATCH * small * scale, middle, key)
            used += wide + _AFTER_KEY * small
        return middle + LINE * points / 2 + 0.5

    def show_on(self, axes: Axes) -> None:
        """In place of the sheet that was there."""
        for old in [shapes for shapes in axes.collections if shapes.get_gid() == _OURS]:
            old.remove()
        paths = [Path.make_compound_path(*map(_path, parts)) for parts in self._shapes.values()]
        shapes = PathCollection(paths, facecolors=list(self._shapes), linewidths=0, gid=_OURS)
        shapes.set(transform=axes.transData, offset_transform=IdentityTransform(), clip_on=False)
        shapes.set_snap(None if self.look.snaps else False)
        axes.add_collection(shapes, autolim=False)

        spare: dict[Any, list[Any]] = defaultdict(list)
        for text in axes.texts:
            if isinstance(text, _Placed):
                spare[text.look].append(text)
        for x, y, look in self._texts:
            placed: Any = spare[look].pop() if spare[look] else axes.add_artist(_Placed(look))
            placed.set_position((x, y))
        for unused in spare.values():
            for text in unused:
                text.remove()


class _Placed(QuickText):
    def __init__(self, look: tuple[Any, ...]) -> None:
        super().__init__(**dict(look), clip_on=False)
        self.look = look


def _boxes(starts: ArrayLike, ends: ArrayLike, top: ArrayLike, bottom: ArrayLike) -> FloatArray:
    sides = np.stack(np.broadcast_arrays(starts, ends, top, bottom), axis=-1).astype(float)
    return sides.reshape(-1, 4)[:, [[0, 2], [0, 3], [1, 3], [1, 2]]]


def _path(corners: FloatArray) -> Path:
    return Path.make_compound_path_from_polys(corners)
