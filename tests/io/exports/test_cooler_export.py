"""Our coolers in cooler and cooltools, their contacts between chromosomes, and their metadata."""

import tracemalloc

import cooler
import cooltools
import hictkpy
import numpy as np
import pandas as pd
import pytest

import napari_hic as hic
from napari_hic.io.exports import between_chromosomes, cool
from napari_hic.io.exports.cool import keeps_contacts_between
from napari_hic.io.projects.source_reference import SourceReference

LENGTHS = {"chr2": 195, "chr1": 300, "chrM": 7, "chr3": 160}
REGIONS = ["chr3", "chr2:40-195", "chrM", "chr1:0-200"]


def pixels_of(lengths, seed):
    bins = cooler.binnify(pd.Series(lengths), 10)
    counts = np.triu(np.random.default_rng(seed).poisson(3, (len(bins), len(bins))))
    counts[24:26, 20:50] = counts[20:26, 24:26] = 0  # These touch only other chromosomes.
    rows, columns = np.nonzero(counts)
    return bins, pd.DataFrame({"bin1_id": rows, "bin2_id": columns, "count": counts[rows, columns]})


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genome")
    bins, pixels = pixels_of(LENGTHS, 0)
    cooler.create_cooler(str(folder / "map.cool"), bins, pixels)
    cells = {"other": pixels_of(LENGTHS, 1)[1], "own": pixels}
    cooler.create_scool(str(folder / "map.scool"), bins, cells)
    writer = hictkpy.hic.FileWriter(folder / "map.hic", LENGTHS, 10, tmpdir=folder)
    writer.add_pixels_from_dict(pixels.to_dict("list"))
    writer.finalize()
    cooler.coarsen_cooler(str(folder / "map.cool"), str(folder / "coarse.cool"), 2, 10**6)
    return folder


@pytest.mark.parametrize("balance", [False, True])
@pytest.mark.parametrize(
    ("name", "cell", "size"),
    [
        ("map.cool", None, 10),
        ("map.cool", None, 20),
        ("map.hic", None, 20),
        ("map.scool", "own", 10),
    ],
)
def test_contacts_between_chromosomes_are_kept(
    genome, tmp_path, monkeypatch, name, cell, size, balance
):
    if size == 20:
        monkeypatch.setattr(between_chromosomes, "_PIXELS_AT_ONCE", 40)
        monkeypatch.setattr(cool, "_PIXELS_AT_ONCE", 9)
    source = SourceReference.to(hic.open_source(genome / name))
    maps = [source.read(source.bins(region, size), cell) for region in REGIONS]
    if balance:
        maps = [hic.normalize(counts) for counts in maps]
        assert not maps[-1].valid.all()
    hic.export(maps, path := str(tmp_path / "out.cool"), between=source, cell=cell)
    file = cooler.Cooler(path)
    given = cooler.Cooler(str(genome / ("map.cool" if size == 10 else "coarse.cool")))
    assert file.info["metadata"]["between_chromosomes"] == "kept"
    pixels = file.pixels()[:]
    assert (np.diff(pixels["bin1_id"] * 1000 + pixels["bin2_id"]) > 0).all()
    assert (len(pixels), pixels["count"].sum()) == pytest.approx(
        (file.info["nnz"], file.info["sum"])
    )
    written, stored = file.matrix(balance=False)[:], given.matrix(balance=False)[:]
    taken, placed = (np.concatenate([range(*f.extent(r)) for r in REGIONS]) for f in (given, file))
    weights = np.concatenate([one.weights if balance else np.ones(len(one)) for one in maps])
    wanted = np.nan_to_num(stored[np.ix_(taken, taken)] * np.outer(weights, weights))
    np.testing.assert_allclose(written[np.ix_(placed, placed)], wanted, rtol=1e-12)
    assert written.sum() == pytest.approx(wanted.sum())


def test_the_metadata_say_when_they_are_left_out(genome, tmp_path):
    source = hic.open_source(genome / "map.cool")
    counts = [source.read(source.bins(chrom)) for chrom in ("chr1", "chr2")]
    assert keeps_contacts_between(counts)
    changed = [list(map(change, counts)) for change in (hic.random_walk, hic.resample)]
    for maps, between in [
        (counts, None),
        (counts[:1], source),
        *((one, source) for one in changed),
    ]:
        assert between is None or not keeps_contacts_between(maps)
        hic.export(maps, tmp_path / "out.cool", between=between)
        info = cooler.Cooler(str(tmp_path / "out.cool")).info
        assert info["metadata"]["between_chromosomes"] == "left out"
        assert info["sum"] == pytest.approx(sum(one.upper.sum() for one in maps))


