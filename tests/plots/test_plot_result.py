import pytest

import napari_hic as hic


@pytest.fixture(scope="module")
def balanced():
    return hic.normalize(hic.read(hic.sample_path(), region="chrB", bin_size=100_000))


def test_a_title_picks_the_plot_and_the_first_is_the_default(balanced):
    found = hic.compare_domains([hic.topdom(balanced), hic.insulation(balanced)])
    pictures = [hic.plot(found, title)._repr_png_() for title in hic.plot_titles(found)[:2]]
    assert hic.plot(found)._repr_png_() == pictures[0] != pictures[1]


def test_what_cannot_be_drawn_is_refused_with_a_way_out(balanced):
    with pytest.raises(hic.HicError, match="Use plot_region"):
        hic.plot(balanced)
    with pytest.raises(hic.HicError, match="Choose from: Distance decay"):
        hic.plot(hic.distance_decay(balanced), "Decay")
