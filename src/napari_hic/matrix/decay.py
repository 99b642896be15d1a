"""How contact falls with genomic distance."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from napari_hic.matrix.normalize import balances_first
from napari_hic.matrix.symmetric import scaled_by_distance, sums_by_distance
from napari_hic.model.arrays import FloatArray, IntArray, ratio_or_zero
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.region import format_length
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import Length
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

_POINTS_PER_DECADE = 10
# The range over which Lieberman-Aiden et al. (2009) found the exponent 1.08.
_USUAL_FIT_BP = (500_000, 7_000_000)
_FEWEST_POINTS_BY_DEFAULT = 4


@dataclass(frozen=True, eq=False)
class DistanceDecay(BinnedResult):
    """Contact probability against distance, and the power law fitted to a part of it.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    distances_bp
        The center of each group of diagonals. The groups are evenly spaced on a log scale.
    probabilities
        The mean contact of a pair of bins in each group, over the mean total of a bin.
    alpha, scale
        The fit is ``scale * distance_bp ** -alpha``.
    fit_from, fit_to
        The distances between which the power law was fitted, in base pairs.
    """

    bins: Bins
    distances_bp: FloatArray
    probabilities: FloatArray
    alpha: float
    scale: float
    fit_from: int
    fit_to: int

    @property
    def summary(self) -> str:
        return (
            f"Between {format_length(self.fit_from)} and {format_length(self.fit_to)}, "
            f"contact falls with distance with the exponent alpha = {self.alpha:.2f}."
        )

    def fitted(self, distances_bp: FloatArray) -> FloatArray:
        """The fitted power law at these distances."""
        return self.scale * distances_bp**-self.alpha

    def to_frame(self) -> "pd.DataFrame":
        """distance (bp) and probability: a row per point of the curve."""
        return table(distance=self.distances_bp, probability=self.probabilities)


@balances_first
@analysis("A power law was fitted to contact probability against distance")
def distance_decay(
    contacts: ContactMap, *, fit_from: Length | None = None, fit_to: Length | None = None
) -> DistanceDecay:
    """Contact probability against distance, and the exponent alpha of its fall.

    Parameters
    ----------
    fit_from
        The shortest distance that alpha is fitted to. Unless it is set, 500 kb if the map allows.
    fit_to
        The longest distance that alpha is fitted to. Unless it is set, 7 Mb if the map allows.

    Returns
    -------
    DistanceDecay
        The curve, and the power law that was fitted to it.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> round(hic.distance_decay(balanced).alpha, 1)
    1.1
    """
    sums, pairs = sums_by_distance(contacts.upper), measured_pairs(contacts)
    bin_size = contacts.bins.bin_size
    distances, means = log_spaced_means(sums, pairs, 1, len(sums) - 1)
    if len(distances) < 2:
        raise HicError(f"The map of {contacts.bins} has contacts at too few distances to fit.")
    usual = _usual_range(distances * bin_size, bin_size, int(np.flatnonzero(sums)[-1]) * bin_size)
    if fit_from is None:
        fit_from = usual[0] if fit_to is None or fit_to >= 2 * usual[0] else bin_size
    if fit_to is None:
        fit_to = usual[1] if usual[1] >= 2 * fit_from else len(contacts) * bin_size
    record(fit_from=fit_from, fit_to=fit_to)
    x, y = log_spaced_means(sums, pairs, -(-fit_from // bin_size), fit_to // bin_size)
    if len(x) < 2:
        raise HicError(
            f"The map has contacts at too few distances from {format_length(fit_from)} to "
            f"{format_length(fit_to)} to fit alpha; choose a wider range."
        )
    bin_total = (2 * sums.sum() - sums[0]) / pairs[0]
    slope, intercept = np.polyfit(np.log(x * bin_size), np.log(y / bin_total), 1)
    fit = float(-slope), float(np.exp(intercept)), fit_from, fit_to
    return DistanceDecay(contacts.bins, distances * bin_size, means / bin_total, *fit)


@balances_first
@analysis("Each contact was divided by the mean at its distance")
def observed_over_expected(contacts: ContactMap) -> ContactMap:
    """Each contact over the mean contact at its distance.

    Returns
    -------
    ContactMap
        A map in which 1 is the usual contact at that distance.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.observed_over_expected(balanced).kind
    'observed/expected'
    """
    upper = scaled_by_distance(contacts.upper, ratio_or_zero(1, mean_by_distance(contacts)))
    return replace(contacts, upper=upper, kind="observed/expected", weights=None)


def mean_by_distance(contacts: ContactMap) -> FloatArray:
    """Per distance in bins, from 0, the mean over the pairs of valid bins; 0 if there are none."""
    return sums_by_distance(contacts.upper) / np.maximum(measured_pairs(contacts), 1)


def measured_pairs(contacts: ContactMap) -> IntArray:
    """Per distance in bins, the number of pairs of valid bins within the map's reach."""
    pairs = np.rint(autocorrelation(contacts.valid.astype(np.float64))).astype(np.int64)
    pairs[contacts.reach or len(pairs) :] = 0
    return pairs


def autocorrelation(values: FloatArray) -> FloatArray:
    """Per distance d, the sum of ``values[i] * values[i + d]``. The direct sum is quadratic."""
    return np.fft.irfft(np.abs(np.fft.rfft(values, 2 * len(values))) ** 2)[: len(values)]


def log_spaced_means(
    sums: FloatArray, pairs: IntArray | FloatArray, first: int, last: int
) -> tuple[FloatArray, FloatArray]:
    """The geometric mean distance and the mean contact of each group that has any contact.

    A fit to single diagonals would be ruled by the far ones, which are many and mostly noise.
    """
    distances = np.arange(min(first, len(sums)), min(last + 1, len(sums)))
    groups = np.floor(_POINTS_PER_DECADE * np.log10(distances / first) + 1e-9).astype(np.int64)
    total, count, log_distance = (
        np.bincount(groups, values)
        for values in (sums[distances], pairs[distances], pairs[distances] * np.log(distances))
    )
    seen = (total > 0) & (count > 0)
    return np.exp(log_distance[seen] / count[seen]), total[seen] / count[seen]


def _usual_range(distances_bp: FloatArray, nearest: int, farthest: int) -> tuple[int, int]:
    """The usual range as far as the map covers it, or all distances if that leaves too few."""
    low, high = max(_USUAL_FIT_BP[0], nearest), min(_USUAL_FIT_BP[1], farthest)
    inside = np.count_nonzero((distances_bp >= low) & (distances_bp <= high))
    return (low, high) if inside >= _FEWEST_POINTS_BY_DEFAULT else (nearest, farthest)
