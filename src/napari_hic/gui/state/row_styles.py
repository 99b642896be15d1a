"""Changing how the rows under the map look. A style holds on all chromosomes of its result."""

from typing import Any

from napari_hic.gui.state.workspace import Workspace
from napari_hic.plots.tracks import TrackRow


def restyle_row(workspace: Workspace, row: TrackRow, **style: Any) -> None:
    """A style of None goes back to the usual one."""
    entry_id, title = row.key
    if (entry := workspace.find(entry_id)) is not None:
        rows = entry.style.get("rows", {})
        own = {
            name: value
            for name, value in (rows.get(title, {}) | style).items()
            if value is not None
        }
        workspace.restyle(entry, everywhere=True, rows={**rows, title: own})


def move_row(workspace: Workspace, at: int, step: int) -> None:
    rows = list(workspace.shown.scene.rows)
    rows.insert(at + step, rows.pop(at))
    with workspace.changed.paused(lambda first, _: first):
        for order, row in enumerate(rows):
            restyle_row(workspace, row, order=order)


def remove_row(workspace: Workspace, row: TrackRow) -> None:
    """A row that is only one part of a result is hidden, since the rest must stay."""
    entry = workspace.find(row.key[0])
    if entry is not None and entry.value is row.content:
        workspace.remove(entry)
    else:
        restyle_row(workspace, row, hidden=True)
