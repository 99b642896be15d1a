import cooler
import numpy as np
import pytest

import napari_hic as hic
from tests.matrix.maps import decaying_counts, write_cooler
from tests.shared_data import as_map

TRUTH = np.repeat(np.tile([1.0, -1.0], 15), np.random.default_rng(0).integers(4, 16, 30))
ARMS = np.where(np.arange(len(TRUTH)) < 120, 1.0, -1.0)


def checkerboard(signs=TRUTH, strength=0.3, arm_strength=0.0):
    pattern = 1 + strength * np.outer(signs, signs)
    if arm_strength:
        pattern *= 1 + arm_strength * np.outer(ARMS, ARMS)
    return as_map(decaying_counts(len(signs), depth=2000, pattern=pattern, empty=[30]))


def agreement(found, signs):
    return np.mean((np.sign(found.values) == signs)[np.isfinite(found.values)])


@pytest.mark.parametrize("chrom", ["chr21", "chr22"])
def test_the_eigenvector_agrees_with_cooltools(five_chromosomes, tmp_path, monkeypatch, chrom):
    cooltools = pytest.importorskip("cooltools")
    # On maps this small, its kernels take far longer to compile than to run as plain Python.
    for name, function in vars(cooltools.lib.numutils).copy().items():
        if hasattr(function, "py_func"):
            monkeypatch.setattr(cooltools.lib.numutils, name, function.py_func)
    counts = hic.read(five_chromosomes, region=chrom)
    file = write_cooler(counts, tmp_path / "one.cool", hic.normalize(counts).weights)
    theirs = cooltools.eigs_cis(cooler.Cooler(file), ignore_diags=2, n_eigs=1)[1]["E1"].to_numpy()
    ours = hic.compartments(counts).values
    valid = np.isfinite(ours)
    assert np.array_equal(valid, np.isfinite(theirs))
    assert abs(np.corrcoef(ours[valid], theirs[valid])[0, 1]) > 0.99


@pytest.mark.parametrize("sign", [1, -1])
def test_a_track_decides_which_side_is_a(sign):
    counts = checkerboard()
    noisy = sign * TRUTH + np.random.default_rng(1).normal(size=len(TRUTH))
    noisy[:10] = np.nan
    found = hic.compartments(counts, orient_by=hic.Track(counts.bins, noisy))
    assert found.oriented
    assert agreement(found, sign * TRUTH) > 0.99
    assert found.partition.labels[30] == -1
    assert found.to_frame()["compartment"][0] == ("A" if sign == 1 else "B")


def test_it_is_unoriented_without_a_useful_track():
    counts = checkerboard()
    for track in (None, hic.Track(counts.bins, np.ones(len(counts)))):
        found = hic.compartments(counts, orient_by=track)
        assert not found.oriented
        assert "unoriented" in found.summary
    with pytest.raises(hic.HicError, match="The track is of"):
        hic.compartments(counts, orient_by=hic.Track(counts.bins[:5], np.ones(5)))


def test_compartments_are_preferred_to_arms():
    found = hic.compartments(checkerboard(strength=0.12, arm_strength=0.6))
    assert (found.eigenvector, found.follows_arms) == (2, False)
    assert abs(2 * agreement(found, TRUTH) - 1) > 0.9


def test_a_map_of_only_arms_says_so():
    assert hic.compartments(checkerboard(strength=0, arm_strength=0.6)).follows_arms


def test_a_strictly_periodic_pattern_is_not_taken_for_noise():
    signs = np.repeat(np.tile([1.0, -1.0], 10), 10)
    assert abs(2 * agreement(hic.compartments(checkerboard(signs)), signs) - 1) > 0.9


def test_noise_is_refused():
    with pytest.raises(hic.HicError, match="No compartments stand out"):
        hic.compartments(checkerboard(strength=0))
