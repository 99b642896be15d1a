"""Reading each kind of file, against the library that parses it, and at ten times the size.

The smaller map has 3 million pixels, as the largest real sample does.
"""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import cooler
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

import napari_hic as hic
from benchmarks.support.harness import Row, best_time
from napari_hic.io.maps.hictk import hictkpy
from napari_hic.model.cell_stack import common_extents

BIN_SIZE = 10_000
DIAGONALS = 500
BINS = 6_250
DENSE_BINS = 1_800
WITHIN = 1 / 1.5
# Ten times the size in at most fifteen times as long.
LINEAR = 1 / 15


def band(bins):
    """The pixels of a map whose first diagonals are full."""
    rows = np.repeat(np.arange(bins), DIAGONALS)
    columns = rows + np.tile(np.arange(DIAGONALS), bins)
    counts = 1 + np.random.default_rng(0).poisson(300 / (1 + columns - rows)).astype(np.int32)
    return pd.DataFrame({"bin1_id": rows, "bin2_id": columns, "count": counts})[columns < bins]


def cool(folder, bins):
    path, table = (
        folder / "map.cool",
        cooler.binnify(pd.Series({"chr1": bins * BIN_SIZE}), BIN_SIZE),
    )
    cooler.create_cooler(str(path), table, band(bins), dupcheck=False)
    return path, "cooler", lambda: cooler.Cooler(str(path)).matrix(balance=False, sparse=True)[:]


def juicer(folder, bins):
    path = folder / "map.hic"
    writer = hictkpy.hic.FileWriter(
        path, {"chr1": bins * BIN_SIZE}, BIN_SIZE, tmpdir=folder, compression_lvl=1
    )
    pixels = band(bins)
    for first in range(0, len(pixels), 10**6):
        writer.add_pixels_from_dict(pixels[first : first + 10**6].to_dict("list"), validate=False)
    writer.finalize()
    return path, "hictkpy", lambda: hictkpy.File(path, BIN_SIZE).fetch("chr1").to_csr()


def hicexplorer(folder, bins):
    import hdf5plugin

    path, (rows, columns, counts) = folder / "map.h5", band(bins).to_numpy().T
    upper, edges = sparse.csr_array((counts, (rows, columns))), np.arange(bins + 1) * BIN_SIZE
    parts = ("data", "indices", "indptr")
    with h5py.File(path, "w") as file:
        for name in parts:
            file.create_dataset(f"matrix/{name}", data=getattr(upper, name), **hdf5plugin.Blosc())
        file["intervals/chr_list"] = np.full(bins, b"chr1")
        file["intervals/start_list"], file["intervals/end_list"] = edges[:-1], edges[1:]

    def peer():
        with h5py.File(path) as file:
            return sparse.csr_array(tuple(file["matrix"][name][:] for name in parts), dtype=float)

    return path, "h5py", peer


def _text(path, table):
    with gzip.open(path, "wt", compresslevel=1) as file:
        table.to_csv(file, sep="\t", header=False, index=False)
    return path, "pandas.read_csv", partial(pd.read_csv, path, sep="\t", header=None)


def triples(folder, bins):
    return _text(folder / "chr1.RAWobserved.gz", band(bins) * [BIN_SIZE, BIN_SIZE, 1])


def bedgraph2(folder, bins):
    pixels = band(bins)
    first, second = pixels["bin1_id"] * BIN_SIZE, pixels["bin2_id"] * BIN_SIZE
    columns = ["chr1", first, first + BIN_SIZE, "chr1", second, second + BIN_SIZE, pixels["count"]]
    return _text(folder / "map.bg2.gz", pd.DataFrame(dict(enumerate(columns))))


def pairs(folder, bins):
    pixels = band(bins).sample(frac=1, random_state=0) * BIN_SIZE + 137
    columns = [".", "chr1", pixels["bin1_id"], "chr1", pixels["bin2_id"], "+", "-"]
    path, name, peer = _text(folder / "map.pairs.gz", pd.DataFrame(dict(enumerate(columns))))
    header = f"## pairs format v1.0\n#chromsize: chr1 {bins * BIN_SIZE}\n"
    path.write_bytes(gzip.compress(header.encode()) + path.read_bytes())
    return path, name, partial(peer, skiprows=2)


def dense(folder, bins):
    size = round(DENSE_BINS * (bins / BINS) ** 0.5)
    half = np.random.default_rng(0).integers(500, size=(size, size)) / 4
    return _text(folder / "chr1.txt.gz", pd.DataFrame(half + half.T))


def panning(path):
    source, file = hic.open_source(path), hictkpy.File(path, BIN_SIZE)
    windows = [source.bins()[first : first + 256] for first in range(0, 4000, 200)]
    ours = best_time(lambda: [source.fetch(bins, bins) for bins in windows])
    ranges = [f"chr1:{bins.start}-{bins.end}" for bins in windows]
    theirs = best_time(lambda: [file.fetch(text).to_numpy() for text in ranges])
    return Row("Pan a .hic file: 20 windows of 256 × 256", ours, "hictkpy", theirs, WITHIN)


def scaffolds(folder, count):
    """Seconds to open a draft assembly as a cooler and as text, and to stack each scaffold."""
    bins = cooler.binnify(pd.Series({f"s{n}": 2 * BIN_SIZE for n in range(count)}), BIN_SIZE)
    pixels = pd.DataFrame({"bin1_id": bins.index, "bin2_id": bins.index, "count": 3})
    paths = folder / f"{count}.cool", folder / f"{count}.bg2.gz"
    cooler.create_cooler(str(paths[0]), bins, pixels)
    _text(paths[1], pd.concat([bins, bins, pixels["count"]], axis="columns"))
    sources = [hic.open_source(path) for path in paths]

    def stack():
        return [hic.CellStack.from_sources(sources, chrom) for chrom in common_extents(sources)]

    return {
        "Open a cooler": best_time(partial(hic.open_source, paths[0]), 3),
        "Open bedGraph2": best_time(partial(hic.open_source, paths[1]), 3),
        "Stack two files": best_time(stack, 3),
    }


FORMATS = {
    ".cool": cool,
    ".hic": juicer,
    "HiCExplorer .h5": hicexplorer,
    "gzipped triples": triples,
    "gzipped bedGraph2": bedgraph2,
    "gzipped pairs": pairs,
    "gzipped dense text": dense,
}


def rows():
    with tempfile.TemporaryDirectory() as folder:
        few, many = (scaffolds(Path(folder), count) for count in (2_000, 20_000))
    for job, seconds in many.items():
        yield Row(f"{job} of 20,000 scaffolds", seconds, "2,000 scaffolds", few[job], LINEAR)
    for name, write in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path, peer_name, peer = write(Path(folder), BINS)
            read = partial(hic.read, path, bin_size=BIN_SIZE)
            seconds = best_time(read, repeats=5)
            yield Row(
                f"Read {name}, 3 million values", seconds, peer_name, best_time(peer, 5), WITHIN
            )
            if write is juicer:
                yield panning(path)
            path.unlink()
            write(Path(folder), 10 * BINS)
            # Several tries here too: a virtual machine is slow to hand out memory the first time.
            yield Row(
                f"Read {name}, ten times as many", best_time(read, 3), "a tenth", seconds, LINEAR
            )
