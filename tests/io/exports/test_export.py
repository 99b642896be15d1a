from dataclasses import replace
from pathlib import Path

import bioframe
import cooler
import hictkpy
import numpy as np
import pandas as pd
import pytest

import napari_hic as hic
from napari_hic.model.loops import Loops
from tests.every_result import every_result

# The last bin is short, and the region starts mid-chromosome.
BINS = hic.Bins("chr2", 100, 145, 10)
OTHER_BINS = hic.Bins("chr10", 0, 20, 10)
DOMAINS = [
    hic.Domains(
        BINS, np.array([0, 3]), np.array([2, 5]), np.ones(5, bool), {"confidence": np.r_[0.25, 1]}
    ),
    hic.Domains(OTHER_BINS, np.array([0]), np.array([2]), np.ones(2, bool)),
]
PLACES = [["chr10", 0, 20], ["chr2", 100, 120], ["chr2", 130, 145]]
TRACKS = [
    hic.Track(BINS, np.array([0.1, np.nan, -2, np.inf, 1e-9])),
    hic.Track(OTHER_BINS, np.array([0.0, 7])),
]
SIGNAL = [
    *(["chr10", 0, 10, 0], ["chr10", 10, 20, 7]),
    *(["chr2", 100, 110, 0.1], ["chr2", 120, 130, -2], ["chr2", 140, 145, 1e-9]),
]


@pytest.fixture
def exported(tmp_path):
    def write(results, name):
        hic.export(results, tmp_path / name)
        return str(tmp_path / name)

    return write


def rows(table, *columns):
    return table[list(columns)].to_numpy().tolist()


def test_domains_as_bed(exported):
    table = bioframe.read_table(exported(DOMAINS, "domains.BED"), schema="bed5")
    assert rows(table, "chrom", "start", "end") == PLACES
    assert table["score"].tolist() == [0, 250, 1000]


def test_domains_as_bedpe_with_juiceboxs_header(exported):
    path = exported(DOMAINS, "domains.bedpe")
    table = bioframe.read_table(path, schema="bedpe", comment="#", usecols=range(10))
    assert (
        rows(table, "chrom1", "start1", "end1") == rows(table, "chrom2", "start2", "end2") == PLACES
    )
    headed = pd.read_table(path)
    assert list(headed)[:6] == ["#chr1", "x1", "x2", "chr2", "y1", "y2"]
    assert headed.iloc[:, 10].name == "color"
    assert rows(hic.read_annotation(path).table, "chrom", "start", "end") == PLACES


def test_communities_as_bed9_in_the_windows_colors(exported):
    from napari_hic.plots.style import community_colors

    partition = hic.Partition(BINS, np.array([0, 0, -1, 1, 0]))
    table = bioframe.read_table(exported(partition, "communities.bed"), schema="bed9")
    assert rows(table, "start", "end", "name") == [
        [100, 120, "chr2_community_0"],
        [130, 140, "chr2_community_1"],
        [140, 145, "chr2_community_0"],
    ]
    assert table.iloc[:, 6:8].to_numpy().tolist() == rows(table, "start", "end")
    colors = [[int(part) for part in color.split(",")] for color in table.iloc[:, 8]]
    np.testing.assert_allclose(colors, 255 * community_colors([0, 1, 0])[:, :3])


def test_signals_as_bedgraph(exported):
    table = bioframe.read_table(exported(TRACKS, "signal.bedGraph"), schema="bedGraph")
    assert table.to_numpy().tolist() == SIGNAL


def test_a_track_line_keeps_its_name_as_text_and_the_file_readable(tmp_path):
    hic.export(TRACKS, path := tmp_path / 'a" url=<b>\n.bg', track_line=True)
    assert path.read_text().splitlines()[0] == 'track type=bedGraph name="a_ url__b__"'
    assert bioframe.read_table(path, schema="bedGraph", skiprows=1).to_numpy().tolist() == SIGNAL
    assert rows(hic.read_annotation(path).table, "chrom", "start", "end", "value") == SIGNAL


def test_the_tests_of_boundaries_follow_the_standard_columns_of_bedpe(exported):
    added = {"start_q": [np.nan, 1e-8], "start_strength": [0.5, 2], "end_q": [0.25, np.nan]}
    added = {name: np.array(values) for name, values in (added | {"end_strength": [1, 3]}).items()}
    domains = [replace(DOMAINS[0], scores=DOMAINS[0].scores | added), DOMAINS[1]]
    path = exported(domains, "domains.bedpe")
    table = pd.read_table(path, na_values=".")
    assert list(table)[10:] == ["color", *added]
    for name, values in added.items():
        np.testing.assert_array_equal(table[name], [np.nan, *values])
    assert rows(hic.read_annotation(path).table, "chrom", "start", "end") == PLACES
    assert pd.read_table(exported(domains, "domains.bed"), header=None).shape == (3, 5)


LOOPS = Loops(
    np.array(["chr2", "chr10", "chr2"]),
    np.array([[500, 510, 900, 910], [0, 10, 70, 80], [20, 30, 400, 410]]),
    {"name": np.array(["two words", None, "=x"], object), "value": np.array([1.5, 2, np.nan])},
)


