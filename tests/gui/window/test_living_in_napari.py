"""With the plugin installed, napari opens and saves everything else as it does without it."""

import napari
import numpy as np
import pytest
from matplotlib import rcParams
from npe2 import PluginManager

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.gui.contributions import get_reader
from napari_hic.gui.napari_internals import readers_of
from napari_hic.io.exports.figure import save_figure


@pytest.fixture
def theirs(user, tmp_path):
    np.save(tmp_path / "photo.npy", np.random.default_rng(0).random((30, 30)))
    napari.layers.Points([[1, 2], [3, 4], [5, 6]]).save(str(tmp_path / "spots.csv"))
    return [tmp_path / "photo.npy", tmp_path / "spots.csv"]


def test_ordinary_layers_get_naparis_own_writers(user, tmp_path):
    image, shapes = (
        napari.layers.Image(np.eye(4, dtype=np.uint8)),
        napari.layers.Shapes([np.eye(2)]),
    )
    assert image.save(str(tmp_path / "a")) == [str(tmp_path / "a.tif")]
    assert shapes.save(str(tmp_path / "b")) == [str(tmp_path / "b.csv")]


def test_no_name_that_napari_reads_is_ours_too(user):
    manager = PluginManager.instance()
    patterns = [p for one in manager["napari"].contributions.readers for p in one.filename_patterns]
    assert "*.npy" in patterns
    assert [p for p in patterns if "napari-hic" in readers_of(p.replace("*", "x"))] == []
    for suffix in ("gff", "gff3", "mtx", "bdg", "wig", "bigBed", "pairs.gz"):
        assert readers_of(f"x.{suffix}") == {"napari-hic"}


def test_the_reader_declines_what_is_not_ours(theirs, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Buy agarose.\nCall the sequencing center.\n")
    np.savetxt(bare := tmp_path / "bare.txt", np.ones((20, 20)))
    assert [get_reader(str(path)) for path in (*theirs, notes, tmp_path)] == [None] * 4
    assert all(get_reader(str(path)) for path in (bare, hic.sample_path()))


@pytest.mark.parametrize("target", ["canvas", "panel"])
def test_each_dropped_file_goes_to_its_owner(user, theirs, answers, tmp_path, target):
    on = user.panel if target == "panel" else None
    for path in theirs:
        user.drop(path, on=on)
    assert [type(layer).__name__ for layer in user.viewer.layers] == ["Image", "Points"]
    assert user.workspace.map is None
    paths = [tmp_path / f"chr{n}_10kb.npy" for n in (1, 2, 3, 4)]
    for path in paths:
        np.save(path, np.ones((20, 20)))
    answers.choices.append("No, open each")
    user.drop(*paths[:3], theirs[1], on=on)
    user.drop(paths[3], on=on)
    assert sorted(user.workspace.names.values()) == [path.stem for path in paths]
    assert len(user.viewer.layers) == 7


def test_plots_leave_matplotlibs_settings_alone(on_coarse, monkeypatch, tmp_path):
    user, seen = on_coarse, []

    def plot(axes, decay):
        seen.append(dict(rcParams))
        monkeypatch.setitem(rcParams, "lines.linewidth", 7)  # As from the console, meanwhile.
        axes.set_title("title")

    before = dict(rcParams)
    monkeypatch.setattr("napari_hic.plots.by_result.plot_decay", plot)
    user.click(user.section("decay").button)
    assert seen[0] == before
    assert user.plot.figure.axes[0].title.get_color() != rcParams["text.color"]
    save_figure(lambda figure: plot(figure.subplots(), None), tmp_path / "plot.pdf")
    assert dict(rcParams) == before | {"lines.linewidth": 7}


def run_tads(folder, path, *words):
    assert main(["tads", str(path), "-r", "chrB", "-o", str(folder), *words]) == 0
    return folder / "project.hicproj"


@pytest.fixture(scope="module")
def topdom(coarse_path, tmp_path_factory):
    return run_tads(tmp_path_factory.mktemp("topdom"), coarse_path)


def test_runs_on_one_map_and_their_tracks_all_show(on_coarse, coarse_path, topdom, tmp_path):
    user, other = on_coarse, run_tads(tmp_path, coarse_path, "--caller", "insulation")
    user.drop(hic.sample_path("simulated_genes.bed"), coarse_path, topdom, other)
    assert len(user.workspace.files) == 1
    assert [e.name for e in user.workspace.own(hic.Domains)] == ["TopDom", "Insulation"]
    assert len(user.workspace.here(hic.Annotation)) == 1


def test_two_runs_of_one_caller_are_both_kept(user, coarse_path, topdom, tmp_path):
    user.drop(topdom, run_tads(tmp_path, coarse_path, "--window", "7"))
    assert user.result("TopDom 2").history.parameters["window"] == 7
    assert user.result("TopDom").history.parameters["window"] != 7


def test_two_maps_of_one_name_keep_their_own_results(user, coarse_path, topdom, tmp_path):
    namesake = tmp_path / coarse_path.name
    hic.export(hic.read(hic.sample_path(), region="chrB", bin_size=200_000), namesake)
    user.drop(topdom, run_tads(tmp_path / "out", namesake))
    workspace = user.workspace
    sizes = [
        [entry.value.bins.bin_size for entry in workspace.own(hic.Domains, of=one)]
        for one in workspace.files.values()
    ]
    assert sizes == [[100_000], [200_000]]
    assert not workspace.view.bin_size
