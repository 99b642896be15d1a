import shutil
import signal
import subprocess
import sys
from pathlib import Path

import cooler
import numpy as np
import pandas as pd
import pytest

import napari_hic as hic
from napari_hic.cli import jobs
from napari_hic.cli.main import COMMANDS, main, parser_of
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.studies.running.piece import Piece
from napari_hic.tads.callers import CALLERS
from tests.every_result import assert_same, replayed

SAMPLE, CELLS = str(hic.sample_path()), str(hic.sample_path("simulated_cells.scool"))
GENES, DOMAINS = (str(hic.sample_path(f"simulated_{name}.bed")) for name in ("genes", "domains"))
PART = "chrA:0-8,000,000"
TADS = ["tads", SAMPLE, "-b", "200kb", "-o", "out"]


@pytest.fixture
def reads(monkeypatch):
    """The chromosomes that were read."""
    chroms, read = [], Piece._read
    monkeypatch.setattr(Piece, "_read", lambda p, *a: chroms.append(p.bins.chrom) or read(p, *a))
    return chroms


def entries(folder="out"):
    return hic.load(f"{folder}/project.hicproj").entries


def names(folder="out"):
    return {path.name for path in Path(folder).iterdir()}


def modules_loaded_by(*words):
    script = (
        "import atexit, sys; from napari_hic.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); sys.exit(main())"
    )
    ended = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout, set(ended.stderr.split())


def largest_cores(counts):
    land = hic.landscape(hic.louvain(counts, size=10**6, runs=20, seed=4), d_max=0.2)
    return hic.cores(land, cluster=land.cluster_sizes.argmax(), p=0.8)


@pytest.mark.parametrize(
    ("words", "by_api"),
    [
        ("normalize --method ICE --mad-max 2", lambda c: hic.normalize(c, method="ice", mad_max=2)),
        ("smooth --smoother random-walk --steps 2", lambda c: hic.random_walk(c, steps=2)),
        ("smooth --smoother schicluster", hic.schicluster),
        (
            "tads --window 7 --norm-method vc",
            lambda c: hic.topdom(hic.normalize(c, method="vc"), window=7),
        ),
        ("tads --caller HiCseg --counts --diagonal", lambda c: hic.hicseg(c, diagonal=True)),
        (
            "tads --confidence --resamples 5 --seed 3 --window 4 --norm-method vc",
            lambda c: hic.confident_domains(
                hic.boundary_confidence(
                    c, balanced=hic.normalize(c, method="vc"), resamples=5, seed=3, window=4
                )
            ),
        ),
        (
            "tads --smooth --smoother random-walk --smooth-steps 2",
            lambda c: hic.topdom(hic.random_walk(c, steps=2)),
        ),
        ("thin --fraction 0.3 --seed 2", lambda c: hic.subsample(c, fraction=0.3, seed=2)),
        ("levels", lambda c: hic.catch_levels(hic.normalize(c))),
        ("decay --fit-to 2Mb", lambda c: hic.distance_decay(c, fit_to=2_000_000)),
        (
            f"compartments --orient-by {GENES}",
            lambda c: hic.compartments(c, orient_by=hic.read_annotation(GENES).to_track(c.bins)),
        ),
        (
            f"enrichment --domains {DOMAINS} --peaks {GENES} --flank 3",
            lambda c: hic.boundary_enrichment(
                hic.read_annotation(DOMAINS).to_domains(c.bins), hic.read_annotation(GENES), flank=3
            ),
        ),
        ("landscape --size 1Mb --runs 20 --seed 4 --d-max 0.2 --p 0.8", largest_cores),
        (
            "sweep --alphas 0.75 --gammas 0.8,1.2 --runs 12 --seed 1 -j 2",
            lambda c: hic.sweep(c, alphas=[0.75], gammas=[0.8, 1.2], runs=12, seed=1),
        ),
        ("scales --alphas 1 --runs 10", lambda c: hic.find_robust_scales(c, alphas=[1], runs=10)),
        (
            "assess --callers topdom --smoothings RWS2 --replicates 2",
            lambda c: hic.assess_smoothing(
                c, callers=["topdom"], smoothings=["RWS2"], replicates=2
            ),
        ),
    ],
)
def test_the_command_its_script_and_the_api_agree(words, by_api, capsys):
    place = [SAMPLE, "-r", PART, "-b", "100kb", "-o", "out", "--figures", "none", "-q"]
    assert main([*words.split(), *place]) == 0
    wanted = by_api(hic.read(SAMPLE, region=PART, bin_size=100_000))
    assert_same(entries()[0].value, wanted, histories=False)
    assert len(names()) > 2
    assert main(["info", "out/project.hicproj", "--script"]) == 0
    assert_same(replayed(capsys.readouterr().out), wanted, histories=False)


