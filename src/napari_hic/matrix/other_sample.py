"""Drawing the counts that another sample of the same library might give.

Two samples differ by the noise of both, so the counts are redrawn twice: first for what the true
map might be, then for reads from that map. In a sparse map that alone gives three times the noise
of a real sample, in which a caller finds far less. So near the diagonal, the map between the two
draws is split into detail at several scales, and each is scaled down until it varies only as much
as its real structure does. In a deep map that changes next to nothing. Farther pixels hold
little but noise, and are drawn once.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from napari_hic.matrix.symmetric import from_band, without_diagonals
from napari_hic.matrix.thinning import resample
from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.parallel import derived_seed, random_stream

_DIAGONALS = 50
_BLUR_STEPS = (1, 2, 4, 8)
# The first draw fades as this power of the structure's share in a scale. It was chosen to make
# boundaries recur as often as they do in disjoint reads, from 250 to 4,000 reads per bin.
_FADING = 4


class OtherSamples:
    """Other samples for a map of ``counts``, whose balancing ``weights`` tell its coverage.

    ``width`` is the number of diagonals to draw, if not all are needed.
    """

    def __init__(self, counts: ContactMap, weights: FloatArray | None, width: int | None) -> None:
        near = min(width or _DIAGONALS, _DIAGONALS, counts.reach or len(counts))
        coverage = counts.valid * 1.0 if weights is None else np.nan_to_num(1 / weights)
        partners = np.lib.stride_tricks.sliding_window_view(np.pad(coverage, (0, near - 1)), near)
        usual = coverage[:, None] * partners
        self._counts, self._band = counts, counts.band(near) * (usual > 0)
        self._usual = usual * _over(self._band.sum(axis=0), usual.sum(axis=0))
        self._blurred_usual = list(_blurs(self._usual))
        far = without_diagonals(counts.upper, near).copy()
        far.eliminate_zeros()
        self._far = replace(counts, upper=far)
        details = self._details(self._band)
        # Redrawing adds noise just like the map's own, which shows how much each scale holds.
        noise = self._details(random_stream(0).poisson(self._band) - self._band)
        shares = 1 - _over(self._power(noise), self._power(details))
        shares[-1] = 1
        shares = shares.clip(0, 1)[:, None]
        self._structure = (np.sqrt(shares) * details).sum(axis=0)
        self._kept_noise = shares**_FADING

    def draw(self, seed: int) -> ContactMap:
        random = random_stream(seed)
        noise = self._details(random.poisson(self._band) - self._band)
        true = self._structure + (self._kept_noise * noise).sum(axis=0)
        upper = from_band(random.poisson(self._usual * true.clip(0)).astype(np.float64))
        if self._far.upper.nnz:
            upper = sparse.csr_array(upper + resample(self._far, seed=derived_seed(seed, 0)).upper)
        return replace(self._counts, upper=upper)

    def _details(self, band: FloatArray) -> FloatArray:
        """The band over what is usual, as layers that add up to it: finest first, then the rest."""
        layers = np.array(list(map(_over, _blurs(band), self._blurred_usual)))
        layers[:-1] -= layers[1:]
        return layers

    def _power(self, layers: FloatArray) -> FloatArray:
        """Per layer and diagonal."""
        return np.asarray(np.einsum("lid,lid,id->ld", layers, layers, self._usual))


def _over(values: FloatArray, divisors: FloatArray) -> FloatArray:
    return np.divide(values, divisors, out=np.zeros(values.shape), where=divisors > 0)


def _blurs(band: FloatArray) -> Iterator[FloatArray]:
    """The band, and ever wider blurs of it."""
    yield band
    for step in _BLUR_STEPS:
        band = _with_neighbors(_with_neighbors(band, 0, step), step, step)
        yield band


def _with_neighbors(band: FloatArray, up: int, right: int) -> FloatArray:
    """Each cell plus half of its two neighbors at this offset. The main diagonal stays apart."""
    lower, higher = np.s_[up:, 1:-right], np.s_[: -up or None, 1 + right :]
    sums, halves = band.copy(), band / 2
    sums[lower] += halves[higher]
    sums[higher] += halves[lower]
    return sums
