"""The maps on which the matrix methods and the callers are timed."""

from functools import cache

import napari_hic as hic
from tests.shared_data import SHARED, as_map, study_matrix

CHR20 = SHARED / "data/gm12878/GM12878_replicate_chr20_25kb.cool"
PUBLISHED = "the published R program (stated, one core)"
SIZES = ("857", "2,522", "25,000")
BASELINE_SIZE = "2,522"


@cache
def counts_with(bins):
    """hESC, GM12878's chr20 at 25 kb, or a simulated 250 Mb at 10 kb."""
    if bins == "857":
        return as_map(study_matrix("hesc"))
    if bins == BASELINE_SIZE:
        return hic.read(CHR20)
    return hic.simulate_chromosome(
        length=250_000_000, bin_size=10_000, contacts=20_000_000
    ).contacts


@cache
def balanced_with(bins):
    return hic.normalize(counts_with(bins))


def baseline(bins, stated):
    """The peer, its seconds and the target of a `Row`, at the size for which they are stated."""
    return (PUBLISHED, *stated) if stated and bins == BASELINE_SIZE else ()
