"""The workspace as a project, and which of its results have not been saved."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from weakref import WeakSet

from napari_hic.gui.state.view import View
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.annotation import Annotation
from napari_hic.model.history import Result
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Project
from napari_hic.studies.running.filing import identified, loaded_entries
from napari_hic.studies.running.open_map import OpenMap


class SavedWork:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._saved: WeakSet[Result] = WeakSet()

    def project(self) -> Project:
        workspace, names = self._workspace, self._workspace.names
        maps = [replace(m.files, name=names[m.id]) for m in workspace.files.values() if m.files]
        closed = {one: name for one, name in names.items() if one not in workspace.files}
        return Project(tuple(maps), tuple(workspace.entries), asdict(workspace.view), closed)

    def mark_saved(self, project: Project) -> None:
        self._saved.update(entry.value for entry in project.entries)

    def unsaved(self, *, only_edits: bool = False) -> list[str]:
        """The names of the results that would be lost. Tracks are still in their files."""
        entries = [e for e in self._workspace.entries if e.value not in self._saved]
        dear = [
            e for e in entries if e.edited or not (only_edits or isinstance(e.value, Annotation))
        ]
        return list(dict.fromkeys(entry.name for entry in dear))

    def add(self, name: str, loaded: Result) -> None:
        """A track or a single saved result joins the workspace."""
        workspace = self._workspace
        entries = loaded_entries(name, loaded, workspace.shown.home)
        self._saved.update(entry.value for entry in entries)
        can_go = workspace.map is None or workspace.map.extent(loaded.chrom) is not None
        workspace.add(*entries, **{"chrom": loaded.chrom} if loaded.chrom and can_go else {})

    def restore(
        self, project: Project, maps: Sequence[OpenMap], may_discard: Callable[[list[str]], bool]
    ) -> bool:
        """Put a project in place of the present one, unless the user would rather keep that."""
        if (unsaved := self.unsaved()) and not may_discard(unsaved):
            return False
        entries = identified(project, maps)
        names = {**{one.id or one.name: one.name for one in project.maps}, **project.closed}
        saved = {
            one.name: project.view[one.name] for one in fields(View) if one.name in project.view
        }
        ids = {entry.name: id_of(entry) for entry in entries}  # Format version 1 gives names.
        for wish in {"map", "compared_with", "domains"} & saved.keys():
            saved[wish] = saved[wish] if saved[wish] in names else ids.get(saved[wish], saved[wish])
        self.mark_saved(project)
        self._workspace.restore(maps, names, entries, View(**saved))
        return True
