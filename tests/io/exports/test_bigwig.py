"""Our bigWig files, as two other readers see them."""

import struct

import numpy as np
import pyBigWig
import pytest

import napari_hic as hic
from napari_hic.io.exports import bigwig


def with_gaps(bins, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(3, 2, len(bins)).astype(np.float32).astype(float)
    values[rng.random(len(bins)) < 0.2] = np.nan
    values[len(bins) // 4 : len(bins) // 2] = np.nan
    return hic.Track(bins, values)


TRACKS = [
    with_gaps(hic.Bins("chr2", 0, 40_955, 10), 0),
    with_gaps(hic.Bins("chr10", 1230, 9000, 10), 1),
    hic.Track(hic.Bins("chrM", 0, 20, 10), np.array([np.nan, np.inf])),
]


def intervals(track):
    edges = track.bins.edges.tolist()
    return [row for row in zip(edges, edges[1:], track.values, strict=False) if np.isfinite(row[2])]


def per_bp(track):
    return np.r_[
        np.full(track.bins.start, np.nan), np.repeat(track.values, np.diff(track.bins.edges))
    ]


@pytest.fixture(params=["one node", "deep trees"])
def path(request, tmp_path, monkeypatch):
    if request.param == "deep trees":
        monkeypatch.setattr(bigwig, "_ITEMS_PER_NODE", 2)
        monkeypatch.setattr(bigwig, "_RECORDS_PER_BLOCK", 7)
    hic.export(TRACKS, tmp_path / "signal.bw")
    return tmp_path / "signal.bw"


def second_reader(path):
    import pybigtools

    return pybigtools.open(str(path))


def zoom_widths(path):
    content = path.read_bytes()
    return [struct.unpack_from("<I", content, 64 + 24 * level)[0] for level in range(content[6])]


@pytest.mark.pybigtools
def test_the_values_and_the_totals(path):
    with pyBigWig.open(str(path)) as file, second_reader(path) as second:
        assert file.chroms() == second.chroms() == {"chr10": 9000, "chr2": 40_955, "chrM": 20}
        for track in TRACKS:
            assert list(file.intervals(track.chrom) or ()) == intervals(track)
            assert list(second.records(track.chrom)) == intervals(track)
        values = np.concatenate([per_bp(track) for track in TRACKS[:2]])
        assert file.header()["nBasesCovered"] == np.isfinite(values).sum()
        assert second.info()["summary"]["mean"] == pytest.approx(np.nanmean(values))
    assert len(hic.read_annotation(path).table) == sum(len(intervals(one)) for one in TRACKS)


@pytest.mark.pybigtools
def test_each_zoom_record_sums_up_the_values_under_it(path):
    assert zoom_widths(path) == [10 * 4**level for level in range(1, 7)]
    with second_reader(path) as file:
        for width in zoom_widths(path):
            for track in TRACKS[:2]:
                values, covered = per_bp(track), 0
                for start, end, found in file.zoom_records(width, track.chrom):
                    assert np.isfinite(values[[start, end - 1]]).all()
                    own = values[start:end][np.isfinite(values[start:end])]
                    names = ("bases_covered", "min_val", "max_val", "sum", "sum_squares")
                    wanted = len(own), own.min(), own.max(), own.sum(), (own**2).sum()
                    assert [found[name] for name in names] == pytest.approx(wanted, 1e-6)
                    covered += len(own)
                assert covered == np.isfinite(values).sum()


@pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:All-NaN")
def test_a_browser_sees_the_true_signal_and_the_gaps_at_every_zoom(path):
    values = per_bp(TRACKS[0])
    with pyBigWig.open(str(path)) as file:
        for width in zoom_widths(path)[:-1]:
            # pyBigWig takes the widest level that fits twice into a pixel.
            count = len(values) // (pixel := 2 * width)
            for kind, plain in {"mean": np.nanmean, "min": np.nanmin, "max": np.nanmax}.items():
                found = file.stats("chr2", 0, count * pixel, type=kind, nBins=count)
                wanted = plain(values[: count * pixel].reshape(count, pixel), axis=1)
                np.testing.assert_allclose(np.array(found, float), wanted, atol=1e-5)


@pytest.mark.pybigtools
def test_the_last_position_and_many_scaffolds(tmp_path):
    tracks = [hic.Track(hic.Bins(f"s{n}", 0, 5, 5), np.array([n], float)) for n in range(600)]
    long = hic.Track(hic.Bins("long", 0, 2**32 - 1, 2**31), np.array([1.0, 2]))
    hic.export(tracks, tmp_path / "many.bw")
    with pyBigWig.open(str(tmp_path / "many.bw")) as file:
        assert [list(file.intervals(one.chrom)) for one in tracks] == list(map(intervals, tracks))
    hic.export(long, tmp_path / "long.bw")
    with second_reader(tmp_path / "long.bw") as file:  # pyBigWig shows these as negative.
        assert list(file.records("long")) == intervals(long)
