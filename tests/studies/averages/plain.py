"""Pile-ups and saddles straight from their definitions, on a dense matrix."""

import numpy as np


def observed_over_expected(balanced, nearest):
    values = balanced.to_dense()
    values[~balanced.valid] = values[:, ~balanced.valid] = np.nan
    ratios = np.full(values.shape, np.nan)
    for distance in range(nearest, len(values)):
        diagonal = np.diagonal(values, distance)
        if np.nansum(diagonal) > 0:
            rows = np.arange(len(diagonal))
            ratios[rows, rows + distance] = diagonal / np.nanmean(diagonal)
            ratios[rows + distance, rows] = ratios[rows, rows + distance]
    return ratios


def mean_of(windows):
    present = np.isfinite(windows).sum(axis=0)
    return np.nansum(windows, axis=0) / np.where(present, present, np.nan)


def around(ratios, centers, flank):
    """``centers`` holds a row, a column, and a step of 1 or −1 for each window."""
    return mean_of(
        [
            ratios[i - flank : i + flank + 1, j - flank : j + flank + 1][::step, ::step]
            for i, j, step in centers
            if i >= flank and j + flank < len(ratios)
        ]
    )


def rescaled(ratios, domains):
    totals, areas = np.zeros((2, 90, 90))
    for start, end in domains:
        first, stop = 2 * start - end, 2 * end - start
        if first >= 0 and stop <= len(ratios):
            window, width = ratios[first:stop, first:stop], stop - first
            # On a grid of 90 × width steps, each step lies in one bin and in one cell.
            shares = np.eye(width).repeat(90, axis=0).reshape(90, width, width).mean(axis=1)
            totals += shares @ np.nan_to_num(window) @ shares.T
            areas += shares @ np.isfinite(window) @ shares.T
    return totals / np.where(areas > 0, areas, np.nan)


def saddle(balanced, track):
    ratios, known = observed_over_expected(balanced, 3), balanced.valid & np.isfinite(track)
    edges = np.quantile(track[known], np.arange(1, 40) / 40)
    groups = np.where(known, (edges <= track[:, None]).sum(axis=1), -1)
    blocks = [[ratios[groups == a][:, groups == b].ravel() for b in range(40)] for a in range(40)]
    return np.array([[mean_of(block) for block in row] for row in blocks])
