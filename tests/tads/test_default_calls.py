"""What every caller owes with its default settings."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.studies.smoothing_check.scoring import is_degenerate
from napari_hic.studies.smoothing_check.smoothings import PAPER_KINDS, make_kinds
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.compare import adjusted_rand_index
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


@pytest.fixture(scope="module")
def ctcf(shared):
    path = shared / "data/gm12878/GSM733752_hg19_ctcf_GM12878.broadPeak.gz"
    rows = pd.read_csv(path, sep="\t", usecols=range(3), names=["chrom", "start", "end"])
    return hic.Annotation("CTCF", "peaks", rows)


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


def test_chr20_has_tad_sized_domains_with_ctcf_at_their_boundaries(caller, chr20, ctcf):
    for contacts in (chr20, hic.normalize(chr20)):
        domains = caller(contacts)
        assert 150_000 <= np.median(domains.sizes_bp) <= 1_500_000
        enrichment = hic.boundary_enrichment(domains, ctcf)
        assert enrichment.fold > 1.3
        assert enrichment.p_value < 0.05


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
