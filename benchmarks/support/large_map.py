"""A simulated 250 Mb chromosome at 1 kb, made once and kept in the temporary folder."""

from pathlib import Path

import napari_hic as hic
from benchmarks.support.peers import CACHE
from napari_hic.io.in_memory import MapSource

LENGTH = 250_000_000
RESOLUTIONS = [1000 * kb for kb in (1, 2, 5, 10, 25, 50, 100, 250, 500, 1000)]
PATH = CACHE / "simulated_250Mb.mcool"


def large_map() -> Path:
    if PATH.exists():
        return PATH
    import cooler  # Not at the top, where it would count in the window's start-up.
    import h5py
    import pandas as pd

    PATH.parent.mkdir(exist_ok=True)
    (scratch := PATH.with_suffix(".part")).unlink(missing_ok=True)
    truth = hic.simulate_chromosome(length=LENGTH, bin_size=1000, contacts=85_000_000, chrom="chr1")
    source = MapSource(truth.contacts)
    for size in RESOLUTIONS:
        cells = source.read(source.bins(None, size)).upper.tocoo()
        pixels = {"bin1_id": cells.row, "bin2_id": cells.col, "count": cells.data.astype("int32")}
        cooler.create_cooler(
            f"{scratch}::/resolutions/{size}",
            cooler.binnify(pd.Series({"chr1": LENGTH}), size),
            [pixels],
            mode="a",
            ordered=True,
            dupcheck=False,
        )
    with h5py.File(scratch, "a") as file:
        file.attrs.update({"format": "HDF5::MCOOL", "format-version": 2, "bin-type": "fixed"})
    return scratch.rename(PATH)
