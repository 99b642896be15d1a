"""What the command wrote in several runs, dropped on the window at once."""

import pytest

import napari_hic as hic
from napari_hic.cli.main import main


def run(folder, path, *words):
    assert main(["tads", str(path), "-r", "chrB", "-o", str(folder), *words]) == 0
    return folder / "project.hicproj"


@pytest.fixture(scope="module")
def topdom(coarse_path, tmp_path_factory):
    return run(tmp_path_factory.mktemp("topdom"), coarse_path)


def test_runs_on_one_map_and_their_tracks_all_show(on_coarse, coarse_path, topdom, tmp_path):
    user, other = on_coarse, run(tmp_path, coarse_path, "--caller", "insulation")
    user.drop(hic.sample_path("simulated_genes.bed"), coarse_path, topdom, other)
    assert len(user.workspace.files) == 1
    assert [e.name for e in user.workspace.own(hic.Domains)] == ["TopDom", "Insulation"]
    assert len(user.workspace.here(hic.Annotation)) == 1


def test_two_runs_of_one_caller_are_both_kept(user, coarse_path, topdom, tmp_path):
    user.drop(topdom, run(tmp_path, coarse_path, "--window", "7"))
    assert user.result("TopDom 2").history.parameters["window"] == 7
    assert user.result("TopDom").history.parameters["window"] != 7


def test_two_maps_of_one_name_keep_their_own_results(user, coarse_path, topdom, tmp_path):
    namesake = tmp_path / coarse_path.name
    hic.export(hic.read(hic.sample_path(), region="chrB", bin_size=200_000), namesake)
    user.drop(topdom, run(tmp_path / "out", namesake))
    workspace = user.workspace
    sizes = [
        [entry.value.bins.bin_size for entry in workspace.own(hic.Domains, of=one)]
        for one in workspace.files.values()
    ]
    assert sizes == [[100_000], [200_000]]
    assert not workspace.view.bin_size
