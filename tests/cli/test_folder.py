"""The command never loses or mixes output, and never writes over its input."""

import shutil
from pathlib import Path

import cooler
import numpy as np
import pytest

import napari_hic as hic
from napari_hic.cli import jobs
from napari_hic.cli.main import main

SAMPLE = str(hic.sample_path())
QUICK = ["-b", "250kb", "-o", "out"]


def names():
    return {path.name for path in Path("out").iterdir()}


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_second_run_cannot_enter_a_folder_in_use(monkeypatch, capsys, force):
    codes = []

    def meanwhile(_):
        if not codes:
            codes.append(main(["tads", SAMPLE, *QUICK, "-r", "chrB", "-q", *force]))

    monkeypatch.setattr(jobs, "say", meanwhile)
    assert main(["tads", SAMPLE, *QUICK, "-r", "chrA"]) == 0
    assert codes == [1]
    assert "Another run is writing to out" in capsys.readouterr().err
    assert Path("out/TopDom.bed").read_text().startswith("chrA")


def test_force_replaces_an_earlier_run_whole_and_nothing_else():
    assert main(["tads", SAMPLE, *QUICK, "--formats", "bed,tsv"]) == 0
    Path("out/notes.txt").write_text("mine")
    assert main(["tads", SAMPLE, *QUICK, "--formats", "bed", "--caller", "insulation", "-f"]) == 0
    assert names() == {"project.hicproj", "methods.txt", "Insulation.bed", "notes.txt"}


@pytest.mark.parametrize("listed", [True, False])
def test_an_input_is_never_replaced(capsys, listed):
    assert main(["normalize", SAMPLE, *QUICK]) == 0
    if not listed:
        Path("out/project.hicproj").unlink()
    Path("link.cool").symlink_to("out/Normalized.cool")
    before = Path("link.cool").read_bytes()
    assert main(["normalize", "link.cool", "-o", "out", "--method", "vc", "--force"]) == 1
    assert "is read by this run" in capsys.readouterr().err
    assert Path("link.cool").read_bytes() == before


def test_a_corrected_file_beside_the_map_is_noticed_on_resuming(monkeypatch):
    counts = hic.read(SAMPLE, region="chrB", bin_size=250_000).upper.tocoo()
    rows = np.column_stack((counts.row * 250_000, counts.col * 250_000, counts.data))
    np.savetxt("chr1_250kb.RAWobserved", rows, "%d")
    words = ["normalize", "chr1_250kb.RAWobserved", "--weights", "KR", "-o", "out", "-f"]
    monkeypatch.setattr("napari_hic.cli.folder.Folder.drop_parts", lambda folder: None)
    for divisor in (2, 4):
        np.savetxt("chr1_250kb.KRnorm", np.full(80, divisor))
        assert main(words) == 0
        assert set(hic.load("out/project.hicproj").entries[0].value.weights) == {1 / divisor}


@pytest.mark.parametrize(
    ("files", "stems"),
    [
        (["dox+.mcool", "dox-.mcool"], {"dox+", "dox-"}),
        (["Δrad21.mcool", "rad21.mcool"], {"Δrad21", "rad21"}),
        (["wt/map.mcool", "ko/map.mcool"], {"wt_map_mcool", "ko_map_mcool"}),
        (["a b.mcool", "a_b.mcool"], None),
    ],
)
def test_outputs_are_named_after_their_own_input_in_any_order(files, stems):
    for file, chrom in zip(files, ("chrA", "chrB"), strict=True):
        Path(file).parent.mkdir(exist_ok=True)
        hic.export(hic.read(SAMPLE, region=chrom, bin_size=250_000), "one.cool")
        shutil.move("one.cool", file)
    found = []
    for order in (files, files[::-1]):
        assert main(["tads", *order, "-o", "out", "--formats", "bed", "-f", "-q"]) == 0
        found.append({path.stem: path.read_text()[:4] for path in Path("out").glob("*.bed")})
    assert found[0] == found[1]
    assert sorted(found[0].values()) == ["chrA", "chrB"]
    assert stems is None or set(found[0]) == {f"{stem}_TopDom" for stem in stems}


def test_a_cooler_keeps_the_contacts_between_chromosomes_or_the_run_says_so(capsys):
    assert main(["normalize", SAMPLE, *QUICK]) == 0
    assert "left out" not in capsys.readouterr().out
    original = cooler.Cooler(f"{SAMPLE}::/resolutions/250000").matrix(balance=False)
    written = cooler.Cooler("out/Normalized.cool").matrix(balance=False)
    weights = np.outer(*(entry.value.weights for entry in hic.load("out/project.hicproj").entries))
    between = np.nan_to_num(original.fetch("chrA", "chrB") * weights)
    np.testing.assert_allclose(written.fetch("chrA", "chrB"), between)
    assert between.sum() > 0
    assert main(["smooth", SAMPLE, *QUICK, "-f"]) == 0
    assert "contacts between them are left out" in capsys.readouterr().out


def test_a_chromosome_may_have_a_comma_in_its_name():
    matrix = hic.read(SAMPLE, region="chrB", bin_size=250_000).to_dense()
    maps = [hic.ContactMap.from_matrix(matrix, chrom=c, bin_size=1000) for c in ("a", "a,b", "b")]
    hic.export(maps, "odd.cool")
    assert main(["normalize", "odd.cool", "-r", "a,b", "-o", "out"]) == 0
    assert [entry.chrom for entry in hic.load("out/project.hicproj").entries] == ["a,b"]
