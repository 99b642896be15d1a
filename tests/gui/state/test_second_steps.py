"""A second sample, cell, region or chromosome does not take the place of the first."""

from dataclasses import replace

import pytest

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.gui.state.runs import Genomewide, Run, Runs
from napari_hic.model.work.identity import id_of
from napari_hic.studies.running.call import Call
from napari_hic.studies.running.filing import entries_of
from napari_hic.studies.workflows import WORKFLOWS
from tests.gui.state.small_maps import CELLS, write_files
from tests.gui.state.test_saved_work import restored


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(tmp_path)


def after(*words):
    assert main([*words, "-o", "out"]) == 0
    return restored(hic.load("out/project.hicproj"))


def run_of(workspace, title="TopDom", analysis=hic.topdom):
    def compute(pieces):
        return {title: analysis(pieces[0].counts())}

    return Run(title, compute, (workspace.piece(),), workspace.project, follows=True)


def finish(runs, run):
    return runs.finish(run, run.compute(run.pieces))[0]


def test_the_call_on_a_stacks_sum_is_not_a_cells(paths):
    workspace = after("tads", *paths["cells"], "--stack")
    own = finish(Runs(workspace), run_of(workspace))
    assert [e.name for e in workspace.here(hic.Domains)] == ["TopDom (all cells)", "TopDom (cell1)"]
    assert workspace.find(id_of(own)) is own


def test_a_call_leaves_those_of_regions(paths):
    workspace = after("tads", *paths["wt"], "-r", "chr1:0-2M,chr1:2M-4M")
    finish(Runs(workspace), run_of(workspace))
    assert len(workspace.here(hic.Domains)) == 3


def test_each_sample_takes_its_own_input_from_a_project(paths):
    maps = [*paths["wt"], *paths["ko"], "-r", "chr1"]
    assert main(["tads", *maps, "-o", "calls"]) == 0
    inputs = ["--domains", "calls/project.hicproj", "--peaks", str(paths["human genes"])]
    entries = after("enrichment", *maps, *inputs).entries
    read = [{str(s.parameters.get("path")) for s in e.value.history.steps()} for e in entries]
    assert [[name for name in ("wt", "ko") if paths[name][0] in own] for own in read] == [
        ["wt"],
        ["ko"],
    ]


def test_all_chromosomes_of_a_computed_map(paths):
    workspace = after("normalize", *paths["wt"])
    workspace.show(map=workspace.computed_maps[0].id)
    batch = Genomewide(run_of(workspace), Call(WORKFLOWS["decay"], {}), workspace.computed_maps)
    batch.file(Runs(workspace), batch.work())
    calls = [entry for entry in workspace.entries if entry.title == "TopDom"]
    assert [(e.chrom, e.value.chrom) for e in calls] == [("chr1", "chr1"), ("chr2", "chr2")]


def test_other_cells_set_the_stacks_results_aside(paths):
    workspace = after("composite", *paths["cells"])
    workspace.show(map=workspace.shown.home.id, frame=2)
    workspace.choose_cells(workspace.map, CELLS[1:])
    assert {entry.name for entry in workspace.entries} == {"Composite, 3 cells"}
    assert workspace.shown.cell == "cell3"


def test_a_comparison_names_both_cells(paths):
    first = after("composite", *paths["cells"]).piece()
    pieces = [replace(first, cell=cell) for cell in CELLS[:2]]
    (entry,) = entries_of({"HiCRep": hic.hicrep(*(p.counts() for p in pieces))}, pieces)
    assert (entry.cell, entry.region) == CELLS[:2]


def test_a_map_with_edits_on_it_outlasts_the_slider(paths):
    workspace = after("decay", *paths["cells"], "--stack", "-r", "chr1")
    runs = Runs(workspace)
    finish(runs, run_of(workspace, "Thin", hic.subsample))
    workspace.show(frame=1)
    (thin,) = (finish(runs, run) for run in list(runs.due()))
    workspace.put(replace(thin, value=hic.topdom(thin.value), maps=(id_of(thin),), edited=True))
    workspace.show(frame=2)
    assert [finish(runs, run).cell for run in list(runs.due())] == ["cell3"]
    assert thin in workspace.entries
