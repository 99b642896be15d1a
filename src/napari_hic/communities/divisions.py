"""Known divisions of a chromosome (TADs, subcompartments, A/B), to compare communities with."""

import re
from dataclasses import dataclass

import numpy as np

from napari_hic.communities.mutual_information import effective_size
from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import History
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region, match_chrom
from napari_hic.model.track import Track

Known = Annotation | Domains | Partition | Track

_SMALL_DOMAIN_BINS = 5
_NO_NAME = ("", ".", "NA")
# A1, B_3 and A.1.2 are kinds of A and B, and Active is not.
_A_OR_B = re.compile(r"[AB](?![A-Z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Division(Partition):
    """A known partition, with the sizes in bp of its parts as they were listed, before binning."""

    name: str
    median_size: float
    effective_size: float


def divisions(known: Known, bins: Bins) -> list[Division]:
    """The divisions of ``bins`` that an annotation, called domains or compartments give.

    Domains give TADs, and those of five bins or more. Intervals whose names repeat give segments
    (one per interval), classes (one per name) and, from names such as A1 and B2, A/B. A track's
    sign gives its classes. A bin belongs to the smallest interval that holds its middle.
    """
    starts, ends, names = _intervals(known, bins)
    if not len(starts):
        raise HicError(f"There is nothing labeled in {bins.region} to compare with.")
    if names is None:
        found = _of_domains(bins, starts, ends)
    else:
        found = _of_classes(bins, starts, ends, names)
    history = History("divisions", {"bins": bins}, {"known": known.history})
    return [division.with_history(history) for division in found]


def _intervals(known: Known, bins: Bins) -> tuple[IntArray, IntArray, list[str] | None]:
    """Starts and ends in bp, cut to ``bins``, and each interval's class unless they are domains."""
    names: list[str] | None = None
    if isinstance(known, Annotation) and known.kind == "signal":
        known = known.to_track(bins)
    if isinstance(known, Annotation):
        starts, ends, names = _listed_intervals(known, bins.region)
    elif match_chrom(bins.chrom, [known.bins.chrom]) is None:
        raise HicError(f"A result for {known.bins.chrom} cannot be compared with {bins.chrom}.")
    elif isinstance(known, Domains):
        starts, ends = known.bins.position(known.starts), known.bins.position(known.ends)
    else:
        first, stop, names = _class_runs(known)
        starts, ends = known.bins.position(first), known.bins.position(stop)
    starts, ends = np.maximum(starts, bins.start), np.minimum(ends, bins.end)
    kept = np.flatnonzero(starts < ends)
    return starts[kept], ends[kept], None if names is None else [names[i] for i in kept]


def _listed_intervals(
    annotation: Annotation, region: Region
) -> tuple[IntArray, IntArray, list[str] | None]:
    if annotation.kind not in ("intervals", "domains"):
        raise HicError(
            f"{annotation.name} holds {annotation.kind}, which do not divide a chromosome; "
            "compare with compartments, subcompartments or domains."
        )
    rows, names = annotation.within(region), None
    if annotation.kind == "intervals" and "name" in rows:
        # The whole file decides, so that a short region is read like a long one.
        listed = annotation.table["name"].dropna()
        listed = listed[~listed.isin(_NO_NAME)]
        distinct = listed.unique()
        numbered = 2 * len(distinct) > len(listed) and not all(map(_A_OR_B.match, distinct))
        if len(distinct) > 1 and not numbered:
            rows = rows[rows["name"].isin(distinct)]
            names = rows["name"].tolist()
    return rows["start"].to_numpy(), rows["end"].to_numpy(), names


def _class_runs(known: Partition | Track) -> tuple[IntArray, IntArray, list[str]]:
    if isinstance(known, Partition):
        starts, ends, labels = known.runs()
        return starts, ends, [str(label) for label in labels]
    signs = np.select([known.values > 0, known.values < 0], [0, 1], -1)
    if not ((signs == 0).any() and (signs == 1).any()):
        raise HicError(f"{known.name} never changes sign, so it does not divide A from B.")
    starts, ends, labels = Partition(known.bins, signs).runs()
    return starts, ends, ["AB"[label] for label in labels]


def _of_domains(bins: Bins, starts: IntArray, ends: IntArray) -> list[Division]:
    found = [_division("TADs", bins, starts, ends)]
    large = ends - starts >= _SMALL_DOMAIN_BINS * bins.bin_size
    if large.any() and not large.all():
        name = f"TADs of {_SMALL_DOMAIN_BINS}+ bins"
        found.append(_division(name, bins, starts[large], ends[large]))
    return found


def _of_classes(bins: Bins, starts: IntArray, ends: IntArray, names: list[str]) -> list[Division]:
    found = [_division("Segments", bins, starts, ends)]
    if not all(map(_A_OR_B.match, set(names))):
        return [*found, _division("Classes", bins, starts, ends, names)]
    letters = [name[0].upper() for name in names]
    if len(set(names)) > len(set(letters)):
        found.append(_division("Subcompartments", bins, starts, ends, names))
    return [*found, _division("A/B", bins, starts, ends, letters)]


def _division(
    name: str, bins: Bins, starts: IntArray, ends: IntArray, names: list[str] | None = None
) -> Division:
    """One part per name, or without ``names`` one per interval."""
    classes: tuple[str, ...] = ()
    parts = np.arange(len(starts))
    if names is not None:
        distinct, parts = np.unique(names, return_inverse=True)
        classes = tuple(distinct.tolist())
    middles = (bins.edges[:-1] + bins.edges[1:]) // 2
    first, stop = np.searchsorted(middles, [starts, ends])
    labels = np.full(len(bins), -1, np.int32)
    for interval in np.argsort(starts - ends, kind="stable"):
        labels[first[interval] : stop[interval]] = parts[interval]
    sizes = np.bincount(parts, ends - starts)
    median = float(np.median(sizes))
    return Division(bins, labels, name, median, effective_size(sizes), classes=classes)
