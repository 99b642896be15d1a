"""Whether peaks, such as those of CTCF, gather at the boundaries of domains."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge, Le

from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

_SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Enrichment(Result):
    """The density of peaks around boundaries, as a multiple of that outside gaps.

    Attributes
    ----------
    name
        The name of the peaks.
    boundaries
        How many boundaries there are.
    offsets, profile
        The distance of each bin's middle from the boundary in bp, and the density there.
    fold
        The density in the two bins beside the boundaries.
    p_value
        The share of all rotations of the boundaries along the region that reach ``fold``.
    chrom
        The chromosome.
    """

    name: str
    boundaries: int
    offsets: IntArray
    profile: FloatArray
    fold: float
    p_value: float
    chrom: str = ""

    @property
    def summary(self) -> str:
        verdict = "Enriched" if self.p_value < _SIGNIFICANCE else "Not enriched"
        return (
            f"{verdict}: {self.name} is {self.fold:.2f} times as dense beside the "
            f"{self.boundaries:,} boundaries as overall (p = {self.p_value:.2g})."
        )

    def to_frame(self) -> "pd.DataFrame":
        """offset (bp from the boundary) and enrichment: a row per bin."""
        return table(offset=self.offsets, enrichment=self.profile)


@analysis("The density of peaks was measured around the boundaries")
def boundary_enrichment(
    domains: Domains, peaks: Annotation, *, flank: Annotated[int, Ge(1), Le(1000)] = 10
) -> Enrichment:
    """Measure how peaks gather around the boundaries of domains.

    Parameters
    ----------
    flank
        How many bins on each side of a boundary are shown.

    Returns
    -------
    Enrichment
        The density of peaks at each distance from a boundary, with its height at the boundaries and
        a p-value.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> peaks = hic.read_annotation(hic.sample_path("simulated_peaks.narrowPeak"))
    >>> hic.boundary_enrichment(hic.topdom(balanced), peaks).fold > 2
    True
    """
    edges = domains.boundaries
    if not len(edges):
        raise HicError("These domains have no boundaries to look for peaks around.")
    density = np.where(domains.valid, _per_bin(peaks, domains.bins), np.nan)
    known = ~np.isnan(density)
    if not density[known].any():
        raise HicError(f"{peaks.name} has nothing in {domains.bins.region}.")
    if density[known].min() < 0:
        raise HicError(f"{peaks.name} holds negative values, so it has no density to compare.")
    density /= density[known].mean()
    steps = np.arange(-flank, flank)
    around = np.pad(density, flank, constant_values=np.nan)[edges[:, None] + steps + flank]
    seen = np.count_nonzero(~np.isnan(around), axis=0)
    profile = np.nansum(around, axis=0) / np.where(seen > 0, seen, np.nan)
    beside = np.bincount(np.append(edges - 1, edges), minlength=len(density))[known]
    if not beside.any():
        raise HicError(f"{peaks.name} has no values beside these boundaries.")
    # Rotating keeps the spacing of the boundaries and the clustering of the peaks.
    spectrum = np.fft.rfft(density[known]) * np.fft.rfft(beside).conj()
    folds = np.fft.irfft(spectrum, len(beside)) / beside.sum()
    p_value = float(np.mean(folds >= folds[0] - 1e-9))
    offsets = (2 * steps + 1) * domains.bins.bin_size // 2
    fold = max(float(folds[0]), 0)
    return Enrichment(peaks.name, len(edges), offsets, profile, fold, p_value, domains.chrom)


def _per_bin(peaks: Annotation, bins: Bins) -> FloatArray:
    """Peaks count at their summits where the file has them."""
    rows = peaks.within(bins.region)
    if "summit" in rows and rows["summit"].notna().all():
        return np.histogram(rows["summit"].to_numpy(), bins.edges)[0].astype(float)
    return peaks.to_track(bins).values
