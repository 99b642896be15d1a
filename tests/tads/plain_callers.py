"""The callers' formulas as plain loops."""

import math
from functools import cache
from itertools import pairwise

import numpy as np


def hicseg_curve(matrix, distribution, background, diagonal):
    """By the number of segments, the best score and its ends."""
    size, quarter = len(matrix), len(matrix) // 4
    corner = [matrix[r, c] for r in range(quarter) for c in range(3 * quarter + r, size)]
    common = np.mean(corner)
    phi = common**2 / (np.var(corner, ddof=1) - common)

    def fit(cells, mean=None):
        if not len(cells):
            return 0.0
        mean = cells.mean() if mean is None else mean
        if distribution == "gaussian":
            return -((cells - mean) ** 2).sum()
        logs = cells.sum() * math.log(mean) if mean else 0.0
        if distribution == "poisson":
            return logs - len(cells) * mean
        return logs - (phi + cells).sum() * math.log(phi + mean)

    @cache
    def score(a, b):
        triangle = matrix[a:b, a:b][np.triu_indices(b - a, 0 if diagonal else 1)]
        return fit(triangle) + fit(
            matrix[:a, a:b].ravel(), common if background == "common" else None
        )

    @cache
    def best(number, end):
        if number == 1:
            return (score(0, end), (end,)) if end >= 2 - diagonal else (-math.inf, ())
        earlier = [(best(number - 1, start), start) for start in range(1, end - 1)]
        options = [(total + score(start, end), (*ends, end)) for (total, ends), start in earlier]
        return max(options, default=(-math.inf, ()))

    return {number: best(number, size) for number in range(1, size // 2 + 1)}


def catch_levels(matrix, reach=None):
    """The ends of the segments at each of the levels 1 to 1000."""
    distances = np.abs(np.subtract.outer(*[np.arange(len(matrix))] * 2))
    known = (distances > 0) & (distances < (reach or len(matrix)))
    matrix = matrix * known

    @cache
    def ratio(a, b, c):
        across = matrix[a:b, b:c].sum() / (known[a:b, b:c].sum() - 1)
        inside = matrix[a:b, a:b].sum() + matrix[b:c, b:c].sum()
        return across / (inside / (known[a:b, a:b].sum() + known[b:c, b:c].sum()))

    edges = [*range(0, len(matrix) - 1, 2), len(matrix)]
    for level in range(1, 1001):
        merged = [0]
        for b, c in pairwise(edges[1:]):
            if not ratio(merged[-1], b, c) >= (1000 - level) / 1000:
                merged.append(b)
        edges = [*merged, len(matrix)]
        for k in range(1, len(edges) - 1):
            a, b, c = edges[k - 1 : k + 2]
            if min(b - a, c - b) >= 8 and max(b - a, c - b) >= 17:
                for shift in (1, -1, 2, -2):
                    b += shift * bool(ratio(a, b + shift, c) < ratio(a, b, c))
                edges[k] = b
        yield edges[1:]
