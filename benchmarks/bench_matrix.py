"""Normalization and smoothing, against the published programs and cooler."""

from functools import partial

import cooler

import napari_hic as hic
from benchmarks.support.harness import Row, best_time
from benchmarks.support.maps import CHR20, SIZES, balanced_with, baseline, counts_with
from napari_hic.matrix.smoothing import SMOOTHERS

# The published program's seconds at 2,500 bins, and the ratio to reach.
STATED = {"kr": (0.61, 10), "random_walk_with_restart": (31, 80)}


def rows():
    for bins in SIZES:
        for method in ("kr", "ice", "vc", "sqrt-vc"):
            seconds = best_time(partial(hic.normalize, counts_with(bins), method=method))
            yield Row(
                f"normalize, {method}, {bins} bins", seconds, *baseline(bins, STATED.get(method))
            )
        for name, smoother in SMOOTHERS.items():
            given = counts_with(bins) if name == "schicluster" else balanced_with(bins)
            seconds = best_time(partial(smoother, given), repeats=1 if bins == SIZES[-1] else 3)
            yield Row(f"{name}, {bins} bins", seconds, *baseline(bins, STATED.get(name)))

    theirs = best_time(lambda: cooler.balance_cooler(cooler.Cooler(str(CHR20))), repeats=1)
    for method in ("kr", "ice"):
        seconds = best_time(partial(read_and_balance, method))
        yield Row(f"Read and balance chr20, {method}", seconds, "cooler.balance_cooler", theirs, 20)


def read_and_balance(method):
    return hic.normalize(hic.read(CHR20), method=method, ignore_diagonals=2)
