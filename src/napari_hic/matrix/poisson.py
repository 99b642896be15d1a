"""Poisson draws for millions of pixels, several times as fast as NumPy's.

Independent Poisson draws add up to one whose mean is the sum of theirs. So a mean is taken apart
into a multiple of 64, a whole number below 64 and a fraction. The first two are looked up in tables
of their distributions, and most pixels need only the second.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.runtime.progress import check_cancelled

_BASE = 64
# Each table spans 9 standard deviations to either side, beyond which no uniform draw can fall.
_OUTCOMES = 18 * _BASE
_GUIDES = 512
_PIXELS_PER_CHUNK = 5_000_000


class _Tables(NamedTuple):
    """A row for each mean: 0 to 63, and then 64 times each of those.

    ``cumulative`` begins at the outcome ``least``. ``guides`` has, for each equal part of the
    range from 0 to 1, the first column that a uniform draw in that part can select.
    """

    least: IntArray
    cumulative: FloatArray
    guides: IntArray


def poisson_draws(means: FloatArray, random: np.random.Generator) -> FloatArray:
    """A draw for each of the ``means``, as floats of the same shape."""
    flat, drawn = means.ravel(), np.empty(means.size)
    for start in range(0, len(flat), _PIXELS_PER_CHUNK):
        check_cancelled()
        own, out = (values[start : start + _PIXELS_PER_CHUNK] for values in (flat, drawn))
        state = random.integers(2**64, dtype=np.uint64)
        left = _draw(own, state, *_tables(), out)
        out[left] = random.poisson(own[left])
    return drawn.reshape(means.shape)


@cache
def _tables() -> _Tables:
    means = np.outer([1, _BASE], np.arange(_BASE)).reshape(-1, 1)
    least = (means - _OUTCOMES // 2).clip(0)
    with np.errstate(divide="ignore"):  # Each chance is the one before times mean / outcome.
        steps = np.log(means / (least + np.arange(1, _OUTCOMES)))
    logs = np.pad(steps, ((0, 0), (1, 0))).cumsum(axis=1)
    cumulative = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    cumulative /= cumulative[:, -1:]
    parts = np.arange(_GUIDES) / _GUIDES
    guides = np.array([row.searchsorted(parts, side="right") for row in cumulative], np.uint16)
    return _Tables(least.ravel(), cumulative, guides)


@kernel
def _draw(
    means: FloatArray,
    state: np.uint64,
    least: IntArray,
    cumulative: FloatArray,
    guides: IntArray,
    drawn: FloatArray,
) -> IntArray:
    """Fill ``drawn``, but for the means that the tables do not reach, whose places it returns."""

    def looked_up(row: np.uint64, uniform: float) -> int:
        column = np.uint32(guides[row, np.uint32(uniform * _GUIDES)])
        while cumulative[row, column] <= uniform:
            column = np.uint32(column + 1)
        return int(column)

    left, skipped = np.empty(len(means), np.int32), 0
    for at in range(len(means)):
        if not 0 <= means[at] < _BASE**2:
            left[skipped] = at
            skipped += 1
            continue
        whole = int(means[at])
        state, uniform = _next(state)
        total = looked_up(np.uint64(whole & (_BASE - 1)), uniform)
        if whole >= _BASE:
            state, uniform = _next(state)
            row = np.uint64(_BASE + whole // _BASE)
            total += least[row] + looked_up(row, uniform)
        if means[at] > whole:
            state, uniform = _next(state)
            total += _counted_up(means[at] - whole, uniform)
        drawn[at] = total
    return left[:skipped]


@kernel
def _counted_up(mean: float, uniform: float) -> int:
    """The outcome at which the chances, for a mean below 1, first add up to over ``uniform``."""
    outcome, chance = 0, math.exp(-mean)
    while uniform >= chance > 0:
        uniform -= chance
        outcome += 1
        chance *= mean / outcome
    return outcome


@kernel
def _next(state: np.uint64) -> tuple[np.uint64, float]:
    """The next state of the generator SplitMix64, and its uniform draw from 0 to below 1."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) / 2.0**53
