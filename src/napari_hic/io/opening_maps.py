"""Opening files, or holding a computed map, as the `OpenMap` that both front ends work on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from napari_hic.io.in_memory import MapSource
from napari_hic.io.projects.moved_files import map_files
from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.io.read import open_source
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.names import map_title, numbers_in_order
from napari_hic.model.region import list_names
from napari_hic.model.source import Source
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry, MapFiles
from napari_hic.studies.running.open_map import OpenMap


def open_map(paths: Sequence[str], options: Mapping[str, Any] | None = None) -> OpenMap:
    """One file's map, or several files as a stack of cells, with cell 2 before cell 10."""
    paths = sorted(paths, key=numbers_in_order)
    return map_of([open_source(path, **options or {}) for path in paths], options)


def map_of(
    sources: Sequence[Source],
    options: Mapping[str, Any] | None = None,
    *,
    name: str = "",
    cells: tuple[str, ...] = (),
) -> OpenMap:
    """The same files get the same id, so that a map that is opened again finds its results."""
    paths = [source.path for source in sources]
    files = map_files(name or map_title(paths), paths, options or sources[0].options)
    contents = [(one.size, one.digest) for one in files.fingerprints]
    digest = hashlib.sha256(ascii((files.paths, contents, sources[0].options)).encode())
    opened = _opened(replace(files, id=digest.hexdigest()[:16], cells=cells), sources)
    if unknown := [cell for cell in cells if cell not in opened.cells]:
        names = list_names(replace(opened, files=files).cells) or "no single cells"
        raise HicError(f"There is no cell '{unknown[0]}'; the file has {names}.")
    return opened


def sum_of(replicates: Sequence[OpenMap], name: str) -> OpenMap:
    """One map that adds up the files of several. The same maps give the same id."""
    own = [one.files for one in replicates if one.files]
    ids = tuple(files.id for files in own)
    summed = MapFiles(
        name,
        tuple(files.paths[0] for files in own),
        own[0].options,
        fingerprints=tuple(mark for files in own for mark in files.fingerprints),
        id="+".join(sorted(ids)),
        replicates=ids,
    )
    return _opened(summed, [one.source for one in replicates])


def reopen_map(files: MapFiles) -> OpenMap:
    sources = [open_source(path, **files.options) for path in files.paths]
    return _opened(replace(files, id=files.id or files.name), sources)


def computed_map(entry: Entry) -> OpenMap:
    assert isinstance(entry.value, ContactMap)
    return OpenMap(id_of(entry), (MapSource(entry.value),), entry=entry)


def _opened(files: MapFiles, sources: Sequence[Source]) -> OpenMap:
    if len({source.resolutions for source in sources}) > 1 and not files.replicates:
        raise HicError("The cells of a stack must all have the same bin sizes.")
    opened = OpenMap(files.id, tuple(map(SourceReference.to, sources)), files)
    _ = opened.cells, opened.assembly  # Cached now, off the GUI thread.
    return opened
