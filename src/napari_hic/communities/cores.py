"""Core communities: the parts of a peak's communities that stay together across its runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from napari_hic.communities.landscape import Landscape
from napari_hic.communities.scale_check import (
    HOLDS,
    NOT_REDRAWN,
    ScaleCheck,
    missing_checks,
    survival_word,
)
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel, lean_subkernel
from napari_hic.model.partition import Partition
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.citations import HOLMGREN
from napari_hic.model.runtime.parallel import parallel_map, random_stream
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.track import Track

if TYPE_CHECKING:
    import pandas as pd

TRUSTED_SHARE = 0.1

# A core of hundreds of bins always loses a few, and is still the same core.
_WHOLE_SHARE = 0.9
_MOST_ANCHORS = 8
_ROUNDS_PER_GROUP = 8
_MOST_ROUNDS = 200
_STEPS_PER_SEARCH = 200_000_000


@dataclass(frozen=True, eq=False)
class Cores(Partition):
    """The labels of a cluster's center, with −1 outside the cores.

    Attributes
    ----------
    center
        The whole partition, with the fringe bins that are in no core.
    support
        Per bin, the share of the cluster's other runs that keep it with most of its community.
    cluster
        The number of the landscape's peak that the cores come from.
    runs_in_cluster, share_of_runs
        The size of the cluster. One with a single run has nothing to confirm it, so no cores.
    check
        That of the ensemble.
    redrawn_support
        Like ``support``, but over runs on redrawn reads: what to expect of another sample.
    survival
        Per label, the share of those runs that keep nine tenths of its core in one community.
    """

    center: Partition
    support: Track
    cluster: int
    runs_in_cluster: int
    share_of_runs: float
    check: ScaleCheck | None = None
    redrawn_support: Track | None = None
    survival: FloatArray | None = None

    @property
    def whole(self) -> Partition:
        return self.center

    def parts(self) -> Mapping[str, object]:
        if self.redrawn_support is None:
            return {"Cores": self, "Support between runs (reads not redrawn)": self.support}
        return {"Cores": self, "Support on redrawn reads": self.redrawn_support}

    @property
    def fraction(self) -> float:
        """The share of the unmasked bins that are in cores."""
        return float((self.labels >= 0).sum() / (self.center.labels >= 0).sum())

    @property
    def trusted(self) -> bool:
        """Whether the cluster holds enough of the runs (a tenth) for its cores to be reported."""
        return self.runs_in_cluster > 1 and self.share_of_runs >= TRUSTED_SHARE

    @property
    def summary(self) -> str:
        if self.runs_in_cluster == 1:
            return "Only one run found this partition, so it has no cores."
        found = f"{self.fraction:.0%} of bins are in cores"
        if not self.trusted:
            return (
                f"{found}, but this solution has too few runs "
                f"({self.share_of_runs:.1%}) to trust them."
            )
        if self.check and not self.check.beats_distance:
            return f"{found}, but they are no stronger than distance alone explains."
        if self.survival is None:
            return f"{found}. {missing_checks(self.check)}"
        holding, count = (self.survival >= HOLDS).sum(), len(self.survival)
        return f"On redrawn reads {holding:,} of {count:,} cores hold. {found}."

    def describe(self, label: int) -> str:
        """How one core fares on redrawn reads, in a few words."""
        if self.survival is None:
            return NOT_REDRAWN
        share = self.survival[label]
        return f"{survival_word(share)} on redrawn reads (together in {share:.0%} of them)"

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start, end and community: a row per unbroken stretch of a core.

        If reads were redrawn, also the core's survival, and on_redrawn_reads: that in a word.
        """
        frame = super().to_frame()
        if self.survival is None:
            return frame
        shares = self.survival[self.runs()[2]]
        return frame.assign(survival=shares, on_redrawn_reads=[*map(survival_word, shares)])


@analysis(f"Core communities were found by significance clustering ({HOLMGREN})", HOLMGREN)
def cores(
    land: Landscape,
    *,
    cluster: Annotated[int, Ge(0)] = 0,
    p: Annotated[float, Gt(0), Le(1)] = 0.9,
) -> Cores:
    """Find the part of each community that stays together in nearly all of a peak's runs.

    Parameters
    ----------
    cluster
        Which peak of the landscape; 0 holds the best partition.
    p
        The share of the solution's runs in which a core must lie within one community.

    Returns
    -------
    Cores
        A community for each bin that is in a core, with each bin's support.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> land = hic.landscape(hic.louvain(counts, size=2_000_000, runs=50))
    >>> hic.cores(land).fraction > 0.5
    True
    """
    center = land.center(cluster)
    runs = np.flatnonzero(land.clusters == cluster)
    others = land.ensemble.partitions[runs[runs != land.centers[cluster]]]
    labels, support = np.full_like(center.labels, -1), np.full(len(center.labels), np.nan)
    order = np.argsort(center.labels, kind="stable")
    members = np.split(order, np.cumsum(np.bincount(center.labels + 1))[:-1])[1:]
    if len(others):
        spare = int((1 - p) * len(others) + 1e-9)
        found = parallel_map(partial(_core, others, spare), members, stage="Finding cores")
        for label, (inside, kept) in enumerate(found):
            labels[members[label][inside]], support[members[label]] = label, kept
    track, share = Track(land.bins, support, "support"), len(runs) / len(land.clusters)
    plain = Cores(land.bins, labels, center, track, cluster, len(runs), share, land.ensemble.check)
    redrawn = land.ensemble.redrawn
    return plain if redrawn is None else _with_redrawn_runs(plain, members, redrawn)


