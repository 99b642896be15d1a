"""Real files give the bins, pixels and sums that their sources list."""

from concurrent.futures import ThreadPoolExecutor

import h5py
import hdf5plugin  # noqa: F401
import numpy as np
import pytest
from scipy import sparse

import napari_hic as hic
from napari_hic.io.annotations.read import is_annotation
from napari_hic.io.maps.row_source import RowSource, bin_numbers

SUBSAMPLE = "hg19.GM12878-MboI.matrix.2000kb"
ANY_SIZE = {"bin_size": 40_000}

# File, what it leaves to the caller, bins (None where ours are not the file's), pixels, sum.
MAPS = [
    (f"{SUBSAMPLE}.cool", {}, 1561, 38_156, 100_000),
    (f"{SUBSAMPLE}.bg2.gz", {}, None, 38_156, 100_000),
    ("yeast.10kb.cool", {}, 1226, 728_311, 115_245_764),
    ("Li_et_al_2015.cool", {}, None, None, 17_355_363),
    ("GM12878_2_5mb_hic2cool042.cool", {}, 1254, 704_960, 2_634_479_637),
    ("GM12878_2_5mb_hic2cool051.cool", {}, 1254, 704_960, 2_634_479_637),
    ("hg38_chr21_22.mcool", {}, 1952, 439_065, 7_093_342),
    ("dm6.mcool::/resolutions/100000", {}, 1380, 890_384, 119_208_613),
    ("legacy_zoom_levels.mcool", {}, 3315, 418_518, 2_329_145),
    ("scool_test_file.scool", {}, 26_398, 107_041, 395_465),
    ("dm6_v9.hic", {}, 1380, 890_384, 119_208_613),
    ("hg19_2500kb_v8.hic", {}, 1254, 386_625, 2_353_230),
    ("hg19_9res_sparse_v8.hic", {}, 619_150, 50_731, 53_539),
    ("hg38_no_norms_v8.hic", {}, 6188, 38_161, 58_911),
    ("Li_cut.h5", {}, None, None, 438_479.8738),
    ("small_test_matrix_50kb_res.h5", {}, 2794, 23_929, 37_139),
    ("hg19_1000000_iced.matrix", {}, 3114, 57_034, 85_613.0001),
    ("duan.SC.10000.raw_sub.matrix", {}, 350, 53_883, 1_902_039),
    ("chr16_1mb.RAWobserved", {}, 91, 3321, 43_161_139),
    ("HIC001.NONE.chr1.500000.txt.gz", {}, 499, 102_707, 27_201_493),
    ("GM12878_10kb_Chr4_40Mb_42.5Mb.txt.gz", {}, 250, 27_258, 659_056),
    ("chr12_20-35Mb.matrix_sparse.txt", {}, 601, 55_118, 207.6123),
    ("CaTCH_Test.dat.gz", ANY_SIZE, 999, 170_064, 3_345_747.8705),
    ("hES-nij.chr21.txt.gz", ANY_SIZE, 1174, 153_258, 370_343.7864),
    ("chr22_100kb.topdom3.txt.gz", {}, 513, 59_429, 39_432_766),
    ("chr22_100kb.topdom4.txt.gz", {}, 513, 59_429, 39_432_766),
    ("chr22_100kb_norm.csv", {}, 352 + 1, 59_429, 225.2112),
    ("N2-DpnII__10kb__chrX.matrix.gz", {}, 1772, 454_086, 584_605.9579),
    ("homer_correlation.txt", {}, 13, 91, 26.14005),
    ("test_4dn.pairs.gz", ANY_SIZE, None, None, 60_106),
    ("single_cell_A10_A11.pairs", ANY_SIZE, None, None, 14_697),
    ("../gm12878/chr22_100kb.RAWobserved", {}, 513, 59_429, 39_432_766),
    ("../gm12878/chr22_dna_00per.mat", ANY_SIZE, 513, 61_947, None),
]


@pytest.fixture(scope="module")
def formats(shared):
    return shared / "data/formats"


def genome_wide(source):
    """The stored upper triangle at the finest resolution, of the first cell."""
    size, cell = source.resolutions[0], next(iter(source.cells), None)
    chroms = [source.bins(chrom, size) for chrom in source.chromosomes]
    total = sum(map(len, chroms))
    if isinstance(source, RowSource):
        with source.rows(size, cell) as rows:
            parts = [block.pixels for block in rows.blocks(range(total), range(total))]
    else:
        firsts = {bins: bin_numbers(source.chromosomes, bins).start for bins in chroms}
        parts = [
            (i + firsts[rows], j + firsts[columns], values)
            for at, rows in enumerate(chroms)
            for columns in chroms[at:]
            for i, j, values in source.stored_pixels(rows, columns, cell)
        ]
    i, j, values = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((values, (i, j)), (total, total))


