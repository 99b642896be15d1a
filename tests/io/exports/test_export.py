from dataclasses import replace

import bioframe
import cooler
import hictkpy
import numpy as np
import pandas as pd
import pybigtools
import pytest

import napari_hic as hic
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


def test_signals_as_bigwig(exported, tmp_path):
    with pybigtools.open(exported(TRACKS, "signal.bw")) as file:
        assert file.chroms() == {"chr10": 20, "chr2": 145}
        found = [[chrom, *record] for chrom in ("chr10", "chr2") for record in file.records(chrom)]
    assert found == [[*row[:3], float(np.float32(row[3]))] for row in SIGNAL]
    assert [path.name for path in tmp_path.iterdir()] == ["signal.bw"]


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
        if ".tsv" in paths and hasattr(result, "to_frame"):
            wanted = result.to_frame().select_dtypes("number")
            found = pd.read_table(paths[".tsv"])[list(wanted)]
            np.testing.assert_allclose(found.to_numpy(float), wanted.to_numpy(float), rtol=1e-12)


def test_text_in_a_table_stays_text(exported):
    names = ["=1+1", "two\tparts"]
    table = pd.read_table(exported(hic.compare_domains(DOMAINS[:1] * 2, names=names), "x.tsv"))
    assert {*table.iloc[:, :2].to_numpy().ravel()} == {"'=1+1", "two\tparts"}


@pytest.mark.parametrize(
    ("results", "name", "message"),
    [
        (TRACKS, "x.bed", "end the name in .bedgraph or .bw or .tsv"),
        (TRACKS[:1] * 2, "x.bw", "Two results cover"),
        (hic.Track(BINS, np.full(5, np.nan)), "x.bw", "no values"),
        (replace(TRACKS[1], bins=hic.Bins("a\nb", 0, 20, 10)), "x.bedgraph", "chromosome name"),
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
