import json
import os
import shutil
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath

import h5py
import pytest

import napari_hic as hic
from napari_hic.io.projects import moved_files
from napari_hic.io.projects.moved_files import (
    changed_paths,
    fingerprints_of,
    input_paths,
    map_files,
    missing_paths,
    moved_path,
    relocated,
)
from napari_hic.io.projects.records import pack, unpack


def project_of(path):
    counts = hic.read(path, region="chrA:0-2M", bin_size=100_000)
    return hic.Project((map_files("map", [path], {}),), (hic.Entry("counts", counts),))


def copy_of_sample(folder, name="map.mcool"):
    folder.mkdir(exist_ok=True)
    return Path(shutil.copyfile(hic.sample_path(), folder / name))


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


@pytest.mark.parametrize("top", ["C:\\Users\\ana", "\\\\server\\lab"])
def test_a_project_from_windows_finds_its_maps(tmp_path, top):
    path, there = copy_of_sample(tmp_path / "maps"), f"{top}\\maps\\map.mcool"
    project = unpack(pack(project_of(path)), {str(path): there})
    (tmp_path / "work").mkdir()
    hic.save(project, saved := tmp_path / "work" / "p.hicproj")
    assert "read from map.mcool in" in hic.methods_text(project.entries[0].value)
    assert missing_paths(relocated(project, there, path)) == []
    with h5py.File(saved, "r+") as file:
        file.attrs["folder"] = json.dumps(f"{top.lower()}\\work")
    loaded = hic.load(saved)
    assert (loaded.maps[0].paths, changed_paths(loaded)) == ((str(path),), [])
    assert loaded.entries[0].value.history.parameters["path"] == str(path)


def test_a_path_from_linux_is_looked_for_on_windows():
    folders = PurePosixPath("/home/ana/work"), PureWindowsPath("D:\\lab\\work")
    assert moved_path("/home/ana/maps/a.mcool::/x/1", *folders) == "D:\\lab\\maps\\a.mcool::/x/1"
    assert moved_path("E:\\a.cool", *folders) == "E:\\a.cool"


def test_a_stack_that_moved_is_replayed_from_its_new_place(tmp_path):
    cells = hic.open_cells(copy_of_sample(tmp_path / "old"), region="chrA", bin_size=500_000)
    project = hic.Project(project_of(hic.sample_path()).maps, (hic.Entry("cells", cells),))
    hic.save(project, tmp_path / "old" / "p.hicproj")
    (tmp_path / "old").rename(tmp_path / "new")
    assert hic.load(tmp_path / "new" / "p.hicproj").entries[0].value[0].upper.sum() > 0


RAO = {
    "chr1_10kb.RAWobserved": "0\t0\t4\n0\t10000\t2\n10000\t20000\t3\n",
    "chr1_10kb.KRnorm": "1\n2\n1\n",
}
BINS = "".join(f"chr1\t{10 * n}\t{10 * n + 10}\t{n + 1}\n" for n in range(3))
NUMBERED = "1\t1\t4\n1\t2\t2\n2\t3\t3\n"


@pytest.mark.parametrize(
    ("texts", "named"),
    [
        (RAO, False),
        ({"a.matrix": NUMBERED, "a_abs.bed": BINS}, False),
        ({"a.matrix": NUMBERED, "bins.txt": BINS}, True),
    ],
)
def test_a_file_that_is_read_with_the_map_counts_as_part_of_it(tmp_path, texts, named):
    matrix, beside = paths = [tmp_path / name for name in texts]
    for path in paths:
        path.write_text(texts[path.name])
    files = map_files("map", [matrix], {"bin_table": beside} if named else {})
    source = hic.open_source(matrix, **files.options)
    assert source.options.get("bin_table") == str(beside) or source.weight_names(10_000) == ("KR",)
    assert (input_paths(files), fingerprints_of(files)) == (paths, files.fingerprints)
    (tmp_path / "chr1_10kb.VCnorm").write_text("1\n1\n1\n")
    assert changed_paths(hic.Project((files,))) == []
    before = fingerprints_of(files)
    beside.write_text(texts[beside.name].replace("1", "3"))
    assert fingerprints_of(files) != before
    assert changed_paths(hic.Project((files,))) == [str(beside)]
    as_first_saved = replace(files, fingerprints=files.fingerprints[:1])
    assert changed_paths(hic.Project((as_first_saved,))) == []
