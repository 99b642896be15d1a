"""Saddle plots: contact between bins by their place on a compartment track, and its strength."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from napari_hic.matrix.compartments import Compartments, leading_eigenvector
from napari_hic.matrix.correlation import same_bins
from napari_hic.model.arrays import FloatArray, IntArray, kernel, true_runs
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import Seed
from napari_hic.model.runtime.progress import report
from napari_hic.model.track import Track
from napari_hic.studies.averages.average import (
    SAME_READS,
    Average,
    Sums,
    balances_each,
    inverse_expected,
    listed,
    ratio,
)
from napari_hic.studies.averages.held_out import (
    METHOD,
    NO_COUNTS,
    has_counts,
    on_held_out_reads,
    origin_in,
    shares_reads,
    weighted_like,
)

GROUPS = 40
_CORNER = 8
_EIGENVECTOR = "eigenvector"
_NEAREST_DIAGONAL = 3
_EDGE_QUANTILES = np.linspace(0.025, 0.975, GROUPS - 1)
# As shares of the track. Neither is a simple fraction, which a regular pattern could match.
_CONTROL_SHIFTS = (0.23, 0.59)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Saddle(Average):
    """Mean observed over expected between 40 groups of bins, from the track's lowest values up.

    `~Average.panels` has the pictures and the strengths of all maps.

    Attributes
    ----------
    track_name
        What the bins were ranked by.
    oriented
        Whether the low groups are known to be B, and the high ones A.
    """

    track_name: str
    oriented: bool

    @property
    def strength(self) -> float:
        """In the first panel, contact within A and within B over that between them."""
        return self.panels[0].score

    @property
    def control_strength(self) -> float:
        """The same with the track shifted along the chromosome."""
        return self.panels[0].control_score

    @property
    def measure(self) -> str:
        return "strength"

    @property
    def averaged(self) -> str:
        return "bins"

    @property
    def summary(self) -> str:
        if self.oriented or self.track_name != _EIGENVECTOR or not self.sums.used:
            return super().summary
        return f"{super().summary} To tell the A corner from the B corner, orient it by genes."

    def score_of(self, totals: FloatArray, pixels: FloatArray) -> float:
        low, high = slice(_CORNER), slice(-_CORNER, None)
        alike = (cells[low, low].sum() + cells[high, high].sum() for cells in (totals, pixels))
        return float(ratio(ratio(*alike), ratio(totals[low, high].sum(), pixels[low, high].sum())))

    def pooled_with(self, other: Self) -> Self:
        pooled = super().pooled_with(other)
        filled = [one for one in (self, other) if one.all_reads.used]
        return replace(pooled, oriented=all(one.oriented for one in filled))


@balances_each
@analysis(
    "Observed over expected contacts were averaged between 40 quantile groups of bins (a saddle "
    "plot), and compartment strength was the mean within the lowest and within the highest fifth "
    "over the mean between the two",
    findings=("ranked_by", "held_out_reads"),
)
def saddle(
    contacts: ContactMap | Sequence[ContactMap],
    track: Track | None = None,
    *,
    orient_by: Track | None = None,
    held_out: bool = True,
    seed: Seed = 0,
    names: Sequence[str] | None = None,
    conditions: Sequence[str] | None = None,
) -> Saddle:
    """Measure how strongly A keeps to A and B to B, beside a shifted control.

    Parameters
    ----------
    contacts
        A map, or a list of maps with the same bins, which are all ranked by one track.
    track
        What to rank the bins by. Without one, the compartment eigenvector of all maps together.
    orient_by
        If there is no track, one that is high in active chromatin, to tell A from B.
    held_out
        Compartments look too strong on the reads that gave the eigenvector. So take it from half
        of the reads, and average the other half.
    seed
        The same seed splits the reads in the same way.
    names
        The name of each map.
    conditions
        The condition of each map. The replicates of a condition are pooled into one panel.

    Returns
    -------
    Saddle
        Its ``strength`` is 1 without compartments, and NaN if the bins could not be ranked.

    Examples
    --------
    >>> found = hic.saddle(hic.read(hic.sample_path(), region="chrA", bin_size=100_000))
    >>> found.strength > 1.5 > found.control_strength
    True
    """
    maps, described = listed(contacts, names, conditions)
    for given in filter(None, (track, orient_by)):
        if not same_bins(given.bins, maps[0].bins):
            raise HicError(f"The track is of {given.bins}, but the map is of {maps[0].bins}.")
    zeros = np.zeros((len(maps), 2, GROUPS, GROUPS))
    nothing = Sums(zeros, zeros, 0, 0)
    is_eigenvector = track is None or isinstance(track, Compartments)
    described["track_name"] = _EIGENVECTOR if track is None or is_eigenvector else track.name
    try:
        ranking = track or _eigenvector(maps, orient_by)
        all_reads = _sums(maps, ranking)
    except _Unranked as error:
        return Saddle(**described, oriented=False, all_reads=nothing, caution=str(error))

    split: Sequence[int] = range(len(maps))
    if track is not None:
        split = origin.maps if (origin := origin_in(track, maps)) else ()

    def average(halves: list[ContactMap], judges: list[ContactMap]) -> Sums:
        balanced = [weighted_like(half, maps[at]) for half, at in zip(halves, split, strict=True)]
        try:
            return _sums(judges, _eigenvector(balanced, ranking))
        except _Unranked:
            return nothing

    held, caution = None, ""
    if not split:
        record(held_out=False)
        caution = SAME_READS * any(shares_reads(ranking, one) for one in maps)
    elif not (held_out and is_eigenvector):
        caution = SAME_READS
    elif not all(has_counts(maps[at]) for at in split):
        caution = NO_COUNTS
    else:
        held = on_held_out_reads(maps, split, average, seed)
        record(held_out_reads=METHOD)
    if track is None:
        record(ranked_by="the leading eigenvector" + " of all maps together" * (len(maps) > 1))
    oriented = isinstance(ranking, Compartments) and ranking.oriented
    return Saddle(
        **described, oriented=oriented, all_reads=all_reads, held_out=held, caution=caution
    )


class _Unranked(HicError):
    """This chromosome has no saddle, which must not end a run over the genome."""


def _eigenvector(maps: Sequence[ContactMap], orient_by: Track | None) -> Track:
    """That of the maps' sum, in which each counts alike. One of noise will do: it scores 1."""
    total = maps[0]
    if len(maps) > 1:
        upper = reduce(add, (one.upper / (one.upper.sum() or 1) for one in maps))
        reach = min((one.reach for one in maps if one.reach), default=None)
        mask = np.stack([one.mask for one in maps]).max(axis=0)
        total = ContactMap(total.bins, upper, mask, "balanced", reach=reach).masking(mask)
    try:
        return leading_eigenvector(total, orient_by)
    except HicError as error:
        raise _Unranked(str(error)) from None


