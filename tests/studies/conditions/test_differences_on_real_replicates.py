"""A few draws of what scripts/trust_conditions.py measures in full, and the real contrasts."""

import numpy as np
import pytest

from napari_hic.studies.conditions.compare import compare_conditions
from tests.studies.conditions import trials

pytestmark = pytest.mark.usefixtures("shared")
WITHOUT_CORES = ("boundary", "domain", "compartment")


@pytest.mark.parametrize("name", trials.NULLS)
def test_replicates_of_one_condition_give_few_calls(name):
    draws = [trials.null(name, np.random.default_rng(seed)) for seed in range(2)]
    calls = [trials.calls_by_kind(compare_conditions(conditions)) for conditions in draws]
    assert [len(one) for one in calls] == [4, 4]
    assert all(calls[0][kind] + calls[1][kind] <= 1 for kind in calls[0])


@pytest.mark.parametrize(
    ("what", "power"),
    [
        ("boundary", 0.95),
        ("new boundary", 0.7),
        ("domain", 0.9),
        ("compartment", 0.95),
        ("known core", 0.75),
    ],
)
def test_planted_changes_are_found(what, power):
    generators = [np.random.default_rng(seed) for seed in range(3)]
    outcomes = [trials.planted(what, trials.null("HCT", rng), rng) for rng in generators]
    found, false = trials.power_and_fdr(outcomes)
    assert found >= power
    assert false <= 0.15


def test_boundaries_come_back_with_cohesin():
    found = compare_conditions(trials.recovery_course(), kinds=["boundary"])
    ratios = [row.ratio for row in found.global_changes]
    np.testing.assert_allclose(ratios, [0.41, 0.65, 0.73, 0.89], atol=0.015)
    assert found.headline.startswith(
        "20 min against untreated: Boundaries are 0.41 times as strong (p = 0.0003); 11 of "
    )
    assert found.caveats[0] == (
        "20 min, 40 min, 60 min and 180 min have one sample each, so their noise is borrowed from "
        "untreated."
    )


def test_auxin_weakens_boundaries():
    found = compare_conditions(trials.auxin(), kinds=["boundary", "compartment"])
    np.testing.assert_allclose([row.ratio for row in found.global_changes], [0.44, 0.74], atol=0.02)
    assert any("can be technical" in caveat for caveat in found.caveats)


def test_two_cell_types_differ_widely():
    calls = (
        compare_conditions(trials.cell_types(), kinds=WITHOUT_CORES)
        .to_frame()
        .groupby("kind")
        .called
    )
    for kind, called, tested in zip(WITHOUT_CORES, (14, 17, 313), (61, 51, 787), strict=True):
        assert calls.sum()[kind] == pytest.approx(called, rel=0.1)
        assert calls.size()[kind] == pytest.approx(tested, rel=0.04)
