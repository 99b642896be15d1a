"""The files that a project refers to: noticing that they moved or changed, and finding them."""

import hashlib
import ntpath
import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from napari_hic.io.files import reading
from napari_hic.io.projects.companion_files import companion_files
from napari_hic.io.projects.records import pack, unpack
from napari_hic.model.paths import split_path
from napari_hic.model.work.project import Fingerprint, MapFiles, Project

PATH_SETTINGS = ("path", "paths", "bin_table")
"""The settings in a history that name files."""

_BLOCK_BYTES = 2**18
_MOST_BLOCKS = 64


def map_files(
    name: str, paths: Sequence[str | os.PathLike[str]], options: Mapping[str, Any]
) -> MapFiles:
    """A reference to these files as they are now, which holds in any working folder."""
    absolute = tuple(_absolute(path) for path in paths)
    if options.get("bin_table"):
        options = {**options, "bin_table": _absolute(options["bin_table"])}
    files = MapFiles(name, absolute, dict(options))
    return replace(files, fingerprints=fingerprints_of(files))


def fingerprints_of(files: MapFiles) -> tuple[Fingerprint, ...]:
    """As the files are now: one for each path, and then those of the files read with them."""
    beside = (_companion_fingerprint(role, file) for role, file in _companions(files))
    return (*map(fingerprint, files.paths), *beside)


def input_paths(files: MapFiles) -> list[Path]:
    """Every file that reading the map may touch."""
    beside = (file for _, file in _companions(files))
    return list(dict.fromkeys([*map(_file, files.paths), *beside]))


def fingerprint(path: str) -> Fingerprint:
    """A file of up to 16 MB is read whole; of a larger one, that much in evenly spaced blocks."""
    file, digest = _file(path), hashlib.sha256()
    with reading(file, ValueError), file.open("rb") as opened:
        status = file.stat()
        blocks = -(-status.st_size // _BLOCK_BYTES)
        taken = min(blocks, _MOST_BLOCKS)
        for index in range(taken):
            opened.seek(index * (blocks - 1) // max(taken - 1, 1) * _BLOCK_BYTES)
            digest.update(opened.read(_BLOCK_BYTES))
    if taken == blocks:
        return Fingerprint(status.st_size, digest.hexdigest())
    # An edit between the blocks shows only in the time of the last change.
    return Fingerprint(status.st_size, digest.hexdigest(), status.st_mtime_ns, file.as_uri())


def missing_paths(project: Project) -> list[str]:
    """The paths of the project's maps at which there is no file."""
    paths = dict.fromkeys(path for files in project.maps for path in files.paths)
    return [path for path in paths if not _exists(path)]


def changed_paths(project: Project) -> list[str]:
    """The project's maps, and the files read with them, that differ from when they were opened."""
    changed = []
    for files in project.maps:
        for path, saved in zip(files.paths, files.fingerprints, strict=False):
            if _exists(path) and _differs(fingerprint(path), saved):
                changed.append(path)
        # A file that was not there then, or that an old project did not note, has not changed.
        noted = files.fingerprints[len(files.paths) :]
        for role, file in _companions(files) if noted else ():
            now = _companion_fingerprint(role, file)
            like = [saved for saved in noted if saved.digest.startswith(f"{role}:")]
            if like and all(_differs(now, saved) for saved in like):
                changed.append(str(file))
    return changed


def relocated(project: Project, old: str, new: str | os.PathLike[str]) -> Project:
    """The project with the file ``old`` at ``new``, and with others that moved along with it."""
    found = _absolute(new)
    project = _renamed(project, {old: found if _inner(found) else found + _inner(old)})
    return moved_along(project, pure_path(old).parent, _file(found).parent)


def moved_along(project: Project, old_folder: PurePath, new_folder: Path) -> Project:
    """Look for missing files where they would be had they moved as the folder did."""
    steps = (step for entry in project.entries for step in entry.value.history.steps())
    settings = [step.parameters for step in steps]
    settings += [{**files.options, "paths": files.paths} for files in project.maps]
    named = (own.get(name) for own in settings for name in PATH_SETTINGS)
    paths = {
        one for value in named for one in (value if isinstance(value, list | tuple) else [value])
    }
    moved = {
        path: moved_path(path, old_folder, new_folder)
        for path in paths
        if isinstance(path, str) and not _exists(path)
    }
    return _renamed(project, {old: new for old, new in moved.items() if _exists(new)})


def moved_path(path: str, old_folder: PurePath, new_folder: PurePath) -> str:
    """Where a file is if it moved with its folder, from this system or another."""
    file = pure_path(path)
    if file.anchor.lower() != old_folder.anchor.lower():
        return path
    old, new = (
        ntpath if isinstance(one, PureWindowsPath) else posixpath for one in (file, new_folder)
    )
    steps = old.relpath(str(file), str(old_folder)).split(old.sep)
    return str(new.normpath(new_folder.joinpath(*steps))) + _inner(path)


def pure_path(path: str) -> PurePath:
    """The file that a saved path names, by the rules of the system that it was saved on."""
    file = split_path(path)[0]
    return PureWindowsPath(file) if PureWindowsPath(file).drive else PurePosixPath(file)


def _companions(files: MapFiles) -> list[tuple[str, Path]]:
    table = files.options.get("bin_table")
    table = Path(table).expanduser() if table else None
    found = (companion_files(_file(path), table) for path in files.paths if _exists(path))
    return list(dict.fromkeys(pair for own in found for pair in own))


def _companion_fingerprint(role: str, file: Path) -> Fingerprint:
    own = fingerprint(str(file.absolute()))
    return replace(own, digest=f"{role}:{own.digest}")


def _exists(path: str) -> bool:
    # Path.is_file raises for a colleague's folder that we may not enter.
    return os.path.isfile(_file(path))  # noqa: PTH113


def _differs(now: Fingerprint, saved: Fingerprint) -> bool:
    # A copy elsewhere has its own time.
    touched = now.place == saved.place and now.modified_ns != saved.modified_ns
    return touched or (now.size, now.digest) != (saved.size, saved.digest)


def _renamed(project: Project, paths: Mapping[str, str]) -> Project:
    """The histories change too, so that replayed scripts find the files."""
    renamed: Project = unpack(pack(project), paths) if paths else project
    return renamed


def _absolute(path: str | os.PathLike[str]) -> str:
    return str(_file(os.fspath(path)).expanduser().absolute()) + _inner(os.fspath(path))


def _file(path: str) -> Path:
    return Path(split_path(path)[0])


def _inner(path: str) -> str:
    """The ending, such as ``::/resolutions/1000``, that names a map inside a file."""
    return path.removeprefix(split_path(path)[0])
