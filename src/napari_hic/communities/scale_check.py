"""Whether a scale is more than runs that agree: stronger than distance, and firm on new reads."""

from dataclasses import dataclass

from napari_hic.communities.network import Network
from napari_hic.matrix.excess import LEAST_EXCESS
from napari_hic.model.arrays import IntArray

HOLDS, MOSTLY_HOLDS = 0.9, 0.75
NOT_REDRAWN = "not checked on redrawn reads"
UNCHECKED = "Not checked against distance alone or on redrawn reads; run it again for that."
CHECK_WORDS = {
    "True": "a robust scale needed more contact within its communities than distance and noise "
    "explain, and was run again on Poisson redraws of the read counts, if the map had them",
    "False": "none",
}
"""How the methods text puts the setting ``check``."""

# Each community can place its edges where the noise happens to favor it. On shuffled maps that
# gains it about two standard deviations of a bin's contact, and seldom three.
_DEVIATIONS_PER_COMMUNITY = 3


@dataclass(frozen=True)
class ScaleCheck:
    """What was checked at one α and γ, beyond the agreement of its runs.

    Attributes
    ----------
    excess, needed
        The excess contact of the best partition, and the most that distance and noise explain.
    has_counts
        Whether the map's reads are known, so that they can be redrawn.
    overlap
        One minus the mean distance between runs on redrawn reads, if there were any.
    """

    excess: float
    needed: float
    has_counts: bool
    overlap: float | None = None

    @classmethod
    def of(cls, network: Network, labels: IntArray) -> "ScaleCheck":
        baseline, communities = network.baseline, int(labels.max()) + 1
        by_chance = _DEVIATIONS_PER_COMMUNITY * communities * baseline.noise(labels)
        return cls(baseline.excess(labels), max(LEAST_EXCESS, by_chance), network.has_counts)

    @property
    def beats_distance(self) -> bool:
        return self.excess >= self.needed

    @property
    def explanation(self) -> str:
        found = f"Excess contact {self.excess:.3f}, where {self.needed:.3f} is needed."
        if self.overlap is None:
            return found
        return (
            f"{found} Communities found on redrawn reads overlap by {self.overlap:.0%}: from "
            f"{HOLDS:.0%} a scale holds, and from {MOSTLY_HOLDS:.0%} it mostly holds."
        )


def survival_word(share: float) -> str:
    """What a scale or a core does on redrawn reads."""
    return "holds" if share >= HOLDS else "mostly holds" if share >= MOSTLY_HOLDS else "changes"


def survival_phrase(check: ScaleCheck | None) -> str:
    """How a scale fares on redrawn reads, in a few words."""
    if check is None or check.overlap is None:
        return NOT_REDRAWN
    return f"{survival_word(check.overlap)} on redrawn reads ({check.overlap:.0%} overlap)"


def missing_checks(check: ScaleCheck | None) -> str:
    """A sentence on what could not be or was not checked. Empty if nothing is missing."""
    if check is None:
        return UNCHECKED
    if check.overlap is None:
        why = "" if check.has_counts else ", because this map does not hold read counts"
        return f"{NOT_REDRAWN.capitalize()}{why}."
    return ""


def with_survival(verdict: str, check: ScaleCheck | None) -> str:
    """The verdict on a robust scale, after how it fares on redrawn reads."""
    if missing := missing_checks(check):
        return f"{verdict} {missing}"
    return f"{survival_phrase(check).capitalize()}. {verdict}"
