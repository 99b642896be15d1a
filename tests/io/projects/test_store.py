import json
import shutil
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
from napari_hic.io.projects.moved_files import map_files
from napari_hic.io.projects.records import all_types, pack, unpack
from napari_hic.io.projects.store import FORMAT_VERSION, is_saved_work
from napari_hic.io.safe_writing import replacing
from napari_hic.model.history import Result
from napari_hic.model.loops import Loops
from napari_hic.model.work.assembly import Assembly
from tests.every_result import assert_same, every_result

SAVED = Path(__file__).parents[1] / "saved"
BINS = hic.Bins("chr1", 0, 30, 10)
TRACK = hic.Track(BINS, np.array([1.0, np.nan, 3.0]))


@pytest.fixture
def saved(tmp_path):
    hic.save(TRACK, tmp_path / "track.hicproj")
    return tmp_path / "track.hicproj"


def change_records(path, change):
    with h5py.File(path, "r+") as file:
        records = json.loads(file["records"][()].tobytes())
        change(records)
        del file["records"]
        file["records"] = np.frombuffer(json.dumps(records).encode(), np.uint8)


def test_a_project_of_every_kind_of_result_comes_back_equal(tmp_path):
    entries = [hic.Entry(*named, "chrA", "map", {"on": True}) for named in every_result().items()]
    entries.append(hic.Entry("loops", Loops(np.array(["chrA"]), np.array([[0, 10, 50, 60]]))))
    entries.append(hic.Entry("track", TRACK, assembly=Assembly((("chr1", 30),))))
    maps = (map_files("map", [hic.sample_path()], {}),)
    project = hic.Project(maps, tuple(entries), {"limits": [-np.inf, 0.1], "bin_size": None})
    hic.save(project, tmp_path / "all.hicproj")
    loaded = hic.load(tmp_path / "all.hicproj")
    assert_same(project, loaded)
    stored = {record["type"] for record in pack(project).records}
    assert all_types().keys() - stored <= {"Result", "BinnedResult", "Average"}
    values = {entry.name: entry.value for entry in loaded.entries}
    assert values["landscape"].ensemble is values["ensemble"]
    assert_same(values["cells"][1], values["cell"], histories=False)


def test_every_kind_of_result_loads_in_a_process_that_has_imported_none(tmp_path):
    entries = tuple(hic.Entry(*named) for named in every_result().items())
    hic.save(hic.Project(entries=entries), path := tmp_path / "all.hicproj")
    script = "import sys, napari_hic as hic; print(len(hic.load(sys.argv[1]).entries))"
    assert int(subprocess.check_output([sys.executable, "-c", script, path])) == len(entries)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_the_file_of_each_version_opens(version):
    saved = hic.load(SAVED / f"version_{version}.hicproj")
    values = {entry.name: entry.value for entry in saved.entries}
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
        assert value.summary
        # A stack's table counts the contacts in its file, which has not been found again here.
        assert not value.has_table or isinstance(value, hic.CellStack) or len(value.to_frame())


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
        file.attrs.update(format_version=3, written_by="9.1")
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
