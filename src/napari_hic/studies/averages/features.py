"""From loops, sites, domains and cores to the windows of a pile-up and of its control."""

from typing import Literal, NamedTuple

import numpy as np

from napari_hic.loops import orientation
from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import BoolArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.region import match_chrom

Features = Loops | Annotation | Domains | Partition
Kind = Literal["loops", "sites", "boundaries", "domains"]

NEAREST_DIAGONAL = 2
SHORTEST_DOMAIN = 5
_SHIFTS_IN_WIDTHS = (1, 2, 3, 4, 5)
_SHIFTS_IN_LENGTHS = (3.5, 4.5, 5.5)


class Windows(NamedTuple):
    """Squares of the map, by their first row and column. Those on a minus strand are reversed."""

    rows: IntArray
    columns: IntArray
    widths: IntArray
    reversed: BoolArray

    def where(self, kept: BoolArray | IntArray) -> "Windows":
        rows, columns, widths, flags = self
        return Windows(rows[kept], columns[kept], widths[kept], flags[kept])

    def inside(self, bins: int) -> "Windows":
        """Those that do not leave the map, in the order of their rows, which is quick to read."""
        kept = self.where((self.rows >= 0) & (self.columns + self.widths <= bins))
        return kept.where(np.argsort(kept.rows, kind="stable"))

    def shifted(self, kind: Kind) -> "Windows":
        """The control: copies of each, moved both ways along the diagonal."""
        if kind == "domains":
            ahead = np.outer(self.widths // 3, _SHIFTS_IN_LENGTHS)
        else:
            ahead = np.outer(self.widths, _SHIFTS_IN_WIDTHS)
        steps = np.floor(np.hstack((ahead, -ahead))).astype(np.int64)
        copies = self.where(np.repeat(np.arange(len(steps)), steps.shape[1]))
        moves = steps.ravel()
        return copies._replace(rows=copies.rows + moves, columns=copies.columns + moves)


def kind_of(features: Features, wanted: Kind | None) -> Kind:
    """The ``wanted`` kind if the features can give it, and otherwise their own."""
    own = features.kind if isinstance(features, Annotation) else "domains"
    own = "loops" if isinstance(features, Loops) else own
    if own == "signal":
        raise HicError("A signal has no features to pile up; give its peaks instead.")
    if wanted == "loops" and own != "loops":
        raise HicError("Only loops, which have two anchors, can be piled up as loops.")
    return wanted or ("loops" if own == "loops" else "domains" if own == "domains" else "sites")


def has_strands(features: Features, kind: Kind) -> bool:
    if kind != "sites" or not isinstance(features, Annotation) or features.kind == "loops":
        return False
    return orientation.has_strands(features)


def windows_of(features: Features, kind: Kind, bins: Bins, flank: int) -> tuple[Windows, int]:
    """The windows that can be used, and the number of the region's features that cannot."""
    places, minus = _places(features, kind, bins)
    here = (places.max(axis=1) >= bins.start) & (places.min(axis=1) < bins.end)
    places, minus = places[here], minus[here]
    if kind == "domains":
        # Ends often lie in the very middle of bins. Rounding all those up would shift the picture.
        starts, ends = np.rint((places - bins.start) / bins.bin_size).astype(np.int64).T
        lengths = ends - starts
        found = Windows(starts - lengths, starts - lengths, 3 * lengths, minus)
        found = found.where(lengths >= SHORTEST_DOMAIN)
    else:
        centers = np.sort(bins.index(places), axis=1)
        if kind == "loops":
            centers = np.unique(centers, axis=0)
            centers = centers[centers[:, 1] - centers[:, 0] >= 2 * flank + NEAREST_DIAGONAL]
            minus = np.zeros(len(centers), bool)
        rows, columns = centers.T - flank
        found = Windows(rows, columns, np.full(len(rows), 2 * flank + 1), minus)
    found = found.inside(len(bins))
    return found, len(places) - len(found.rows)


def _places(features: Features, kind: Kind, bins: Bins) -> tuple[IntArray, BoolArray]:
    """Features × 2 in bp: two anchors, two ends, or one site twice. And which to reverse."""
    if isinstance(features, Annotation) and features.kind == "loops":
        (features,) = features.parts_of(Loops).values()
    if isinstance(features, Annotation):
        rows = features.within(bins.region)
        spans = rows[["start", "end"]].to_numpy(np.int64)
        if kind == "sites":
            minus = (rows["strand"] == "-").to_numpy(bool) if "strand" in rows else None
            minus = np.zeros(len(spans), bool) if minus is None else minus
            gene_starts = np.where(minus, spans[:, 1] - 1, spans[:, 0])
            sites = gene_starts if features.kind == "genes" else spans.sum(axis=1) // 2
            return np.column_stack((sites, sites)), minus
        ends = np.unique(spans)
    else:
        spans, ends = _spans(features, bins)
    if kind == "boundaries" or (kind == "sites" and isinstance(features, Loops)):
        spans = np.column_stack((ends, ends))
    elif kind == "sites":
        spans = np.repeat(spans.sum(axis=1, keepdims=True) // 2, 2, axis=1)
    return spans, np.zeros(len(spans), bool)


def _spans(features: Loops | Domains | Partition, bins: Bins) -> tuple[IntArray, IntArray]:
    """In bp: from where to where each feature reaches, and the distinct boundaries."""
    if isinstance(features, Loops):
        spans = np.sort(features.on(bins.chrom).anchors.reshape(-1, 2, 2).sum(axis=2) // 2, axis=1)
        return spans, np.unique(spans)
    if not match_chrom(features.chrom, [bins.chrom]):
        raise HicError(f"The features are of {features.chrom}, but the map is of {bins.chrom}.")
    if isinstance(features, Partition):
        starts, ends, _ = features.runs()
        features = Domains(features.bins, starts, ends, features.whole.labels >= 0)
    position = features.bins.position
    return position(np.column_stack((features.starts, features.ends))), position(
        features.boundaries
    )
