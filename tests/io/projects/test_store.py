import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.io.projects import moved_files
from napari_hic.io.projects.moved_files import changed_paths, map_files, missing_paths, relocated
from napari_hic.io.projects.records import all_types, pack, unpack
from napari_hic.io.projects.store import is_saved_work
from napari_hic.io.safe_writing import replacing
from napari_hic.model.history import Result
from tests.every_result import assert_same, every_result

VERSION_1 = Path(__file__).parents[1] / "saved" / "version_1.hicproj"
BINS = hic.Bins("chr1", 0, 30, 10)
TRACK = hic.Track(BINS, np.array([1.0, np.nan, 3.0]))


@pytest.fixture
def saved(tmp_path):
    hic.save(TRACK, tmp_path / "track.hicproj")
    return tmp_path / "track.hicproj"


def project_of(path):
    counts = hic.read(path, region="chrA:0-2M", bin_size=100_000)
    return hic.Project((map_files("map", [path], {}),), (hic.Entry("counts", counts),))


def copy_of_sample(folder, name="map.mcool"):
    folder.mkdir(exist_ok=True)
    return Path(shutil.copyfile(hic.sample_path(), folder / name))


def change_records(path, change):
    with h5py.File(path, "r+") as file:
        records = json.loads(file["records"][()].tobytes())
        change(records)
        del file["records"]
        file["records"] = np.frombuffer(json.dumps(records).encode(), np.uint8)


def test_a_project_of_every_kind_of_result_comes_back_equal(tmp_path):
    entries = [hic.Entry(*named, "chrA", "map", {"on": True}) for named in every_result().items()]
    maps = (map_files("map", [hic.sample_path()], {}),)
    project = hic.Project(maps, tuple(entries), {"limits": [-np.inf, 0.1], "bin_size": None})
    hic.save(project, tmp_path / "all.hicproj")
    loaded = hic.load(tmp_path / "all.hicproj")
    assert_same(project, loaded)
    stored = {record["type"] for record in pack(project).records}
    assert all_types().keys() - stored == {"Result"}
    values = {entry.name: entry.value for entry in loaded.entries}
    assert values["landscape"].ensemble is values["ensemble"]
    assert_same(values["cells"][1], values["cell"], histories=False)


def test_every_kind_of_result_loads_in_a_process_that_has_imported_none(tmp_path):
    entries = tuple(hic.Entry(*named) for named in every_result().items())
    hic.save(hic.Project(entries=entries), path := tmp_path / "all.hicproj")
    script = "import sys, napari_hic as hic; print(len(hic.load(sys.argv[1]).entries))"
    assert int(subprocess.check_output([sys.executable, "-c", script, path])) == len(entries)


def test_the_file_of_version_1_opens():
    values = {entry.name: entry.value for entry in hic.load(VERSION_1).entries}
    edited = values["edited"].to_frame()
    assert edited[["start", "end"]].to_numpy().tolist() == [[0, 1_000_000], [1_200_000, 2_500_000]]
    assert [step.function for step in values["edited"].history.steps()] == [
        *("read", "normalize", "topdom", "edit_domains")
    ]
    balanced = values["balanced"]
    np.testing.assert_allclose(balanced.to_dense().sum(axis=1)[balanced.valid], 1, rtol=1e-4)
    assert values["ensemble"].partitions.shape == (12, 60)
    for value in values.values():
        assert "napari-hic" in hic.methods_text(value)
        assert "result = " in hic.replay_script(value)
        assert not hasattr(type(value), "summary") or value.summary
        assert not hasattr(value, "to_frame") or len(value.to_frame())


plain_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)


@given(plain_values)
def test_plain_values_survive_json(value):
    packed = pack([value])
    packed.records = json.loads(json.dumps(packed.records, allow_nan=False))
    assert repr(unpack(packed)) == repr([value])


WRITE_LARGE = """
import resource, signal, sys, numpy as np, napari_hic as hic
values = np.random.default_rng(0).random((400, 400))
contacts = hic.ContactMap.from_matrix(values + values.T, chrom="chr1", bin_size=10)
track = hic.Track(hic.Bins("chr1", 0, values.size, 1), values.ravel())
save, export = hic.save, hic.export
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
if sys.argv[1] == "kill":  # The kernel then ends the process at the byte that is too much.
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
for path in sys.argv[2:]:
    try:
        (save if path.endswith("proj") else export)(contacts if ".cool" in path else track, path)
    except hic.HicError as error:
        print(error)
"""
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")


def write_large(*words):
    command = [sys.executable, "-c", WRITE_LARGE, *words]
    return subprocess.run(command, capture_output=True, text=True)


@needs_posix
def test_being_killed_in_the_middle_of_a_save_loses_nothing(saved):
    assert write_large("kill", saved).returncode == -signal.SIGXFSZ
    assert [path.stat().st_size for path in saved.parent.glob(".*.part")] == [200_000]
    assert_same(hic.load(saved), TRACK)