@pytest.mark.parametrize(
    ("name", "given", "bins", "pixels", "total"), MAPS, ids=[m[0] for m in MAPS]
)
def test_maps(formats, name, given, bins, pixels, total):
    assert not is_annotation(formats / name)
    upper = genome_wide(hic.open_source(formats / name, **given))
    assert bins in (None, upper.shape[0])
    assert pixels in (None, upper.nnz)
    assert total is None or upper.sum() == pytest.approx(total, abs=1e-4, rel=0)


@pytest.mark.parametrize(
    ("name", "starts", "ends", "pixels"),
    [
        ("Li_et_al_2015.cool", "bins/start", "bins/end", 1_661_678),
        ("Li_cut.h5", "intervals/start_list", "intervals/end_list", 26_527),
    ],
)
def test_variable_bins_are_gathered_by_their_middles(formats, name, starts, ends, pixels):
    contacts = hic.read(formats / name, bin_size=50_000)
    with h5py.File(formats / name) as file:
        targets = contacts.bins.index((file[starts][:].astype(int) + file[ends][:] - 1) // 2)
        if "pixels" in file:
            i, j, values = (file["pixels"][key][:] for key in ("bin1_id", "bin2_id", "count"))
        else:
            parts = tuple(file["matrix"][key][:] for key in ("data", "indices", "indptr"))
            i, j, values = sparse.find(sparse.csr_array(parts))
    assert len(values) == pixels
    expected = np.zeros((len(contacts),) * 2)
    np.add.at(expected, (targets[i], targets[j]), values)
    np.testing.assert_allclose(contacts.upper.toarray(), expected)


def test_the_same_map_in_different_formats(formats):
    cool = genome_wide(hic.open_source(formats / f"{SUBSAMPLE}.cool"))
    # The sizes are listed by length, and the map has chrX after chr22.
    triples = hic.open_source(
        formats / f"{SUBSAMPLE}.coo.txt", bin_table=formats / "hg19.chrom.sizes"
    )
    assert (genome_wide(triples)[:1561, :1561] != cool).nnz == 0
    for source in (triples, hic.open_source(formats / f"{SUBSAMPLE}.bg2.gz")):
        expected = hic.read(formats / f"{SUBSAMPLE}.cool", region="chrX:0-100M").to_dense()
        np.testing.assert_array_equal(source.read(source.bins("X:0-100M")).to_dense(), expected)


def test_threads_get_the_same_windows_from_juicer_as_from_cooler(formats):
    juicer, cool = (hic.open_source(formats / name) for name in ("dm6_v9.hic", "dm6.mcool"))
    chance = np.random.default_rng(0)

    def window(size):
        bins = cool.bins(chance.choice(["chr2L", "chr3R"]), size)
        first, last = sorted(chance.integers(len(bins), size=2))
        return bins[first : last + 1]

    pairs = [(window(size), window(size)) for size in [100_000, 100_000, 300_000] * 30]
    with ThreadPoolExecutor(4) as pool:
        for pair, got in zip(pairs, pool.map(lambda p: juicer.fetch(*p), pairs), strict=True):
            np.testing.assert_array_equal(got, cool.fetch(*pair))


def test_a_juicer_map_read_in_stripes(formats, monkeypatch):
    monkeypatch.setattr("napari_hic.io.maps.juicer._LARGEST_AREA_AT_ONCE", 5000)
    monkeypatch.setattr("napari_hic.io.maps.juicer.available_bytes", lambda: 400_000)
    maps = [
        hic.read(formats / name, region="chr2R:3M-30M", bin_size=100_000).to_dense()
        for name in ("dm6_v9.hic", "dm6.mcool")
    ]
    np.testing.assert_array_equal(*maps)


@pytest.mark.parametrize(
    ("name", "weights", "spread"),
    [
        ("hg38_chr21_22.mcool", "weight", 0.2),
        ("GM12878_2_5mb_hic2cool042.cool", "KR", 0.01),
        ("GM12878_2_5mb_hic2cool051.cool", "kr", 0.01),
        ("Li_et_al_2015.cool", "weight", 0.3),
        ("hg19_2500kb_v8.hic", "KR", 0.01),
        ("chr16_1mb.RAWobserved", "KR", 1e-6),
    ],
)
def test_stored_weights_flatten_the_rows(formats, name, weights, spread):
    source = hic.open_source(formats / name)
    settings = {"region": next(iter(source.chromosomes)), "bin_size": source.resolutions[0]}
    raw, balanced = (hic.read(formats / name, weights=w, **settings) for w in (None, weights))
    before, after = (m.to_dense().sum(axis=1)[balanced.valid] for m in (raw, balanced))
    assert after.std() / after.mean() < min(spread, before.std() / before.mean())


@pytest.mark.parametrize(
    ("name", "region", "bin_size", "message"),
    [
        ("dm6_v9.hic", "2L", 100_000, "it has ICE"),
        ("dm6.mcool", "2L", 1_000_000, "use normalize"),
        ("hg38_no_norms_v8.hic", "1", 500_000, "use normalize"),
    ],
)
def test_missing_weights_are_named(formats, name, region, bin_size, message):
    with pytest.raises(hic.HicError, match=message):
        hic.read(formats / name, region=region, bin_size=bin_size, weights="KR")


def test_fan_c_is_named_with_its_converter(formats):
    with pytest.raises(hic.HicError, match=r"FAN-C.*to-cooler"):
        hic.read(formats / "fanc_not_juicer.hic")


def test_correlations_are_shown_but_not_analyzed(formats):
    correlations = hic.read(formats / "homer_correlation.txt")
    assert correlations.bins == hic.Bins("3R", 1_000_000, 1_260_000, 20_000)
    assert correlations.to_dense().min() == -0.1322
    with pytest.raises(hic.HicError, match="viewed but not analyzed"):
        hic.topdom(correlations)


def test_removed_bins_are_restored_and_unmeasured_cells_are_known(formats, shared):
    table = hic.read(formats / "chr22_100kb_norm.csv")
    counts = hic.read(shared / "data/gm12878/chr22_100kb.RAWobserved", region="22:16M-52M")
    np.testing.assert_array_equal(table.to_dense() > 0, counts.to_dense() > 0)
    worm = hic.read(formats / "N2-DpnII__10kb__chrX.matrix.gz")
    assert (worm.bins, worm.reach) == (hic.Bins("chrX", 0, 17_718_866, 10_000), 400)
    assert (table.valid.sum(), (~worm.valid).sum()) == (352, 17)


def test_pairs_within_chromosomes(formats):
    source = hic.open_source(formats / "test_4dn.pairs.gz", bin_size=10**6)
    assert sum(source.read(source.bins(c)).upper.sum() for c in source.chromosomes) == 43_853
    alone = hic.read(formats / "test_4dn.pairs.gz", region="2", bin_size=10**6)
    assert (alone.upper != source.read(source.bins("chr2")).upper).nnz == 0


@pytest.mark.parametrize(
    ("name", "kind", "rows"),
    [
        ("formats/gm12878_tads.bed", "domains", 9274),
        ("formats/arrowhead_juicer1.14.bedpe.gz", "domains", 10_607),
        ("formats/GM12878_HiCCUPS.chr22_1-30000000.loop.txt", "loops", 59),
        ("formats/N2-DpnII__10kb__chrX.insulation.bedGraph", "signal", 1772),
        ("formats/ENCFF796WRU_CTCF_hg38.narrowPeak.gz", "peaks", 44_217),
        ("gm12878/GSE63525_GM12878_primary+replicate_Arrowhead_domainlist.txt", "domains", 9274),
        ("gm12878/GSE63525_GM12878_subcompartments.bed", "intervals", 4064),
        ("gm12878/GSM733752_hg19_ctcf_GM12878.broadPeak.gz", "peaks", 61_525),
        ("gm12878/RefSeq_genes.hg19.bed.gz", "genes", 24_672),
        ("gm12878/RepliSeq_WaveSignal.chr10.bedGraph.gz", "signal", 133_700),
        ("gm12878/chr10_100kb.TopDom.domain", "domains", 110),
    ],
)
def test_annotations_under_a_name_that_says_nothing(shared, tmp_path, name, kind, rows):
    (path := tmp_path / "file").write_bytes((shared / "data" / name).read_bytes())
    assert is_annotation(path)
    annotation = hic.read_annotation(path)
    assert (annotation.kind, len(annotation.table)) == (kind, rows)


@pytest.mark.pybigtools
def test_values_of_tracks(formats):
    table = hic.read_annotation(formats / "GM12878_Stat1.chr22_1-18000000.bigWig").table
    bases = table["end"] - table["start"]
    # The file's header says 977,911 and 2,560,256, which are the totals of its first zoom level.
    assert (bases.sum(), bases @ table["value"]) == (932_185, 2_471_800)
    insulation = hic.read_annotation(formats / "N2-DpnII__10kb__chrX.insulation.bedGraph")
    assert insulation.table["value"].isna().sum() == 100


def test_peaks_of_another_assembly_are_refused(formats):
    peaks = hic.read_annotation(formats / "ENCFF796WRU_CTCF_hg38.narrowPeak.gz")
    with pytest.raises(hic.HicError, match="another genome assembly"):
        peaks.check_fits(hic.open_source(formats / "hg19_2500kb_v8.hic").chromosomes)
