"""Scoring one draw: every kind of map through every caller, against the reference."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from napari_hic.matrix.excess import DistanceBaseline
from napari_hic.matrix.normalize import normalize
from napari_hic.matrix.symmetric import before_columns
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, true_runs
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.runtime.parallel import portable, random_stream
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.studies.smoothing_check.smoothings import make_kinds
from napari_hic.studies.smoothing_check.trials import TrialPlan, without_domains
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.compare import adjusted_rand_index, boundary_agreement

Calls = dict[str, dict[str, Domains]]
"""By smoothing, then by caller."""

_PAPER_SETTINGS: dict[str, dict[str, Any]] = {
    "topdom": {"window": 5, "test": "exact"},
    "hicseg": {"background": "per-segment", "diagonal": True},
    "catch": {"level": 0.65},
}
_SMALLEST_DOMAIN_BINS = 2
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Procedure:
    """How maps are smoothed, called and scored. The settings are those of `assess_smoothing`."""

    smoothings: tuple[str, ...]
    callers: tuple[str, ...]
    fair: bool = True
    paper_settings: bool = False
    window: int | None = None
    level: float | None = None
    tolerance: int = 1
    refine: bool = False
    bridge: int | None = None
    held_out: bool = False

    def settings_of(self, caller: str, contacts: ContactMap) -> dict[str, Any]:
        settings = dict(_PAPER_SETTINGS.get(caller, {})) if self.paper_settings else {}
        settings |= {"refine": self.refine, "bridge": self.bridge}
        if self.paper_settings and caller == "hicseg":
            settings["distribution"] = "poisson" if contacts.kind == "counts" else "gaussian"
        for name, value in (("window", self.window), ("level", self.level)):
            if value is not None and name in parameters_of(CALLERS[caller]):
                settings[name] = value
        return settings

    def call(self, contacts: ContactMap) -> dict[str, Domains]:
        """Each caller's domains."""
        return {
            caller: CALLERS[caller](contacts, **self.settings_of(caller, contacts))
            for caller in self.callers
        }

    def call_kinds(self, sample: ContactMap) -> Calls:
        """Each caller's domains on each kind of the map."""
        # Untested boundaries can hang on the last digits, as can the paper's figures.
        rough = self.held_out and self.refine
        kinds = make_kinds(sample, self.smoothings, mask_poor_bins=self.fair, rough=rough)
        return {name: self.call(contacts) for name, contacts in kinds}

    def call_reference(self, reference: ContactMap | Domains) -> dict[str, Domains]:
        if isinstance(reference, Domains):
            return dict.fromkeys(self.callers, reference)
        return self.call(reference)


@dataclass(frozen=True, eq=False)
class Example:
    """One draw in full: its map, the calls on each kind of it, and the reference's."""

    sample: ContactMap
    calls: Calls
    references: dict[str, Domains]


@dataclass(frozen=True, eq=False)
class Scored:
    """A draw's scores by name, each smoothings × callers. ``usable`` is per caller."""

    draw: int
    cell: str
    scores: dict[str, FloatArray]
    usable: BoolArray

    def widened(self, tried: Procedure, whole: Procedure) -> "Scored":
        """These scores of ``tried`` in the shape of ``whole``, with NaN for all the rest."""
        rows = [whole.smoothings.index(name) for name in tried.smoothings]
        columns = [whole.callers.index(name) for name in tried.callers]
        shape = len(whole.smoothings), len(whole.callers)
        scores, usable = (
            {name: np.full(shape, np.nan) for name in self.scores},
            np.zeros(shape[1], bool),
        )
        for name, values in self.scores.items():
            scores[name][np.ix_(rows, columns)] = values
        usable[columns] = self.usable
        return replace(self, scores=scores, usable=usable)


