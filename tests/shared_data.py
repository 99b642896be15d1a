"""The matrices and stored answers of Liu and Lin. Tests that use them ask for `shared`."""

import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import napari_hic as hic

SHARED = Path(__file__).resolve().parents[2] / "shared"
STUDY_DATA = SHARED / "data/random-walk"
STUDY_NAMES = [
    *("sim1", "sim2", "hesc", "k562_bulk", "k562_sub"),
    *("GM1", "GM2", "GM3", "GM_composite", "PBMC1", "PBMC2", "PBMC3", "PBMC_composite"),
]


@cache
def manifest():
    return pd.read_csv(STUDY_DATA / "manifest.tsv", sep="\t", index_col="name")


def study_matrix(name):
    """The dense symmetric matrix of a data set."""
    if name == "sim1":
        return np.load(STUDY_DATA / "sim1.npz")["matrix"]
    if name.endswith("_composite"):
        cells = manifest().filter(regex=rf"^{name.removesuffix('_composite')}\d+$", axis=0)
        return sum(study_matrix(cell) for cell in cells.index)
    rows, columns, values = np.loadtxt(STUDY_DATA / f"{name}.tsv.gz", unpack=True)
    upper = np.zeros((manifest().bins[name],) * 2)
    upper[rows.astype(int), columns.astype(int)] = values
    return upper + np.triu(upper, 1).T


def as_map(matrix, bin_size=40_000):
    return hic.ContactMap.from_matrix(matrix, chrom="chr1", bin_size=bin_size)


@cache
def stored_answers(name):
    with gzip.open(SHARED / f"reference/random-walk/{name}.json.gz") as file:
        return json.load(file)