def test_help_loads_no_library():
    text, modules = modules_loaded_by("--help")
    assert all(name in text for name in COMMANDS)
    assert modules & {"qtpy", "napari", "numba", "numpy"} == set()


def test_calling_domains_loads_no_slow_library():
    _, modules = modules_loaded_by(*TADS)
    assert modules & {"qtpy", "napari", "pandas", "matplotlib", "cooler", "scipy.stats"} == set()
    assert "numba" in modules


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_has_help(name):
    parser = parser_of(name)
    assert COMMANDS[name][:20] in parser.format_help()
    assert [action.dest for action in parser._actions if len(action.help or "") < 15] == []


def test_every_setting_of_every_caller_is_an_option():
    settings = {name for caller in CALLERS.values() for name in parameters_of(caller)}
    assert settings <= vars(parser_of("tads").parse_args(["x"])).keys()


def test_all_chromosomes_go_into_one_file_and_one_project():
    assert main([*TADS, "--formats", "bed,tsv,bw"]) == 0
    assert names() == {"project.hicproj", "methods.txt", "TopDom.bed", "TopDom.tsv", "TopDom.bw"}
    project = hic.load("out/project.hicproj")
    assert [(files.name, files.paths) for files in project.maps] == [("simulated", (SAMPLE,))]
    assert [(entry.name, entry.chrom, entry.map) for entry in project.entries] == [
        ("TopDom", chrom, "simulated") for chrom in hic.open_source(SAMPLE).chromosomes
    ]
    wanted = pd.concat([entry.value.to_frame() for entry in project.entries], ignore_index=True)
    assert pd.read_table("out/TopDom.tsv").iloc[:, :3].equals(wanted.iloc[:, :3])


def test_files_and_regions_of_the_same_name_are_kept_apart():
    copy = shutil.copyfile(SAMPLE, "Simulated.mcool")
    regions = "A:0-10,000,000,a:5M-20M, B"
    assert main(["tads", SAMPLE, copy, *TADS[2:], "-r", regions, "--formats", "bed"]) == 0
    assert len({(entry.name, entry.chrom) for entry in entries()}) == 6
    assert len({name.lower() for name in names() if name.endswith(".bed")}) == 6


def test_cells_are_analyzed_one_by_one_or_summed():
    stack = hic.open_cells(CELLS, region="chrB:0-4M")
    stack = stack.select(stack.names[:2])
    words = ["smooth", CELLS, "--smoother", "schicluster", "-r", "chrB:0-4M"]
    words += [word for name in stack.names for word in ("--cell", name)]
    assert main([*words, "-o", "each"]) == main([*words, "--stack", "-o", "sum"]) == 0
    for name, entry in zip(stack.names, entries("each"), strict=True):
        assert entry.name == f"scHiCluster ({name})"
        written = cooler.Cooler(f"each/{name}_scHiCluster.cool").matrix(balance=False)[:]
        np.testing.assert_array_equal(written, hic.schicluster(stack[name]).to_dense())
    assert_same(entries("sum")[0].value, hic.schicluster(hic.composite(stack)), histories=False)


def test_a_bare_matrix_takes_its_chromosome_from_the_region(capsys):
    counts = hic.read(SAMPLE, region=PART, bin_size=100_000)
    np.savetxt("matrix.txt", counts.to_dense(), "%d")
    assert main(["tads", "matrix.txt"]) == 1
    assert "Use --chrom and --bin-size." in capsys.readouterr().err
    assert main(["tads", "matrix.txt", "-r", "chrA", "-b", "100kb"]) == 0
    found = entries("matrix_tads")[0].value
    assert_same(found, hic.topdom(hic.normalize(counts)), histories=False)
    files = hic.load("matrix_tads/project.hicproj").maps[0]
    assert hic.open_source(*files.paths, **files.options).bins() == counts.bins


