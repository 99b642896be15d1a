"""Whether to smooth, from the paired scores of one caller."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS

Advice = Literal["smooth", "do not smooth", "cannot tell"]

FEWEST_REPLICATES = 5
LEAST_GAIN = 0.02
"""Enough replicates make any difference significant, so a smaller gain in ARI is not advised."""

_ERROR_RATE = 0.05
# An unproven gain this large is no reason to advise against smoothing either.
_PROMISING_GAIN = 0.05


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
    advice: Advice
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
    scores: Mapping[str, FloatArray],
    usable: BoolArray,
    callers_compared: int = 1,
) -> Verdict:
    """The verdict from an assessment's ``scores`` for one caller, each replicates × smoothings.

    ``usable`` is False for the replicates whose reference is degenerate.
    """
    is_smoothed = np.array([SMOOTHINGS[name].smoother is not None for name in smoothings])
    if reason := _why_no_verdict(is_smoothed, usable):
        return Verdict(caller, "cannot tell", f"Cannot tell: {reason}.")
    ari, placed = (
        _gains(scores[name][usable], is_smoothed, callers_compared)
        for name in ("ari", "distance_ari")
    )
    proven = (ari.lows > 0) & (placed.lows > 0) & (ari.means >= LEAST_GAIN)
    promising = np.minimum(ari.means, placed.means) >= _PROMISING_GAIN
    among = next(group for group in (proven, promising, is_smoothed) if group.any())
    best, means = int(np.where(among, ari.means, -np.inf).argmax()), scores["ari"][usable].mean(0)
    baseline = int(np.where(is_smoothed, -np.inf, means).argmax())
    kind, gain = SMOOTHINGS[smoothings[best]], float(ari.means[best])
    interval = float(ari.lows[best]), float(ari.highs[best])
    change = (
        f"ARI from {means[baseline]:.2f} to {means[best]:.2f} "
        f"(95% interval of the gain: {interval[0]:+.2f} to {interval[1]:+.2f})"
    )
    if proven.any():
        sentence = f"Smooth: {kind.description} raises {change}."
        if len(controls := scores["invented"][np.isfinite(scores["invented"][:, best])]):
            sentence += (
                f" On a control without domains it finds {controls[:, best].mean():.0f} "
                f"boundaries (unsmoothed: {controls[:, baseline].mean():.0f})."
            )
        recipe = smoothings[best], kind.smoother, dict(kind.settings)
        return Verdict(caller, "smooth", sentence, *recipe, gain, interval)
    advice: Advice = "do not smooth"
    if promising.any():
        advice = "cannot tell"
        reason = (
            f"{kind.description} takes {change}, but it takes more replicates to rule out chance"
        )
    elif interval[0] > 0 and gain >= LEAST_GAIN:
        reason = f"{kind.description} raises {change}, but places boundaries no more accurately"
    else:
        reason = (
            f"no method {'beats' if gain <= 0 else 'clearly beats'} the unsmoothed map. "
            f"The best, {kind.description}, takes {change}"
        )
    sentence = f"{advice.capitalize()}: {reason}."
    return Verdict(caller, advice, sentence, smoothings[baseline], gain=gain, interval=interval)


def _why_no_verdict(is_smoothed: BoolArray, usable: BoolArray) -> str:
    if not is_smoothed.any():
        return "no smoothing was tried"
    if 2 * usable.sum() < len(usable):
        return "the reference has no usable domains at this depth and bin size; try larger bins"
    if usable.sum() < FEWEST_REPLICATES:
        return f"a verdict needs {FEWEST_REPLICATES} usable replicates, not {usable.sum()}"
    return ""


class _Gains(NamedTuple):
    means: FloatArray
    lows: FloatArray
    highs: FloatArray


def _gains(scores: FloatArray, is_smoothed: BoolArray, callers_compared: int) -> _Gains:
    """Each kind's least gain over the unsmoothed kinds, which is never positive for one of those.

    The intervals are Student's, of paired differences, widened for all comparisons (Bonferroni).
    """
    from scipy.special import stdtrit

    differences = scores[:, :, None] - scores[:, None, ~is_smoothed]
    count, comparisons = len(scores), is_smoothed.sum() * callers_compared
    quantile = stdtrit(count - 1, 1 - _ERROR_RATE / (2 * comparisons))
    means = differences.mean(axis=0)
    margins = quantile * differences.std(axis=0, ddof=1) / np.sqrt(count)
    return _Gains(*(bound.min(axis=1) for bound in (means, means - margins, means + margins)))
