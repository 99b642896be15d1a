"""Domains, cores and loops as outlines on the map, for napari's shapes and for figures alike."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.domains import Domains
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region
from napari_hic.plots.style import community_colors

Side = Literal["both", "upper", "lower"]
Outlinable = Domains | Partition | Loops | Annotation

DOMAIN_COLORS = ("#0a84ff", "#00c853", "#00e0f0", "#7a3cff", "#202020")
_CORE_FILL, _FRINGE_FILL, _BLOCK_FILL, _FRINGE_EDGE = 0.6, 0.15, 0.4, 0.35
_UNSURE = 0.45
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


def outlines_of(
    part: Outlinable, region: Region, color: str, side: Side, community: int | None = None
) -> Outlines:
    """One ``community`` of a partition may have its off-diagonal blocks drawn."""
    if isinstance(part, Domains):
        return domain_outlines(part, color, side)
    if isinstance(part, Annotation):  # A file's domains, at their exact positions.
        rows = part.within(region)
        return _hollow(rows[["start", "end", "start", "end"]].to_numpy(np.int64), color, side)
    if isinstance(part, Loops):
        boxes = part.on(region.chrom).anchors
        # A box around the loop, rather than on it, leaves the dot visible.
        slack = np.maximum(_LEAST_LOOP_BOX_BP, boxes[:, 1] - boxes[:, 0])[:, None] // 2
        return _hollow(boxes + slack * [-1, 1, -1, 1], color, "upper" if side == "both" else side)
    if part.color:
        return _hollow(_diagonal_runs(part, 1, 0).boxes, part.color, side)
    return _community_outlines(part, part.whole, community, side)


def domain_outlines(domains: Domains, color: str, side: Side) -> Outlines:
    """Squares in ``color``, which fades to white with the confidence of their weaker boundary."""
    starts, ends = domains.bins.position(domains.starts), domains.bins.position(domains.ends)
    outlines = _hollow(np.column_stack((starts, ends, starts, ends)), color, side)
    if "confidence" not in domains.scores:
        return outlines
    fading = LinearSegmentedColormap.from_list("", [(0, "white"), (_UNSURE, "white"), (1, color)])
    return replace(outlines, edges=fading(np.nan_to_num(domains.scores["confidence"], nan=1)))


def _community_outlines(
    cores: Partition, center: Partition, selected: int | None, side: Side
) -> Outlines:
    """Each run of cores on the diagonal, faded fringes, and one community's off-diagonal blocks."""
    fringe = Partition(cores.bins, np.where(cores.labels < 0, center.labels, -1))
    parts = [
        _diagonal_runs(fringe, _FRINGE_EDGE, _FRINGE_FILL),
        _diagonal_runs(cores, 1, _CORE_FILL),
    ]
    if selected is not None:
        own = parts[1][cores.runs()[2] == selected]
        first, second = np.triu_indices(len(own), 1)
        blocks = np.column_stack((own.boxes[first, :2], own.boxes[second, :2]))
        parts.append(Outlines(blocks, own.edges[first], own.edges[first] * (1, 1, 1, _BLOCK_FILL)))
    boxes, edges, faces = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("boxes", "edges", "faces")
    )
    return Outlines(boxes, edges, faces, side)


def _diagonal_runs(partition: Partition, edge_alpha: float, face_alpha: float) -> Outlines:
    starts, ends, labels = partition.runs()
    boxes = partition.bins.position(np.column_stack((starts, ends, starts, ends)))
    colors = community_colors(labels)
    return Outlines(boxes, colors * (1, 1, 1, edge_alpha), colors * (1, 1, 1, face_alpha))


def _hollow(boxes: IntArray, color: str, side: Side) -> Outlines:
    edges = np.tile(to_rgba(color), (len(boxes), 1))
    return Outlines(boxes, edges, np.zeros_like(edges), side, color)
