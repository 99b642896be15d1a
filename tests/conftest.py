import gc
import importlib
import os
import pkgutil
from importlib.util import find_spec

import pytest
from hypothesis import settings

import napari_hic as hic
from tests.shared_data import SHARED

HAS_PYBIGTOOLS = find_spec("pybigtools") is not None

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")
# Hypothesis draws on the constants of the modules that are loaded, so which are must not vary.
for module in pkgutil.walk_packages(hic.__path__, "napari_hic."):
    if HAS_PYBIGTOOLS or module.name != "napari_hic.io.annotations.bigwig":
        importlib.import_module(module.name)

# The libraries make millions of objects that stay, and searching them takes a tenth of the time.
gc.set_threshold(50_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("pybigtools") and not HAS_PYBIGTOOLS:
        pytest.skip("needs pybigtools, so scripts/check.sh runs it under Python 3.13")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference answers, which is no part of the project."""
    if not (SHARED / "data").is_dir():
        # CI must not pass by skipping, unless it says that it has no such folder.
        is_expected = os.environ.get("CI") and not os.environ.get("NAPARI_HIC_WITHOUT_SHARED")
        (pytest.fail if is_expected else pytest.skip)(f"needs the data in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def five_chromosomes(shared):
    return shared / "data/gm12878/GM12878_100kb_cis_5chroms.cool"


@pytest.fixture(scope="session")
def chr10(five_chromosomes):
    """GM12878 counts at 100 kb."""
    return hic.read(five_chromosomes, region="chr10")


@pytest.fixture(scope="session")
def chr20(shared):
    """Deep GM12878 counts at 25 kb."""
    return hic.read(shared / "data/gm12878/GM12878_replicate_chr20_25kb.cool")