def test_the_contacts_of_another_sample_are_not_mixed_in(genome, tmp_path):
    source = hic.open_source(genome / "map.scool")
    maps = [source.read(source.bins(chrom), "own") for chrom in ("chr1", "chr2")]
    for options, message in [
        ({"between": source, "cell": "other"}, "not that of the source"),
        ({"between": hic.open_source(hic.sample_path())}, "not that of the source"),
        ({"between": source}, "Give a cell"),
        ({"between": source.path}, "needs what open_source gave"),
    ]:
        with pytest.raises(hic.HicError, match=message):
            hic.export(maps, tmp_path / "out.cool", **options)
    assert list(tmp_path.iterdir()) == []


def test_memory_does_not_grow_with_the_contacts_between(tmp_path, monkeypatch):
    bins, pixels = pixels_of({f"c{n}": 2500 for n in range(4)}, 0)
    cooler.create_cooler(str(tmp_path / "map.cool"), bins, pixels, h5opts={"compression": None})
    source = hic.open_source(tmp_path / "map.cool")
    maps = [source.read(source.bins(chrom)) for chrom in source.chromosomes]
    monkeypatch.setattr(between_chromosomes, "_PIXELS_AT_ONCE", 10_000)
    monkeypatch.setattr(cool, "_PIXELS_AT_ONCE", 10_000)
    monkeypatch.setattr("napari_hic.io.maps.row_source._CHUNK_PIXELS", 10_000)
    monkeypatch.setattr("napari_hic.io.hdf5_writing.SPARE_BYTES", 0)
    source.fetch(maps[0].bins, maps[1].bins)  # Loading the kernels takes memory too.
    tracemalloc.start()
    hic.export(maps, tmp_path / "out.cool", between=source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cooler.Cooler(str(tmp_path / "out.cool")).info["sum"] == pixels["count"].sum()
    assert peak < 12 * 250 * 750  # What the first chromosome's alone would take.


def test_cooltools_works_on_a_balanced_cooler(tmp_path):
    balanced = hic.normalize(hic.read(hic.sample_path(), region="chrA:0-10M", bin_size=100_000))
    hic.export(balanced, tmp_path / "balanced.cool")
    file = cooler.Cooler(str(tmp_path / "balanced.cool"))
    theirs = cooltools.insulation(file, [500_000])["log2_insulation_score_500000"]
    ours = hic.insulation(balanced, window=5).signal.values
    assert np.isfinite(theirs).sum() > 80
    np.testing.assert_allclose(theirs, ours, atol=1e-9)
    coverage = cooltools.coverage(file, ignore_diags=None, clr_weight_name="weight")[0]
    far = np.triu(balanced.to_dense(), 2)
    np.testing.assert_allclose(coverage, (far + far.T).sum(axis=1))


def test_no_folder_is_given_away(tmp_path):
    secret = tmp_path / "secret"
    paths = [secret / folder / "cell.matrix" for folder in "abc"]
    for seed, path in enumerate(paths):
        path.parent.mkdir(parents=True)
        bins, pixels = pixels_of({"chr1": 200}, seed)
        pixels.to_csv(path, sep="\t", header=False, index=False)
    bins.to_csv(secret / "bins.bed", sep="\t", header=False, index=False)
    cells = hic.open_cells(paths, bin_table=secret / "bins.bed")
    small = {"callers": ["topdom"], "smoothings": ["KR"], "replicates": 2, "controls": 1}
    assessment = hic.assess_smoothing(cells.select(cells.names), **small, workers=1)
    assert "secret" in assessment.to_frame().to_csv()
    for result in (cells[0], hic.composite(cells), assessment):
        texts = [hic.methods_text(result).encode()]
        for suffix in hic.export_formats(result):
            hic.export(result, tmp_path / f"out{suffix}")
            texts.append((tmp_path / f"out{suffix}").read_bytes())
        assert b"cell.matrix" in texts[0]
        assert [text for text in texts if b"secret" in text] == []
    history = cooler.Cooler(str(tmp_path / "out.cool")).info["metadata"]["history"]["chr1"]
    assert "bin_table='bins.bed'" in history
