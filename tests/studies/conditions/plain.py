"""The formulas of comparing conditions, on dense matrices and with plain loops."""

import numpy as np
from scipy import optimize, special, stats

from tests.studies.conditions.trials import distances


def fit(counts, used):
    """The coverage of each bin, and the decay in each cell."""
    groups = np.floor(np.log(np.maximum(distances(len(counts)), 1)) / np.log(1.05)).astype(int)
    valid, rows = used.any(axis=1), (counts * used).sum(axis=1)
    coverage, decay = valid.astype(float), np.zeros(counts.shape)
    for _ in range(30):
        pairs = np.outer(coverage, coverage)
        for group in np.unique(groups[used]):
            cells = used & (groups == group)
            decay[cells] = (counts[cells].sum() / 2 + 0.5) / (pairs[cells].sum() / 2)
        coverage[valid] = np.sqrt(coverage[valid] * rows[valid] / (decay @ coverage)[valid])
    return coverage, decay


class Samples:
    def __init__(self, maps):
        self.observed = [one.to_dense() for one in maps]
        far = distances(len(maps[0])) >= 2
        self.valid = np.ones(len(far), bool)
        for counts in self.observed:
            rows = (counts * far).sum(axis=1)
            self.valid &= rows >= np.median(rows[rows > 0]) / 4
        self.used = far & np.outer(self.valid, self.valid)
        coverage, shared = fit(sum(self.observed), self.used)
        self.weights, self.expected = np.outer(coverage, coverage) * shared, []
        for counts in self.observed:
            factor = shared / np.where(self.used, fit(counts, self.used)[1], 1)
            coverage, decay = fit(counts * factor, self.used)
            self.expected.append(
                np.outer(coverage, coverage) * decay / np.where(self.used, factor, 1)
            )

    def level(self, cells):
        """Each sample's level and variance."""
        cells = cells & self.used
        if not cells.any():
            return np.full((2, len(self.observed)), np.nan)
        w, pairs = self.weights[cells], zip(self.observed, self.expected, strict=True)
        x = np.array([(w * o[cells] / e[cells]).sum() / w.sum() for o, e in pairs])
        k = np.array([(w**2 / e[cells]).sum() / w.sum() ** 2 for e in self.expected])
        mean = np.average(x, weights=1 / k)
        return np.where(mean / k >= 5, [np.log2(x + k / 2), k / (mean * np.log(2) ** 2)], np.nan)

    def cells(self, rows, columns):
        chosen = np.zeros(self.used.shape, bool)
        chosen[np.ix_(rows, columns)] = True
        return chosen

    def inside(self, members):
        return self.level(np.triu(self.cells(members, members)))

    def contrast(self, first, second):
        (a, a_variance), (b, b_variance) = self.level(first), self.level(second)
        return np.array([a - b, a_variance + b_variance])

    def boundary(self, edge, window):
        left = np.arange(max(edge - window, 0), edge)
        right = np.arange(edge, min(edge + window, len(self.valid)))
        if min(self.valid[left].sum(), self.valid[right].sum()) < 0.7 * window:
            return np.full((2, len(self.observed)), np.nan)
        beside = np.triu(self.cells(left, left) | self.cells(right, right))
        return self.contrast(beside, self.cells(left, right))

    def compartment(self, rows, labels, nearest):
        far = distances(len(labels)) >= nearest
        sides = (self.cells(rows, np.flatnonzero(labels == side)) & far for side in (0, 1))
        return self.contrast(*sides)


def without_trend(y, v):
    """The scores, and each sample's amplitude."""
    m, flat, amplitudes = np.average(y, axis=0, weights=1 / v), [], []
    for own, variances in zip(y, v, strict=True):
        base = weights = 1 / (variances + np.median(variances))
        for _ in range(11):
            line = np.polyfit(m, own - m, 1, w=np.sqrt(weights))
            z = (own - m - np.polyval(line, m)) * np.sqrt(base)
            z /= 4.685 * 1.4826 * np.median(np.abs(z))
            weights = base * np.where(np.abs(z) < 1, (1 - z**2) ** 2, 0)
        flat.append(own - np.polyval(line, m))
        amplitudes.append(1 + line[0])
    return np.array(flat), np.array(amplitudes)


def moderated_test(y, v, second, least):
    """The change, its standard error and p per locus; the global ratio and its p."""
    (y, amplitudes), df, sides = without_trend(y, v), len(y) - 2, (~second, second)

    def parts(tau):
        u = 1 / (v + tau**2)
        means = [np.average(y[side], axis=0, weights=u[side]) for side in sides]
        squares = sum(u[s] * (y[s] - means[int(second[s])]) ** 2 for s in range(len(y)))
        return squares, means[1] - means[0], sum(1 / u[side].sum(axis=0) for side in sides)

    def excess(tau):
        return np.minimum(parts(tau)[0], stats.chi2.ppf(0.999, df)).mean() - df

    squares, change, variance = parts(optimize.bisect(excess, 0, 5) if excess(0) > 0 else 0)
    wanted = np.log(squares).var(ddof=1) - special.polygamma(1, df / 2)
    tried = np.linspace(4, 30, 26_001)
    prior = tried[np.abs(special.polygamma(1, tried / 2) - wanted).argmin()]
    se, tail = np.sqrt((prior + squares) / (prior + df) * variance), stats.t(prior + df).sf
    p = tail((np.abs(change) - least) / se) + tail((np.abs(change) + least) / se)
    ratio = amplitudes[second].mean() / amplitudes[~second].mean()
    return change, se, p, ratio, stats.ttest_ind(*(np.log(amplitudes[s]) for s in sides)).pvalue