def _sums(maps: Sequence[ContactMap], track: Track) -> Sums:
    """All maps are averaged over the same bins: those that none of them masks."""
    valid = np.logical_and.reduce([one.valid for one in maps])
    ranked = valid & np.isfinite(track.values)
    values = track.values[ranked]
    edges = np.quantile(values, _EDGE_QUANTILES) if len(values) else values
    groups = np.searchsorted(edges, values, side="right")
    if not (groups < _CORNER).any():
        raise _Unranked(f"The track has too few different values in {track.bins} to rank its bins.")
    # Bins without a rank get one more group, which is dropped in the end.
    labelings = np.full((1 + len(_CONTROL_SHIFTS), len(ranked)), GROUPS, np.uint8)
    labelings[:, ranked] = [np.roll(groups, int(s * len(groups))) for s in (0, *_CONTROL_SHIFTS)]
    sums = np.zeros((2, len(maps), 2, GROUPS + 1, GROUPS + 1))
    for at, contacts in enumerate(maps):
        upper, inverse = contacts.upper, inverse_expected(contacts, _NEAREST_DIAGONAL)
        for number, labels in enumerate(labelings):
            report(
                "Averaging by compartment", at * len(labelings) + number, len(maps) * len(labelings)
            )
            totals, pairs = sums[:, at, min(number, 1)]
            _add_contacts(upper.indptr, upper.indices, upper.data, inverse, labels, totals)
            _add_pairs(*true_runs(inverse > 0), labels, pairs)
    totals, pairs = (sums + sums.swapaxes(-1, -2))[..., :GROUPS, :GROUPS]
    return Sums(totals, pairs, len(values), int(valid.sum()) - len(values))


@kernel
def _add_contacts(
    starts: IntArray,
    columns: IntArray,
    values: FloatArray,
    inverse: FloatArray,
    labels: IntArray,
    totals: FloatArray,
) -> None:
    for i in range(len(labels)):
        own = totals[labels[i]]
        for at in range(starts[i], starts[i + 1]):
            own[labels[columns[at]]] += values[at] * inverse[columns[at] - i]


@kernel
def _add_pairs(nearest: IntArray, beyond: IntArray, labels: IntArray, pairs: FloatArray) -> None:
    """Count the pairs of bins in each run of diagonals, from running totals where it is long."""
    size, groups = len(labels), len(pairs)
    before = np.zeros((size + 1, groups))
    for i in range(size):
        for group in range(groups):
            before[i + 1, group] = before[i, group] + (labels[i] == group)
    for run in range(len(nearest)):
        for i in range(size - nearest[run]):
            own, first, stop = pairs[labels[i]], i + nearest[run], min(i + beyond[run], size)
            if stop - first < groups // 4:
                for j in range(first, stop):
                    own[labels[j]] += 1
            else:
                for group in range(groups):
                    own[group] += before[stop, group] - before[first, group]
