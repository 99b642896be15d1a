"""Pile-ups and saddles against cooltools.

Both sides read the same file with its stored weights, and compute the expected values. Ours also
compute their shifted controls, which is ten more windows per feature and two more saddles.
"""

import tempfile
from functools import partial
from pathlib import Path

import cooler
import cooltools
import h5py
import numpy as np
import pandas as pd

import napari_hic as hic
from benchmarks.support.harness import Row, best_time
from benchmarks.support.maps import CHR20, counts_with
from napari_hic.studies.averages.pileup import pileup
from napari_hic.studies.averages.saddle import saddle
from tests.shared_data import SHARED

FLANK, GOAL = 10, 10


def rows():
    path = SHARED / "data/loops/GM12878_HiCCUPS_Rao2014.bedpe.gz"
    (published,) = hic.read_annotation(path).parts().values()
    chr20, chr21 = hic.read(CHR20), hic.read(SHARED / "data/loops/GM12878_chr21_10kb.cool")
    chr10 = hic.read(SHARED / "data/gm12878/GM12878_100kb_cis_5chroms.cool", region="chr10")
    yield pileup_row("chr20 at 25 kb", chr20, published.on("chr20"))
    yield pileup_row("chr21 at 10 kb", chr21, published.on("chr21"))
    yield pileup_row("chr21 at 10 kb", chr21, random_loops(chr21.bins, 10_000))
    large = counts_with("25,000")
    yield pileup_row("simulated 250 Mb at 10 kb", large, random_loops(large.bins, 10_000))
    yield saddle_row("chr10 at 100 kb", chr10)
    # cooltools makes the chromosome dense for a saddle, so 10 kb would take it many gigabytes.
    simulated = hic.simulate_chromosome(length=250_000_000, bin_size=50_000, contacts=20_000_000)
    yield saddle_row("simulated 250 Mb at 50 kb", simulated.contacts)


def pileup_row(name, counts, loops):
    centers = counts.bins.index(loops.anchors.reshape(-1, 2, 2).sum(axis=2) // 2)
    far = np.diff(centers)[:, 0] >= 2 * FLANK + 2  # cooltools would not skip the others.
    loops = hic.Loops(loops.chroms[far], loops.anchors[far])

    def ours(path):
        return pileup(hic.read(path, weights="weight"), loops, flank=FLANK)

    def theirs(path):
        file = cooler.Cooler(path)
        flank, expected = FLANK * file.binsize, expected_of(file)
        stack = cooltools.pileup(file, loops.to_frame(), expected_df=expected, flank=flank)
        return np.nanmean(stack, axis=0)

    job = f"Read and pile up {len(loops):,} loops, {name}"
    return timed(job, counts, ours, "cooltools.pileup", theirs)


def saddle_row(name, counts):
    track = hic.Track(counts.bins, hic.compartments(counts).values)

    def ours(path):
        return saddle(hic.read(path, weights="weight"), track)

    def theirs(path):
        file = cooler.Cooler(path)
        table = track.to_frame()
        return cooltools.saddle(file, expected_of(file), table, "cis", 38, qrange=(0.025, 0.975))

    return timed(f"Read and make the saddle, {name}", counts, ours, "cooltools.saddle", theirs)


def timed(job, counts, ours, peer, theirs):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "map.cool")
        bins = cooler.binnify(pd.Series({counts.chrom: counts.bins.end}), counts.bins.bin_size)
        cells = counts.upper.tocoo()
        pixels = {"bin1_id": cells.row, "bin2_id": cells.col, "count": cells.data.astype("int32")}
        weighted = bins.assign(weight=hic.normalize(counts).weights)
        cooler.create_cooler(path, weighted, [pixels], ordered=True, dupcheck=False)
        with h5py.File(path, "r+") as file:  # As `cooler balance` marks them, which takes long.
            file["bins/weight"].attrs["converged"] = True
        seconds = best_time(partial(ours, path))
        its = best_time(partial(theirs, path), repeats=2)
    return Row(job, seconds, f"{peer}, with expected_cis", its, GOAL, "Ours has a control")


def expected_of(file):
    return cooltools.expected_cis(file, smooth=False, aggregate_smoothed=False)


def random_loops(bins, count):
    random = np.random.default_rng(0)
    rows = random.integers(FLANK, len(bins) - 200 - FLANK, count)
    columns = rows + random.integers(2 * FLANK + 2, 200, count)
    edges = np.column_stack((rows, rows + 1, columns, columns + 1))
    return hic.Loops(np.full(count, bins.chrom), bins.position(edges))
