import pytest

import napari_hic as hic


@pytest.fixture(scope="session")
def counts():
    return hic.read(hic.sample_path(), region="chrA:0-8M", bin_size=50_000)


@pytest.fixture(scope="session")
def balanced(counts):
    return hic.normalize(counts)


@pytest.fixture(scope="session")
def genes():
    return hic.read_annotation(hic.sample_path("simulated_genes.bed"))


@pytest.fixture
def annotation(tmp_path):
    def read(text, name="track.bed", **options):
        (tmp_path / name).write_text(text.replace(" ", "\t"))
        return hic.read_annotation(tmp_path / name, **options)

    return read
