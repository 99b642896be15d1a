"""Whatever the format and however it is saved, the same map comes back."""

import gzip
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.io.annotations.read import is_annotation
from napari_hic.io.text import table
from tests.io.written import (
    BINARY_MAPS,
    SIZE,
    TEXT_ANNOTATIONS,
    TEXT_MAPS,
    as_text,
    cells,
    random_counts,
    write,
)

SAVINGS = {
    "commas": lambda rows: as_text(rows, ","),
    "commas and spaces": lambda rows: as_text(rows, ", "),
    "semicolons": lambda rows: as_text(rows, ";"),
    "aligned": lambda rows: as_text(rows, "   "),
    "windows": lambda rows: "\ufeff" + as_text(rows).replace("\n", "\r\n"),
    "old mac": lambda rows: as_text(rows).replace("\n", "\r"),
    "title": lambda rows: "Contacts of sample 2, día 7\n\n" + as_text(rows),
    "comments": lambda rows: "# made by me\n" + as_text(rows[:5]) + "# more\n" + as_text(rows[5:]),
    "blank rows": lambda rows: "\n" + as_text(rows).replace("\n", "\n\n") + "\t\t\n",
    "trailing separators": lambda rows: as_text(rows).replace("\n", "\t\n"),
    "no last newline": lambda rows: as_text(rows).rstrip(),
}


def read(path, **more):
    return hic.read(path, region="chr1", bin_size=SIZE, **more)


def assert_holds(contacts, matrix):
    assert (contacts.bins.start, contacts.bins.end) == (0, len(matrix) * SIZE)
    np.testing.assert_allclose(contacts.to_dense(), matrix, rtol=1e-12)


@pytest.mark.parametrize("form", TEXT_MAPS)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000), size=st.sampled_from([2, 3, 4, 5, 6, 7, 9, 70]))
def test_text_of_any_size(tmp_path_factory, form, seed, size):
    matrix = random_counts(seed, size)
    path = write(tmp_path_factory.mktemp("text") / "map.txt", TEXT_MAPS[form](matrix))
    assert not is_annotation(path)
    assert_holds(read(path), matrix)


@pytest.mark.parametrize("name", BINARY_MAPS)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000), size=st.integers(2, 30))
def test_binary_files_of_any_size_under_any_name(tmp_path_factory, name, seed, size):
    matrix, path = random_counts(seed, size), tmp_path_factory.mktemp("binary") / name
    BINARY_MAPS[name](path, matrix)
    path = path.rename(path.with_name("un été $1 <a=b>.dat"))
    assert_holds(read(path), matrix)
    source = hic.open_source(path, chrom="chr1", bin_size=SIZE)
    bins = source.bins()
    for rows, columns in np.sort(np.random.default_rng(seed).integers(size, size=(5, 2, 2))):
        rows, columns = slice(rows[0], rows[1] + 1), slice(columns[0], columns[1] + 1)
        window = source.fetch(bins[rows], bins[columns])
        np.testing.assert_array_equal(window, matrix[rows, columns])


@pytest.mark.parametrize("form", TEXT_MAPS)
@pytest.mark.parametrize("wide", [64, 5])
def test_maps_as_people_save_them(tmp_path, monkeypatch, form, wide):
    monkeypatch.setattr(table, "_WIDE", wide)
    matrix, path = random_counts(1), tmp_path / "map.txt"
    for name, save in SAVINGS.items():
        path.write_bytes(save(TEXT_MAPS[form](matrix)).encode())
        assert np.array_equal(read(path).to_dense(), matrix), name


@pytest.mark.parametrize("kind", TEXT_ANNOTATIONS)
def test_annotations_as_people_save_them(tmp_path, kind):
    path = write(tmp_path / "list.txt", TEXT_ANNOTATIONS[kind])
    clean = hic.read_annotation(path)
    assert (clean.kind, len(clean.table)) == (kind, 8)
    for name, save in SAVINGS.items():
        path.write_bytes(gzip.compress(save(TEXT_ANNOTATIONS[kind][::-1]).encode()))
        assert is_annotation(path), name
        saved = hic.read_annotation(path)
        assert saved.kind == kind, name
        pd.testing.assert_frame_equal(saved.table, clean.table, obj=name)


