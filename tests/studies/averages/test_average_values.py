"""Pile-ups and saddles against their definitions, cooltools' tables and published features."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.studies.averages.pileup import pileup
from napari_hic.studies.averages.saddle import saddle
from tests import controls
from tests.studies.averages import plain

SIZE = 25_000


def holey(seed, bins=150, reads_per_bin=30):
    """A sparse balanced map with masked bins, and with empty diagonals among the others."""
    random = np.random.default_rng(seed)
    weights = np.where(random.random(bins) < 0.1, np.nan, random.uniform(0.5, 2, bins))
    return hic.apply_weights(controls.decay(bins, reads_per_bin, seed=seed), weights), random


def features(kind, chrom="chr1", **columns):
    return hic.Annotation("features", kind, pd.DataFrame({"chrom": chrom, **columns}))


def loops_at(pairs, chrom="chr1"):
    anchors = (np.repeat(pairs, 2, axis=1) + np.array([0, 1, 0, 1])) * SIZE
    return hic.Loops(np.full(len(anchors), chrom), anchors)


def assert_close(found, wanted):
    np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12)


@given(st.integers(0, 1000), st.integers(3, 8))
def test_loops_and_their_control_follow_the_definition(seed, flank):
    balanced, random = holey(seed)
    pairs = np.sort(random.integers(0, 150, (40, 2)))
    far = {(i, j) for i, j in pairs.tolist() if j - i >= 2 * flank + 2}
    used = [(i, j, 1) for i, j in far if i >= flank and j + flank < 150]
    moves = [side * n * (2 * flank + 1) for n in range(1, 6) for side in (1, -1)]
    found, ratios = pileup(balanced, loops_at(pairs), flank=flank), plain.observed_over_expected
    assert (found.sums.used, found.sums.skipped) == (len(used), 40 - len(used))
    assert_close(found.panels[0].values, plain.around(ratios(balanced, 2), used, flank))
    shifted = [(i + move, j + move, 1) for i, j, _ in used for move in moves]
    assert_close(found.panels[0].control, plain.around(ratios(balanced, 2), shifted, flank))


@given(st.integers(0, 1000))
def test_stranded_sites_follow_the_definition(seed):
    balanced, random = holey(seed)
    starts, strands = random.integers(0, 149 * SIZE, 30), random.choice([*"+-."], 30)
    found = pileup(balanced, features("peaks", start=starts, end=starts + 9000, strand=strands))
    middles = (starts + 4500) // SIZE
    centers = zip(middles, middles, np.where(strands == "-", -1, 1), strict=True)
    wanted = plain.around(plain.observed_over_expected(balanced, 2), centers, 10)
    assert_close(found.panels[0].values, wanted)
    assert found.score == pytest.approx(wanted[10, 13:].mean() / wanted[10, :8].mean())


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_domains_that_are_stretched_or_shrunk_follow_the_definition(seed):
    balanced, random = holey(seed)
    starts = np.sort(random.integers(35, 70, 8))
    ends = starts + random.permutation([3, 5, 7, 12, 19, 30, 31, 34])
    found = pileup(balanced, hic.Domains(balanced.bins, starts, ends, balanced.valid))
    kept = [(start, end) for start, end in zip(starts, ends, strict=True) if end - start >= 5]
    wanted = plain.rescaled(plain.observed_over_expected(balanced, 2), kept)
    assert (found.sums.used, found.sums.skipped) == (7, 1)
    assert_close(found.panels[0].values, wanted)


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([3, 30, 3000]))
def test_the_saddle_follows_the_definition(seed, reads_per_bin):
    balanced, random = holey(seed, reads_per_bin=reads_per_bin)
    track = np.where(random.random(150) < 0.1, np.nan, random.normal(size=150))
    found = saddle(balanced, hic.Track(balanced.bins, track))
    assert_close(found.panels[0].values, plain.saddle(balanced, track))


def test_boundaries_cores_and_genes_give_their_places():
    balanced, _ = holey(1)
    ratios, places = plain.observed_over_expected(balanced, 2), np.array([40, 60, 95])
    domains = hic.Domains.between(balanced.bins, places, np.ones(150, bool))
    partition = hic.Partition(balanced.bins, np.repeat([0, 1, 0, 2], [40, 20, 35, 55]))
    wanted = plain.around(ratios, [(at, at, 1) for at in places], 10)
    for own in (domains, partition):
        assert_close(pileup(balanced, own, kind="boundaries").panels[0].values, wanted)
        rescaled = plain.rescaled(ratios, [(40, 60), (60, 95)])
        assert_close(pileup(balanced, own).panels[0].values, rescaled)
    genes = features("genes", start=[40 * SIZE, 60 * SIZE], end=95 * SIZE, strand=["+", "-"])
    wanted = plain.around(ratios, [(40, 40, 1), (94, 94, -1)], 10)
    assert_close(pileup(balanced, genes).panels[0].values, wanted)


@pytest.fixture(scope="module")
def published(shared):
    names = {
        "loops": "loops/GM12878_HiCCUPS_Rao2014.bedpe.gz",
        "motifs": "loops/GM12878_CTCF_bound_motifs.bed.gz",
        "domains": "gm12878/GSE63525_GM12878_primary+replicate_Arrowhead_domainlist.txt",
    }
    return {name: hic.read_annotation(shared / "data" / path) for name, path in names.items()}


@pytest.mark.parametrize(
    ("chrom", "of_loops", "of_strands", "of_domains"),
    [
        ("chr20", (59, 2.733, 0.988), (1.323, 1.036), (1.674, 0.985)),
        ("chr21", (61, 2.883, 0.976), (1.145, 0.997), (1.593, 1.002)),
    ],
)
def test_published_features(shared, chr20, published, chrom, of_loops, of_strands, of_domains):
    chr21 = shared / "data/loops/GM12878_chr21_10kb.cool"
    counts = chr20 if chrom == "chr20" else hic.read(chr21, region="chr21:14M-49M")
    weights = pd.read_csv(shared / f"reference/loops/weights_{chrom}.tsv.gz", sep="\t").weight
    balanced, (loops, motifs, domains) = hic.apply_weights(counts, weights), published.values()
    found = pileup(balanced, replace(loops, table=loops.table.query("start2 - start <= 2e6")))
    theirs = np.loadtxt(shared / f"reference/loops/cooltools_pileup_{chrom}_HiCCUPS.tsv")
    np.testing.assert_allclose(found.panels[0].values, theirs, rtol=0, atol=1e-5)
    assert (found.sums.used, found.score, found.control_score) == pytest.approx(of_loops, abs=5e-4)
    unstranded = replace(motifs, table=motifs.table.drop(columns="strand"))
    asymmetries = [pileup(balanced, sites).asymmetry for sites in (motifs, unstranded)]
    assert asymmetries == pytest.approx(of_strands, abs=5e-4)
    found = pileup(balanced, domains)
    assert (found.score, found.control_score) == pytest.approx(of_domains, abs=5e-4)


def test_the_saddle_of_cooltools(shared, chr10):
    given = pd.read_csv(shared / "reference/loops/saddle_input_chr10_100kb.tsv.gz", sep="\t")
    found = saddle(hic.apply_weights(chr10, given.weight), hic.Track(chr10.bins, given.E1.values))
    theirs = np.loadtxt(shared / "reference/loops/cooltools_saddle_chr10_100kb.tsv")
    np.testing.assert_allclose(found.panels[0].values, theirs, rtol=0, atol=1e-5)
    assert found.strength == pytest.approx(3.8606, abs=5e-5)
    assert found.control_strength == pytest.approx(1, abs=0.05)


def test_published_features_show_nothing_on_a_map_without_structure(chr20, published):
    flat = hic.normalize(controls.fitted(chr20))
    for own in published.values():
        assert pileup(flat, own).score == pytest.approx(1, abs=0.08)


def test_without_usable_features_the_result_is_empty_and_says_why():
    balanced, _ = holey(0)
    for loops, why in (
        (loops_at([[50, 55]]), "All 1 loops were skipped, being shorter than 550 kb"),
        (loops_at([[20, 90]], "chr2"), "There are no loops in chr1"),
    ):
        found = pileup(balanced, loops)
        assert np.isnan(found.score)
        assert found.summary.startswith(why)
    assert "too few different" in saddle(balanced, hic.Track(balanced.bins, np.ones(150))).summary
    assert "need 10 unmasked bins" in saddle(controls.decay(8, 500)).summary


def test_what_cannot_be_averaged_is_refused():
    (balanced, _), (other, _) = holey(0), holey(0, bins=100)
    sites, loops = features("peaks", start=[SIZE], end=[2 * SIZE]), loops_at([[20, 90]])
    elsewhere = hic.Partition(replace(balanced.bins, chrom="chr2"), np.zeros(150, int))
    for call, words in (
        (lambda: pileup(balanced, sites, kind="loops"), "two anchors"),
        (lambda: pileup(balanced, replace(sites, kind="signal")), "A signal has no features"),
        (lambda: pileup(balanced, elsewhere), "are of chr2"),
        (lambda: pileup([balanced, other], loops), "must share their bins"),
        (lambda: pileup([], loops), "at least one map"),
        (lambda: pileup(balanced, loops, names=["a", "b"]), "one entry for each"),
        (lambda: saddle(balanced, hic.Track(other.bins, np.ones(100))), "The track is of"),
    ):
        with pytest.raises(hic.HicError, match=words):
            call()
