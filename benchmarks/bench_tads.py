"""The domain callers, against the published programs and cooltools."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cooler
import cooltools

import napari_hic as hic
from benchmarks.support.harness import Row, best_time
from benchmarks.support.maps import BASELINE_SIZE, SIZES, balanced_with, baseline, counts_with
from napari_hic.model.names import title_of
from napari_hic.tads.callers import CALLERS
from tests.matrix.maps import write_cooler

# The published program's seconds at 2,500 bins, and the ratio to reach.
STATED = {"hicseg": (65, 500), "catch": (2.5, 35)}
# TopDom's work grows with the square of its window, so this holds for the paper's window of 5.
STATED_TOPDOM = 0.86, 200
WINDOW = 10


def rows():
    for bins in SIZES:
        balanced, repeats = balanced_with(bins), 1 if bins == SIZES[-1] else 5
        for name, caller in CALLERS.items():
            seconds = best_time(partial(afresh, caller, balanced), repeats)
            yield Row(f"{title_of(name)}, {bins} bins", seconds, *baseline(bins, STATED.get(name)))
        seconds = best_time(partial(hic.topdom, balanced, window=5, refine=False))
        yield Row(
            f"TopDom as published, window 5, {bins} bins", seconds, *baseline(bins, STATED_TOPDOM)
        )
        yield Row(
            f"CaTCH, another level, {bins} bins", best_time(partial(hic.catch, balanced, level=0.5))
        )
        seconds = best_time(partial(hic.boundary_confidence, counts_with(bins)), repeats=1)
        yield Row(f"TopDom's confidence, 100 resamples, {bins} bins", seconds)

    counts, balanced = counts_with(BASELINE_SIZE), balanced_with(BASELINE_SIZE)
    with TemporaryDirectory() as folder:
        file = cooler.Cooler(write_cooler(counts, Path(folder, "chr20.cool"), balanced.weights))
        window_bp = WINDOW * counts.bins.bin_size
        theirs = best_time(partial(cooltools.insulation, file, [window_bp], ignore_diags=2), 3)
    seconds = best_time(partial(hic.insulation, balanced, window=WINDOW, refine=False))
    yield Row("Insulation of a loaded chr20", seconds, "cooltools.insulation", theirs, 10)


def afresh(caller, contacts):
    """On a new map object, for which nothing is remembered."""
    return caller(replace(contacts))
