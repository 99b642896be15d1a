"""Whether to smooth, from the paired scores of one caller."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.studies.kinds import KINDS

FEWEST_REPLICATES = 5
LEAST_GAIN = 0.02
"""Enough replicates make any difference significant, so a smaller gain in ARI is not advised."""

_ERROR_RATE = 0.05


@dataclass(frozen=True)
class Verdict:
    """The advice for one caller.

    Attributes
    ----------
    smoothing
        The kind of map to call domains on: a smoothed one only if the advice is "smooth".
    smoother, settings
        For a smoothed kind, its key in ``SMOOTHERS`` and the arguments to pass.
    gain, interval
        The mean gain in ARI of the advised smoothing, or else of the best one, over the better
        unsmoothed map. The interval holds for all smoothings and callers at once.
    """

    caller: str
    advice: Literal["smooth", "do not smooth", "cannot tell"]
    sentence: str
    smoothing: str = "KR"
    smoother: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    gain: float | None = None
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        return self.sentence


def judge(
    caller: str,
    smoothings: Sequence[str],
    ari: FloatArray,
    usable: BoolArray,
    invented: FloatArray,
    callers_compared: int = 1,
) -> Verdict:
    """The verdict from ``ari`` and ``invented``, each replicates × smoothings.

    ``usable`` is False for the replicates whose reference is degenerate.
    """
    is_smoothed = np.array([KINDS[name].smoother is not None for name in smoothings])
    if reason := _why_no_verdict(is_smoothed, usable):
        return Verdict(caller, "cannot tell", f"Cannot tell: {reason}.")
    ari, smoothed, plain = ari[usable], np.flatnonzero(is_smoothed), np.flatnonzero(~is_smoothed)
    means = ari.mean(axis=0)
    baseline = plain[means[plain].argmax()]
    gains = means[smoothed] - means[baseline]
    differences = ari[:, smoothed, None] - ari[:, None, plain]
    lows, highs = _intervals(differences, len(smoothed) * callers_compared)
    # A smoothing has to beat both the counts and the balanced map.
    lows, highs = lows.min(axis=1), highs.min(axis=1)
    proven = (lows > 0) & (gains >= LEAST_GAIN)
    pick = int(np.where(proven, gains, -np.inf).argmax() if proven.any() else gains.argmax())
    best, gain, interval = smoothed[pick], float(gains[pick]), (lows[pick], highs[pick])
    kind, interval = KINDS[smoothings[best]], (float(interval[0]), float(interval[1]))
    change = (
        f"ARI from {means[baseline]:.2f} to {means[best]:.2f} "
        f"(95% interval of the gain: {interval[0]:+.2f} to {interval[1]:+.2f})"
    )
    if not proven.any():
        how = "beats" if gain <= 0 else "clearly beats"
        sentence = (
            f"Do not smooth: no method {how} the unsmoothed map. "
            f"The best, {kind.description}, takes {change}."
        )
        advised = smoothings[baseline]
        return Verdict(caller, "do not smooth", sentence, advised, gain=gain, interval=interval)
    sentence = f"Smooth: {kind.description} raises {change}."
    if len(controls := invented[np.isfinite(invented[:, best])]):
        sentence += (
            f" On a control without domains it finds {controls[:, best].mean():.0f} boundaries "
            f"(unsmoothed: {controls[:, baseline].mean():.0f})."
        )
    advised = smoothings[best]
    return Verdict(
        caller, "smooth", sentence, advised, kind.smoother, dict(kind.settings), gain, interval
    )


def _why_no_verdict(is_smoothed: BoolArray, usable: BoolArray) -> str:
    if not is_smoothed.any():
        return "no smoothing was tried"
    if 2 * usable.sum() < len(usable):
        return "the reference has no usable domains at this depth and bin size; try larger bins"
    if usable.sum() < FEWEST_REPLICATES:
        return f"a verdict needs {FEWEST_REPLICATES} usable replicates, not {usable.sum()}"
    return ""


def _intervals(differences: FloatArray, comparisons: int) -> tuple[FloatArray, FloatArray]:
    """Student's intervals of the means along axis 0, widened for many comparisons (Bonferroni)."""
    from scipy.special import stdtrit

    count = len(differences)
    quantile = stdtrit(count - 1, 1 - _ERROR_RATE / (2 * comparisons))
    margin = quantile * differences.std(axis=0, ddof=1) / np.sqrt(count)
    return differences.mean(axis=0) - margin, differences.mean(axis=0) + margin
