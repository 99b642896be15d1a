"""Files as other pipelines write them give their right values, or a message with the way out."""

import os
import sys

import h5py
import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.annotations.read import is_annotation
from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.io.text.first_lines import preview
from napari_hic.model.cell_stack import common_extents
from napari_hic.model.errors import MissingArgumentError, UnknownLayoutError
from napari_hic.model.region import match_chrom
from tests.io.written import BINARY_MAPS, SIZE, TEXT_MAPS, random_counts, write, write_cool

SIX = {"bin_size": SIZE}
COUNTS = random_counts(0)


@pytest.fixture(scope="module")
def awkward(shared):
    return shared / "data/awkward"


@pytest.mark.parametrize(
    ("name", "given", "bins", "pixels", "total"),
    [
        ("juicer_medium.txt", SIX, 7, 5, 6),
        ("juicer_short_score.txt", SIX, 7, 5, 24.75),
        ("scihic.validPairs.txt", SIX, 7, 5, 6),
        ("dipc_cell.con", SIX, 7, 5, 6),
        ("higashi_data.txt", {**SIX, "cell": "cell0"}, 7, 2, 6),
        ("higashi_data.txt", {**SIX, "cell": "cell1"}, 7, 3, 15),
        ("zero_based_100000_iced.matrix", {"region": "chr1"}, 6, 15, 522),
        ("zero_based_100000_iced.matrix", {"region": "chr2"}, 6, 21, 669),
        ("graal_contacts.txt", {"chrom": "chr", "bin_size": 1000}, 1200, 136, 5597),
        ("cell_bin_numbers.txt", {"region": "1", "bin_size": 500_000}, 8, 36, 356),
    ],
)
def test_maps(awkward, name, given, bins, pixels, total):
    assert not is_annotation(awkward / name)
    contacts = hic.read(awkward / name, **given)
    assert (len(contacts), contacts.upper.nnz, contacts.upper.sum()) == (bins, pixels, total)
    assert (hic.read(**contacts.history.parameters).upper != contacts.upper).nnz == 0


@pytest.mark.parametrize(
    ("name", "kind", "rows", "first", "total"),
    [
        ("insulation_leading_nan.tsv", "signal", 110, [0, 100_000], 1.25),
        ("loops_own_header.tsv", "loops", 3, [100_000, 110_000, 400_000, 410_000], None),
        ("steps.wig", "signal", 3, [0, 10_000], 4.5),
        pytest.param("peaks.bigBed", "peaks", 3, [1000, 1400], None, marks=pytest.mark.pybigtools),
        ("cpg_per_bin.txt", "signal", 6, [1_000_000, 2_000_000], 0.081),
        ("isoforms.bed", "genes", 6, [100_000, 120_000], None),
        ("boundaries.gff", "intervals", 3, [474_999, 525_000], -1.5),
    ],
)
def test_annotations(awkward, name, kind, rows, first, total):
    assert is_annotation(awkward / name)
    for given in (None, kind):
        found = hic.read_annotation(awkward / name, kind=given)
        assert (found.kind, len(found.table)) == (kind, rows)
        assert found.table.filter(regex=r"^(start|end)2?$").iloc[0].tolist() == first
        assert total is None or found.table["value"].sum() == pytest.approx(total)


def test_a_file_says_what_it_was_taken_for(awkward):
    source = hic.open_source(awkward / "juicer_medium.txt", **SIX)
    assert source.described == "Juicer's medium list of read pairs"
    assert "a wiggle file" in hic.read_annotation(awkward / "steps.wig").summary
    assert hic.open_cells(awkward / "higashi_data.txt", **SIX).depths.tolist() == [6, 15]
    assert preview(awkward / "steps.wig", 3).splitlines()[2] == "0.5"
    with pytest.raises(UnknownLayoutError, match="looks like Juicer's medium"):
        hic.open_source(awkward / "juicer_medium.txt", format="juicer-long", **SIX)


def test_an_unknown_layout_is_read_by_its_columns(tmp_path):
    rows = [(f"r{n}", 36, 1, 150_501, 36, "x", 250_533 + n, 1, 2) for n in range(5)]
    path = write(tmp_path / "a.txt", rows)
    with pytest.raises(UnknownLayoutError, match="name its columns"):
        hic.read(path, **SIX)
    words = ["-", "-", "chrom1", "pos1", "-", "-", "pos2", "chrom2", "count"]
    contacts = hic.read(path, columns=words, **SIX)
    assert hic.read(**contacts.history.parameters).upper[1, 2] == 10
    with pytest.raises(hic.HicError, match="is not text"):
        hic.open_source(hic.sample_path(), format="dense")


@pytest.mark.parametrize("form", ["contact-list", "juicer-short"])
def test_a_count_that_comes_late_is_not_ignored(tmp_path, form):
    rows = TEXT_MAPS[form](COUNTS)
    with pytest.raises(UnknownLayoutError, match="more fields"):
        hic.read(write(tmp_path / "a.txt", [*rows, (*rows[0], 5)]), **SIX)


def test_a_damaged_first_line_does_not_pass_for_a_title(tmp_path):
    first, *rows = TEXT_MAPS["juicer-short"](COUNTS)
    rows = [(strand, "chr1", a, f, s, "chr1", *rest) for strand, _, a, f, s, _, *rest in rows]
    with pytest.raises(hic.HicError, match="Line 1 "):
        hic.read(write(tmp_path / "a.txt", [("x", "y", "z", *first), *rows]), **SIX)


