"""One small map, written in every format by code that shares nothing with the readers."""

import h5py
import numpy as np
import scipy.io
from scipy import sparse

SIZE = 100_000


def random_counts(seed, size=12):
    """A symmetric map that decays with distance and fills its diagonal."""
    distance = abs(np.subtract.outer(np.arange(size), np.arange(size)))
    upper = np.triu(np.random.default_rng(seed).poisson(60 / (1 + distance) ** 2)) + np.eye(size)
    return (upper + np.triu(upper, 1).T).astype(int)


def cells(matrix, both=False):
    rows, columns = np.nonzero(matrix if both else np.triu(matrix))
    return [(int(i), int(j), matrix[i, j].item()) for i, j in zip(rows, columns, strict=True)]


def bounds(i):
    return "chr1", i * SIZE, (i + 1) * SIZE


def _labeled(matrix, label, corner=("",), repeats=1):
    labels = [label(i) for i in range(len(matrix))]
    rows = [[name] * repeats + row for name, row in zip(labels, matrix.tolist(), strict=True)]
    return [[*corner, *labels], *rows]


def _contacts(matrix):
    """Positions count from 1, so these are a bin's first and last base."""
    return [(i * SIZE + 1, (j + 1) * SIZE) for i, j, count in cells(matrix) for _ in range(count)]


TEXT_MAPS = {
    "rao": lambda m: [(i * SIZE, j * SIZE, v) for i, j, v in cells(m)],
    "rao-lower": lambda m: [(j * SIZE, i * SIZE, v) for i, j, v in cells(m)],
    "numbered-both": lambda m: cells(m, both=True),
    "numbered-header": lambda m: (
        [("count", "bin1_id", "bin2_id")] + [(v, i, j) for i, j, v in cells(m)]
    ),
    "catch": lambda m: [("chr1", *cell) for cell in cells(m, both=True)],
    "catch-bp": lambda m: [(1, i * SIZE, j * SIZE, v) for i, j, v in cells(m)],
    "bedgraph2": lambda m: [(*bounds(i), *bounds(j), v) for i, j, v in cells(m)],
    "binned-pairs": lambda m: [
        ("chr1", i * SIZE + SIZE // 2, "chr1", j * SIZE + SIZE // 2, v)
        for i, j, v in cells(m, both=True)
    ],
    "bare": lambda m: m.tolist(),
    "bare-upper": lambda m: np.triu(m).tolist(),
    "topdom3": lambda m: [(*bounds(i), *row) for i, row in enumerate(m.tolist())],
    "topdom4": lambda m: [(i + 1, *bounds(i), *row) for i, row in enumerate(m.tolist())],
    "cworld": lambda m: _labeled(
        m, lambda i: f"b{i}|hg19|chr1:{i * SIZE + 1}-{(i + 1) * SIZE}", (f"{len(m)}x{len(m)}",)
    ),
    "homer": lambda m: _labeled(m, lambda i: f"chr1-{i * SIZE}", ("HiCMatrix", "Regions"), 2),
    "r-table": lambda m: _labeled(m, lambda i: f'"{i * SIZE:.6g}"', ()),
    "r-names": lambda m: [
        [f"V{i + 1}" for i in range(len(m))],
        *([i + 1, *row] for i, row in enumerate(m.tolist())),
    ],
    "data-frame": lambda m: _labeled(m, str, ("bin",)),
    "contact-list": lambda m: [("chr1", b, "chr1", a) for a, b in _contacts(m)],
    "valid-pairs": lambda m: [
        ("r#0/1", "chr1", a, "+", "chr1", b, "-", 300) for a, b in _contacts(m)
    ],
    "juicer-short": lambda m: [(0, 1, a, 0, 16, 1, b, 1) for a, b in _contacts(m)],
    "4dn-pairs": lambda m: [
        ["## pairs format v1.0"],
        [f"#chromsize: chr1 {len(m) * SIZE}"],
        ["#columns: readID chrom1 pos1 chrom2 pos2 strand1 strand2 pair_type"],
        (".", "!", 0, "chr1", 5, "-", "+", "NU"),
        (".", "chr1", 5, "chr1", 5, "-", "+", "DD"),
        *((".", "chr1", a, "chr1", b, "+", "-", "UU") for a, b in _contacts(m)),
    ],
}

TEXT_ANNOTATIONS = {
    "signal": [(*bounds(i), (i - 3) / 4) for i in range(8)],
    "domains": [("chr1", i * i * SIZE, (i + 1) ** 2 * SIZE) for i in range(8)],
    "intervals": [
        ("chr1", i * i * SIZE, (i + 1) ** 2 * SIZE, "AB"[i % 2], 0, ".", 0, 0, '"255,0,16"')
        for i in range(8)
    ],
    "genes": [("chr1", i * SIZE, i * SIZE + 9000 + i, f"G{i}", 0, "+-"[i % 2]) for i in range(8)],
    "peaks": [
        ("chr1", i * SIZE, i * SIZE + 400, ".", 900, ".", 2.5 + i, -1, -1, 30) for i in range(8)
    ],
    "loops": [(*bounds(i), *bounds(2 * i + 3), 0.01) for i in range(8)],
}


def as_text(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def write(path, rows, separator="\t"):
    path.write_text(as_text(rows, separator), "utf-8")
    return path


def write_hicexplorer(path, matrix, edges=None, nan_bins=()):
    edges = np.arange(len(matrix) + 1) * SIZE if edges is None else edges
    upper = sparse.csr_array(np.triu(matrix))
    with h5py.File(path, "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(upper, name)
        file["intervals/chr_list"] = np.array([b"chr1"] * len(matrix))
        file["intervals/start_list"], file["intervals/end_list"] = edges[:-1], edges[1:]
        file["nan_bins"] = np.array(nan_bins, int)


def write_cool(path, matrix):
    import cooler
    import pandas as pd

    bins = pd.DataFrame(map(bounds, range(len(matrix))), columns=["chrom", "start", "end"])
    pixels = pd.DataFrame(cells(matrix), columns=["bin1_id", "bin2_id", "count"])
    cooler.create_cooler(str(path), bins, pixels, dtypes={"count": matrix.dtype})


def write_hic(path, matrix):
    import hictkpy

    writer = hictkpy.hic.FileWriter(
        path, {"chr1": len(matrix) * SIZE}, SIZE, chunk_size=1000, tmpdir=path.parent
    )
    columns = map(list, zip(*cells(matrix), strict=True))
    writer.add_pixels_from_dict(dict(zip(("bin1_id", "bin2_id", "count"), columns, strict=True)))
    writer.finalize()


def _write_hdf5(path, matrix):
    with h5py.File(path, "w") as file:
        file["counts"] = matrix


BINARY_MAPS = {
    "map.npy": np.save,
    "dense.npz": lambda path, m: np.savez_compressed(path, counts=m, weights=m[0]),
    "sparse.npz": lambda path, m: sparse.save_npz(path, sparse.csr_array(np.triu(m))),
    "dense.mat": lambda path, m: scipy.io.savemat(path, {"data": m, "n": len(m)}),
    "sparse.mat": lambda path, m: scipy.io.savemat(path, {"data": sparse.csc_array(m * 1.0)}),
    "map.mtx": lambda path, m: scipy.io.mmwrite(path, sparse.coo_array(m)),
    "plain.hdf5": _write_hdf5,
    "explorer.h5": write_hicexplorer,
    "map.cool": write_cool,
    "map.hic": write_hic,
}
