"""Correcting domains by hand. Each edit takes and gives intervals in bins, as rows of an array."""

from collections.abc import Sequence

import numpy as np

from napari_hic.model.arrays import IntArray
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis


@analysis("The domains were edited by hand")
def edit_domains(domains: Domains, *, starts: Sequence[int], ends: Sequence[int]) -> Domains:
    """Put other intervals in place of these domains, and mark the result as edited.

    The ends snap to the nearest bin edges. Domains that are unchanged keep their scores, and
    boundaries that stay where they were keep their q and strength.

    Parameters
    ----------
    starts
        The start of every domain, in base pairs.
    ends
        The end of every domain, in base pairs.

    Returns
    -------
    Domains
        The new domains. The given ones stay as they were.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> edited = hic.edit_domains(hic.topdom(balanced), starts=[1_000_000], ends=[2_010_000])
    >>> edited.to_frame()[["chrom", "start", "end"]]
      chrom    start      end
    0  chrB  1000000  2000000
    """
    if len(starts) != len(ends):
        raise HicError(f"There are {len(starts)} starts but {len(ends)} ends.")
    snapped = np.unique(domains.bins.nearest_edge(np.column_stack((starts, ends))), axis=0)
    snapped = snapped[snapped[:, 0] < snapped[:, 1]]
    earlier = {(start, end): at for at, (start, end) in enumerate(intervals_of(domains).tolist())}
    rows = np.array([earlier.get((start, end), -1) for start, end in snapped.tolist()], int)
    scores = {
        name: np.append(values.astype(float), np.nan)[rows]
        for name, values in domains.scores.items()
        if values.dtype.kind in "fiub"
    }
    scores["edited"] = scores.get("edited", np.where(rows < 0, np.nan, 0)) != 0
    edited = Domains(
        domains.bins, snapped[:, 0], snapped[:, 1], domains.valid, scores, domains.signal
    )
    return edited.with_edge_scores(domains.edge_tests())


def intervals_of(domains: Domains) -> IntArray:
    return np.column_stack((domains.starts, domains.ends))


def move_boundary(intervals: IntArray, edge: int, to: int) -> IntArray:
    """Move every end that is at ``edge``, as far toward ``to`` as leaves each domain a bin."""
    edges = np.unique(intervals)
    starts, ends = intervals.T
    # It may close a gap, but not empty a domain.
    lowest = max([*edges[edges < edge], *(starts[ends == edge] + 1), 0])
    highest = min([*edges[edges > edge], *(ends[starts == edge] - 1), max(to, edge)])
    return np.where(intervals == edge, np.clip(to, lowest, highest), intervals)


def split_domain(intervals: IntArray, edge: int) -> IntArray:
    """Cut the smallest domain that has ``edge`` inside it."""
    at = _smallest(intervals, edge - 1, edge + 1)
    start, end = intervals[at]
    return np.vstack((np.delete(intervals, at, axis=0), (start, edge), (edge, end)))


def merge_domains(intervals: IntArray, edge: int) -> IntArray:
    """Join the two domains on either side of the boundary at ``edge``, across any gap."""
    starts, ends = intervals.T
    left, right = np.flatnonzero(ends <= edge), np.flatnonzero(starts >= edge)
    if not (len(left) and len(right)):
        raise HicError("There is a domain on only one side of that boundary.")
    first, second = left[ends[left].argmax()], right[starts[right].argmin()]
    return np.vstack((np.delete(intervals, (first, second), axis=0), (starts[first], ends[second])))


def delete_domain(intervals: IntArray, first_bin: int, last_bin: int) -> IntArray:
    """Remove the smallest domain that holds both bins."""
    return np.delete(intervals, _smallest(intervals, first_bin, last_bin + 1), axis=0)


def add_domain(intervals: IntArray, start: int, end: int) -> IntArray:
    """Add a domain, and cut back those that it overlaps."""
    if start >= end:
        raise HicError("Drag along the diagonal, from the new domain's start to its end.")
    pieces = np.vstack((np.minimum(intervals, start), (start, end), np.maximum(intervals, end)))
    return pieces[pieces[:, 0] < pieces[:, 1]]


def _smallest(intervals: IntArray, start: int, end: int) -> int:
    holding = np.flatnonzero((intervals[:, 0] <= start) & (end <= intervals[:, 1]))
    if not len(holding):
        raise HicError("Click inside a domain.")
    return int(holding[np.diff(intervals[holding]).argmin()])
