"""The ids of maps and results, and the names on show that follow from them.

A file's map has an id that lasts while it is renamed, closed and opened again. What is computed
from a map has the id of that map, and then its own title on a new line.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from napari_hic.model.contacts import ContactMap
from napari_hic.model.names import unused_name
from napari_hic.model.work.project import Entry

_STEP, _AND, _FIXED = "\n", "\t", "="


def id_of(entry: Entry) -> str:
    """What a result shares with its like on other chromosomes and cells, and with no other."""
    own = " ".join(filter(None, (entry.title, entry.region))) or _FIXED + entry.name
    return _STEP.join(filter(None, (_AND.join(entry.maps), own)))


def key_of(entry: Entry) -> tuple[str, str, str]:
    """A result takes the place of the one that has its key."""
    return id_of(entry), entry.chrom, entry.cell


def ancestry(map_id: str) -> list[str]:
    """A map's id, and then those of the maps that it was computed from, nearest first."""
    steps = map_id.split(_STEP)
    return [_STEP.join(steps[:count]) for count in range(len(steps), 0, -1)]


def root_of(map_id: str) -> str:
    """The id of the file's map, or the simulated one, from which all began."""
    return ancestry(map_id)[-1].partition(_AND)[0]


def is_map(entry: Entry) -> bool:
    return isinstance(entry.value, ContactMap)


def moved_id(own: str, old: str, new: str) -> str:
    """An id after the change of its own, or of a map's that it was computed from."""
    return new + own[len(old) :] if old in ancestry(own) else own


def moved(entry: Entry, old: str, new: str) -> Entry:
    """An entry that follows the change of a map's id."""
    maps = tuple(moved_id(one, old, new) for one in entry.maps)
    return entry if maps == entry.maps else replace(entry, maps=maps)


def samples_in(entries: Iterable[Entry], files: Iterable[str]) -> set[str]:
    """The ids of the maps that were not computed from another, whether or not they are open."""
    entries = list(entries)
    simulated = (id_of(entry) for entry in entries if is_map(entry) and not entry.maps)
    return {*files, *simulated, *(root_of(one) for entry in entries for one in entry.maps)}


def _label(entry: Entry, names: Mapping[str, str], *, several: bool) -> list[str]:
    """The words that tell a result from others with its title on its chromosome."""
    several |= len(entry.maps) > 1
    words = [word for one in entry.maps for word in _words(one, names, several=several)]
    words = [f"{len(entry.maps)} maps"] if len(entry.maps) > 2 else words
    return [*words, *filter(None, (entry.cell, entry.region))]


def named(entries: Sequence[Entry], names: Mapping[str, str]) -> list[Entry]:
    """The entries under their names on show. ``names`` has those of the files' maps by their ids.

    A name leaves the file's map out only while there is no other that it could be taken for.
    """
    several = len(samples_in(entries, names)) > 1
    given = {(map_id, ""): name for map_id, name in names.items()}
    taken = set(given.values())
    # The names that users chose come first, so that they stay as they are.
    for entry in sorted(entries, key=lambda entry: bool(entry.title)):
        if (owner := (id_of(entry), entry.cell)) not in given:
            label = ", ".join(_label(entry, names, several=several))
            name = entry.title + f" ({label})" * bool(label) if entry.title else entry.name
            given[owner] = name if name not in taken else unused_name(name, taken)
            taken.add(given[owner])

    def renamed(entry: Entry) -> Entry:
        name, first = given[id_of(entry), entry.cell], next(iter(entry.maps), "")
        of = given.get((first, entry.cell)) or given.get((first, ""))
        of = of or ", ".join(_words(first, names, several=several))
        return entry if (name, of) == (entry.name, entry.map) else replace(entry, name=name, map=of)

    return list(map(renamed, entries))


def _words(map_id: str, names: Mapping[str, str], *, several: bool) -> list[str]:
    root, *titles = map_id.split(_STEP)
    words = [*reversed(titles), *[names.get(root, root)] * several]
    return [word.removeprefix(_FIXED) for word in words if word]
