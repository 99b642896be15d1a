"""Drawing the counts that another sample of the same library might give.

Two samples differ by the noise of both, so the counts are redrawn twice: first for what the true
map might be, then for reads from that map. In a sparse map that alone gives three times the noise
of a real sample, in which a caller finds far less. So near the diagonal, the map is split into
detail at several scales, which are weighted to estimate the true map with the least squared error
(a Wiener filter). The first draw then adds only the doubt that this estimate leaves. In a deep map
that changes next to nothing. Farther pixels hold little but noise, and are drawn once.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from napari_hic.matrix.poisson import poisson_draws
from napari_hic.matrix.symmetric import (
    from_band,
    row_sums,
    with_values,
    within_band,
    without_diagonals,
)
from napari_hic.model.arrays import FloatArray, kernel, ratio_or_zero
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.parallel import random_stream

_DIAGONALS = 50
_BLUR_STEPS = (1, 2, 4, 8)
# A very short diagonal cannot tell the scales apart, and could give one any weight.
_MOST_GAIN = 2
# The filter treats all places alike, and so weakens the few with a real boundary too much. That
# matters only in a layer that is mostly noise, so the extra weight fades with a power of the
# noise's share. With these values, boundaries in thinned maps recur as often as in disjoint reads.
_BOOST, _FADING = 2.5, 3
# In the sparsest maps, boundaries show only in the coarse layers, so those too get at least this
# much per share of noise. It fades out between these mean row sums.
_SPARSE_BOOST, _SPARSE_DEPTHS = 0.75, (100, 200)


class OtherSamples:
    """Other samples for a map of ``counts``, whose balancing ``weights`` tell its coverage.

    ``width`` is the number of diagonals to draw, if not all are needed.
    """

    def __init__(self, counts: ContactMap, weights: FloatArray | None, width: int | None) -> None:
        reads = row_sums(counts.upper)
        if width is not None:
            counts = replace(counts, upper=within_band(counts.upper, width))
        near = min(width or _DIAGONALS, _DIAGONALS, counts.reach or len(counts))
        coverage = counts.valid * 1.0 if weights is None else np.nan_to_num(1 / weights)
        partners = np.lib.stride_tricks.sliding_window_view(np.pad(coverage, (0, near - 1)), near)
        usual = coverage[:, None] * partners
        self._counts, self._band = counts, counts.band(near) * (usual > 0)
        self._usual = usual * ratio_or_zero(self._band.sum(axis=0), usual.sum(axis=0))
        blurred = np.array(list(_blurs(self._usual)))
        self._per_usual = ratio_or_zero(1, blurred)
        # All samples share one set of pixels, in which the near ones are first marked with −1.
        self._is_drawn = self._usual > 0
        self._far = without_diagonals(counts.upper, near) - from_band(self._is_drawn * 1.0)
        self._near_places = np.flatnonzero(self._far.data < 0)
        self._far.data[self._near_places] = 0
        details = self._details(self._band)
        # Redrawing adds noise just like the map's own, which shows how much each scale holds.
        noise = self._details(random_stream(0).poisson(self._band) - self._band)
        gains, noise_shares = self._gains(details, noise)
        depth = reads[coverage > 0].sum() / (np.count_nonzero(coverage) or 1)
        least = np.interp(depth, _SPARSE_DEPTHS, (_SPARSE_BOOST, 0)) * noise_shares
        boosts = np.maximum(_BOOST * noise_shares**_FADING, least)
        self._structure = (gains * (1 + boosts) * details).sum(axis=0)
        # A layer is one blur less the next, so a sum of layers is a sum of blurs.
        steps = np.diff(np.sqrt(gains.clip(max=1)), axis=0, prepend=0)
        self._noise_per_blur = steps * self._per_usual

    def draw(self, seed: int) -> ContactMap:
        """A sample. It stores zeros and shares its index arrays with the others."""
        random = random_stream(seed)
        noise = _blurs(poisson_draws(self._band, random) - self._band)
        true = sum(map(np.multiply, self._noise_per_blur, noise), self._structure)
        drawn = poisson_draws(self._far.data, random)
        means = (self._usual * true.clip(0))[self._is_drawn]
        drawn[self._near_places] = poisson_draws(means, random)
        return replace(self._counts, upper=with_values(self._far, drawn))

    def _details(self, band: FloatArray) -> FloatArray:
        """The band over what is usual, as layers that add up to it: finest first, then the rest."""
        layers: FloatArray = np.array(list(_blurs(band))) * self._per_usual
        layers[:-1] -= layers[1:]
        return layers

    def _gains(self, details: FloatArray, noise: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The weights that best predict the map without its noise, and the noise's share of each.

        The layers overlap, so they are fitted together: a coarse one, which is less noisy, partly
        stands in for a finer one. Both results are layers × 1 × diagonals, and the last layer
        counts as free of noise.
        """
        seen, by_chance = (
            np.einsum("kid,lid->dkl", layers[:-1] * self._usual, layers[:-1])
            for layers in (details, noise)
        )
        lost = np.einsum("dkl,dl->kd", np.linalg.pinv(seen), by_chance.sum(axis=2))
        shares = ratio_or_zero(*(np.einsum("dll->ld", power) for power in (by_chance, seen)))
        lost, shares = (np.pad(one, ((0, 1), (0, 0)))[:, None] for one in (lost, shares))
        return (1 - lost).clip(0, _MOST_GAIN), shares.clip(0, 1)


def with_other_mask(
    counts: ContactMap, weights: FloatArray, seed: int, *, coverage: FloatArray | None = None
) -> FloatArray:
    """The ``weights``, with NaN at the places where another sample might mask other bins.

    A bin near the cutoff for coverage is masked in one sample and kept in the next. A masked bin
    has no weight to come back with, so the next kept bin is masked instead. Either way, the kept
    bins beyond it are counted one off. ``coverage`` is the map's row sums, if they are at hand.
    """
    coverage = row_sums(counts.upper) if coverage is None else coverage
    kept = np.flatnonzero(weights > 0)
    least = coverage[kept].min()
    cutoff = (least + coverage[coverage < least].max(initial=0)) / 2
    random = random_stream(seed)
    crossing = (random.poisson(random.poisson(coverage)) < cutoff) != (coverage < cutoff)
    nearest = np.searchsorted(kept[:-1], np.flatnonzero(crossing))
    masked = kept[np.flatnonzero(np.bincount(nearest) % 2)]
    other = weights.copy()
    other[masked] = np.nan
    return other if len(masked) < len(kept) else weights


def _blurs(band: FloatArray) -> Iterator[FloatArray]:
    """The band, and ever wider blurs of it."""
    yield band
    for step in _BLUR_STEPS:
        band = _with_neighbors(_with_neighbors(band, 0, step), step, step)
        yield band


@kernel
def _with_neighbors(band: FloatArray, up: int, right: int) -> FloatArray:
    """Each cell plus half of its two neighbors at this offset. The main diagonal stays apart."""
    sums = band.copy()
    for i in range(up, len(band)):
        lower, higher = band[i, 1:-right], band[i - up, 1 + right :]
        lower_sums, higher_sums = sums[i, 1:-right], sums[i - up, 1 + right :]
        for d in range(len(lower)):
            lower_sums[d] += higher[d] / 2
        for d in range(len(lower)):
            higher_sums[d] += lower[d] / 2
    return sums
