"""Project: the maps, results and view that make up a piece of work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from napari_hic.model.history import Result


@dataclass(frozen=True)
class Fingerprint:
    """What tells whether a file has changed.

    Attributes
    ----------
    modified_ns, place
        When the file was last changed and where it lay, if it is too large for ``digest`` to
        cover every byte.
    """

    size: int
    digest: str
    modified_ns: int = 0
    place: str = ""


@dataclass(frozen=True)
class MapFiles:
    """A map that stays in its file, or a stack of single cells in several.

    Attributes
    ----------
    options
        What `open_source` needs beside a path.
    cells
        The cells that are shown, where some were filtered out.
    fingerprints
        One for each path, from when it was opened.
    """

    name: str
    paths: tuple[str, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    cells: tuple[str, ...] = ()
    fingerprints: tuple[Fingerprint, ...] = ()


@dataclass(frozen=True, eq=False)
class Entry:
    """A result or a loaded annotation, under the name that the window gives it.

    Attributes
    ----------
    chrom
        The chromosome with which it is shown; empty for all of them.
    map
        The name of the map that it was computed from, if any.
    style
        How its layer or plot is drawn, as plain values.
    """

    name: str
    value: Result
    chrom: str = ""
    map: str = ""
    style: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Project(Result):
    """All that the window holds. ``view`` has the place and the display, as plain values."""

    maps: tuple[MapFiles, ...] = ()
    entries: tuple[Entry, ...] = ()
    view: Mapping[str, Any] = field(default_factory=dict)
