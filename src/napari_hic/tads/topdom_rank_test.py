"""The one-sided Wilcoxon rank-sum test, for many pairs of small samples at once."""

import math
from functools import lru_cache

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.runtime.progress import check_cancelled


def rank_sum_p_values(lower: FloatArray, other: FloatArray, *, exact: bool) -> FloatArray:
    """Per row, the p-value of ``lower`` being below ``other``. Sorts both in place.

    Infinity marks a missing value. The p-value is 1 if a sample is empty or all values are equal.
    """
    lower.sort(axis=1)
    other.sort(axis=1)
    p_values = np.ones(len(lower))
    statistics = np.zeros((len(lower), 3), np.int64)
    ties = np.empty((len(lower), lower.shape[1] + other.shape[1]), np.int32)
    _normal_tests(lower, other, p_values, statistics, ties)
    for row in np.flatnonzero(statistics[:, 2] > 1) if exact else ():
        check_cancelled()
        size, twice_wins, groups = statistics[row].tolist()
        p_values[row] = _exact_distribution(size, ties[row, :groups].tobytes())[twice_wins]
    return p_values


@lru_cache(maxsize=64)
def _exact_distribution(size: int, ties: bytes) -> FloatArray:
    """The cumulative distribution of twice Mann and Whitney's U, given the tie groups' sizes."""
    groups = np.frombuffer(ties, np.int32)
    ways = np.zeros((size + 1, 2 * size * (int(groups.sum()) - size) + 1))
    _count_subsets(groups, ways)
    cumulative = np.cumsum(ways[size])
    return np.asarray(cumulative / cumulative[-1])


@kernel
def _normal_tests(
    lower: FloatArray, other: FloatArray, p_values: FloatArray, statistics: IntArray, ties: IntArray
) -> None:
    """Also gives each row's size of ``lower``, twice its U, and its tie groups."""
    for row in range(len(lower)):
        a, b = lower[row], other[row]
        i = j = first_i = first_j = groups = twice_wins = 0
        tie_term, x, y = 0.0, a[0], b[0]
        for _ in range(len(a) + len(b)):
            value = min(x, y)
            if value == np.inf:
                break
            # Arithmetic, because a branch on which sample is next would be mispredicted.
            from_lower = 1 if x <= y else 0
            i, j = i + from_lower, j + 1 - from_lower
            x = a[np.uint64(i)] if i < len(a) else np.inf
            y = b[np.uint64(j)] if j < len(b) else np.inf
            if min(x, y) > value:
                twice_wins += (i - first_i) * (j + first_j)
                tied = i - first_i + j - first_j
                tie_term += float(tied) * tied * tied - tied
                ties[row, groups] = tied
                first_i, first_j, groups = i, j, groups + 1
        if i and j and groups > 1:
            total = float(i + j)
            variance = i * j / 12 * (total + 1 - tie_term / (total * (total - 1)))
            p_values[row] = math.erfc((i * j - twice_wins - 1) / math.sqrt(8 * variance)) / 2
            statistics[row, 0], statistics[row, 1], statistics[row, 2] = i, twice_wins, groups


@kernel
def _count_subsets(groups: IntArray, ways: FloatArray) -> None:
    """``ways[k, u]`` counts the k-subsets that give twice U = u; complete for the last k."""
    size = len(ways) - 1
    others = (ways.shape[1] - 1) // (2 * size)
    ways[0, 0] = 1.0
    seen = 0
    for tied in groups:
        for k in range(min(seen, size), max(seen - others, 0) - 1, -1):
            passed = seen - k
            source = ways[k, : 2 * k * passed + 1]
            choices = 1.0
            for taken in range(1, min(tied, size - k) + 1):
                choices *= (tied - taken + 1) / taken
                if passed + tied - taken <= others:
                    target = ways[k + taken, taken * (2 * passed + tied - taken) :]
                    for u in range(len(source)):
                        target[u] += choices * source[u]
        seen += tied
