"""Draft assemblies with many scaffolds, in the window and in the command."""

import tempfile
import time
from pathlib import Path

import cooler
import numpy as np
import pandas as pd

from benchmarks.bench_window import trial
from benchmarks.support.harness import Row
from napari_hic.cli.main import main

BIN_SIZE, BINS_EACH = 10_000, 4


def draft(path, count):
    sizes = pd.Series({f"scaffold_{n}": BINS_EACH * BIN_SIZE - 7 for n in range(count)})
    within = np.column_stack(np.triu_indices(BINS_EACH))
    ids = (np.arange(count)[:, None, None] * BINS_EACH + within).reshape(-1, 2)
    pixels = pd.DataFrame({"bin1_id": ids[:, 0], "bin2_id": ids[:, 1], "count": 5})
    cooler.create_cooler(str(path), cooler.binnify(sizes, BIN_SIZE), pixels)
    return str(path)


def stacking(folder, count):
    paths = [draft(folder / f"{count}_{cell}.cool", count) for cell in "ab"]
    before = time.perf_counter()
    assert main(["normalize", *paths, "--stack", "-q", "-o", str(folder / str(count))]) == 0
    return time.perf_counter() - before


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        found = trial("opening", MAP=draft(folder / "draft.cool", 20_000))
        yield Row("Open 20,000 scaffolds in the window", found["seconds"], "the limit", 3, 1)
        _, few, many = (stacking(folder, count) for count in (5, 200, 2000))
        yield Row("normalize --stack, 2,000 scaffolds", many, "200 scaffolds", few, 1 / 15)
