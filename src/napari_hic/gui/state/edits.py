"""Edited domains, with undo. Edits go into an entry of their own, which no caller replaces."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.arrays import IntArray
from napari_hic.model.history import Result
from napari_hic.model.project import Entry
from napari_hic.model.work.identity import id_of
from napari_hic.plots.scene import Outlined
from napari_hic.studies.running.filing import entries_of
from napari_hic.tads.editing import edit_domains


class Edits:
    """What an edit replaced hangs on the edited domains, so it ends with them and their project."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._before: WeakKeyDictionary[Result, Entry] = WeakKeyDictionary()

    @property
    def can_undo(self) -> bool:
        in_use = self._workspace.shown.scene.domains
        return in_use is not None and in_use.entry.value in self._before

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
        workspace.put(own, domains=id_of(own))

    def undo(self) -> None:
        """Take back the last edit of the domains in use."""
        workspace, in_use = self._workspace, self._workspace.shown.scene.domains
        if in_use is None or (before := self._before.get(in_use.entry.value)) is None:
            return
        if before.edited:
            workspace.put(replace(in_use.entry, value=before.value))
            return
        workspace.put(dropping=[in_use.entry], domains=id_of(before))
        if (original := workspace.find(id_of(before))) is not None:
            workspace.restyle(original, visible=True)
