"""Making entries, which know their maps: of new results, and of work that was saved without ids."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from napari_hic.model.contacts import ContactMap
from napari_hic.model.history import BinnedResult, Result
from napari_hic.model.work.assembly import Assembly
from napari_hic.model.work.identity import id_of, is_map, moved
from napari_hic.model.work.project import Entry, Project
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

_OF_ALL_CELLS = "all cells"


def entries_of(
    results: Mapping[str, Result], pieces: Sequence[Piece], *, family: str = "", **fields: Any
) -> list[Entry]:
    """The results of one run. Their family is named after the first, unless it is given."""
    place: dict[str, Any] = {"family": family or next(iter(results), "")}
    for first in pieces[:1]:
        place |= {
            "chrom": first.bins.chrom,
            "maps": tuple(piece.map.id for piece in pieces),
            "cell": first.own_cell,
            "assembly": first.map.assembly,
            "normalization": dict(first.normalization),
        }
    place |= fields
    others = [piece.own_cell for piece in pieces[1:] if piece.own_cell != pieces[0].own_cell]
    place["region"] = ", ".join(filter(None, (*others, place.get("region"))))
    filed = (Entry(title, value, title=title, **place) for title, value in results.items())
    return [part for entry in filed for part in _with_own_map(entry)]


def _with_own_map(entry: Entry) -> list[Entry]:
    """A map inside a result gets the entry's place, and the rest of the result lies on that map."""
    held = next(iter(entry.value.parts_of(ContactMap).values()), None)
    if held is not None and not entry.maps:
        whole = Assembly(((held.chrom, held.bins.end),))
        entry = replace(entry, chrom=held.chrom, assembly=entry.assembly or whole)
    if held is None or is_map(entry):
        return [entry]
    title = type(entry.value).__name__
    return [replace(entry, value=held), replace(entry, title=title, maps=(id_of(entry),))]


def loaded_entries(name: str, value: Result, onto: OpenMap | None) -> list[Entry]:
    """A track or a single saved result, which is taken to be of the genome that it fits."""
    assembly = None if onto is None else onto.assembly
    if isinstance(value, BinnedResult):
        own, extent = Assembly.of_bins(value.bins), onto and onto.extent(value.chrom)
        if not (onto and extent and value.bins.end <= extent.end and onto.shares_genome(own)):
            assembly = Assembly(((value.chrom, value.bins.end),))
    return _with_own_map(Entry(name, value, value.chrom, assembly=assembly))


def identified(project: Project, maps: Sequence[OpenMap]) -> list[Entry]:
    """A project's entries, all with ids. Format version 1 and programs know maps by name."""
    shown_first = sorted(maps, key=lambda one: one.id != project.view.get("map"))
    ids = {files.name: files.id or files.name for files in project.maps}
    assemblies = {one.id: one.assembly for one in maps}
    computed = {(entry.name, entry.chrom): entry for entry in project.entries if is_map(entry)}

    def with_ids(entry: Entry, within: tuple[Entry, ...] = ()) -> Entry:
        if entry.maps or entry.assembly is not None:
            return entry
        if not entry.map:
            here = (one for one in shown_first if one.shows(entry, entry.chrom, None))
            onto = None if is_map(entry) else next(here, None)
            loaded = loaded_entries(entry.name, entry.value, onto)[0]
            return replace(entry, chrom=entry.chrom or loaded.chrom, assembly=loaded.assembly)
        map_id = ids.get(entry.map, entry.map)
        assembly = assemblies.get(map_id)
        parent = computed.get((entry.map, entry.chrom)) or computed.get((entry.map, ""))
        if entry.map not in ids and parent is not None and parent not in (*within, entry):
            parent = with_ids(parent, (*within, entry))
            map_id, assembly = id_of(parent), parent.assembly
        if assembly is None and isinstance(entry.value, BinnedResult):
            assembly = Assembly.of_bins(entry.value.bins)
        return replace(entry, maps=(map_id,), assembly=assembly, **_from_version_1(entry))

    return _sums_marked(list(map(with_ids, project.entries)), {m.id for m in maps if m.cells})


def _sums_marked(entries: list[Entry], stacks: set[str]) -> list[Entry]:
    """What came from the sum of a stack is on show with each cell, but is not that cell's."""
    for at in range(len(entries)):
        old = entries[at]
        *earlier, _ = old.value.history.steps()
        is_of_sum = not old.cell and any(step.function == "composite" for step in earlier)
        if is_of_sum and stacks & {*old.maps} and old.title and _OF_ALL_CELLS not in old.region:
            region = ", ".join(filter(None, (_OF_ALL_CELLS, old.region)))
            entries[at] = new = replace(old, region=region)
            ids = id_of(old), id_of(new)
            entries = [moved(one, *ids) if one.chrom == old.chrom else one for one in entries]
    return entries


def _from_version_1(entry: Entry) -> dict[str, Any]:
    """What has fields now, and could then be told only from the name and the history."""
    cell, normalization = "", {}
    for step in entry.value.history.steps():
        cell = step.parameters.get("name" if step.function == "CellStack.cell" else "cell", cell)
        if step.function == "normalize":
            normalization = dict(step.parameters)
        elif step.function == "read" and "weights" in step.parameters:
            normalization = {"weights": step.parameters["weights"]}
    title = entry.name
    for label in (entry.map, cell, f"{entry.map}, {cell}"):
        title = title.removesuffix(f" ({label})")
    edited = entry.value.history.function == "edit_domains"
    family = "" if edited else title.removesuffix(" confidence")
    return {
        "title": title,
        "family": family,
        "cell": cell,
        "normalization": normalization,
        "edited": edited,
    }
