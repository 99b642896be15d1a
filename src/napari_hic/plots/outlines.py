"""Domains, cores and loops as outlines on the map, for napari's shapes and for figures alike."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from matplotlib.colors import to_rgba, to_rgba_array

from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.domains import Domains
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region
from napari_hic.model.track import Marks
from napari_hic.plots.style import community_colors

Side = Literal["both", "upper", "lower"]
Outlinable = Domains | Partition | Loops | Annotation

DOMAIN_COLORS = ("#0a84ff", "#00c853", "#7a3cff", "#00e0f0", "#202020")
WEAK_BELOW = 0.8
"""The confidence below which a boundary is dashed."""
FRINGE_ALPHA = 0.35
_MOST_DASHES = 100
_LEAST_LOOP_BOX_BP = 30_000


@dataclass(frozen=True, eq=False)
class Outlines:
    """Boxes as (top, bottom, left, right) in bp, with RGBA colors for their edges and faces.

    With a ``side``, only the half of a box on that side of the diagonal is drawn. ``color``
    stands for them all in a legend, unless they are of many. ``weak`` says for each box whether
    its start and its end are boundaries of low confidence, whose sides are dashed.
    """

    boxes: IntArray
    edges: FloatArray
    faces: FloatArray
    side: Side = "both"
    color: str = ""
    weak: BoolArray | None = None

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, kept: BoolArray | IntArray | slice) -> "Outlines":
        boxes, edges, faces = self.boxes[kept], self.edges[kept], self.faces[kept]
        weak = None if self.weak is None else self.weak[kept]
        return replace(self, boxes=boxes, edges=edges, faces=faces, weak=weak)

    def near(self, start: float, end: float) -> BoolArray:
        """Which boxes reach into a stretch of the diagonal."""
        return np.asarray((self.boxes.max(axis=1) > start) & (self.boxes.min(axis=1) < end))

    def vertices(self) -> list[FloatArray]:
        """Per box, its corners as (row, column): four, or three for half of a diagonal box."""
        corners = self.boxes[:, [[0, 2], [0, 3], [1, 3], [1, 2]]].astype(float)
        if self.side == "both":
            return list(corners)
        corners = corners[..., ::-1] if self.side == "lower" else corners
        on_diagonal = self.boxes[:, 0] == self.boxes[:, 2]
        return [box[:3] if half else box for box, half in zip(corners, on_diagonal, strict=True)]

    def pieces(self, dash_bp: float) -> tuple[list[FloatArray], FloatArray]:
        """The lines to draw, each as its points (row, column), and an RGBA color for each line.

        A box without a weak end is one line. The sides at a weak end are cut into dashes, with
        dashes and gaps about ``dash_bp`` long.
        """
        lines: list[FloatArray] = []
        counts = []
        weak = np.zeros((len(self), 2), bool) if self.weak is None else self.weak
        for corners, ends in zip(self.vertices(), weak, strict=True):
            path = corners if len(corners) == 3 else np.vstack((corners, corners[:1]))
            own = [] if ends.any() else [path]
            # Going round from the start's corner, the sides lie at the start, end, end and start.
            for at, is_weak in enumerate(ends[[0, 1, 1, 0]][: len(path) - 1] if ends.any() else ()):
                own += _dashes(path[at], path[at + 1], dash_bp) if is_weak else [path[at : at + 2]]
            lines += own
            counts.append(len(own))
        return lines, np.repeat(self.edges, np.array(counts, int), axis=0)


def _dashes(start: FloatArray, end: FloatArray, dash_bp: float) -> list[FloatArray]:
    """A side begins and ends with a dash, and even the shortest has a gap."""
    count = int(np.clip(round((np.abs(end - start).max() / dash_bp + 1) / 2), 2, _MOST_DASHES))
    return list(np.linspace(start, end, 2 * count).reshape(count, 2, 2))


def outlines_of(
    part: Outlinable,
    region: Region,
    color: str,
    side: Side,
    community: int | None = None,
    confidence: Marks | None = None,
) -> Outlines:
    """One ``community`` of a partition may have its off-diagonal blocks drawn."""
    if isinstance(part, Annotation) and part.kind == "changes":
        return _change_outlines(part, region, side)
    if isinstance(part, Domains):
        return domain_outlines(part, color, side, confidence)
    if isinstance(part, Annotation):  # A file's domains, at their exact positions.
        rows = part.within(region)
        return _hollow(rows[["start", "end", "start", "end"]].to_numpy(np.int64), color, side)
    if isinstance(part, Loops):
        boxes = part.on(region.chrom).anchors
        # A box around the loop, rather than on it, leaves the dot visible.
        slack = np.maximum(_LEAST_LOOP_BOX_BP, boxes[:, 1] - boxes[:, 0])[:, None] // 2
        return _hollow(boxes + slack * [-1, 1, -1, 1], color, "upper" if side == "both" else side)
    if part.color:
        return _hollow(_diagonal_runs(part).boxes, part.color, side)
    return _community_outlines(part, community, side)


def domain_outlines(
    domains: Domains, color: str, side: Side, confidence: Marks | None = None
) -> Outlines:
    """Squares in ``color``. ``confidence`` is that of the boundaries, where it is at hand."""
    ends = domains.bins.position(np.column_stack((domains.starts, domains.ends)))
    outlines = _hollow(np.tile(ends, 2), color, side)
    if confidence is not None:
        weak = confidence.positions_bp[confidence.values < WEAK_BELOW]
    elif "confidence" in domains.scores:
        # A domain's score is its weaker end's, so only strong domains vouch for a boundary.
        vouched = ends[~(domains.scores["confidence"] < WEAK_BELOW)]
        weak = np.setdiff1d(domains.bins.position(domains.boundaries), vouched)
    else:
        return outlines
    return replace(outlines, weak=np.isin(ends, weak))


def _change_outlines(changes: Annotation, region: Region, side: Side) -> Outlines:
    """Each encloses contacts that were tested: for a boundary, those that cross it."""
    rows = changes.within(region)
    start, end, reach = rows[["start", "end", "reach"]].to_numpy(np.int64).T
    crossing = np.column_stack((start - reach, start, start, start + reach))
    boxes = np.where(reach[:, None] > 0, crossing, np.column_stack((start, end, start, end)))
    edges = to_rgba_array(list(rows["color"])).reshape(-1, 4)
    return Outlines(boxes, edges, np.zeros_like(edges), side)


def fringes_of(cores: Partition, whole: Partition) -> Partition:
    """The bins that are in a community but not in its core."""
    return Partition(cores.bins, np.where(cores.labels < 0, whole.labels, -1))


def _community_outlines(cores: Partition, selected: int | None, side: Side) -> Outlines:
    """Each run of cores on the diagonal, faded fringes, and one community's off-diagonal blocks."""
    parts = [_diagonal_runs(fringes_of(cores, cores.whole), FRINGE_ALPHA), _diagonal_runs(cores)]
    if selected is not None:
        own = parts[1][cores.runs()[2] == selected]
        first, second = np.triu_indices(len(own), 1)
        blocks = np.column_stack((own.boxes[first, :2], own.boxes[second, :2]))
        parts.append(replace(own[first], boxes=blocks))
    boxes = np.concatenate([part.boxes for part in parts])
    edges = np.concatenate([part.edges for part in parts])
    return Outlines(boxes, edges, np.zeros_like(edges), side)


def _diagonal_runs(partition: Partition, alpha: float = 1) -> Outlines:
    starts, ends, labels = partition.runs()
    boxes = partition.bins.position(np.column_stack((starts, ends, starts, ends)))
    edges = community_colors(labels) * (1, 1, 1, alpha)
    return Outlines(boxes, edges, np.zeros_like(edges))


def _hollow(boxes: IntArray, color: str, side: Side) -> Outlines:
    edges = np.tile(to_rgba(color), (len(boxes), 1))
    return Outlines(boxes, edges, np.zeros_like(edges), side, color)
