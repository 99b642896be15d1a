"""Edited domains, with undo. Edits go into an entry of their own, which no caller replaces."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.arrays import IntArray
from napari_hic.model.history import Result
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.plots.scene import Outlined
from napari_hic.studies.running.filing import entries_of
from napari_hic.tads.editing import edit_domains


class Edits:
    """What an edit replaced hangs on the edited domains, so it ends with them and their project."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._before: WeakKeyDictionary[Result, Entry] = WeakKeyDictionary()
        self._deleted: tuple[object, Entry] | None = None

    def note_deleted(self, entry: Entry) -> None:
        """napari deletes a layer unasked, and edits cannot be computed again."""
        if entry.edited:
            self._deleted = self._workspace.project, entry

    @property
    def _restorable(self) -> Entry | None:
        workspace = self._workspace
        if self._deleted is None or workspace.map is None:
            return None
        (project, entry), shown = self._deleted, workspace.shown
        belongs = workspace.map.shows(entry, shown.view.chrom, shown.cell)
        return entry if belongs and project is workspace.project else None

    @property
    def undoable(self) -> Entry | None:
        """Edits that were just deleted, or those in use, or else the last edited ones on show."""
        if self._restorable is not None:
            return self._restorable
        scene = self._workspace.shown.scene
        sets = [one.entry for one in (*scene.outlined, scene.domains) if one is not None]
        return next((entry for entry in reversed(sets) if entry.value in self._before), None)

    def apply(self, of: Outlined, intervals_bp: IntArray, *, amends: bool = False) -> None:
        """Give domains on show these intervals. One that ``amends`` is undone with the last."""
        workspace, entry, domains = self._workspace, of.entry, self._workspace.domains(of)
        assert domains is not None
        starts, ends = intervals_bp.T.tolist()
        edited = edit_domains(domains, starts=starts, ends=ends)
        if entry.edited:  # One step from the call, however many edits there have been.
            edited = edited.with_history(replace(edited.history, inputs=domains.history.inputs))
            own = replace(entry, value=edited)
        else:
            # A file's domains come from no map, but their edits lie on the chosen map's bins.
            on_map = entry if entry.maps else entries_of({"": edited}, [workspace.piece()])[0]
            title = workspace.free_title(on_map, f"{entry.title or entry.name}, edited")
            own = replace(on_map, value=edited, title=title, style={}, family="", edited=True)
            workspace.restyle(entry, visible=False)
        self._before[edited] = self._before.get(entry.value, entry) if amends else entry
        self._deleted = None
        workspace.put(own, domains=id_of(own))

    def undo(self) -> None:
        if (entry := self.undoable) is None:
            return
        if entry is self._restorable:
            self._deleted = None
            self._workspace.put(entry, domains=id_of(entry))
            return
        workspace, before = self._workspace, self._before[entry.value]
        if before.edited:
            workspace.put(replace(entry, value=before.value), domains=id_of(entry))
            return
        workspace.put(dropping=[entry], domains=id_of(before))
        if (original := workspace.find(id_of(before))) is not None:
            workspace.restyle(original, visible=True)
