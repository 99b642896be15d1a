"""Project: the maps, results and view that make up a piece of work."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from napari_hic.model.history import Result
from napari_hic.model.work.assembly import Assembly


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
    id
        What its results know it by. Without one, its name serves.
    replicates
        If the files are not cells but are added up, the ids of their own maps.
    """

    name: str
    paths: tuple[str, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    cells: tuple[str, ...] = ()
    fingerprints: tuple[Fingerprint, ...] = ()
    id: str = ""
    replicates: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Entry:
    """A result or a loaded annotation, under the name that the window gives it.

    Attributes
    ----------
    name, value
        The name that is shown, and the result itself.
    chrom
        The chromosome with which it is shown; empty for all of them.
    map
        The name of the map that it was computed from, if any.
    style
        How its layer or plot is drawn, as plain values.
    title
        What it is, such as "TopDom". The name follows from it, or else is the user's own.
    maps
        The ids of the maps that it was computed from.
    cell
        The single cell that it belongs to, if any.
    region
        What tells it from a like result on another part of its chromosome, or of other cells.
    assembly
        That of the map that it was computed from, or loaded with.
    normalization
        The settings under which it was computed.
    family
        What the results of one run share. The next such run takes the place of them all.
    edited
        Whether the user changed it by hand.
    """

    name: str
    value: Result
    chrom: str = ""
    map: str = ""
    style: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    title: str = ""
    maps: tuple[str, ...] = ()
    cell: str = ""
    region: str = ""
    assembly: Assembly | None = None
    normalization: Mapping[str, Any] = field(default_factory=dict)
    family: str = ""
    edited: bool = False

    @property
    def is_visible(self) -> bool:
        return bool(self.style.get("visible", True))

    def styled(self, **style: Any) -> "Entry":
        return replace(self, style={**self.style, **style})


@dataclass(frozen=True, eq=False)
class Project(Result):
    """All that the window holds: its maps, its results and its view.

    Attributes
    ----------
    maps
        The files of the open maps.
    entries
        An `Entry` for each result and each loaded annotation.
    view
        The place and the display, as plain values.
    closed
        The names, by id, of the maps that were closed while their results stayed.
    """

    maps: tuple[MapFiles, ...] = ()
    entries: tuple[Entry, ...] = ()
    view: Mapping[str, Any] = field(default_factory=dict)
    closed: Mapping[str, str] = field(default_factory=dict)
