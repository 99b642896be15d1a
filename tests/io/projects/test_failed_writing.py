"""A save or an export that runs out of disk or memory, or is interrupted, loses nothing."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io import hdf5_writing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")

SUFFIXES = ("hicproj", "cool", "bw", "bedgraph", "tsv")
WORK = """
import resource, signal, sys, numpy as np, psutil, napari_hic as hic
from pathlib import Path
from resource import RLIMIT_AS, RLIMIT_CORE, RLIMIT_FSIZE, RLIM_INFINITY, setrlimit
from scipy import sparse

def work(size, bins):
    rng = np.random.default_rng(0)
    upper = sparse.csr_array(np.triu(rng.random((size, size))))
    contacts = hic.ContactMap.from_upper(hic.Bins("chr1", 0, size, 1), upper)
    return contacts, hic.Track(hic.Bins("chr1", 0, bins, 1), rng.random(bins))

def write(path, contacts, track, limit, amount):
    function = hic.save if path.endswith("proj") else hic.export
    setrlimit(limit, (amount(), RLIM_INFINITY))
    try:
        function(contacts if path.endswith(("cool", "proj")) else track, path)
        said = "written"
    except hic.HicError as error:
        said = error
    setrlimit(limit, (RLIM_INFINITY, RLIM_INFINITY))
    print(said, flush=True)

setrlimit(RLIMIT_CORE, (0, 0))
"""
FULL_DISK = """
contacts, track = work(400, 50_000)
for path in sys.argv[1:]:
    for size in (0, 3000, 200_000):
        write(path, contacts, track, RLIMIT_FSIZE, lambda: size)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # The process now ends at the byte that is too much.
write(sys.argv[1], contacts, track, RLIMIT_FSIZE, lambda: 200_000)
"""
LITTLE_MEMORY = """
contacts, track = work(2200, 1_000_000)
for path in sys.argv[1:]:
    for megabytes in (0, 5, 17, 19, 24) if not path.endswith("graph") else (0, 5, 17):
        used = lambda: psutil.Process().memory_info().vms + megabytes * 2**20
        write(path, contacts, track, RLIMIT_AS, used)
hic.save(contacts, "after")
assert (hic.load("after").upper != contacts.upper).nnz == 0
"""


def run(script, folder):
    paths = [folder / f"x.{suffix}" for suffix in SUFFIXES]
    for path in paths:
        path.write_text("earlier")
    command = [sys.executable, "-c", WORK + script, *paths]
    return paths, subprocess.run(command, capture_output=True, text=True, cwd=folder)


def test_a_full_disk_gets_a_sentence_and_even_a_kill_leaves_the_earlier_file(tmp_path):
    paths, ended = run(FULL_DISK, tmp_path)
    assert (ended.returncode, ended.stderr) == (-signal.SIGXFSZ, "")
    assert ended.stdout.count("could not be written (File too large)") == 3 * len(paths)
    assert [path.read_text() for path in paths] == ["earlier"] * len(paths)
    assert [path.stat().st_size for path in tmp_path.glob(".*.part")] == [200_000]


def test_little_memory_gets_a_sentence_and_the_work_can_be_saved_afterward(tmp_path):
    paths, ended = run(LITTLE_MEMORY, tmp_path)
    assert (ended.returncode, ended.stderr) == (0, "")
    said = ended.stdout.splitlines()
    assert all(line == "written" or "too little memory" in line for line in said)
    assert all(f"{path.name} could not be written" in ended.stdout for path in paths)
    assert said[4] == "written"  # Saving takes less memory than the map has.
    assert list(tmp_path.glob(".*.part")) == []


def test_ctrl_c_inside_the_library_stops_the_save_cleanly(tmp_path, monkeypatch):
    write = hdf5_writing._ForgivingFile.write
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.

    def interrupted(file, data):
        signal.raise_signal(signal.SIGINT)
        return write(file, data)

    monkeypatch.setattr(hdf5_writing._ForgivingFile, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        hic.save(hic.Track(hic.Bins("chr1", 0, 10**6, 1), np.ones(10**6)), tmp_path / "x")
    assert list(tmp_path.iterdir()) == []
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_what_the_disk_did_not_take_is_still_read_back(tmp_path):
    with hdf5_writing._ForgivingFile(tmp_path / "x") as file:
        file.write(b"abcd")
        file.failure = OSError()
        file.seek(2)
        file.write(b"XYZ")
        file.seek(1)
        file.readinto(found := bytearray(4))
    assert (found, (tmp_path / "x").read_bytes()) == (b"bXYZ", b"abcd")
