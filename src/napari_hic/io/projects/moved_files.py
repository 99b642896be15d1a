"""The files that a project refers to: noticing that they moved or changed, and finding them."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from napari_hic.io.files import reading
from napari_hic.io.projects.records import pack, unpack
from napari_hic.model.paths import split_path
from napari_hic.model.project import Fingerprint, MapFiles, Project

_BLOCK_BYTES = 2**18
_MOST_BLOCKS = 64


def map_files(
    name: str, paths: Sequence[str | os.PathLike[str]], options: Mapping[str, Any]
) -> MapFiles:
    """A reference to these files as they are now, which holds in any working folder."""
    absolute = tuple(_absolute(path) for path in paths)
    if options.get("bin_table"):
        options = {**options, "bin_table": _absolute(options["bin_table"])}
    return MapFiles(name, absolute, dict(options), fingerprints=tuple(map(fingerprint, absolute)))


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
    """The paths of the project's maps whose files differ from when they were opened."""
    missing = set(missing_paths(project))
    return [
        path
        for files in project.maps
        for path, saved in zip(files.paths, files.fingerprints, strict=False)
        if path not in missing and _differs(path, saved)
    ]


def relocated(project: Project, old: str, new: str | os.PathLike[str]) -> Project:
    """The project with the file ``old`` at ``new``, and with others that moved along with it."""
    found = _absolute(new)
    project = _renamed(project, {old: found if _inner(found) else found + _inner(old)})
    return moved_along(project, _file(old).parent, _file(found).parent)


def moved_along(project: Project, old_folder: Path, new_folder: Path) -> Project:
    """Look for missing files where they would be had they moved as the folder did."""
    steps = (step for entry in project.entries for step in entry.value.history.steps())
    paths = {step.parameters.get("path") for step in steps}
    for files in project.maps:
        paths |= {*files.paths, files.options.get("bin_table")}
    moved = {
        path: os.path.normpath(new_folder / os.path.relpath(_file(path), old_folder)) + _inner(path)
        for path in paths
        if isinstance(path, str) and not _exists(path) and _file(path).anchor == old_folder.anchor
    }
    return _renamed(project, {old: new for old, new in moved.items() if _exists(new)})


def _exists(path: str) -> bool:
    # Path.is_file raises for a colleague's folder that we may not enter.
    return os.path.isfile(_file(path))  # noqa: PTH113


def _differs(path: str, saved: Fingerprint) -> bool:
    now = fingerprint(path)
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