def _with_redrawn_runs(plain: Cores, members: Sequence[IntArray], redrawn: IntArray) -> Cores:
    support, survival = np.full(len(plain.labels), np.nan), np.zeros(len(members))
    for label, community in enumerate(members):
        support[community] = 1 - _astray(redrawn[:, community]).mean(axis=0)
        if len(core := community[plain.labels[community] >= 0]):
            kept = (~_astray(redrawn[:, core])).mean(axis=1)
            survival[label] = (kept >= _WHOLE_SHARE).mean()
    track = Track(plain.bins, support, "support on redrawn reads")
    return replace(plain, redrawn_support=track, survival=survival)


def majority_labels(labels: IntArray) -> IntArray:
    """The commonest label of each row; the lowest where there is a tie."""
    return _majorities(np.ascontiguousarray(labels, np.int32), int(labels.max()) + 1)


def _astray(labels: IntArray) -> BoolArray:
    """Runs × members: where a member is not with most of the others."""
    return np.asarray(labels != majority_labels(labels)[:, None])


def _core(others: IntArray, spare: int, members: IntArray) -> tuple[BoolArray, FloatArray]:
    """Which members form the core, and the support of each."""
    labels = others[:, members]
    astray = _astray(labels)
    support = 1 - astray.mean(axis=0)
    core = _largest_within(astray, spare)
    # A core need not follow the majority, but it does follow each of its own bins. So bins
    # are tried as anchors for as long as those not yet seen in a core could form a larger one.
    untried = ~core
    for _ in range(_MOST_ANCHORS):
        if untried.sum() <= core.sum():
            break
        anchor = np.where(untried, support, -1).argmax()
        found = _largest_within(labels != labels[:, [anchor]], spare)
        untried &= ~found
        untried[anchor] = False
        core = found if found.sum() > core.sum() else core
    return core, support


def _largest_within(astray: BoolArray, spare: int) -> BoolArray:
    """The most bins (columns) that between them go astray in at most ``spare`` runs (rows)."""
    check_cancelled()
    possible: BoolArray = astray.sum(axis=0) <= spare
    astray = astray[astray[:, possible].any(axis=1)]
    if len(astray) <= spare:
        return possible
    # Bins that go astray in the same runs are one group.
    seen: dict[bytes, int] = {}
    columns = np.ascontiguousarray(astray[:, possible].T)
    groups = np.array([seen.setdefault(column.tobytes(), len(seen)) for column in columns])
    _, firsts, weights = np.unique(groups, return_index=True, return_counts=True)
    affordable = _STEPS_PER_SEARCH // (len(weights) * (len(astray) + 2 * spare))
    rounds = max(min(_ROUNDS_PER_GROUP * len(weights), _MOST_ROUNDS, affordable), 1)
    noise = random_stream(0).random((rounds, len(weights)))
    patterns = columns[firsts]
    chosen = _search(patterns, np.ascontiguousarray(patterns.T), weights, spare, noise)
    possible[possible] = chosen[groups]
    return possible


@kernel
def _majorities(labels: IntArray, count: int) -> IntArray:
    found, votes = np.zeros(len(labels), np.int32), np.zeros(count, np.int32)
    for run in range(len(labels)):
        best = labels[run, 0]
        for label in labels[run]:
            votes[label] += 1
            if votes[label] > votes[best] or (votes[label] == votes[best] and label < best):
                best = label
        for label in labels[run]:
            votes[label] = 0
        found[run] = best
    return found


@kernel
def _search(
    by_group: BoolArray, by_run: BoolArray, weights: IntArray, spare: int, noise: FloatArray
) -> BoolArray:
    """Choose groups of the most weight. The problem is NP-hard, so this is a local search.

    Each round keeps a random part of the best choice so far, and fills up with the groups that
    bring the most bins per further run given up.
    """
    count, runs = by_group.shape
    costs = np.zeros(count, np.int32)
    for group in range(count):
        for run in range(runs):
            costs[group] += by_group[group, run]
    best, best_weight = np.zeros(count, np.bool_), -1
    for turn in range(len(noise)):
        missing, dropped, left, luck = costs.copy(), np.zeros(runs, np.bool_), spare, noise[turn]
        while True:
            pick = _next_group(missing, weights, best, luck, left, turn, left == spare)
            if pick < 0:
                break
            for run in range(runs):
                if by_group[pick, run] and not dropped[run]:
                    dropped[run], left = True, left - 1
                    for group in range(count):
                        missing[group] -= by_run[run, group]
        weight = 0
        for group in range(count):
            weight += weights[group] * (missing[group] == 0)
        if weight >= best_weight:
            best_weight = weight
            for group in range(count):
                best[group] = missing[group] == 0
    return best


@lean_subkernel
def _next_group(
    missing: IntArray,
    weights: IntArray,
    best: BoolArray,
    luck: FloatArray,
    left: int,
    turn: int,
    is_first: bool,
) -> int:
    """The group to add with ``left`` runs still to spare, or −1 if none fits."""
    pick, top = -1, 0.0
    for group in range(len(missing)):
        if 0 < missing[group] <= left:
            if best[group] and luck[group] < (turn % 8) / 8:
                return group
            score = weights[group] * (0.2 + luck[group] if turn else 1) / missing[group]
            if is_first and turn % 2:
                score = luck[group]
            if score > top:
                pick, top = group, score
    return pick
