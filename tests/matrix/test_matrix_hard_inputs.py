"""Every analysis gives a sound result or a refusal on maps that break other tools."""

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.matrix.correlation import pearson_map
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.matrix.thinning import resample
from napari_hic.model.runtime import memory
from tests.matrix.hard_maps import MAPS, long_sparse_map, mid_chromosome

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ANALYSES = SMOOTHERS | {
    "kr": hic.normalize,
    "ice": lambda contacts: hic.normalize(contacts, method="ice"),
    "vc": lambda contacts: hic.normalize(contacts, method="vc"),
    "subsample": hic.subsample,
    "multinomial": lambda contacts: hic.subsample(contacts, method="multinomial"),
    "resample": resample,
    "observed_over_expected": hic.observed_over_expected,
    "pearson_map": pearson_map,
    "distance_decay": hic.distance_decay,
    "compartments": hic.compartments,
    "hicrep": lambda contacts: hic.hicrep(contacts, contacts),
}
DRAWS = {"subsample", "multinomial", "resample"}


# The analyses that must refuse a map. Compartments may refuse any: none has them.
REFUSING = {
    "one bin": {"schicluster", "distance_decay", "hicrep"},
    "two bins": {"distance_decay", "hicrep"},
    "zero": set(ANALYSES) - DRAWS - {"box_filter"},
    "missing": set(ANALYSES) - DRAWS - {"box_filter"},
    "diagonal": {"schicluster", "distance_decay", "hicrep"},
    "constant": {"hicrep"},
    "tiny": DRAWS,
}


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.parametrize("case", MAPS)
def test_a_sound_result_or_a_refusal(case, name):
    contacts, refusing = mid_chromosome(MAPS[case]), REFUSING.get(case, ())
    try:
        result = ANALYSES[name](contacts)
    except hic.HicError:
        assert name in refusing or name == "compartments"
        return
    assert name not in refusing
    assert result.bins == contacts.bins
    if name == "hicrep":
        assert result.score == pytest.approx(1)
    elif name == "distance_decay":
        assert np.isfinite(result.alpha)
    elif name == "compartments":
        assert np.isfinite(result.values).sum() >= 10
    else:
        values = result.to_dense()
        assert np.isfinite(values).all()
        assert values.min() >= (-1 if name == "pearson_map" else 0)
        assert not values[~result.valid].any()
        assert not result.valid[~contacts.valid].any()
        if name in ("kr", "ice", "random_walk", "random_walk_with_restart"):
            assert values.sum(axis=1) == pytest.approx(result.valid * 1.0, abs=1e-4)


@pytest.fixture(scope="module")
def long_map():
    return long_sparse_map()


def test_indices_whose_products_overflow(long_map):
    balanced = hic.normalize(long_map, ignore_diagonals=0)
    assert np.abs(balanced.to_sparse().sum(axis=1) - balanced.valid).max() < 1e-6
    assert hic.box_filter(long_map).upper[49_990, 49_992] == pytest.approx(
        long_map.upper[49_989:49_992, 49_991:49_994].sum() / 9
    )
    assert hic.observed_over_expected(balanced).band(6)[balanced.valid].mean() == pytest.approx(
        1, abs=0.01
    )
    assert hic.hicrep(long_map, long_map, radius=1, max_distance=5000).score == pytest.approx(1)


def test_dense_work_that_would_not_fit_is_refused(long_map, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 4 * 10**9)
    for job in (pearson_map, lambda contacts: hic.random_walk(contacts, reach=50_000)):
        with pytest.raises(hic.HicError, match="GB of memory"):
            job(long_map)
