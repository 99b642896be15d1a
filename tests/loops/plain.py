"""The loop caller's formulas on a dense matrix, one pixel at a time."""

import math
from itertools import product

import numpy as np
from scipy.stats import norm


def expected_counts(matrix, width):
    """The masked band of the upper triangle, and what it would hold without loops."""
    size = len(matrix)
    distance = np.subtract.outer(np.arange(size), np.arange(size)).T
    in_band = (distance >= 2) & (distance < width)
    observed = np.where(in_band, matrix, 0.0)
    coverage = observed.sum(axis=0) + observed.sum(axis=1)
    kept = coverage > np.median(coverage[coverage > 0]) / 4
    observed *= np.outer(kept, kept)
    coverage = observed.sum(axis=0) + observed.sum(axis=1)
    bias = (coverage > 0).astype(float)

    def decay(pooled):
        found, pairs = np.zeros(size), np.outer(bias, bias)
        for d in range(2, min(width, size)):
            half = min(d // 10, width - 1 - d) if pooled else 0
            near = range(d - half, d + half + 1)
            if below := sum(pairs.trace(k) for k in near):
                found[d] = sum(observed.trace(k) for k in near) / below
        return found[abs(distance)]

    for _ in range(10):
        bias = np.sqrt(bias * coverage / np.maximum(decay(False) @ bias, 1e-300))
    return observed, np.outer(bias, bias) * decay(True) * in_band


def candidates(matrix, bin_size, reach):
    """By (i, j), the q and the enrichment. Also the depth."""
    sigma = 15_000 / bin_size
    r, inner = max(1, int(1.5 * sigma)), max(1, 30_000 // bin_size)
    outer, last = max(5, 90_000 // bin_size), reach // bin_size
    observed, expected = expected_counts(matrix, last + 2 * outer + 1)
    u, v = np.mgrid[-outer : outer + 1, -outer : outer + 1]
    g_u, g_v = (np.exp(-(k**2) / 2 / sigma**2) * (abs(k) <= r) for k in (u, v))
    around = np.maximum(abs(u), abs(v)) > inner
    ring, corner = around & (u != 0) & (v != 0), around & (u >= 0) & (v <= 0)
    padded = [np.pad(one, outer) for one in (observed, expected)]

    def sums(i, j, weights):
        return [(weights * one[i : i + len(u), j : j + len(u)]).sum() for one in padded]

    cores = {(i, j): sums(i, j, g_u * g_v) for i, j in np.argwhere(expected > 0).tolist()}
    tested = [(i, j) for i, j in cores if inner + 3 <= j - i <= last]
    weight, found = sum(1 / (j - i) for i, j in tested), []
    for i, j in tested:
        s, t = cores[i, j]
        near = (cores.get((i + a, j + b)) for a, b in product(range(-r, r + 1), repeat=2))
        if s < 3 or s < t + 1.5 * t**0.5 or any(one and one[0] / one[1] > s / t for one in near):
            continue
        (o, e), *others = (sums(i, j, one) for one in (ring, corner, around * g_u, around * g_v))
        folds = zip((1.3, 1.1, 1.1), others, strict=True)
        if e == 0 or any(own_e == 0 or s / t < fold * own / own_e for fold, (own, own_e) in folds):
            continue
        arms = sums(i, j, g_u * (v < -inner)), sums(i, j, g_v * (u > inner))
        if np.mean([s / t * own_e / own if own else np.inf for own, own_e in arms]) < 1.3:
            continue
        variance = sums(i, j, (g_u * g_v) ** 2)[1]
        x = s * t / variance
        odds = (1 + 0.2 * math.sqrt((j - i) * bin_size / 250_000)) * t**2 / (variance * e)
        due = (x + o) * odds / (1 + odds)
        z = math.sqrt(2 * (x * math.log(x / due) + (o and o * math.log(o / (x + o - due)))))
        if x >= due and z >= 2:
            log_p = norm.logsf(z) + math.log((j - i) * weight)
            found.append((log_p, i, j, s / t / (max(o, 1) / e)))
    kept = []
    for one in sorted(found):
        if all(max(abs(one[1] - i), abs(one[2] - j)) > max(2, inner) for _, i, j, _ in kept):
            kept.append(one)
    rates = [math.exp(one[0]) / rank for rank, one in enumerate(kept, 1)]
    at_250_kb = expected.diagonal(250_000 // bin_size)
    depth = np.median(at_250_kb[at_250_kb > 0]) * (10_000 / bin_size) ** 2
    return {(i, j): (min(1, *rates[k:]), fold) for k, (_, i, j, fold) in enumerate(kept)}, depth
