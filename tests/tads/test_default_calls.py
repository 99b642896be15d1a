"""What every caller owes with its default settings."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.studies.smoothing_check.scoring import is_degenerate
from napari_hic.studies.smoothing_check.smoothings import PAPER_KINDS, make_kinds
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.compare import adjusted_rand_index, boundary_agreement
from scripts import trust_domains as trust
from tests.controls import KINDS, control, decay
from tests.matrix.hard_maps import MAPS, long_sparse_map, mid_chromosome
from tests.matrix.maps import decaying_counts
from tests.shared_data import as_map
from tests.tads.stored_kinds import map_of, truth_of

pytestmark = [
    pytest.mark.parametrize("caller", CALLERS.values(), ids=CALLERS),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]


@pytest.fixture(scope="module")
def hesc_kinds(shared):
    return dict(make_kinds(map_of("hesc", "count"), PAPER_KINDS))


def check_sound(domains, contacts):
    assert domains.bins == domains.signal.bins == contacts.bins
    assert (domains.starts < domains.ends).all()
    covering = np.zeros(len(contacts), int)
    for start, end in zip(domains.starts, domains.ends, strict=True):
        covering[start:end] += 1
    assert (covering <= domains.valid).all()
    assert np.isin([domains.starts, domains.ends], domains.boundaries).any(axis=0).all()
    assert bool(domains.why_none) == (not len(domains))
    frame = domains.to_frame()
    assert frame["start"].ge(contacts.bins.start).all()
    assert frame["end"].le(contacts.bins.end).all()


def test_the_truth_of_study_2_is_found(caller, shared):
    counts = map_of("sim2", "count")
    for contacts in (counts, hic.normalize(counts)):
        assert adjusted_rand_index(caller(contacts), truth_of("sim2", counts.bins)) >= 0.8


def test_no_kind_of_hesc_collapses(caller, hesc_kinds):
    for kind, contacts in hesc_kinds.items():
        domains = caller(contacts)
        assert not is_degenerate(domains), kind
        assert len(domains.boundaries) >= 5, kind
        assert np.median(domains.ends - domains.starts) > 2, kind


def test_chr20_has_tad_sized_domains_with_ctcf_at_their_boundaries(caller, chr20):
    for contacts in (chr20, hic.normalize(chr20)):
        domains = caller(contacts)
        assert 150_000 <= np.median(domains.sizes_bp) <= 1_500_000
        assert trust.accuracy(domains).ctcf >= 1.9


@pytest.mark.parametrize("reads_per_bin", [100, 50_000])
def test_maps_without_structure_get_under_one_boundary(caller, reads_per_bin):
    real = hic.read(hic.sample_path(), region="chrA:0-8M", bin_size=25_000)
    for kind in KINDS:
        maps = [control(kind, real, reads_per_bin, seed=seed) for seed in range(2)]
        # One is given as counts, whose uneven coverage the caller sees but the test must not.
        found = [len(caller(one).boundaries) for one in (maps[0], hic.normalize(maps[1]))]
        assert np.mean(found) < 1, kind


def test_a_map_without_domains_says_why(caller):
    for contacts, words in [
        (decay(200, 2000), "No boundary is stronger than noise"),
        (decay(200, 3), r"too few reads \([34] per bin\)"),
        *((decay(bins, 2000), f"too few bins: {bins},") for bins in (1, 2, 9)),
    ]:
        assert re.match(f"No domains. .*{words}", caller(hic.normalize(contacts)).summary)


def test_equally_strong_boundaries_are_all_found_and_no_others(caller, shared):
    counts = hic.read(shared / "data/awkward/equal_domains.txt", chrom="chr1", bin_size=40_000)
    assert caller(hic.normalize(counts)).ends.tolist() == [20, 40, 60, 80, 100]


def test_a_region_alone_gets_the_boundaries_that_it_has_in_its_chromosome(caller, shared, chr20):
    whole = caller(hic.normalize(chr20))
    regions = (f"chr20:{start}M-{start + 5}M" for start in (1, 16, 32, 42, 47))
    alone = [caller(hic.normalize(hic.read(shared / trust.CHR20, region=r))) for r in regions]
    assert np.mean([boundary_agreement(one, whole).f1 for one in alone]) > 0.75


@given(
    size=st.integers(1, 120),
    depth=st.sampled_from([0.3, 3, 300]),
    factor=st.sampled_from([1e-9, 0.1, 1 / 3, 7e8]),
    seed=st.integers(0, 99),
)
def test_scale_changes_no_call_and_the_history_repeats_it(caller, size, depth, factor, seed):
    counts = decaying_counts(size, depth=depth, seed=seed)
    contacts = as_map(counts)
    domains = caller(contacts)
    check_sound(domains, contacts)
    settings = domains.history.parameters
    assert settings[next(iter(parameters_of(caller)))] is not None
    for again in (caller(as_map(counts * factor)), caller(contacts, **settings)):
        assert again.starts.tolist() == domains.starts.tolist()
        assert again.ends.tolist() == domains.ends.tolist()


def test_a_masked_stretch_is_a_gap_that_makes_no_boundary_beside_it(caller):
    matrix = hic.simulate_blocks(sizes=[30, 60, 30], noise=0.002).contacts.to_dense()
    matrix[55:60] = matrix[:, 55:60] = np.nan
    domains = caller(as_map(matrix))
    assert np.flatnonzero(~domains.valid).tolist() == [55, 56, 57, 58, 59]
    assert domains.boundaries == pytest.approx([30, 90], abs=1)
    assert caller(as_map(matrix), bridge=5).ends == pytest.approx([30, 90, 120], abs=1)


def test_a_small_hole_cuts_no_domain(caller):
    matrix = hic.simulate_blocks(sizes=[30, 60, 30], noise=0.002).contacts.to_dense()
    matrix[55:57] = matrix[:, 55:57] = np.nan
    assert caller(as_map(matrix)).ends.tolist() == [30, 90, 120]
    assert caller(as_map(matrix), bridge=0).ends.tolist() == [30, 55, 90, 120]


@pytest.mark.parametrize("case", MAPS)
def test_hard_maps_give_sound_domains(caller, case):
    contacts = mid_chromosome(MAPS[case])
    domains = caller(contacts)
    check_sound(domains, contacts)
    if case in ("zero", "missing"):
        assert len(domains) == 0
    elif case in ("constant", "diagonal"):
        assert len(domains.boundaries) == 0
    elif case == "pieces":
        assert np.abs(domains.ends - 20).min() <= 1


def test_a_setting_far_out_of_range_gives_domains_or_a_refusal(caller):
    contacts, main = as_map(decaying_counts(12)), next(iter(parameters_of(caller).values()))
    check_sound(caller(contacts, **{main.name: main.bound("le") or 10**9}), contacts)
    with pytest.raises(hic.HicError, match=main.name):
        caller(contacts, **{main.name: -1})


def test_indices_whose_products_overflow(caller):
    contacts = long_sparse_map()
    if caller is hic.hicseg:  # Its work grows with the square of the unmasked bins.
        contacts = contacts.masking(np.arange(len(contacts)) < 46_000)
    domains = caller(contacts)
    check_sound(domains, contacts)
    assert np.abs(domains.ends - 49_000).min() <= 1


def test_it_can_be_cancelled(caller):
    monitor = hic.Monitor()
    monitor.cancel()
    with monitor.watching(), pytest.raises(hic.Cancelled):
        caller(hic.simulate_domains(bins=100, domains=5).contacts)
