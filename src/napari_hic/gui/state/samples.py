"""The open maps as samples of conditions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from napari_hic.gui.state.on_show import can_compare
from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.opening_maps import sum_of
from napari_hic.model.errors import HicError
from napari_hic.model.names import numbers_in_order
from napari_hic.studies.conditions.naming import guessed_conditions, guessed_reference
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece
from napari_hic.studies.running.several_maps import on_same_bins

_EARLIER = "earlier "


class Samples:
    """A map's condition is guessed from the names until the user gives one. Maps go by id."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @property
    def conditions(self) -> dict[str, str]:
        """For each map of a bulk sample, in the order of their names. Empty if it is left out."""
        workspace = self._workspace
        ids = [one.id for one in workspace.files.values() if not (one.cells or one.replicates)]
        ids.sort(key=lambda one: numbers_in_order(workspace.names[one]))
        guessed = guessed_conditions([workspace.names[one] for one in ids])
        given = workspace.view.conditions
        return {one: given.get(one, guess) for one, guess in zip(ids, guessed, strict=True)}

    @property
    def groups(self) -> dict[str, list[str]]:
        """By condition, its maps. The reference comes first."""
        found: dict[str, list[str]] = {}
        for one, condition in self.conditions.items():
            found.setdefault(condition, []).append(one)
        found.pop("", None)
        wanted = self._workspace.view.reference
        reference = wanted if wanted in found else guessed_reference(found)
        return dict(sorted(found.items(), key=lambda group: group[0] != reference))

    def assign(self, map_id: str, condition: str) -> None:
        """The other maps keep theirs from now on, so that a later guess does not undo the edit."""
        condition, known = " ".join(condition.split()), self.conditions
        others = (name for one, name in known.items() if one != map_id)
        spelled = next((name for name in others if name.casefold() == condition.casefold()), None)
        self._workspace.show(conditions={**known, map_id: spelled or condition})

    def open_sheet(self, listed: Mapping[OpenMap, str]) -> None:
        """The maps of a sample sheet with their conditions. Other open maps are left out."""
        given = {opened.id: condition for opened, condition in listed.items()}
        self._workspace.open_beside(
            *listed,
            map=next(iter(given)),
            conditions=dict.fromkeys(self.conditions, "") | given,
            reference=guessed_reference(given.values()),
        )

    def to_compare(self) -> list[Piece]:
        """A piece of each sample on this chromosome."""
        if len(self.groups) < 2:
            raise HicError(
                "Open the maps of at least two conditions, and name each one's condition in the "
                "table of the Conditions tab."
            )
        return on_same_bins(self._pieces(), self._workspace.view.bin_size)

    def beside(self, shown: Piece) -> list[Piece]:
        """The samples that can be drawn side by side with a piece of the map on show.

        A map that is no sample, such as a smoothed one or a single cell, stands alone.
        """
        workspace, size = self._workspace, shown.bins.bin_size
        if not (self.conditions.get(shown.map.id) or shown.map.replicates):
            return [shown]
        fitting = {
            one.id
            for one in workspace.files.values()
            if one.serves(size)
            and (one is shown.map or can_compare(shown.map, one, shown.bins.chrom))
        }
        return on_same_bins([shown, *self._pieces(fitting)], size)[1:] or [shown]

    def sum_of(self, map_ids: Sequence[str], name: str) -> OpenMap:
        """The map that adds up some replicates, which need not be open yet."""
        files = self._workspace.files
        if whole := next((one for one, own in self._sums() if own == {*map_ids}), None):
            return whole
        if not (maps := [files[one] for one in map_ids if one in files]):
            raise HicError(f"The maps of {name} are no longer open.")
        if len(maps) < len(map_ids):
            name = f"{name} ({len(maps)} of {len(map_ids)} replicates)"
        summed = sum_of(maps, name) if maps[1:] else maps[0]
        return files.get(summed.id, summed)

    def rename_sums(self, groups: Mapping[str, Collection[str]]) -> None:
        """Leave a condition's name only on the sum of the maps that it has in ``groups``.

        Any other sum is closed or, if it has results, set aside.
        """
        workspace, named = self._workspace, {frozenset(own): name for name, own in groups.items()}
        for opened, own in self._sums():
            name = workspace.name_of(opened)
            if own not in named and not any(opened.id in e.maps for e in workspace.entries):
                workspace.close(opened)
            elif name != named.get(own) and not name.startswith(_EARLIER):
                workspace.rename_map(opened, _EARLIER + name)
        # Only now are the names free, since two sums may swap theirs.
        for opened, own in self._sums():
            if own in named:
                workspace.rename_map(opened, named[own])

    def _sums(self) -> list[tuple[OpenMap, frozenset[str]]]:
        """Those that are open, each with the ids of its replicates."""
        listed = ((one, one.files) for one in self._workspace.files.values())
        return [(one, frozenset(own.replicates)) for one, own in listed if own and own.replicates]

    def _pieces(self, among: Collection[str] | None = None) -> list[Piece]:
        workspace = self._workspace
        return [
            replace(workspace.piece(of=workspace.files[one]), condition=condition)
            for condition, own in self.groups.items()
            for one in own
            if among is None or one in among
        ]
