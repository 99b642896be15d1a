"""The subcommands for loops, their convergence and virtual 4C."""

from pathlib import Path

import numpy as np

import napari_hic as hic
from napari_hic.cli.main import main
from tests.cli.test_workflows import SAMPLE, run
from tests.every_result import assert_same

GENES = str(hic.sample_path("simulated_genes.bed"))


def test_loops_are_called_written_and_counted(capsys):
    found = run("loops", SAMPLE, "--max-q", "0.01")
    assert "deep enough" in capsys.readouterr().out
    for (_, chrom), loops in found.items():
        counts = hic.read(SAMPLE, region=chrom, bin_size=25_000)
        assert_same(loops, hic.call_loops(counts, max_q=0.01))
    listed = hic.read_annotation("out/Loops.bedpe")
    anchors = np.concatenate([loops.anchors for loops in found.values()])
    np.testing.assert_array_equal(listed.parts()["Loops"].anchors, anchors)
    wanted = hic.loop_convergence(listed, hic.read_annotation(GENES))
    for given in ("out/project.hicproj", "out/Loops.bedpe"):
        counted = run("convergence", SAMPLE, "--loops", given, "--motifs", GENES, "-f", output="c")
        assert counted["Convergent loops, all chromosomes", ""].summary == wanted.summary


def test_coarse_bins_get_a_plain_statement(capsys):
    assert main(["loops", SAMPLE, "-b", "100kb", "-o", "out"]) == 1
    assert "Bins of 100 kb are too coarse to show loops" in capsys.readouterr().err


def test_virtual_4c_runs_only_where_its_viewpoint_is(capsys):
    genes = hic.read_annotation(GENES)
    name = genes.table["name"].iloc[-20]
    found = run("virtual-4c", SAMPLE, "--viewpoint", name, "--genes", GENES, "--figures", "svg")
    counts = hic.read(SAMPLE, region="chrB", bin_size=25_000)
    assert_same(found, {("Virtual 4C", "chrB"): hic.virtual_4c(counts, genes, viewpoint=name)})
    assert Path("out/Virtual_4C.bedgraph").read_text().startswith("chrB")
    assert f"contacts of {name}" in next(Path("out").glob("*.svg")).read_text("utf-8")
    for words, said in [
        ([], "Give a viewpoint"),
        (["--viewpoint", name], "needs a file of genes"),
        (["--viewpoint", "chrB:5M", "-r", "chrA"], "outside the regions"),
    ]:
        assert main(["virtual-4c", SAMPLE, *words, "-o", "other"]) == 1
        assert said in capsys.readouterr().err
