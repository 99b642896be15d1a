"""Testing scores of two conditions against the noise between replicates, beyond a global trend."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, polygamma, stdtr

from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.studies.conditions.loci import weighted_mean

_ROBUST_ROUNDS = 10
_BISQUARE_WIDTH = 4.685 * 1.4826
_CAPPED_SHARE = 0.001
_PRIOR_DEGREES = (4.0, 30.0)
_LARGEST_NOISE = 4.0
_MEDIAN_OF_CHI_SQUARE = 0.455
_DEGREES_WITHOUT_REPLICATES = 10.0
# In log2. Replicates that were made together differ less than batches of the same cells do, so
# the noise has a floor, which is higher where a condition has no replicates.
_LEAST_NOISE, _LEAST_BORROWED_NOISE = 0.02, 0.03
_MOST_ASSUMED_NOISE = 0.1
_LEAST_AMPLITUDE = 0.01
_LEAST_PATTERN_OVER_NOISE = 3
_TINY = 1e-12


class EstimatedChanges(NamedTuple):
    """Per locus, the second condition against the first, and what was learned from all loci.

    Attributes
    ----------
    before, after
        The two conditions' mean scores, with the trend left in.
    change, se
        Their difference beyond the trend, and its standard error.
    degrees
        The degrees of freedom of ``change / se``.
    noise
        τ: the standard deviation between replicates beyond counting noise, as it was measured.
    amplitudes
        Per sample, how strong its pattern of scores is beside the mean of the first condition.
        NaN if there is no pattern to be strong or weak.
    """

    before: FloatArray
    after: FloatArray
    change: FloatArray
    se: FloatArray
    degrees: float
    noise: float
    amplitudes: FloatArray


def estimate_changes(
    values: FloatArray, variances: FloatArray, second: BoolArray, unit: float
) -> EstimatedChanges:
    """From samples × loci of scores. ``second`` marks the samples of the second condition.

    ``unit`` is how large these scores' noise is beside that of boundaries.
    """
    mean = weighted_mean(values, variances)
    lines = np.array(
        [_robust_line(mean, y - mean, v) for y, v in zip(values, variances, strict=True)]
    )
    level = values - lines[:, :1] - lines[:, 1:] * mean
    amplitudes = np.maximum(1 + lines[:, 1], _LEAST_AMPLITUDE)
    sides, within = (~second, second), len(second) - 2

    def means(scores: FloatArray, noise: float) -> list[FloatArray]:
        return [weighted_mean(scores[side], variances[side] + noise**2) for side in sides]

    def squared_error(noise: float) -> FloatArray:
        return np.asarray(sum(1 / (1 / (variances[side] + noise**2)).sum(axis=0) for side in sides))

    def squares(noise: float) -> FloatArray:
        centers = np.array(means(level, noise))[second.astype(np.intp)]
        return np.asarray(((level - centers) ** 2 / (variances + noise**2)).sum(axis=0))

    if within:
        cap = chdtri(within, _CAPPED_SHARE)
        noise = _root(
            lambda tried: np.minimum(squares(tried), cap).mean() - within, 0, _LARGEST_NOISE
        )
        spread = squares(noise)
        prior = _prior_degrees(spread, within)
        scale, degrees = (prior + spread) / (prior + within), prior + within
    else:
        gap = (level[1] - level[0]) ** 2
        noise = _root(
            lambda tried: np.median(gap / squared_error(tried)) - _MEDIAN_OF_CHI_SQUARE,
            0,
            _MOST_ASSUMED_NOISE,
        )
        scale, degrees = np.ones(len(mean)), _DEGREES_WITHOUT_REPLICATES
    has_replicates = all(side.sum() > 1 for side in sides)
    used = max(noise, unit * (_LEAST_NOISE if has_replicates else _LEAST_BORROWED_NOISE))
    (before, after), (first_level, second_level) = means(values, used), means(level, used)
    se = np.sqrt(scale * squared_error(used))
    amplitudes /= amplitudes[~second].mean() if _has_pattern(mean, variances + used**2) else np.nan
    return EstimatedChanges(
        before, after, second_level - first_level, se, degrees, noise, amplitudes
    )


def global_p(amplitudes: FloatArray, second: BoolArray) -> float:
    """A pooled t-test on the log amplitudes. NaN without replicates."""
    sides, degrees = [np.log(amplitudes[side]) for side in (~second, second)], len(second) - 2
    if not degrees:
        return np.nan
    variance = sum(len(side) * side.var() for side in sides) / degrees
    se = np.sqrt(max(variance, _TINY) * sum(1 / len(side) for side in sides))
    return float(2 * stdtr(degrees, -abs(sides[1].mean() - sides[0].mean()) / se))


def p_beyond(least: float, change: FloatArray, se: FloatArray, degrees: float) -> FloatArray:
    """The chance of so large a change, if the true one were only ``least``."""
    size = np.abs(change)
    tails = stdtr(degrees, (least - size) / se) + stdtr(degrees, (-least - size) / se)
    return np.asarray(np.minimum(tails, 1))


def _robust_line(x: FloatArray, y: FloatArray, variances: FloatArray) -> tuple[float, float]:
    """Intercept and slope by Tukey's bisquare, so that the loci that changed do not pull it."""
    weights = precision = 1 / (variances + np.median(variances))
    for _ in range(_ROBUST_ROUNDS + 1):
        weights = weights / weights.sum()
        center = weights @ x
        slope = (weights * (x - center)) @ y / max(float(weights @ (x - center) ** 2), _TINY)
        intercept = weights @ y - slope * center
        misses = np.abs(y - intercept - slope * x) * np.sqrt(precision)
        reach = _BISQUARE_WIDTH * max(np.median(misses), _TINY)
        weights = precision * np.maximum(1 - (misses / reach) ** 2, 0) ** 2
    return float(intercept), float(slope)


def _has_pattern(mean: FloatArray, variances: FloatArray) -> bool:
    """Whether the loci's mean scores vary clearly more than noise would make them."""
    precision = (1 / variances).sum(axis=0)
    deviations = mean - np.average(mean, weights=precision)
    return bool(np.mean(precision * deviations**2) > _LEAST_PATTERN_OVER_NOISE)


def _prior_degrees(squares: FloatArray, within: int) -> float:
    """How many degrees of freedom the other loci lend to each locus's variance."""
    excess = np.log(np.maximum(squares, _TINY)).var(ddof=1) - polygamma(1, within / 2)
    return _root(lambda degrees: polygamma(1, degrees / 2) - excess, *_PRIOR_DEGREES)


def _root(falling: Callable[[float], float | np.floating], low: float, high: float) -> float:
    """Where a falling function is 0, or the bound that is nearest to that."""
    from scipy.optimize import brentq  # It is slow to import.

    if falling(low) <= 0:
        return low
    return high if falling(high) >= 0 else float(brentq(falling, low, high, xtol=1e-6))
