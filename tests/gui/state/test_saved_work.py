"""Work that the first release saved, or that a program put together, finds its maps."""

from pathlib import Path

import napari_hic as hic
from napari_hic.gui.state.saved_work import SavedWork
from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.opening_maps import reopen_map
from napari_hic.io.projects.moved_files import map_files, relocated
from tests.gui.state.small_maps import write_files

VERSION_1 = Path(__file__).parents[2] / "io/saved/version_1.hicproj"


def restored(project):
    workspace = Workspace()
    assert SavedWork(workspace).restore(project, list(map(reopen_map, project.maps)), None)
    return workspace


def test_version_1_opens_whole_on_its_map():
    project = relocated(hic.load(VERSION_1), "simulated.mcool", hic.sample_path())
    workspace = restored(project)
    assert [entry.value for entry in workspace.entries] == [e.value for e in project.entries]
    assert (workspace.name_of(workspace.map), workspace.view.chrom) == ("map", "chrA")
    assert workspace.titled("edited").edited
    assert (
        workspace.piece_behind(workspace.titled("topdom")).bins
        == workspace.titled("topdom").value.bins
    )
    assert {e.title for e in workspace.entries if e not in workspace.here()} == {"cell", "imputed"}


def test_names_of_the_first_release_become_ids(tmp_path):
    paths = write_files(tmp_path)
    wt, ko = (hic.read(paths[name][0], region="chr1") for name in ("wt", "ko"))
    thin = hic.subsample(ko)
    entries = [
        hic.Entry("TopDom", hic.topdom(wt), "chr1", "wt"),
        hic.Entry("Thin (ko)", thin, "chr1", "ko"),
        hic.Entry("TopDom (Thin (ko))", hic.topdom(thin), "chr1", "Thin (ko)"),
        hic.Entry("genes", hic.read_annotation(paths["human genes"])),
    ]
    maps = tuple(map_files(name, paths[name], {}) for name in ("wt", "ko", "mouse"))
    view = {"map": "Thin (ko)", "chrom": "chr1", "compared_with": "wt"}
    workspace = restored(hic.Project(maps, tuple(entries), view))
    assert workspace.map.computed is thin
    assert workspace.shown.compared.id == "wt"
    assert workspace.titled("TopDom").value is entries[2].value
    names = ["TopDom (wt)", "Thin (ko)", "TopDom (Thin, ko)", "genes"]
    assert [entry.name for entry in workspace.here()] == names
    workspace.show(map="mouse")
    assert workspace.here() == []


def test_a_spike_ins_chromosome_is_not_taken_for_the_hosts(tmp_path):
    paths = write_files(tmp_path)
    host = [hic.read(paths["wt"][0], region=chrom) for chrom in ("chr1", "chr2")]
    spike = hic.read(paths["mouse"][0], region="chr1")
    spike = hic.ContactMap.from_matrix(
        spike.upper, chrom="mm10_chr1", bin_size=100_000, end=spike.bins.end
    )
    hic.export([*host, spike], mixed := tmp_path / "mixed.cool")
    entries = [
        hic.Entry(one.chrom, hic.topdom(one), one.chrom, "mixed") for one in (host[0], spike)
    ]
    maps = (map_files("mixed", [mixed], {}), map_files("ko", paths["ko"], {}))
    workspace = restored(hic.Project(maps, tuple(entries), {"map": "mixed", "chrom": "mm10_chr1"}))
    assert [entry.value for entry in workspace.here()] == [entries[1].value]
    workspace.show(map="ko")
    assert [entry.value for entry in workspace.here()] == [entries[0].value]