def test_nothing_is_overwritten_unasked(capsys):
    Path("out").mkdir()
    for name in ("TopDom.bed", "notes.txt"):
        Path("out", name).write_text("mine")
    assert main(TADS) == 1
    assert "--force" in capsys.readouterr().err
    assert Path("out/TopDom.bed").read_text() == "mine"
    assert main([*TADS, "--force"]) == 0
    assert Path("out/TopDom.bed").read_text().startswith("chrA\t")
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("job", [["tads"], ["landscape", "--runs", "5", "--figures", "none"]])
def test_a_failing_chromosome_is_reported_and_the_others_finish(job, capsys, reads):
    empty = hic.ContactMap.from_matrix(np.zeros((9, 9)), chrom="chrY", bin_size=500_000)
    hic.export([empty, hic.read(SAMPLE, region="chrA", bin_size=500_000)], "map.cool")
    assert main([*job, "map.cool", "-o", "out"]) == 3
    assert "chrY: The map of chrY" in capsys.readouterr().err
    assert {entry.chrom for entry in entries()} == {"chrA"}
    reads.clear()
    assert main([*job, "map.cool", "-o", "out", "--force"]) == 3
    assert reads == ["chrY"]
    assert main([*job, "map.cool", "-r", "Y", "-o", "none"]) == 1
    assert not Path("none").exists()


@pytest.mark.parametrize("change", ["nothing", "a setting", "the file"])
def test_an_interrupted_run_picks_up_unless_something_changed(monkeypatch, reads, change):
    words = ["tads", shutil.copyfile(SAMPLE, "map.mcool"), *TADS[2:], "-r", "chrA,chrB"]
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "say", lambda _: signal.raise_signal(signal.SIGINT))
        assert main(words) == 130
    assert names() == {".napari-hic-parts"}
    reads.clear()
    words += ["--window", "9"] * (change == "a setting")
    if change == "the file":
        with Path("map.mcool").open("ab") as file:
            file.write(b"\0")
    assert main(words) == 0
    assert sorted(reads) == (["chrB"] if change == "nothing" else ["chrA", "chrB"])
    assert ".napari-hic-parts" not in names()
    assert main([*words, "-o", "whole"]) == 0
    assert_same(entries(), entries("whole"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*TADS, "--window", "0"], "--window: window should be greater"),
        ([*TADS, "--level", "0.5"], "--level goes with catch, not with topdom"),
        ([*TADS, "--resamples", "5"], "needs --confidence"),
        ([*TADS, "--counts", "--norm-method", "vc"], "does not go with --counts"),
        ([*TADS, "--formats", "xls"], "'xls' is none of bed"),
        ([*TADS, "-j", "0"], "whole number"),
        (["tad", SAMPLE], "did you mean tads"),
    ],
)
def test_a_misuse_gets_one_line_and_code_2(words, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not any(Path().iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tads", "absent.cool"], "There is no file"),
        ([*TADS, "-r", "chr99"], "no chromosome 'chr99'"),
        ([*TADS, "--cell", "one"], "no cell 'one'"),
        ([*TADS, "--scheduler", " "], "address"),
    ],
)
def test_bad_input_gets_one_line_and_code_1(words, message, capsys):
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not any(Path().iterdir())


def test_info(capsys):
    assert main([*TADS, "-q"]) == 0
    genes = str(hic.sample_path("simulated_genes.bed"))
    assert main(["info", SAMPLE, CELLS, genes, "out/project.hicproj"]) == 0
    assert main(["info", "out/project.hicproj", "--methods", "2"]) == 0
    text = capsys.readouterr().out
    for fact in ("Bins of 100 kb", " cells: ", "rows of genes", "2. TopDom on chrB", "in chrB:0-"):
        assert fact in text


def test_figures_of_a_job_of_its_project_and_of_a_region():
    place = [SAMPLE, "-r", PART, "-b", "200kb"]
    assert main(["landscape", *place, "--runs", "10", "-o", "out", "--figures", "svg"]) == 0
    assert {"chrA_Landscape.svg", "chrA_Core_communities.svg"} <= names()
    assert main(["plot", "out/project.hicproj", "-o", "plots"]) == 0
    assert names("plots") == {"chrA_Landscape_Landscape.pdf"}
    overlays = ["out/project.hicproj", str(hic.sample_path("simulated_peaks.narrowPeak"))]
    words = ["plot", *place, *overlays, "--triangle", "-o", "region.svg"]
    assert [main(words), main(words)] == [0, 1]
    assert all(
        text in Path("region.svg").read_text()
        for text in ("chrA (Mb)", "simulated peaks", "Core communities: ")
    )


def test_files_or_nothing_open_the_viewer(monkeypatch):
    calls = []
    monkeypatch.setattr("napari_hic.gui.launch.launch", lambda *a, **k: calls.append((a, k)))
    assert main([]) == main([SAMPLE, "--sample"]) == 0
    assert calls == [(([],), {"sample": False}), (([SAMPLE],), {"sample": True})]
