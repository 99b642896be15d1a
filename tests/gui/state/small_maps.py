"""Tiny files of two genomes, whose counts tell where they came from."""

import numpy as np

import napari_hic as hic
from napari_hic.io.opening_maps import open_map

BIN = 100_000
GENOMES = {
    "human": {"chr1": 4_050_001, "chr2": 3_020_001},
    "mouse": {"chr1": 3_450_001, "chrX": 2_510_001},
}
MAPS = {"wt": "human", "ko": "human", "mouse": "mouse", "cells": "human"}
CELLS = ("cell1", "cell2", "cell3")


def _counts(chrom, length, seed):
    size = -(-length // BIN)
    i, j = np.indices((size, size))
    mean = 200 / (1 + abs(i - j)) * np.where(i // (6 + seed) == j // (6 + seed), 3, 1)
    counts = np.triu(np.random.default_rng(seed).poisson(mean))
    return hic.ContactMap.from_matrix(counts, chrom=chrom, bin_size=BIN, end=length)


def write_files(folder):
    """The paths of each map's files by its name, and of each genome's genes."""
    paths = {}
    for seed, name in enumerate(["wt", "ko", "mouse", *CELLS]):
        lengths = GENOMES[MAPS.get(name, "human")]
        path = folder / ("cells" if name in CELLS else "") / f"{name}.cool"
        path.parent.mkdir(exist_ok=True)
        hic.export([_counts(chrom, length, seed) for chrom, length in lengths.items()], path)
        paths.setdefault("cells" if name in CELLS else name, []).append(str(path))
    for genome in GENOMES:  # Short enough for either genome, so only their origin tells.
        path = folder / f"{genome}_genes.bed"
        rows = (f"chr1\t{at}00000\t{at}50000\t{genome}{at}\t0\t+\n" for at in range(1, 20))
        path.write_text("".join(rows))
        paths[genome + " genes"] = path
    return paths


def opened(paths, name):
    return open_map(paths[name])


def origin(result):
    """The map and the cell that a result was read from, by its history alone."""
    steps = list(result.history.steps())
    given = steps[0].parameters
    name = "cells" if "paths" in given else given["path"].rpartition("/")[2].partition(".")[0]
    cells = [step.parameters["name"] for step in steps if step.function == "CellStack.cell"]
    return name, next(iter(cells), None)
