import numpy as np
import pytest
from scipy import sparse

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.tads.bin_size import bin_size_for_domains

SIZES = [1000 * kb for kb in (1, 2, 5, 10, 25, 50, 100, 250, 500, 1000)]


def source_of(length, reads_per_kb):
    """One chromosome in bins of 1 kb."""
    diagonal = sparse.diags_array(np.full(length // 1000, float(reads_per_kb)), format="csr")
    return MapSource(hic.ContactMap.from_matrix(diagonal, chrom="c", bin_size=1000))


@pytest.mark.parametrize(
    ("length", "reads_per_kb", "wanted"),
    [
        pytest.param(48_000_000, 500, 25_000, id="deep mammal"),
        pytest.param(48_000_000, 6, 50_000, id="middling mammal"),
        pytest.param(48_000_000, 1, 250_000, id="sparse mammal"),
        pytest.param(48_000_000, 0.5, 25_000, id="no counts"),
        pytest.param(48_000_000, 0, 25_000, id="empty"),
        pytest.param(32_000_000, 500, 5_000, id="fly"),
        pytest.param(32_000_000, 1, 50_000, id="sparse fly"),
        pytest.param(20_900_000, 500, 10_000, id="worm"),
        pytest.param(1_500_000, 500, 2_000, id="yeast"),
    ],
)
def test_the_size_follows_the_organism_and_the_depth(length, reads_per_kb, wanted):
    assert bin_size_for_domains(source_of(length, reads_per_kb), SIZES) == wanted


def test_only_an_offered_size_is_chosen():
    source = source_of(48_000_000, 500)
    assert bin_size_for_domains(source, [2_000_000, 1_000_000]) == 1_000_000
    assert bin_size_for_domains(source, [1000]) == 1000


def test_it_reads_only_a_few_rows(monkeypatch):
    source, rows = hic.open_source(hic.sample_path()), []
    stored = source.stored_pixels
    monkeypatch.setattr(source, "stored_pixels", lambda *a: rows.append(len(a[0])) or stored(*a))
    assert bin_size_for_domains(source, source.resolutions) == 25_000
    assert 0 < sum(rows) <= 160


def test_a_single_cell_gets_larger_bins():
    source = hic.open_source(hic.sample_path("simulated_cells.scool"))
    assert bin_size_for_domains(source, SIZES[5:], source.cells[0]) > 50_000
