"""Communities and smoothing checks that release 0.1.0 saved: they open, and replay to the same."""

from pathlib import Path

import pytest

import napari_hic as hic
from tests.every_result import assert_same, replayed

COMMUNITIES = ["ensemble", "landscape", "embedding", "cores", "sweep", "scales", "comparison"]


@pytest.fixture(scope="module")
def saved():
    project = hic.load(Path(__file__).parents[1] / "io/saved/version_1.hicproj")
    return {entry.name: entry.value for entry in project.entries}


@pytest.mark.parametrize("name", [*COMMUNITIES, "assessment", "depths"])
def test_a_replay_gives_the_saved_result(saved, name, monkeypatch):
    monkeypatch.chdir(Path(hic.sample_path()).parent)
    again = replayed(hic.replay_script(saved[name]))
    # Modularity's last digit follows the order of its sums. The partitions are exactly the same.
    assert_same(again, saved[name], histories=False, rounding=1e-15 * (name in COMMUNITIES))


def test_a_replay_gives_the_saved_boundary_frequency(saved, monkeypatch):
    monkeypatch.chdir(Path(hic.sample_path()).parent)
    assert_same(replayed(hic.replay_script(saved["frequency"])).values, saved["frequency"].values)


def test_saved_smoothing_checks_say_that_they_were_not_checked(saved):
    for name in ("assessment", "depths"):
        assert "not checked against contact in held-out reads" in saved[name].summary
        assert "not tested against noise" in saved[name].summary


def test_saved_communities_say_that_they_were_not_checked(saved):
    scale = saved["scales"].scales[0]
    texts = [saved[name].summary for name in ("landscape", "cores", "scales")]
    for text in (*texts, scale.summary, saved["landscape"].explanation):
        assert "Not checked against distance alone or on redrawn reads" in text
    assert "not checked" in scale.headline
    assert saved["scales"].to_frame()["excess"].isna().all()
