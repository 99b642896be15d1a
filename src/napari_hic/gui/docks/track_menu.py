"""The right-click menu of a row under the map."""

from collections.abc import Callable, Sequence
from functools import partial

from qtpy.QtGui import QColor, QIcon, QPixmap
from qtpy.QtWidgets import QMenu, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.state.row_styles import move_row, remove_row, restyle_row
from napari_hic.gui.widgets import dialogs
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.track import Track
from napari_hic.plots.tracks import TrackRow

_COLORS = {
    "Blue": "#3b7dd8",
    "Red": "#d6453d",
    "Green": "#2e9e5b",
    "Orange": "#e8892b",
    "Purple": "#8e5bc7",
    "Teal": "#1fa3a3",
    "Gray": "#7d8590",
}
_HEIGHTS = {"Low": 0.6, "Usual": 1, "Tall": 1.6, "Very tall": 2.5}


def track_menu(session: Session, rows: Sequence[TrackRow], at: int, parent: QWidget) -> QMenu:
    workspace, row, menu = session.workspace, rows[at], QMenu(parent)
    restyle = partial(restyle_row, workspace, row)

    def add(to: QMenu, text: str, action: Callable[[], object], *, enabled: bool = True) -> None:
        added = to.addAction(text)
        added.triggered.connect(lambda *_: session.guarded(action)())
        added.setEnabled(enabled)

    def rename() -> None:
        if answers := dialogs.ask_texts(parent, "Rename the track", {"Name": row.name}):
            restyle(label=answers[0].strip() or None)

    def recolor() -> None:
        if color := dialogs.ask_color(parent, row.color):
            restyle(color=color)

    def set_range() -> None:
        shown = map("{:g}".format, row.limits) if row.limits else ("", "")
        fields = dict(zip(("Lowest value", "Highest value"), shown, strict=True))
        if answers := dialogs.ask_texts(parent, "Range of the track", fields):
            restyle(limits=_limits(*answers))

    content = row.content
    is_signal = isinstance(content, Annotation) and content.kind in ("signal", "peaks")
    has_axis = is_signal or isinstance(content, Track)
    add(menu, "Rename…", rename)
    colors, heights = menu.addMenu("Color"), menu.addMenu("Height")
    for name, color in _COLORS.items():
        add(colors, name, partial(restyle, color=color))
        (swatch := QPixmap(12, 12)).fill(QColor(color))
        colors.actions()[-1].setIcon(QIcon(swatch))
    add(colors, "Other…", recolor)
    for name, height in _HEIGHTS.items():
        add(heights, name, partial(restyle, height=height), enabled=height != row.height)
    add(menu, "Set the range…", set_range, enabled=has_axis)
    add(menu, "Fit the range to the view", partial(restyle, limits=None), enabled=bool(row.limits))
    add(menu, "Move up", partial(move_row, workspace, at, -1), enabled=at > 0)
    add(menu, "Move down", partial(move_row, workspace, at, 1), enabled=at < len(rows) - 1)
    menu.addSeparator()
    add(menu, "Hide", partial(restyle, hidden=True))
    add(menu, "Remove", partial(remove_row, workspace, row))
    return menu


def _limits(low: str, high: str) -> tuple[float, float]:
    try:
        limits = float(low or 0), float(high)
    except ValueError:
        raise HicError(
            f"A range is two numbers, such as 0 and 2.5, not '{low}' and '{high}'."
        ) from None
    if not -float("inf") < limits[0] < limits[1] < float("inf"):
        raise HicError("The highest value of a range must be above its lowest.")
    return limits
