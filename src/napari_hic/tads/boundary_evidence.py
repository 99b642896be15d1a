"""Whether fewer contacts cross a bin edge than lie beside it, by more than noise explains."""

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtr

from napari_hic.matrix.normalize import normalized_once
from napari_hic.model.arrays import BoolArray, FloatArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import muted
from napari_hic.tads.sliding_window import pairs_of, unit_free_band

# A made-up map can have no noise at all, and its pixels would weigh infinitely much.
_LEAST_VARIANCE = 1e-4
# Scores that agree to this many decimals are equal but for rounding.
_DECIMALS = 6
_ACROSS, _BESIDE = range(2)
# The standard deviations of z in the kinds of edge that a map may mix. The first kind is noise.
_SPREADS = 1.5 ** np.arange(12)
# Weak dips are hard to tell from noise. So the fit starts from a map of nearly nothing else, and
# counts a few imagined edges of noise with the real ones.
_FIRST_ODDS_OF_NOISE, _EDGES_OF_NOISE = 100, 3
_FITTING_STEPS = 50

# Maps never change, and all callers and smoothings of one ask for the same few windows.
_MOST_REMEMBERED = 4
_gathered: WeakKeyDictionary[ContactMap, dict[tuple[int, bytes], "Evidence"]] = WeakKeyDictionary()


class EdgeScores(NamedTuple):
    """Per bin edge, both ends included, and NaN where a side has no measured pixel.

    ``strength`` is log2 of the contact beside the edge over that across it, each relative to what
    is usual at its distance. ``z`` is their difference in standard errors.
    """

    z: FloatArray
    strength: FloatArray

    def q_values(self) -> FloatArray:
        """False discovery rates over all edges, and 1 where there is no score.

        Benjamini and Hochberg assume that nearly all edges are noise. In a map that is full of
        domains, they lose half of the boundaries that few reads still show. So their least q only
        says whether the map has any structure, and the rest is learned from the map's own edges.
        """
        # scipy.stats has their rule too, but importing it takes longer than calling a genome.
        order = np.argsort(-self.z)[: np.count_nonzero(~np.isnan(self.z))]
        z, ranks, q = self.z[order], np.arange(1, len(order) + 1), np.ones(len(self.z))
        if len(z):
            cautious = np.minimum.accumulate((ndtr(-z) * len(z) / ranks)[::-1])[::-1]
            learned = np.cumsum(_chance_of_no_dip(z)) / ranks
            # Equal scores share the rate of the last of them.
            q[order] = learned[np.searchsorted(-z, -z, side="right") - 1].clip(
                cautious[0], cautious
            )
        return q


@dataclass(frozen=True, eq=False)
class Evidence:
    """The band of a balanced, unsmoothed map, with each diagonal divided by its mean.

    ``weights`` are per diagonal: 1 over the variance of its noise, or 0 if it tells nothing.
    """

    ratios: FloatArray
    measured: BoolArray
    weights: FloatArray
    _scores: dict[int, EdgeScores] = field(default_factory=dict, repr=False)
    _q_values: dict[int, FloatArray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, contacts: ContactMap, window: int) -> "Evidence":
        """Enough for windows of up to ``window`` bins."""
        tested = _map_to_test(contacts)
        width = min(2 * window, tested.reach or 2 * window)
        valid, known = tested.valid & contacts.valid, _gathered.get(tested, {})
        key = width, valid.tobytes()
        if key not in known:
            known = {} if len(known) == _MOST_REMEMBERED else known
            known = _gathered[tested] = known | {key: cls._gather(tested, valid, width)}
        return known[key]

    @classmethod
    def _gather(cls, tested: ContactMap, valid: BoolArray, width: int) -> "Evidence":
        band, _ = unit_free_band(tested, width)
        measured = pairs_of(valid, width)
        band *= measured
        means = band.sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
        band /= np.where(means > 0, means, 1)
        # Neighbors along a diagonal share nearly all structure, so their difference is noise.
        both = measured[:-1] & measured[1:]
        pairs = both.sum(axis=0)
        variances = (np.diff(band, axis=0) ** 2 * both).sum(axis=0) / np.maximum(2 * pairs, 1)
        telling = (means > 0) & (pairs > 0) & (np.arange(width) > 0)
        return cls(band, measured & telling, telling / np.maximum(variances, _LEAST_VARIANCE))

    def scores(self, window: int) -> EdgeScores:
        """From the ``window`` bins on each side of every edge."""
        if window not in self._scores:
            self._scores[window] = self._scored(window)
        return self._scores[window]

    def q_values(self, window: int) -> FloatArray:
        """Those of the `scores` in this window."""
        if window not in self._q_values:
            self._q_values[window] = self.scores(window).q_values()
        return self._q_values[window]

    def _scored(self, window: int) -> EdgeScores:
        sums = np.zeros((4, 2, len(self.ratios) + 1))
        _add_sides(self.ratios, self.measured, self.weights, window, sums)
        totals, cells, weighted, weights = sums
        with np.errstate(divide="ignore", invalid="ignore"):
            means = weighted / weights
            z = (means[_BESIDE] - means[_ACROSS]) / np.sqrt((1 / weights).sum(axis=0))
            plain = totals / cells
            # Where nothing crosses the edge, the strength must still be a number.
            across = np.maximum(plain[_ACROSS], plain[_BESIDE] / 1024)
            strength = np.log2(plain[_BESIDE] / across)
        return EdgeScores(z.round(_DECIMALS), strength.round(_DECIMALS))

    def error(self, window: int) -> float:
        """The standard error at an edge far from any gap, as a share of the usual contact."""
        distances = np.arange(min(2 * window, len(self.weights)))
        pixels = np.minimum(distances, 2 * window - distances), 2 * (window - distances).clip(0)
        with np.errstate(divide="ignore"):
            return float(np.sqrt((1 / (np.array(pixels) @ self.weights[distances])).sum()))


