"""Measures of a partition that rest on its entropy."""

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray


def effective_size(sizes: FloatArray | IntArray) -> float:
    """The size that equal parts would have if they had the entropy of these ``sizes``."""
    return float(sizes.sum() / np.exp(_entropy(sizes)))


def adjusted_mutual_information(first: IntArray, second: IntArray) -> float:
    """1 for equal partitions and about 0 for unrelated ones, over the bins that both label.

    The scale is the arithmetic mean of the two entropies. NaN if no bin has both labels.
    """
    both = (first >= 0) & (second >= 0)
    total = int(both.sum())
    if total == 0:
        return float("nan")
    first, second = first[both].astype(np.int64), second[both].astype(np.int64)
    first_sizes, second_sizes, overlaps = (
        np.unique(labels, return_counts=True)[1]
        for labels in (first, second, first * (second.max() + 1) + second)
    )
    if len(overlaps) == len(first_sizes) == len(second_sizes):
        return 1.0
    entropies = _entropy(first_sizes) + _entropy(second_sizes)
    by_chance = _expected_information(first_sizes, second_sizes)
    return (entropies - _entropy(overlaps) - by_chance) / (entropies / 2 - by_chance)


def _entropy(sizes: FloatArray | IntArray) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _expected_information(first_sizes: IntArray, second_sizes: IntArray) -> float:
    """The mean mutual information over all shuffles, in which an overlap is hypergeometric.

    Communities of one size add the same amount, and n bins allow only √(2n) distinct sizes.
    """
    total = int(first_sizes.sum())
    sizes_a, repeats_a = np.unique(first_sizes, return_counts=True)
    sizes_b, repeats_b = np.unique(second_sizes, return_counts=True)
    least = np.maximum(np.add.outer(sizes_a, sizes_b) - total, 1).ravel()
    choices = np.minimum.outer(sizes_a, sizes_b).ravel() - least + 1
    pair = np.repeat(np.arange(len(choices)), choices)
    shared = np.arange(len(pair)) - (np.cumsum(choices) - choices - least)[pair]
    row, column = np.divmod(pair, len(sizes_b))
    a, b = sizes_a[row], sizes_b[column]

    log_factorial = np.append(0, np.cumsum(np.log(np.arange(1, total + 1))))

    def log_choose(n: IntArray | int, k: IntArray) -> FloatArray:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    chance = np.exp(
        log_choose(a, shared) + log_choose(total - a, b - shared) - log_choose(total, b)
    )
    information = shared / total * np.log(total * shared / (a * b))
    return float((repeats_a[row] * repeats_b[column] * chance * information).sum())
