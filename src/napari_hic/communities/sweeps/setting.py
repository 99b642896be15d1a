"""Setting: what a sweep keeps of the landscape at one α and γ, and which are robust scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from napari_hic.communities.cores import TRUSTED_SHARE, cores
from napari_hic.communities.landscape import Kind, Landscape
from napari_hic.communities.network import NullModel
from napari_hic.communities.scale_check import ScaleCheck, survival_phrase, with_survival
from napari_hic.model.arrays import IntArray
from napari_hic.model.region import format_length

# Runs also agree on the way to a trivial partition, so a scale must be well clear of both kinds.
MOST_IN_ONE_COMMUNITY = 0.8
FEWEST_BINS = 3
SAME_SCALE_RATIO = 2


@dataclass(frozen=True)
class Peak:
    """A cluster of runs: its share of them, its Q over the best, and the share of bins in cores."""

    cluster: int
    share: float
    relative_quality: float
    core_fraction: float


@dataclass(frozen=True, eq=False)
class Setting:
    """One row of a sweep. Its size does not grow with the number of runs.

    Attributes
    ----------
    effective_size, mean_distance, quality_cv, largest_share, alone_share, agreement, kind, verdict
        As in `Ensemble` and `Landscape`.
    peaks
        The clusters that hold a tenth of the runs or more, largest first.
    labels
        The best partition, −1 in masked bins.
    center_labels, core_labels
        The largest peak's partition, and the same with −1 outside its cores. Without a peak they
        are the best partition, and −1 everywhere.
    check
        As in `Ensemble`. Only the sweep's scales are checked on redrawn reads.
    """

    alpha: float
    gamma: float
    null_model: NullModel
    runs: int
    seed: int
    effective_size: float
    mean_distance: float
    quality_cv: float
    best_quality: float
    largest_share: float
    alone_share: float
    agreement: float
    kind: Kind
    verdict: str
    peaks: tuple[Peak, ...]
    labels: IntArray
    center_labels: IntArray
    core_labels: IntArray
    check: ScaleCheck | None = None

    @classmethod
    def of(cls, land: Landscape, *, seed: int, p: float) -> "Setting":
        ensemble, sizes = land.ensemble, land.cluster_sizes
        trusted = np.flatnonzero((sizes > 1) & (sizes / len(ensemble) >= TRUSTED_SHARE))
        found = [cores(land, cluster=int(cluster), p=p) for cluster in trusted]
        found.sort(key=lambda peak: -peak.runs_in_cluster)
        quality = ensemble.quality[land.centers]
        relative = quality / quality[0] if quality[0] > 0 else np.ones(len(quality))
        # Copies, as a view of one run would keep the whole ensemble alive.
        labels = ensemble.best.labels.copy()
        return cls(
            alpha=ensemble.alpha,
            gamma=ensemble.gamma,
            null_model=ensemble.null_model,
            runs=len(ensemble),
            seed=seed,
            effective_size=ensemble.effective_size,
            mean_distance=land.mean_distance,
            quality_cv=ensemble.quality_cv,
            best_quality=float(quality[0]),
            largest_share=ensemble.largest_share,
            alone_share=ensemble.alone_share,
            agreement=land.agreement,
            kind=land.kind,
            verdict=land.verdict,
            peaks=tuple(
                Peak(c.cluster, c.share_of_runs, float(relative[c.cluster]), c.fraction)
                for c in found
            ),
            labels=labels,
            center_labels=found[0].center.labels.copy() if found else labels,
            core_labels=found[0].labels if found else np.full_like(labels, -1),
            check=ensemble.check,
        )

    def __repr__(self) -> str:
        return f"<Setting {self.name}, {self.kind}>"

    @property
    def louvain_settings(self) -> dict[str, Any]:
        """The arguments with which `louvain` makes these very runs again."""
        return {
            name: getattr(self, name) for name in ("alpha", "gamma", "null_model", "runs", "seed")
        }

    @property
    def communities(self) -> int:
        """How many the best partition has."""
        return int(self.labels.max()) + 1

    @property
    def core_fraction(self) -> float:
        """The share of the unmasked bins in the largest peak's cores; 0 without a peak."""
        return self.peaks[0].core_fraction if self.peaks else 0.0

    @property
    def excess(self) -> float:
        """The best partition's excess contact; NaN if it was not checked."""
        return self.check.excess if self.check else np.nan

    @property
    def redrawn_overlap(self) -> float:
        """How far communities found on redrawn reads overlap; NaN if they were not redrawn."""
        return np.nan if self.check is None or self.check.overlap is None else self.check.overlap

    @property
    def null_name(self) -> str:
        return "observed decay" if self.null_model == "observed" else f"α = {self.alpha:.3g}"

    @property
    def name(self) -> str:
        return f"{self.null_name}, γ = {self.gamma:g}"

    @property
    def headline(self) -> str:
        """A robust scale in a few words."""
        return (
            f"{format_length(self.effective_size)}: {survival_phrase(self.check)}; "
            f"{self.agreement:.0%} of runs agree, {self.core_fraction:.0%} in cores"
        )

    @property
    def summary(self) -> str:
        text = self.verdict
        if self.kind == "robust":
            text = with_survival(
                f"{text} {self.core_fraction:.0%} of bins are in cores.", self.check
            )
        return f"{text} ({self.name}; {self.runs:,} runs)"


def is_informative(setting: Setting, bin_size: int) -> bool:
    """Whether a setting's communities are neither nearly single bins nor nearly the whole map."""
    return (
        setting.largest_share <= MOST_IN_ONE_COMMUNITY
        and setting.effective_size >= FEWEST_BINS * bin_size
    )


def is_same_scale(first: Setting, second: Setting) -> bool:
    ratio = first.effective_size / second.effective_size
    return max(ratio, 1 / ratio) <= SAME_SCALE_RATIO


def robust_scales(settings: Sequence[Setting], bin_size: int) -> list[Setting]:
    """The robust settings that beat their neighbors in γ, best first, and one for each size.

    ``settings`` are sorted by α and then γ.
    """

    def stretch(setting: Setting) -> tuple[float, bool]:
        return setting.alpha, setting.kind == "robust" and is_informative(setting, bin_size)

    valleys = []
    for (_, is_robust), members in groupby(settings, stretch):
        row = list(members) if is_robust else []
        for at, setting in enumerate(row):
            if setting.mean_distance <= min(s.mean_distance for s in row[max(at - 1, 0) : at + 2]):
                valleys.append(setting)
    scales: list[Setting] = []
    for setting in sorted(valleys, key=lambda valley: valley.mean_distance):
        if not any(is_same_scale(setting, better) for better in scales):
            scales.append(setting)
    return scales