@needs_posix
def test_a_full_disk_gets_a_sentence_and_leaves_the_earlier_file(tmp_path):
    paths = [tmp_path / f"x.{suffix}" for suffix in ("hicproj", "cool", "bw", "bedgraph")]
    for path in paths:
        path.write_text("earlier")
    ended = write_large("full", *paths)
    assert (ended.returncode, ended.stdout.count("could not be written")) == (0, 4), ended.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 4


def test_replacing_keeps_a_link_and_the_permissions(saved):
    saved.chmod(0o600)
    link = saved.with_name("link")
    link.symlink_to(saved)
    with replacing(link) as scratch:
        scratch.write_text("new")
    assert link.is_symlink()
    assert (saved.read_text(), saved.stat().st_mode & 0o777) == ("new", 0o600)


def test_bad_arguments_are_refused(tmp_path):
    @dataclass(frozen=True, eq=False)
    class Track(Result):
        pass

    for call, message in [
        (lambda: hic.save(TRACK, tmp_path), "is a folder"),
        (lambda: hic.save(TRACK, tmp_path / "no" / "x"), "no folder"),
        (lambda: hic.save("x.hicproj", TRACK), "needs a result"),
        (lambda: hic.save(Track(), tmp_path / "x"), "cannot be saved"),
        (lambda: hic.load(tmp_path / "x.hicproj"), "no file"),
        (lambda: hic.load(hic.sample_path()), "not a saved result"),
    ]:
        with pytest.raises(hic.HicError, match=message):
            call()
    assert list(tmp_path.iterdir()) == []


def test_saved_work_is_told_by_its_content(saved):
    assert is_saved_work(saved.rename(saved.with_suffix(".h5")))
    assert not is_saved_work(hic.sample_path())
    assert not is_saved_work(hic.sample_path("simulated_genes.bed"))


def test_a_newer_format_is_refused(saved):
    with h5py.File(saved, "r+") as file:
        file.attrs.update(format_version=2, written_by="9.1")
    with pytest.raises(hic.HicError, match=r"napari-hic 9\.1 in a newer format.*update"):
        hic.load(saved)


@pytest.mark.parametrize("name", ["print", "builtins.dict", "Monitor", "CoolerSource"])
def test_a_file_can_name_only_result_types(saved, name):
    change_records(saved, lambda records: records[-1].update(type=name, fields={}))
    with pytest.raises(hic.HicError, match="damaged"):
        hic.load(saved)


def test_a_file_cannot_point_into_another(saved):
    other = shutil.copy(saved, saved.with_name("other.h5"))
    with h5py.File(saved, "r+") as file:
        del file["arrays/0"]
        file["arrays/0"] = h5py.ExternalLink(other, "arrays/0")
    with pytest.raises(hic.HicError, match="damaged"):
        hic.load(saved)


def test_a_cut_file_is_called_damaged(saved):
    saved.write_bytes(saved.read_bytes()[:3000])
    with pytest.raises(hic.HicError, match="cut short"):
        hic.load(saved)


def test_a_moved_source_is_missed_and_found_with_its_neighbors(tmp_path):
    first, second = (copy_of_sample(tmp_path / "old", name) for name in ("a.mcool", "b.mcool"))
    inner = f"{second}::/resolutions/100000"
    project = project_of(first)
    project = hic.Project((*project.maps, map_files("b", [inner], {})), project.entries)
    (tmp_path / "old").rename(tmp_path / "new")
    assert (missing_paths(project), changed_paths(project)) == ([str(first), inner], [])
    found = relocated(project, inner, tmp_path / "new" / "b.mcool")
    assert (missing_paths(found), changed_paths(found)) == ([], [])
    assert found.maps[1].paths == (inner.replace("/old/", "/new/"),)
    assert found.entries[0].value.history.parameters["path"] == str(tmp_path / "new" / "a.mcool")


def test_a_project_that_moves_with_its_data_finds_them(tmp_path):
    hic.save(project_of(copy_of_sample(tmp_path / "old")), tmp_path / "old" / "p.hicproj")
    (tmp_path / "old").rename(tmp_path / "new")
    loaded = hic.load(tmp_path / "new" / "p.hicproj")
    assert loaded.maps[0].paths == (str(tmp_path / "new" / "map.mcool"),)


@pytest.mark.parametrize("large", [False, True])
def test_one_changed_byte_is_noticed_but_a_copy_is_no_change(tmp_path, monkeypatch, large):
    if large:
        monkeypatch.setattr(moved_files, "_MOST_BLOCKS", 2)
    path = copy_of_sample(tmp_path)
    os.utime(path, (1000, 1000))
    project = project_of(path)
    assert changed_paths(project) == []
    assert changed_paths(relocated(project, str(path), copy_of_sample(tmp_path, "copy"))) == []
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert changed_paths(project) == [str(path)]
