"""Poisson draws and coin tosses for millions of pixels, several times as fast as NumPy's.

Independent Poisson draws add up to one whose mean is the sum of theirs. So a mean is taken apart
into a multiple of 64, a whole number below 64 and a fraction. The first two are looked up in tables
of their distributions, and most pixels need only the second.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel, lean_subkernel
from napari_hic.model.runtime.progress import check_cancelled

_BASE = 64
# Each table spans 9 standard deviations to either side, beyond which no uniform draw can fall.
_OUTCOMES = 18 * _BASE
_BITS, _GUIDE_BITS = 53, 10
_MOST_TOSSED = _BITS
_PIXELS_PER_CHUNK = 5_000_000


class _Tables(NamedTuple):
    """A row for each mean: 0 to 63, and then 64 times each of those.

    ``cumulative`` begins at the outcome ``least``, and its chances are out of 2⁵³. ``guides`` has
    the first column that a random number can select, by that number's leading bits.
    """

    least: IntArray
    cumulative: IntArray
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


def heads_among(tosses: FloatArray, random: np.random.Generator) -> FloatArray:
    """For each whole number of ``tosses`` of a fair coin, how many come up heads."""
    heads = np.empty(len(tosses))
    _toss(tosses, random.integers(2**64, dtype=np.uint64), heads)
    many = np.flatnonzero(tosses > _MOST_TOSSED)
    heads[many] = random.binomial(tosses[many].astype(np.int64), 0.5)
    return heads


@cache
def _tables() -> _Tables:
    means = np.outer([1, _BASE], np.arange(_BASE)).reshape(-1, 1)
    least = (means - _OUTCOMES // 2).clip(0)
    with np.errstate(divide="ignore"):  # Each chance is the one before times mean / outcome.
        steps = np.log(means / (least + np.arange(1, _OUTCOMES)))
    logs = np.pad(steps, ((0, 0), (1, 0))).cumsum(axis=1)
    cumulative = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    cumulative /= cumulative[:, -1:]
    limits = np.rint(cumulative * 2.0**_BITS).astype(np.uint64)
    parts = np.arange(0, 2**_BITS, 2 ** (_BITS - _GUIDE_BITS), dtype=np.uint64)
    guides = np.array([row.searchsorted(parts, side="right") for row in limits], np.uint16)
    return _Tables(least.ravel(), limits, guides)


@kernel
def _draw(
    means: FloatArray,
    state: np.uint64,
    least: IntArray,
    cumulative: IntArray,
    guides: IntArray,
    drawn: FloatArray,
) -> IntArray:
    """Fill ``drawn``, but for the means that the tables do not reach, whose places it returns."""

    def looked_up(row: np.uint64, bits: np.uint64) -> np.uint64:
        column = np.uint64(guides[row, bits >> np.uint64(_BITS - _GUIDE_BITS)])
        while cumulative[row, column] <= bits:
            column += np.uint64(1)
        return column

    left, skipped = np.empty(len(means), np.int32), 0
    for at, mean in enumerate(means):
        whole = np.uint64(np.int64(mean if mean < _BASE**2 else 0.0))
        state, bits = _next(state)
        total = np.int64(looked_up(whole % np.uint64(_BASE), bits))
        if mean != np.int64(whole % np.uint64(_BASE)):
            if not 0 < mean < _BASE**2:
                left[skipped] = at
                skipped += 1
                continue
            if mean >= _BASE:
                state, bits = _next(state)
                row = np.uint64(_BASE) + whole // np.uint64(_BASE)
                total += least[row] + np.int64(looked_up(row, bits))
            if mean > whole:
                state, bits = _next(state)
                total += _counted_up(mean - whole, bits / 2.0**_BITS)
        drawn[at] = total
    return left[:skipped]


@kernel
def _toss(tosses: FloatArray, state: np.uint64, heads: FloatArray) -> None:
    """Each random bit is a toss. They are counted in pairs, then fours, and then bytes."""
    pairs, fours = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    for at in range(len(tosses)):
        state, bits = _next(state)
        bits &= (np.uint64(1) << np.uint64(min(tosses[at], _MOST_TOSSED))) - np.uint64(1)
        bits -= (bits >> np.uint64(1)) & pairs
        bits = (bits & fours) + ((bits >> np.uint64(2)) & fours)
        bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
        heads[at] = bits % np.uint64(255)


@lean_subkernel
def _counted_up(mean: float, uniform: float) -> int:
    """The outcome at which the chances, for a mean below 1, first add up to over ``uniform``."""
    outcome, chance = 0, math.exp(-mean)
    while uniform >= chance > 0:
        uniform -= chance
        outcome += 1
        chance *= mean / outcome
    return outcome


@lean_subkernel
def _next(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state of the generator SplitMix64, and 53 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, (bits ^ (bits >> np.uint64(31))) >> np.uint64(64 - _BITS)
