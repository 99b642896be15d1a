"""Installs without a folder to write in, and systems for which a library has no wheel."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

import napari_hic as hic
from napari_hic.model.runtime.libraries import needing

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
NEEDS = [Requirement(line) for line in PROJECT["dependencies"]]

# Root may write anywhere, so making folders fails here as it does in a read-only install.
WITHOUT_FOLDERS = """
import json, os, sys, tempfile
tempfile.tempdir, make = sys.argv[1], os.makedirs

def only_in_temp(path, *words, **options):
    if not str(path).startswith(sys.argv[1]):
        raise PermissionError
    make(path, *words, **options)

os.makedirs = only_in_temp
from napari_hic.model.arrays import kernel

@kernel
def square(x):
    return x * x

total = square(3)
folders = [os.environ.get(f"XDG_{name}_HOME") for name in ("CACHE", "CONFIG")]
modes = [os.stat(folder).st_mode & 0o777 for folder in folders if folder]
print(json.dumps([total, modes, square.stats.cache_path]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a home")
@pytest.mark.parametrize("has_temp", [True, False])
def test_kernels_run_without_a_cache_folder(tmp_path, has_temp):
    (script := tmp_path / "program.py").write_text(WITHOUT_FOLDERS)
    temp = tmp_path / "temp"
    if has_temp:
        temp.mkdir()
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))
    }
    said = subprocess.check_output([sys.executable, script, temp], env=kept | {"HOME": os.devnull})
    total, modes, cache = json.loads(said)
    assert (total, modes) == (9, [0o700] * 2 * has_temp)
    assert Path(cache).is_relative_to(temp) if has_temp else cache is None
    assert list(temp.glob("*")) == []


def test_every_dependency_has_a_floor():
    assert [need.name for need in NEEDS if ">=" not in str(need.specifier)] == []


@pytest.mark.parametrize(
    ("system", "left_out"),
    [
        ({}, []),
        ({"python_version": "3.14"}, ["pybigtools"]),
        ({"sys_platform": "win32", "platform_machine": "AMD64"}, []),
        ({"sys_platform": "win32", "platform_machine": "ARM64"}, ["hictkpy"]),
        ({"platform_version": "Darwin Kernel Version 22.6.0: Wed Jul  5"}, ["hictkpy"]),
        ({"platform_version": "Darwin Kernel Version 23.1.0: Mon Oct  9"}, []),
    ],
)
def test_a_library_is_left_out_only_where_it_has_no_wheel(system, left_out):
    linux = {"python_version": "3.13", "sys_platform": "linux", "platform_version": "#1 SMP"}
    marked = [need for need in NEEDS if need.marker]
    assert [need.name for need in marked if not need.marker.evaluate(linux | system)] == left_out


def test_a_missing_library_gets_a_sentence(monkeypatch):
    monkeypatch.setitem(sys.modules, "hictkpy", None)
    with (
        pytest.raises(hic.HicError, match=r"Reading needs the library hictkpy.*pip install"),
        needing("hictkpy", "Reading"),
    ):
        import hictkpy  # noqa: F401


def test_a_bigwig_without_its_library_names_the_python_that_has_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    monkeypatch.delitem(sys.modules, "napari_hic.io.annotations.bigwig", raising=False)
    hic.export(hic.Track(hic.Bins("chr1", 0, 10, 5), np.ones(2)), tmp_path / "a.bw")
    with pytest.raises(hic.HicError, match=r"needs the library pybigtools.*under Python 3\.13"):
        hic.read_annotation(tmp_path / "a.bw")


def test_the_progress_bar_starts_no_process():
    script = (
        "import psutil, sys; from napari_hic.cli.terminal import watched\n"
        "sys.stderr.isatty = lambda: True\n"
        "with watched(bars=True): print(len(psutil.Process().children()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"


def test_the_reader_of_hic_files_leaves_no_thread_running():
    script = (
        "import psutil, numpy; count = psutil.Process().num_threads;"
        "before = count(); import napari_hic.io.maps.hictk; print(count() - before)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"