@portable
def score_draw(
    plan: TrialPlan, procedure: Procedure, controlled: Container[int], draw: int
) -> tuple[Scored, Example] | None:
    """Draw and score one draw. None if its map or its reference has no contacts.

    A draw that is ``controlled`` is repeated on a map without domains.
    """
    sample, reference, cell = plan.trial(draw)
    if any(isinstance(m, ContactMap) and not m.upper.data.any() for m in (sample, reference)):
        return None
    baseline = None
    if procedure.fair and isinstance(reference, ContactMap):
        # Raw counts share their coverage bias with the sample, which would pass for agreement.
        reference = normalize(reference)
        baseline = DistanceBaseline.of(reference) if procedure.held_out else None
    references, calls = procedure.call_reference(reference), procedure.call_kinds(sample)
    usable = np.array([not is_degenerate(references[caller]) for caller in procedure.callers])
    control = None
    if draw in controlled:
        rng = random_stream(plan.seed, draw, 1)
        control = procedure.call_kinds(without_domains(sample, rng))
    shape = len(procedure.smoothings), len(procedure.callers)
    names = ["ari", "distance_ari", "f1", "domains", "invented", *(["excess"] if baseline else [])]
    scores: dict[str, FloatArray] = {name: np.zeros(shape) for name in names}
    for at in np.ndindex(shape):
        smoothing, caller = procedure.smoothings[at[0]], procedure.callers[at[1]]
        found, wanted = calls[smoothing][caller], references[caller]
        if usable[at[1]] or not procedure.fair:
            scores["ari"][at] = adjusted_rand_index(found, wanted)
            scores["distance_ari"][at] = distance_adjusted_rand_index(found, wanted)
            scores["f1"][at] = boundary_agreement(found, wanted, procedure.tolerance).f1
        if baseline:
            scores["excess"][at] = _excess(baseline, found)
        scores["domains"][at] = len(found)
        scores["invented"][at] = len(control[smoothing][caller].boundaries) if control else np.nan
    return Scored(draw, cell, scores, usable), Example(sample, calls, references)


def _excess(baseline: DistanceBaseline, domains: Domains) -> float:
    """From only the pixels within the domains, which are few."""
    labels, balanced = _labels(domains), baseline.balanced
    within = before_columns(balanced.upper, np.append(domains.ends, 0)[labels])
    return replace(baseline, balanced=replace(balanced, upper=within)).excess(labels)


def _labels(domains: Domains) -> IntArray:
    """Per bin, the number of its domain, or −1."""
    labels = np.full(len(domains.bins), -1)
    for number, (start, end) in enumerate(zip(domains.starts, domains.ends, strict=True)):
        labels[start:end] = number
    return labels


def distance_adjusted_rand_index(a: Domains, b: Domains) -> float:
    """Like the ARI of two calls on the same bins, but 0 for domains that are placed at random.

    Near bins share a domain in any call, so unrelated calls of like size have an ARI near 0.5.
    Here the pairs that both calls join by chance are counted at each distance.
    """
    size = len(a.bins)
    first, second = (np.union1d([0, size], [call.starts, call.ends]) for call in (a, b))
    in_a, in_b, in_both = map(_joined_pairs, (first, second, np.union1d(first, second)))
    chance = (in_a * in_b / np.arange(size - 1, 0, -1)).sum()
    room = (in_a.sum() + in_b.sum()) / 2 - chance
    return float((in_both.sum() - chance) / room) if room > 0 else 0.0


def _joined_pairs(edges: IntArray) -> FloatArray:
    """The pairs of bins within one segment, at each distance from 1."""
    lengths = np.bincount(np.diff(edges), minlength=edges[-1] + 1).astype(float)
    return lengths[:1:-1].cumsum().cumsum()[::-1]


def is_degenerate(domains: Domains) -> bool:
    """Whether a call is a collapse, with which another collapse would agree on any map.

    It is if most called bins lie in domains of the least size, or in domains that only gaps limit.
    """
    if not len(domains.boundaries):
        return True
    sizes = domains.ends - domains.starts
    starts, ends = true_runs(domains.valid)
    stretch = (ends - starts)[np.searchsorted(starts, domains.starts, side="right") - 1]
    trivial = (sizes <= _SMALLEST_DOMAIN_BINS) | (sizes >= _NEARLY_ALL * stretch)
    return bool(2 * sizes[trivial].sum() > sizes.sum())
