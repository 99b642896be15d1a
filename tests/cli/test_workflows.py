"""What the table of workflows gives the command: inputs, several maps, and the whole genome."""

import shutil
from pathlib import Path

import pytest

import napari_hic as hic
from napari_hic.cli.main import main
from tests.every_result import assert_same

SAMPLE, CELLS = str(hic.sample_path()), str(hic.sample_path("simulated_cells.scool"))
COARSE = ["-b", "250kb", "--figures", "none", "-q"]


def run(*words, output="out"):
    assert main([*words, "-o", output]) == 0
    return {(e.name, e.chrom): e.value for e in hic.load(f"{output}/project.hicproj").entries}


def counts(chrom):
    return hic.read(SAMPLE, region=chrom, bin_size=250_000)


def test_two_maps_are_paired_chromosome_by_chromosome():
    run("thin", SAMPLE, *COARSE, output="thin")
    found = run("hicrep", SAMPLE, shutil.move("thin/10_of_the_reads.cool", "few.cool"), *COARSE)
    assert list(found) == [("HiCRep (simulated, few)", chrom) for chrom in ("chrA", "chrB")]
    for (_, chrom), value in found.items():
        assert value.score == hic.hicrep(counts(chrom), hic.subsample(counts(chrom))).score
    with pytest.raises(SystemExit, match="2"):
        main(["hicrep", SAMPLE, "-o", "alone"])


def test_saved_work_is_an_input_on_its_own_chromosomes(capsys):
    sets = [run("tads", SAMPLE, *COARSE, "--caller", c, output=c) for c in ("topdom", "insulation")]
    given = [w for c in ("topdom", "insulation") for w in ("--domains", f"{c}/project.hicproj")]
    for (_, chrom), value in run("compare-domains", SAMPLE, *COARSE, *given).items():
        calls = [domains for own in sets for (_, on), domains in own.items() if on == chrom]
        assert_same(value.measures, hic.compare_domains(calls).measures)
    peaks = str(hic.sample_path("simulated_peaks.narrowPeak"))
    assert main(["enrichment", SAMPLE, *COARSE, *given, "--peaks", peaks, "-o", "two"]) == 1
    assert "could be any of TopDom (topdom/project.hicproj), Insul" in capsys.readouterr().err


def test_a_sweep_is_compared_and_a_check_applied():
    place = [SAMPLE, "-r", "chrB", *COARSE]
    run("sweep", *place, "--alphas", "1.08", "--gammas", "0.6,0.8", "--runs", "5", output="sweep")
    known = str(hic.sample_path("simulated_compartments.bed"))
    given = ["--sweep", "sweep/project.hicproj", "--annotation", known]
    assert list(run("compare-annotation", *place, *given)) == [
        ("Comparison with simulated_compartments", "chrB")
    ]
    quick = ["--callers", "topdom", "--smoothings", "RWS2", "--replicates", "2"]
    (series,) = run("depths", *place, *quick, "--fractions", "0.2,0.4", output="depths").values()
    assert [one.fraction for one in series.assessments] == [0.2, 0.4]
    (check,) = run("assess", *place, *quick, output="check").values()
    given = ["--assessment", "check/project.hicproj", "--smoothing", "RWS2"]
    applied = run("apply", *place, *given, output="applied")
    assert_same(
        tuple(applied.values()), check.apply(counts("chrB"), "topdom", "RWS2"), histories=False
    )


def test_single_cells_go_together():
    cells, place = hic.open_cells(CELLS, region="chrB:0-5M"), [CELLS, "-r", "chrB:0-5M", "-q"]
    groups = run("composite", *place, "--by-group")
    assert_same(list(groups.values()), list(hic.composites(cells).values()), histories=False)
    (kept,) = run("filter-cells", *place, "--min-contacts", "2000", output="kept").values()
    assert kept.names == hic.filter_cells(cells, min_contacts=2000).names
    (share,) = run("frequency", *place, "--figures", "svg", output="share").values()
    assert_same(share, hic.boundary_frequency(cells), histories=False)
    assert len(list(Path("share").glob("*.svg"))) == 2


def test_a_simulation_needs_no_file():
    found = run("simulate", "--simulator", "domains", "--bins", "60", "--domains", "4")
    simulation = hic.simulate_domains(bins=60, domains=4)
    assert_same(list(found.values()), [simulation.contacts, simulation], histories=False)
    assert {"Simulated_domains.cool", "Simulation.bed"} <= {p.name for p in Path("out").iterdir()}


def test_a_figure_draws_only_what_belongs_on_its_map(capsys):
    run("tads", SAMPLE, *COARSE, "-r", "chrB")
    other = hic.simulate_chromosome(length=15_010_000, contacts=10_000, chrom="chrB").contacts
    hic.export(other, "other.cool")
    for path, is_drawn in ((SAMPLE, True), ("other.cool", False)):
        words = [path, "out/project.hicproj", "-r", "chrB", "-o", "figure.svg", "-f"]
        assert main(["plot", *words]) == 0
        assert ("TopDom" in Path("figure.svg").read_text("utf-8")) == is_drawn
        assert ("belongs on chrB" in capsys.readouterr().err) != is_drawn