def test_a_name_does_not_overrule_the_user_or_the_content(tmp_path):
    path = write(tmp_path / "HoxA_25kb_deletion.txt", COUNTS.tolist())
    with pytest.raises(MissingArgumentError, match="stored_bin_size"):
        hic.read(path, chrom="chr7", bin_size=50_000)
    assert len(hic.read(path, chrom="chr7", bin_size=50_000, stored_bin_size=50_000)) == 12
    loops = [("chr1", 0, 5000, "chr1", n * SIZE, n * SIZE + 5000, n) for n in range(1, 7)]
    for name in ("loops.tsv", "calls.tsv"):
        assert is_annotation(write(tmp_path / name, loops))
        assert hic.read_annotation(tmp_path / name).table["value"].sum() == 21


def test_spike_ins_stay_apart(tmp_path):
    def cell(name, counts):
        rows = [(c, 0, SIZE, c, 0, SIZE, count) for c, count in counts.items()]
        return write(tmp_path / f"{name}.bg2", rows)

    paths = [cell("a", {"hg19_chr1": 1, "mm10_chr1": 2}), cell("b", {"hg19_chr1": 4})]
    assert hic.open_cells(paths, region="mm10_chr1").depths.tolist() == [2, 0]
    with pytest.raises(hic.HicError, match="name one of them"):
        hic.read(paths[0], region="chr1")
    paths = [cell("c", {"X": 4}), cell("d", {"chrX": 1, "dm6_chrX": 2})]
    assert list(common_extents([hic.open_source(path) for path in paths])) == ["X", "dm6_chrX"]
    assert hic.open_cells(paths, region="dm6_chrX").depths.tolist() == [0, 2]
    assert hic.open_cells(paths, region="chrX").depths.tolist() == [4, 1]
    assert match_chrom("1.1", ["1.10"]) is None


def test_gff3_names_and_sequences(tmp_path):
    genes = {
        "ncRNA_gene": "ID=a;Name=SNHG1;description=small RNA host gene 1",
        "pseudogene": "ID=b;Name=P%2C2",
        "exon": "Parent=a",
    }
    rows = [("1", ".", kind, 1, 900, ".", "+", ".", text) for kind, text in genes.items()]
    path = write(tmp_path / "a.gff3", [*rows, ["##FASTA"], [">1"], *[["ACGT"]] * 30])
    assert hic.read_annotation(path).table["name"].tolist() == ["SNHG1", "P,2"]


def test_our_own_tables(tmp_path):
    rows = [("chrom", "position", "confidence"), *(("chr1", n * SIZE, n / 4) for n in range(1, 5))]
    found = hic.read_annotation(write(tmp_path / "a.tsv", rows))
    assert found.table[["chrom", "start", "value"]].to_numpy().tolist() == [*map(list, rows[1:])]
    scores = ("start_q", "start_strength", "end_q", "end_strength")
    rows = [("chr1", n * SIZE, (n + 1) * SIZE, "", "", 0.01, 1.5) for n in range(4)]
    path = write(tmp_path / "b.tsv", [("chrom", "start", "end", *scores), *rows])
    assert hic.read_annotation(path).kind == "domains"


@pytest.mark.parametrize(("late", "column"), [(0.5, "value"), ("A", "name")])
@pytest.mark.parametrize("blank", [(), ("",), ("nan",), (".",)])
def test_a_column_that_is_filled_late(tmp_path, blank, late, column):
    rows = [("chr1", n * 10, n * 10 + 10, *(blank if n < 150 else [late])) for n in range(152)]
    table = hic.read_annotation(write(tmp_path / "a.txt", rows)).table
    assert table[column].dropna().tolist() == [late, late]


@pytest.mark.parametrize("name", ["map.cool", "map.hic"])
def test_a_file_that_changes_while_open(tmp_path, name):
    BINARY_MAPS[name](path := tmp_path / name, COUNTS)
    source = hic.open_source(path)
    reference = SourceReference(**SourceReference.to(source).__getstate__())
    BINARY_MAPS[name](other := tmp_path / f"other_{name}", COUNTS[:9, :9])
    other.replace(path)
    for stale in (source, reference):
        with pytest.raises(hic.HicError, match="changed since"):
            stale.read(stale.bins())


def test_each_cell_has_its_own_weights_and_gc_content_is_none(tmp_path):
    write_cool(tmp_path / "a.cool", COUNTS)
    with h5py.File(tmp_path / "a.cool") as one, h5py.File(tmp_path / "a.scool", "w") as cells:
        for name, weight in (("a", 0.5), ("b", 0.25)):
            one.copy("/", cells, f"cells/{name}")
            cells[f"cells/{name}/bins/weight"] = np.full(12, weight)
            cells[f"cells/{name}/bins/gc_content"] = np.full(12, 0.4)
    source = hic.open_source(tmp_path / "a.scool")
    assert source.weight_names(SIZE) == ("weight",)
    weighted = hic.read(source.path, cell="b", weights="weight")
    np.testing.assert_allclose(weighted.to_dense(), COUNTS / 16)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
@pytest.mark.parametrize("name", ["map.cool", "map.npy", "map.hic", "map.mtx"])
def test_odd_paths(tmp_path, name):
    BINARY_MAPS[name](tmp_path / name, COUNTS)
    (folder := tmp_path / "run::1").mkdir()
    path = (tmp_path / name).rename(folder / os.fsdecode(b"\xe9t\xe9" + name.encode()))
    np.testing.assert_array_equal(hic.read(path, region="chr1", **SIX).to_dense(), COUNTS)
