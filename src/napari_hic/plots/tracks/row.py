"""TrackRow: what a row under the map shows, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from napari_hic.loops.virtual_4c import Virtual4C
from napari_hic.model.annotation import Annotation
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.track import Curves, Marks, Track

Kind = Literal["signal", "curves", "strip", "genes", "arcs"]
_HEIGHTS: dict[Kind, float] = {"signal": 1, "curves": 2, "strip": 0.75, "genes": 2, "arcs": 1}
_4C_HEIGHT = 1.5


@dataclass(frozen=True, eq=False)
class TrackRow:
    """A row under the map.

    Attributes
    ----------
    color
        Empty for a kind that has colors of its own, such as communities or A and B.
    height
        As a multiple of what its kind usually gets.
    limits
        Those of its y axis. Without them, they are fitted to what is in view.
    key
        The id of the entry that it comes from, and the title of its part there.
    whole
        For cores that do not know it themselves, the partition with their fringes.
    """

    name: str
    content: Track | Curves | Annotation | Partition | Marks | Loops
    from_zero: bool = True
    color: str = ""
    height: float = 1
    limits: tuple[float, float] | None = None
    key: tuple[str, str] = ("", "")
    whole: Partition | None = None

    @property
    def kind(self) -> Kind:
        """Only signals and curves have a y axis."""
        if isinstance(self.content, Curves):
            return "curves"
        if isinstance(self.content, Loops):
            return "arcs"
        if not isinstance(content := self.content, Annotation):
            return "strip" if isinstance(content, Partition) else "signal"
        if content.kind == "genes":
            return "genes"
        has_heights = content.kind in ("signal", "peaks") and "value" in content.table
        return "signal" if has_heights else "strip"


def row_heights(rows: Sequence[TrackRow]) -> list[float]:
    """How the rows share the height. A signal's row is 1."""
    return [
        (_4C_HEIGHT if isinstance(row.content, Virtual4C) else _HEIGHTS[row.kind]) * row.height
        for row in rows
    ]