def test_loops_as_bedpe(exported):
    path = exported(LOOPS, "loops.bedpe")
    assert [line.split("\t")[:8] for line in Path(path).read_text().splitlines()[1:]] == [
        ["chr10", "0", "10", "chr10", "70", "80", ".", "2.0"],
        ["chr2", "20", "30", "chr2", "400", "410", "=x", "."],
        ["chr2", "500", "510", "chr2", "900", "910", "two_words", "1.5"],
    ]
    again = hic.read_annotation(path).table
    assert rows(again, "start", "end", "start2", "end2") == LOOPS.anchors[[1, 2, 0]].tolist()


def test_loops_as_a_table(exported):
    table = pd.read_table(exported([LOOPS.on("2"), LOOPS.on("chr10")], "loops.tsv"))
    assert rows(table, "start1", "end1", "start2", "end2") == LOOPS.anchors[[1, 2, 0]].tolist()
    assert rows(table, "chrom1", "chrom2") == [["chr10"] * 2, ["chr2"] * 2, ["chr2"] * 2]
    assert table["name"].tolist()[1:] == ["'=x", "two words"]
    np.testing.assert_array_equal(table["value"], [2, np.nan, 1.5])


def test_no_loops_give_a_header_alone(exported):
    for name in ("none.bedpe", "none.tsv"):
        assert pd.read_table(exported(LOOPS.on("chrX"), name)).empty


@pytest.mark.parametrize("make", [lambda counts: counts, hic.normalize, hic.random_walk])
def test_maps_as_cool(exported, make):
    regions = ["chrB:3M-8M", "chrA"]
    maps = [make(hic.read(hic.sample_path(), region=one, bin_size=500_000)) for one in regions]
    path = exported(maps, "maps.cool")
    file = cooler.Cooler(path)
    assert (file.chromnames, file.binsize) == (["chrB", "chrA"], 500_000)
    assert file.info["metadata"]["values"] == maps[0].kind
    assert (file.pixels().dtypes["count"].kind == "i") == (maps[0].kind == "counts")
    assert hictkpy.File(path).fetch(count_type="float").sum() == pytest.approx(file.info["sum"])
    for region, contacts in zip(regions, maps, strict=True):
        np.testing.assert_array_equal(file.matrix(balance=False).fetch(region), contacts.to_dense())
        np.testing.assert_array_equal(file.bins().fetch(region)["mask"] == 0, contacts.valid)
        np.testing.assert_array_equal(hic.read(path, region=region).to_dense(), contacts.to_dense())


@pytest.mark.parametrize("matrix", [np.zeros((2, 2)), np.array([[3e9, 1], [1, 2]])])
def test_a_map_off_the_bin_grid_keeps_its_positions_and_its_counts(exported, matrix):
    contacts = hic.ContactMap.from_matrix(matrix, chrom="X", bin_size=10, start=13)
    file = cooler.Cooler(exported(contacts, "map.cool"))
    assert rows(file.bins()[-2:], "start", "end") == [[13, 23], [23, 33]]
    np.testing.assert_array_equal(file.matrix(balance=False)[-2:, -2:], matrix)


def test_every_result_is_written_in_every_format_that_it_offers(exported):
    for result in every_result().values():
        paths = {suffix: exported(result, f"x{suffix}") for suffix in hic.export_formats(result)}
        folder = str(hic.sample_path().parent).encode()
        assert [path for path in paths.values() if folder in Path(path).read_bytes()] == []
        if ".tsv" in paths and result.has_table:
            wanted = result.to_frame()
            if isinstance(result, hic.Differences):  # Its table goes kind by kind.
                wanted = wanted.sort_values(["chrom", "start"], kind="stable")
            wanted = wanted.select_dtypes("number")
            found = pd.read_table(paths[".tsv"])[list(wanted)]
            np.testing.assert_allclose(found.to_numpy(float), wanted.to_numpy(float), rtol=1e-12)


def test_text_in_a_table_stays_text(exported):
    names = ["=1+1", "two\tparts"]
    table = pd.read_table(exported(hic.compare_domains(DOMAINS[:1] * 2, names=names), "x.tsv"))
    assert {*table.iloc[:, 1:3].to_numpy().ravel()} == {"'=1+1", "two\tparts"}


@pytest.mark.parametrize(
    ("results", "name", "message"),
    [
        (TRACKS, "x.bed", "end the name in .bedgraph or .bw or .tsv"),
        (TRACKS[:1] * 2, "x.bw", "Two results cover"),
        (hic.Track(BINS, np.full(5, np.nan)), "x.bw", "no values"),
        (replace(TRACKS[1], bins=hic.Bins("a\nb", 0, 20, 10)), "x.bedgraph", "chromosome name"),
        (hic.Track(hic.Bins("c", 0, 2**32, 2**31), np.ones(2)), "x.bw", "past 4,294,967,295 bp"),
        (hic.Track(BINS, np.full(5, 1e39)), "x.bw", "too large"),
        ([], "x.bed", "needs a result"),
    ],
)
def test_a_refused_export_leaves_the_earlier_file(tmp_path, results, name, message):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(hic.HicError, match=message):
        hic.export(results, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_smoothed_band_is_read_back_as_one(tmp_path):
    counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    band = hic.random_walk(counts, reach=20)
    hic.export(band, tmp_path / "band.cool")
    again = hic.read(tmp_path / "band.cool")
    assert (again.kind, again.reach) == ("smoothed", 20)
    np.testing.assert_array_equal(again.valid, band.valid)
    np.testing.assert_array_equal(again.to_dense(), band.to_dense())
