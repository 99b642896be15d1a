"""The subcommand that runs four analyses in one go."""

from pathlib import Path

import numpy as np

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.studies.running import piece
from tests.cli.test_workflows import SAMPLE, run
from tests.every_result import assert_same
from tests.shared_data import as_map

GENES = str(hic.sample_path("simulated_genes.bed"))


def test_it_gives_what_the_four_subcommands_give():
    plain = "--figures", "none"
    found = run("survey", SAMPLE, "--orient-by", GENES)
    wanted = run("tads", SAMPLE, output="tads")
    wanted |= run("compartments", SAMPLE, "--orient-by", GENES, *plain, output="ab")
    wanted |= run("loops", SAMPLE, output="loops")
    wanted |= run("pileup", SAMPLE, "--features", "loops/project.hicproj", *plain, output="pile")
    assert_same(found, wanted)
    methods = Path("out/methods.txt").read_text("utf-8")
    assert all(word in methods for word in ("TopDom", "eigenvector", "Loops", "piled up"))


def test_a_chromosome_is_balanced_once(monkeypatch):
    balanced = []
    monkeypatch.setattr(
        piece, "normalize", lambda counts: balanced.append(counts.chrom) or hic.normalize(counts)
    )
    assert len(run("survey", SAMPLE, "-b", "25kb", "-r", "chrB")) == 4
    assert balanced == ["chrB"]


def test_an_analysis_that_fails_costs_no_other_and_alone_is_tried_again(capsys, monkeypatch):
    hic.export(hic.read(SAMPLE, region="chrB", bin_size=100_000), "coarse.cool")
    words = ["survey", "coarse.cool", SAMPLE, "-r", "chrB", "-o", "out", "-f"]
    for _ in range(2):
        assert main(words) == 3
        said = capsys.readouterr().err
        assert "chrB, Loops: Bins of 100 kb are too coarse" in said
        assert "Pile-up" not in said
        entries = hic.load("out/project.hicproj").entries
        coarse = {entry.title for entry in entries if entry.maps == entries[0].maps}
        assert coarse == {"TopDom", "Compartments"}
        monkeypatch.delattr(piece, "normalize", raising=False)


def test_bins_too_coarse_for_loops_are_no_failure(capsys):
    assert main(["survey", SAMPLE, "-b", "100kb", "-o", "out"]) == 0
    assert capsys.readouterr().out.count("Loops and their pile-up are left out") == 1
    entries = hic.load("out/project.hicproj").entries
    assert {entry.title for entry in entries} == {"TopDom", "Compartments"}


def test_each_of_two_maps_gets_its_figures_and_its_methods(capsys):
    hic.export(hic.read(SAMPLE, region="chrB", bin_size=25_000), "second.cool")
    assert main(["survey", SAMPLE, "second.cool", "-r", "chrB", "-o", "out"]) == 0
    said, methods = capsys.readouterr().out, Path("out/methods.txt").read_text("utf-8")
    piled = [one.value for one in hic.load("out/project.hicproj").entries if "Pile" in one.title]
    for name, pileup in zip(("simulated", "second"), piled, strict=True):
        assert f"{name}, Pile-up of Loops: {pileup.summary}" in said
    assert methods.count("second.cool") == methods.count("simulated.mcool") >= 4


def test_another_subcommand_takes_one_result_of_its_project(capsys):
    chr_b = SAMPLE, "-r", "chrB"
    found = run("survey", *chr_b)
    words = ["pileup", *chr_b, "--figures", "none", "--features"]
    assert main([*words, "out/project.hicproj", "-o", "unsure"]) == 1
    assert "as in project.hicproj::Loops." in capsys.readouterr().err
    assert main([*words, "out/project.hicproj::Dots", "-o", "wrong"]) == 1
    assert "no result called “Dots”; it has TopDom, Compartments, Loops" in capsys.readouterr().err
    again = run(*words, "out/project.hicproj::loops", output="pile")
    assert len(again) == 1
    assert_same(again, {key: found[key] for key in again})


def test_a_map_without_loops_gets_no_pile_up(capsys):
    decay = 200 / (1 + abs(np.subtract.outer(*[np.arange(300)] * 2)))
    counts = np.triu(np.random.default_rng(0).poisson(decay))
    hic.export(as_map(counts, bin_size=10_000), "plain.cool")
    main(["survey", "plain.cool", "-o", "out"])
    found = {entry.title: entry.value for entry in hic.load("out/project.hicproj").entries}
    assert len(found["Loops"]) == 0
    assert "Pile-up" not in "".join([*found, capsys.readouterr().err])
