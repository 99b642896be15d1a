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


@pytest.mark.parametrize("name", COMMUNITIES)
def test_a_replay_gives_the_saved_result(saved, name, monkeypatch):
    monkeypatch.chdir(Path(hic.sample_path()).parent)
    assert_same(replayed(hic.replay_script(saved[name])), saved[name], histories=False)


def test_saved_communities_say_that_they_were_not_checked(saved):
    scale = saved["scales"].scales[0]
    texts = [saved[name].summary for name in ("landscape", "cores", "scales")]
    for text in (*texts, scale.summary, saved["landscape"].explanation):
        assert "Not checked against distance alone or on redrawn reads" in text
    assert "not checked" in scale.headline
    assert saved["scales"].to_frame()["excess"].isna().all()