@pytest.mark.parametrize("form", TEXT_MAPS)
def test_many_blocks_of_gzipped_text_and_the_history_give_the_same(tmp_path, monkeypatch, form):
    matrix, path = random_counts(2), tmp_path / "map.gz"
    text = as_text(TEXT_MAPS[form](matrix))
    monkeypatch.setattr(table, "_BLOCK_LETTERS", len(text) // 4)
    path.write_bytes(gzip.compress(text.encode()))
    contacts = read(path)
    assert_holds(contacts, matrix)
    assert_holds(hic.read(**contacts.history.parameters), matrix)


@pytest.mark.parametrize("form", ["rao", "bedgraph2", "bare", "topdom3", "cworld"])
def test_decimal_commas(tmp_path, form):
    matrix, path = random_counts(3) / 8, tmp_path / "map.csv"
    path.write_text(as_text(TEXT_MAPS[form](matrix), ";").replace(".", ","))
    assert_holds(read(path), matrix)


@pytest.mark.parametrize("mark", [",", ".", "'", "\u00a0"])
def test_thousands_marks(tmp_path, mark):
    matrix = random_counts(3) * 100_000
    rows = [[f"{n:,}".replace(",", mark) for n in row] for row in TEXT_MAPS["rao"](matrix)]
    assert_holds(read(write(tmp_path / "map.txt", rows)), matrix)


@pytest.mark.parametrize("form", ["bare", "rao", "bedgraph2", "contact-list"])
def test_a_single_bin(tmp_path, form):
    matrix = np.array([[5]])
    assert_holds(read(write(tmp_path / "map.txt", TEXT_MAPS[form](matrix))), matrix)


def test_shuffled_lines_with_each_pair_in_either_order_and_exponents(tmp_path):
    matrix, chance = random_counts(4), random.Random(0)
    rows = [(*chance.sample([f"{i * SIZE:e}", f"{j * SIZE:e}"], 2), v) for i, j, v in cells(matrix)]
    chance.shuffle(rows)
    assert_holds(read(write(tmp_path / "map.txt", rows)), matrix)


@pytest.mark.parametrize("gaps", [[4], [0, 1, 5, 11]])
@pytest.mark.parametrize("filler", ["NA", "", "-1"])
@pytest.mark.parametrize("form", ["bare", "topdom3", "cworld", "data-frame", "catch"])
def test_unmeasured_bins_are_masked(tmp_path, form, filler, gaps):
    matrix = random_counts(5)
    matrix[gaps] = matrix[:, gaps] = -9
    path = tmp_path / "map.csv"
    path.write_text(
        as_text(TEXT_MAPS[form](matrix), ",")
        .replace("-9,", f"{filler},")
        .replace("-9\n", f"{filler}\n")
    )
    contacts = read(path)
    assert_holds(contacts, np.maximum(matrix, 0))
    assert np.flatnonzero(~contacts.valid).tolist() == gaps


@pytest.mark.parametrize("form", ["rao", "bare", "bedgraph2", "topdom3"])
@pytest.mark.parametrize(
    "matrix",
    [np.eye(6, dtype=int), np.ones((6, 6), int), random_counts(0) * 2**31, random_counts(0) / 256],
    ids=["diagonal", "constant", "huge", "below 1"],
)
def test_unusual_values(tmp_path, form, matrix):
    assert_holds(read(write(tmp_path / "map.txt", TEXT_MAPS[form](matrix))), matrix)


@pytest.mark.parametrize("form", ["rao", "bare", "bedgraph2", "cworld", "contact-list"])
def test_coarser_bins_hold_each_contact_once(tmp_path, form):
    matrix = random_counts(6)
    path = write(tmp_path / "chr1_100kb.txt", TEXT_MAPS[form](matrix))
    own = {"stored_bin_size": SIZE} if form == "bare" else {}
    coarse = hic.read(path, region="chr1:600k-1.2M", bin_size=3 * SIZE, **own)
    expected = np.triu(matrix).reshape(4, 3, 4, 3).sum(axis=(1, 3))[2:, 2:]
    assert (coarse.bins.start, coarse.bins.end) == (600_000, 1_200_000)
    np.testing.assert_array_equal(coarse.upper.toarray(), expected)


def test_named_columns_of_pixels_in_any_order(tmp_path):
    matrix = random_counts(5)
    header = ["chrom1", "start1", "end1", "chrom2", "start2", "end2", "count"]
    rows = [row[::-1] for row in [header, *TEXT_MAPS["bedgraph2"](matrix)]]
    assert_holds(read(write(tmp_path / "map.txt", rows)), matrix)


def test_a_matrix_whose_row_labels_were_left_empty(tmp_path):
    matrix = random_counts(6)
    labels = [f"chr1:{at * SIZE}-{(at + 1) * SIZE}" for at in range(len(matrix))]
    rows = [["bin", *labels], *(["", *row] for row in matrix.tolist())]
    assert_holds(hic.read(write(tmp_path / "map.txt", rows)), matrix)


@pytest.mark.parametrize(
    "label",
    [
        lambda at: at * SIZE,
        lambda at: at * SIZE + SIZE // 2,
        lambda at: at,
        lambda at: f"bin{at}",
        lambda at: f"{at * SIZE // 1000}kb",
        lambda at: f"{at * SIZE}-{(at + 1) * SIZE}",
    ],
)
@pytest.mark.parametrize("key", [None, lambda labels: labels.astype(str)])
def test_labeled_rows_sorted_as_text_or_backward(tmp_path, label, key):
    matrix, path = random_counts(7), tmp_path / "map.csv"
    labels = [label(at) for at in range(len(matrix))]
    frame = pd.DataFrame(matrix, labels, labels)
    order = frame.sort_index(key=key).index if key else labels[::-1]
    frame.loc[order, order].to_csv(path)
    assert_holds(read(path), matrix)


def test_labels_in_kilobases_are_not_taken_for_bin_numbers(tmp_path):
    matrix = random_counts(7)
    pd.DataFrame(matrix, *[2000 + 10 * np.arange(len(matrix))] * 2).to_csv(tmp_path / "map.csv")
    with pytest.raises(hic.HicError, match="neither base pairs nor bin numbers"):
        read(tmp_path / "map.csv")


def test_totals_beside_and_below_a_matrix(tmp_path):
    matrix, path = random_counts(7), tmp_path / "map.csv"
    labels = [f"chr1:{at * SIZE}" for at in range(len(matrix))]
    frame = pd.DataFrame(matrix, labels, labels)
    frame["All"] = frame.sum(axis=1)
    frame.loc["All"] = frame.sum()
    frame.to_csv(path)
    assert_holds(read(path), matrix)


@pytest.mark.parametrize("first_bin", [5, ""])
@pytest.mark.parametrize("form", ["triples", "chr1", "1"])
def test_a_first_bin_that_fills_the_first_hundred_lines(tmp_path, form, first_bin):
    def place(at):
        return [at * SIZE] if form == "triples" else [form, at * SIZE, (at + 1) * SIZE]

    rows = [[*place(i), *place(j), 7 if i else first_bin] for i in (0, 1) for j in range(i, 120)]
    contacts = read(write(tmp_path / "map.txt", rows))
    assert contacts.to_dense()[:2, 119].tolist() == [first_bin or 0, 7]


@pytest.mark.parametrize(("gap", "line_end"), [("", "\n"), ("NA", ",\n")])
@pytest.mark.parametrize("separator", "\t,")
def test_masked_first_and_last_bins_keep_a_bare_matrix_its_size(tmp_path, gap, line_end, separator):
    matrix, path = random_counts(8).astype(float), tmp_path / "map.txt"
    matrix[[0, -1]] = matrix[:, [0, -1]] = np.nan
    saved = pd.DataFrame(matrix).to_csv(header=False, index=False, na_rep=gap)
    path.write_text(saved.replace("\n", line_end).replace(",", separator))
    assert read(path).valid.tolist() == (~np.isnan(matrix[1])).tolist()


@pytest.mark.parametrize("first", [0, 1])
def test_numbers_from_0_or_1_with_a_plain_table_and_empty_ends(tmp_path, first):
    bins = [(chrom, at * SIZE, (at + 1) * SIZE) for chrom in ("chr1", "chr2") for at in range(6)]
    rows = [
        (i + first, j + first, 9) for i in range(1, 11) for j in range(i, 11) if i // 6 == j // 6
    ]
    where = {"bin_table": write(tmp_path / "b.bed", bins), "region": "chr2"}
    contacts = hic.read(write(tmp_path / "map.matrix", rows), **where)
    assert contacts.to_dense().diagonal().tolist() == [9, 9, 9, 9, 9, 0]


def test_a_start_is_refused_where_it_would_be_ignored(tmp_path):
    path = write(tmp_path / "map.txt", TEXT_MAPS["rao"](random_counts(1)))
    with pytest.raises(hic.HicError, match="takes no start"):
        hic.read(path, chrom="chr1", start=SIZE)


def test_numbers_that_fit_from_0_and_from_1_alike_are_refused(tmp_path):
    bins = [(chrom, at * SIZE, (at + 1) * SIZE) for chrom in ("chr1", "chr2") for at in range(6)]
    rows = [(i, j, 9) for i in range(1, 11) for j in range(i, 11)]
    with pytest.raises(hic.HicError, match="from 0 or from 1"):
        hic.open_source(
            write(tmp_path / "map.matrix", rows), bin_table=write(tmp_path / "b.bed", bins)
        )