def _chance_of_no_dip(z: FloatArray) -> FloatArray:
    """Per edge, the chance that no less contact truly crosses it than lies beside it.

    This is the local false sign rate of Stephens (2017), Biostatistics 18, 275: the true scores are
    0 or come from normal distributions around 0, whose shares are fitted to all of ``z``.
    """
    logs = -0.5 * (z[:, None] / _SPREADS) ** 2 - np.log(_SPREADS)
    likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))
    shares = np.where(_SPREADS == 1, _FIRST_ODDS_OF_NOISE, 1.0)
    for _ in range(_FITTING_STEPS):
        shares *= (1 / (likelihoods @ shares)) @ likelihoods
        shares[0] += _EDGES_OF_NOISE
    no_dip = ndtr(-z[:, None] * np.sqrt(1 - _SPREADS**-2))
    no_dip[:, 0] = 1
    return np.asarray((likelihoods * no_dip) @ shares / (likelihoods @ shares))


def _map_to_test(contacts: ContactMap) -> ContactMap:
    """Smoothing and uneven coverage both make pixels vary together, which passes for structure."""
    tested = contacts.unsmoothed or contacts
    if tested.kind == "smoothed":
        raise HicError(
            "Boundaries are tested on the unsmoothed map, which this smoothed one does not carry; "
            "smooth the original map again, or turn refine off to skip the test."
        )
    if tested.kind in ("counts", "stored") and tested.upper.data.any():
        with muted():
            return normalized_once(tested)
    return tested


@kernel
def _add_sides(
    ratios: FloatArray, measured: BoolArray, weights: FloatArray, window: int, sums: FloatArray
) -> None:
    """``sums`` gets the values, pixels, weighted values and weights, by side and then by edge."""
    size = len(ratios)
    totals, cells = np.zeros(size + 1), np.zeros(size + 1)
    for d in range(1, min(2 * window, len(weights))):
        for i in range(size):
            totals[i + 1] = totals[i] + ratios[i, d] * measured[i, d]
            cells[i + 1] = cells[i] + measured[i, d]
        for e in range(1, size):
            # Along a diagonal come the pixels on the left, those across, and those on the right.
            first, stop = max(e - window, 0), min(e + window - d, size)
            if first < stop:
                low, high = max(e - d, first), min(e, stop)
                for side in (_ACROSS, _BESIDE):
                    total, count = totals[high] - totals[low], cells[high] - cells[low]
                    if side == _BESIDE:
                        total = totals[low] - totals[first] + totals[stop] - totals[high]
                        count = cells[stop] - cells[first] - count
                    sums[0, side, e] += total
                    sums[1, side, e] += count
                    sums[2, side, e] += total * weights[d]
                    sums[3, side, e] += count * weights[d]
