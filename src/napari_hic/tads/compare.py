"""How well domain calls agree.

Two calls are compared where their regions overlap, on the finer one's bins. Every start and end
cuts the region, so a gap is a segment of its own and nested domains count by their pieces.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from annotated_types import Ge

from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import chrom_key
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

MEASURES = {
    "ari": "Adjusted Rand index",
    "concordance": "Measure of concordance",
    "precision": "Boundary precision",
    "recall": "Boundary recall",
    "f1": "Boundary F1",
}


class BoundaryAgreement(NamedTuple):
    """Each is 0 where no boundary matches, even if there are none to match."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, eq=False)
class DomainComparison(Result):
    """How alike sets of domains are, in square tables. The column's call is the reference.

    Attributes
    ----------
    names
        The name of each set of domains.
    measures
        The tables "ari" (adjusted Rand index) and "concordance", which compare domains, and
        "precision", "recall" and "f1", which compare boundaries. In each, 1 is full agreement.
    chrom
        The chromosome.
    """

    names: tuple[str, ...]
    measures: dict[str, FloatArray]
    chrom: str = ""

    @property
    def summary(self) -> str:
        rows, columns = np.triu_indices(len(self.names), 1)
        ari = self.measures["ari"][rows, columns]
        i, j = rows[ari.argmax()], columns[ari.argmax()]
        pair = f"{self.names[i]} and {self.names[j]}"
        scores = f"ARI {ari.max():.2f} and boundary F1 {self.measures['f1'][i, j]:.2f}"
        if len(ari) == 1:
            return f"{pair} agree with {scores}."
        return f"{pair} agree best, with {scores}. The lowest ARI is {ari.min():.2f}."

    def to_frame(self) -> "pd.DataFrame":
        """call, reference and the measures: a row per ordered pair."""
        calls, references = zip(*product(self.names, repeat=2), strict=True)
        columns = {name: values.ravel() for name, values in self.measures.items()}
        return table(call=calls, reference=references, **columns)


@analysis("The sets of domains were compared in pairs")
def compare_domains(
    calls: Sequence[Domains],
    *,
    names: Sequence[str] | None = None,
    tolerance: Annotated[int, Ge(0)] = 1,
) -> DomainComparison:
    """Compare every set of domains with every other.

    Parameters
    ----------
    names
        A name for each set. Unless they are given, the callers' names.
    tolerance
        How many bins apart two boundaries may be and still match, in the larger bins of the two.

    Returns
    -------
    DomainComparison
        A table of each measure of agreement, with a row and a column for each set.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> calls = [hic.topdom(balanced), hic.insulation(balanced)]
    >>> hic.compare_domains(calls).measures["f1"].round(1)
    array([[1. , 0.8],
           [0.8, 1. ]])
    """
    if isinstance(calls, Domains) or len(calls) < 2:
        raise HicError("A comparison needs at least two sets of domains.")
    if names is None:
        names = [
            f"{call.history.function or 'domains'} ({number})"
            for number, call in enumerate(calls, 1)
        ]
        record(names=names)
    if len(names) != len(calls):
        raise HicError(f"There are {len(names)} names for {len(calls)} sets of domains.")
    values = []
    for a, b in product(calls, repeat=2):
        check_cancelled()
        overall = adjusted_rand_index(a, b), measure_of_concordance(a, b)
        values.append((*overall, *boundary_agreement(a, b, tolerance)))
    tables = np.transpose(values).reshape(len(MEASURES), len(calls), len(calls))
    return DomainComparison(tuple(names), dict(zip(MEASURES, tables, strict=True)), calls[0].chrom)


def adjusted_rand_index(a: Domains, b: Domains) -> float:
    """1 for the same segments, and about 0 for unrelated ones."""
    first, second = _segment_edges(a, b)
    in_a, in_b, in_both, in_all = (
        sum(length * (length - 1) // 2 for length in np.diff(edges).tolist())
        for edges in (first, second, np.union1d(first, second), first[[0, -1]])
    )
    denominator = (in_a + in_b) * in_all - 2 * in_a * in_b
    return float(2 * (in_both * in_all - in_a * in_b) / denominator) if denominator else 1.0


def measure_of_concordance(a: Domains, b: Domains) -> float:
    """From 0 to 1, by how much of each other the segments cover (Pfitzner et al. 2009)."""
    first, second = _segment_edges(a, b)
    if len(first) == len(second) == 2:
        return 1.0
    pieces = np.union1d(first, second)
    share_a, share_b = (
        np.diff(pieces) / np.diff(edges)[np.searchsorted(edges, pieces[1:]) - 1]
        for edges in (first, second)
    )
    most = np.sqrt((len(first) - 1) * (len(second) - 1))
    return float(max((share_a * share_b).sum() - 1, 0) / (most - 1))


def boundary_agreement(a: Domains, b: Domains, tolerance: int = 1) -> BoundaryAgreement:
    """How well the boundaries of ``a`` match those of the reference ``b``, one to one.

    ``tolerance`` counts bins, the larger of the two. The ends of gaps are not boundaries.
    """
    common = _common_bins(a.bins, b.bins)
    found, wanted = (
        [edge for edge in _moved(call.boundaries, call.bins, common) if 0 < edge < len(common)]
        for call in (a, b)
    )
    reach = tolerance * max(a.bins.bin_size, b.bins.bin_size) / common.bin_size
    # On a line, pairing from left to right gives the most pairs.
    matches = at = 0
    for edge in found:
        while at < len(wanted) and wanted[at] < edge - reach:
            at += 1
        if at < len(wanted) and wanted[at] <= edge + reach:
            matches, at = matches + 1, at + 1
    if not matches:
        return BoundaryAgreement(0.0, 0.0, 0.0)
    f1 = 2 * matches / (len(found) + len(wanted))
    return BoundaryAgreement(matches / len(found), matches / len(wanted), f1)


def _common_bins(a: Bins, b: Bins) -> Bins:
    start, end = max(a.start, b.start), min(a.end, b.end)
    if chrom_key(a.chrom) != chrom_key(b.chrom) or start >= end:
        raise HicError(f"The domains of {a.region} and of {b.region} share no region to compare.")
    finer = min(a, b, key=lambda bins: (bins.bin_size, bins.start))
    return finer[finer.span(start, end)]


def _moved(edges: IntArray, own: Bins, common: Bins) -> list[int]:
    return list(np.unique(common.nearest_edge(own.position(edges))).tolist())


def _segment_edges(a: Domains, b: Domains) -> tuple[IntArray, IntArray]:
    common = _common_bins(a.bins, b.bins)
    first, second = (
        np.union1d(
            [0, len(common)], common.nearest_edge(call.bins.position([call.starts, call.ends]))
        )
        for call in (a, b)
    )
    return first, second
