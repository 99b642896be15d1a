"""Small simulated files with contacts between chromosomes, and the colors on the canvas."""

from functools import cache

import cooler
import numpy as np
import pandas as pd

from napari_hic.gui.canvas.viewport import BP_PER_UNIT
from napari_hic.io.opening_maps import open_map

LENGTHS = {"chr1": 30_000_000, "chr2": 8_000_000}
MASKED_BP = 5_000_000
"""The 100 kb of chr1 from here on have no contacts."""
# By name: the bin size, the domains' size, and the contacts of two neighboring bins.
_MAPS = {"wt": (100_000, 10, 900), "ko": (100_000, 15, 300), "sparse": (25_000, 40, 0.6)}


@cache
def simulated(base):
    """The folder with a cooler for each of `_MAPS`, and a list of domains."""
    (folder := base / "screens").mkdir()
    for seed, (name, (size, domain, depth)) in enumerate(_MAPS.items()):
        bins, random = cooler.binnify(pd.Series(LENGTHS), size), np.random.default_rng(seed)
        i, j = np.triu_indices(len(bins))
        chroms = bins["chrom"].cat.codes.to_numpy()
        cis = depth / (1 + j - i) * np.where(i // domain == j // domain, 3, 1)
        mean = np.where(chroms[i] == chroms[j], cis, depth / 100)
        counts = random.poisson(mean * random.uniform(0.3, 1.7, len(i)))
        hundreds = np.arange(len(bins)) * size // 100_000 * 100_000
        kept = (counts > 0) & (hundreds[i] != MASKED_BP) & (hundreds[j] != MASKED_BP)
        pixels = pd.DataFrame({"bin1_id": i, "bin2_id": j, "count": counts})[kept]
        cooler.create_cooler(str(folder / f"{name}.cool"), bins, pixels)
    lines = (f"chr1\t{at}000000\t{at + 1}000000\t" * 2 + "\n" for at in (3, 6))
    (folder / "known.bedpe").write_text("".join(lines))
    return folder


def open_maps(user, folder, *names):
    """Their ids. The last one is on show."""
    opened = [open_map([str(folder / f"{name}.cool")]) for name in names]
    for one in opened:
        user.workspace.open(one)
    user.wait()
    return [one.id for one in opened]


def on_screen(user, loci, strip=0, image=None):
    """The RGB of the canvas at each (row, column)."""
    viewport = user.session.viewport
    image = user.viewer.screenshot(flash=False) if image is None else image
    corner = [viewport.span(axis)[0] for axis in (0, 1)]
    y, x = ((viewport.in_world(loci, strip) * BP_PER_UNIT - corner) / viewport.bp_per_pixel).T
    assert min(y.min(), x.min()) >= 0
    return image[y.astype(int), x.astype(int), :3].astype(int)


def are_alike(colors, others):
    return np.abs(np.subtract(colors, others)).max(axis=-1) <= 8


def rgb(color):
    return list(bytes.fromhex(color[1:]))
