"""Several projects as one, such as those of the commands ``tads`` and ``loops``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from napari_hic.model.names import unused_name
from napari_hic.model.work.identity import ancestry, id_of, key_of, moved, moved_id
from napari_hic.model.work.project import Entry, MapFiles, Project
from napari_hic.studies.running.filing import identified


def joined(projects: Sequence[Project]) -> Project:
    """The maps and results of all, with the view of the first. A map that they share is one."""
    return reduce(_with_another, projects)


def _with_another(first: Project, second: Project) -> Project:
    maps, closed = [replace(one, id=one.id or one.name) for one in first.maps], dict(first.closed)
    new_ids: dict[str, str] = {}
    # A sum of replicates comes last, since it holds their ids.
    for files in sorted(second.maps, key=lambda one: bool(one.replicates)):
        old = files.id or files.name
        if (same := next((one for one in maps if _is_same(one, files)), None)) is None:
            same = replace(
                files,
                id=unused_name(old, {*closed, *(one.id for one in maps)}),
                name=unused_name(files.name, {*closed.values(), *(one.name for one in maps)}),
                replicates=tuple(new_ids.get(one, one) for one in files.replicates),
            )
            maps.append(same)
        new_ids[old] = same.id
    for old, name in second.closed.items():
        new_ids[old] = unused_name(old, {*closed, *(one.id for one in maps)})
        closed[new_ids[old]] = unused_name(name, {*closed.values(), *(one.name for one in maps)})

    def new_id(own: str) -> str:
        root = ancestry(own)[-1]
        return moved_id(own, root, new_ids.get(root, root))

    kept = identified(first, ())
    added = [replace(one, maps=tuple(map(new_id, one.maps))) for one in identified(second, ())]
    view = dict(first.view)
    if view.get("bin_size") != second.view.get("bin_size"):
        view.pop("bin_size", None)  # Or loops would next be called in the bins of the TADs.
    if conditions := second.view.get("conditions"):
        theirs = {new_id(one): condition for one, condition in conditions.items()}
        view["conditions"] = theirs | dict(view.get("conditions", {}))
        view["reference"] = view.get("reference") or second.view.get("reference", "")
    return Project(tuple(maps), (*kept, *_told_apart(added, kept)), view, closed)


def _is_same(one: MapFiles, other: MapFiles) -> bool:
    """Names aside. If a file changed between two runs, each run keeps its own map."""
    unnamed = (replace(files, name="", id="", replicates=()) for files in (one, other))
    return next(unnamed) == next(unnamed)


def _told_apart(added: list[Entry], kept: Sequence[Entry]) -> list[Entry]:
    """A second "TopDom" of one map and chromosome becomes "TopDom 2"."""
    keys = set(map(key_of, kept))
    while clashing := [entry for entry in added if key_of(entry) in keys]:
        # A computed map is first, and takes along what was computed from it.
        entry = min(clashing, key=lambda one: len(ancestry(id_of(one))))
        taken = {one.title or one.name for one in (*kept, *added)}
        name = unused_name(entry.title or entry.name, taken)
        free = replace(entry, name=name, title=entry.title and name)
        added = [
            replace(one, name=name, title=free.title, family="")
            if id_of(one) == id_of(entry)
            else moved(one, id_of(entry), id_of(free))
            for one in added
        ]
    return added
