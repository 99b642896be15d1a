"""``napari-hic compare``, from a sample sheet to tables, figures and a project."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import napari_hic as hic
from napari_hic.cli.main import main
from tests.every_result import assert_same, replayed

SHEET = hic.sample_path("conditions/samples.csv")
CHROMS = ("chrA", "chrB")


@pytest.fixture
def sheet():
    shutil.copytree(SHEET.parent, "maps")
    return Path("maps/samples.csv")


def changes_in(folder):
    return hic.load(f"{folder}/project.hicproj").entries[0].value


def test_a_sheet_gives_the_genome_its_tables_and_figures():
    assert main(["compare", str(SHEET), "-o", "out", "-q"]) == 0
    parts = [hic.compare_conditions(hic.read_conditions(SHEET, region=one)) for one in CHROMS]
    expected, found = hic.pool_differences(parts), changes_in("out")
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())
    assert_same(replayed(hic.replay_script(found)), found, histories=False)
    assert len(pd.read_csv("out/Changes.tsv", sep="\t")) == len(expected.to_frame())
    bed = pd.read_csv("out/Changes.bed", sep="\t", header=None)
    assert bed[[0, 1, 2]].values.tolist() == sorted(
        found.calls[["chrom", "start", "end"]].values.tolist()
    )
    assert "weaker_boundary" in bed[3].tolist()
    assert {"Replicates.tsv", "Replicates.pdf", "Volcano_plot.pdf", "Overall_strength.pdf"} <= {
        path.name for path in Path("out").iterdir()
    }
    methods = Path("out/methods.txt").read_text("utf-8")
    assert methods.count("knockout_rep2.cool") == 1
    assert "The same was done for chrB." in methods
    assert "control (2 samples), knockout (2 samples)" in methods
    assert str(SHEET.parent) not in methods


def test_the_reference_is_the_control_wherever_it_stands_or_the_one_named(sheet):
    header, *rows = sheet.read_text().splitlines()
    sheet.write_text("\n".join([header, *rows[::-1]]))
    common = ["compare", str(sheet), "-r", "chrA", "--kinds", "boundary", "--figures", "none", "-q"]
    assert main([*common, "-o", "usual"]) == 0
    assert main([*common, "-o", "turned", "--reference", "KnockOut"]) == 0
    assert changes_in("usual").calls["verdict"].tolist() == ["weaker"]
    assert changes_in("turned").calls["verdict"].tolist() == ["stronger"]


def _with_other_length(counts):
    matrix = counts.upper[:-20, :-20]
    end = counts.bins.position(len(counts) - 20) - 7
    return hic.ContactMap.from_matrix(matrix, chrom="chrA", bin_size=counts.bins.bin_size, end=end)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: hic.read(path, region="chrA", bin_size=100_000), "has bins of 100 kb"),
        (lambda path: hic.random_walk(hic.read(path, region="chrA"), reach=20), "raw counts"),
        (lambda path: _with_other_length(hic.read(path, region="chrA")), "another genome assembly"),
        (lambda path: hic.subsample(hic.read(path, region="chrA"), fraction=1e-4), "too few reads"),
    ],
)
def test_a_sample_that_does_not_fit_is_named(sheet, capsys, spoil, said):
    path = sheet.parent / "knockout_rep2.cool"
    hic.export(spoil(path), path)
    assert main(["compare", str(sheet), "-r", "chrA", "-o", "out", "-q"]) == 1
    told = capsys.readouterr().err
    assert "knockout_rep2" in told
    assert said in told


def test_a_tiny_and_an_empty_chromosome_do_not_spoil_a_genome(sheet):
    for at, path in enumerate(sorted(sheet.parent.glob("*.cool"))):
        own = hic.read(path, region="chrA")
        matrices = {"chrM": np.full((1, 1), 90 + at), "chrY": np.eye(60) * (at == 1)}
        size = own.bins.bin_size
        odd = [hic.ContactMap.from_matrix(m, chrom=c, bin_size=size) for c, m in matrices.items()]
        hic.export([*odd, own], path)
    for command in ("compare", "replicates"):
        assert main([command, str(sheet), "-o", command, "--figures", "none", "-q"]) == 0
    assert changes_in("compare").calls["kind"].tolist() == ["compartment", "boundary"]


def test_a_sheet_stands_for_its_maps_in_an_analysis_of_each():
    assert main(["tads", str(SHEET), "-r", "chrB", "-o", "out", "-q"]) == 0
    project = hic.load("out/project.hicproj")
    conditions = [project.view["conditions"][one.id] for one in project.maps]
    assert conditions == ["control", "control", "knockout", "knockout"]
    assert len(list(Path("out").glob("*TopDom.bed"))) == 4


def test_the_methods_give_only_the_thresholds_that_were_used_last():
    found = hic.compare_conditions(hic.read_conditions(SHEET, region="chrB"), kinds=["boundary"])
    assert "min_change = 0.1" in hic.methods_text(found)
    text = hic.methods_text(hic.call_changes(found, min_change=0.5))
    assert "beyond 0.5 in log2" in text
    assert "min_change" not in text
