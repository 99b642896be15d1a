"""Pictures and their color scales, against sums and means taken from the plain matrix."""

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.matrix.decay import mean_by_distance, observed_over_expected
from napari_hic.plots.color_scale import ColorScale, scale_of
from napari_hic.plots.pictures.observed_expected import SharpenedPicture
from napari_hic.plots.zoomable_map import MapPicture, MatchedPicture, PairPicture, picture_of

SIZE, BINS = 10_000, 1000


def simulated(depth, dot=1):
    i, j = np.indices((BINS, BINS))
    mean = depth / (1.0 + abs(i - j))
    mean[300, 312] *= dot
    counts = np.triu(np.random.default_rng(1).poisson(mean))
    return hic.ContactMap.from_matrix(counts, chrom="chr1", bin_size=SIZE)


def held(contacts):
    return picture_of(contacts, MapSource(contacts))


def test_the_level_follows_the_zoom_and_the_depth():
    deep, sparse = held(simulated(500)), held(simulated(0.5))
    assert deep.size_for_view(5e6, 800) == SIZE
    assert deep.size_for_view(10e6, 200) == 50_000
    for width in (1e6, 10e6):
        size = sparse.size_for_view(width, 800)
        values = sparse.values(*sparse.level(size))
        assert (np.diagonal(values, 1) > 0).mean() > 0.7
        assert size <= width / 5


def test_the_scale_names_the_real_values_of_a_level():
    contacts = simulated(500)
    picture = held(contacts)
    scale, total = picture.scale.at(50_000), contacts.to_dense()[:5, 50:55].sum()
    assert scale.label == "counts per 50 kb pixel"
    typed = scale.with_limits(total / 10, total * 10)
    assert typed.shown(picture.values(*picture.level(50_000)))[0, 10] == pytest.approx(
        (typed.low + typed.high) / 2
    )
    for at, text in scale.ticks().items():
        assert 10**at * 25 == pytest.approx(float(text))


@pytest.mark.parametrize("limits", [(11, 12), (1, 9), (0.002, 5e4)])
def test_any_limits_have_ticks(limits):
    assert 2 <= len(ColorScale("counts").with_limits(*limits).ticks()) <= 6


def test_a_matched_picture_has_its_models_depth():
    deep = held(simulated(500))
    matched, window = MatchedPicture.of(held(simulated(100)), deep), deep.level(100_000)
    assert np.median(matched.values(*window) / deep.values(*window)) == pytest.approx(1, abs=0.02)


def test_observed_over_expected_is_right_at_finer_levels():
    fine = simulated(2000, dot=4)
    source = MapSource(fine)
    coarse = source.read(source.bins("chr1", 100_000))
    observed = MapPicture.of(source, coarse.bins, coarse.bins, scale_of(coarse))
    ratios = held(observed_over_expected(coarse))
    picture = SharpenedPicture.of(ratios, observed, mean_by_distance(coarse))
    values, dense = picture.values(*picture.level(SIZE)), fine.to_dense()
    for distance in (0, 1, 5, 12, 39, 40, 55, 200):
        counts = np.diagonal(dense, distance)
        assert np.allclose(np.diagonal(values, distance), counts / counts.mean(), rtol=0.05)
    assert values[300, 312] > 3
    assert picture.values(*picture.level(100_000))[30, 31] < 1.2


def test_a_ratio_does_not_favor_the_shallower_of_two_like_maps():
    shallow, deep = held(simulated(40)), held(simulated(4000))
    for sign, pair in ((1, (shallow, deep)), (-1, (deep, shallow))):
        picture = PairPicture.of(*pair, ratio=True)
        rows, columns = picture.level(SIZE)
        ratios = picture.values(rows[:100], columns[200:300])
        shown = picture.scale.shown(ratios)
        assert np.isfinite(shown).all()
        assert 0.1 < (sign * shown > 0).mean() < 0.5  # Most of these cells are empty in one map.
        assert (ratios**sign).mean() == pytest.approx(1, abs=0.06)
