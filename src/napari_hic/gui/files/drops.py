"""The drops that napari would turn away, or ask about again and again."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtWidgets import QApplication, QWidget

from napari_hic.gui.files.claims import has_anyones_suffix, holds_our_data
from napari_hic.gui.files.opening import FEWEST_TO_STACK, is_named_as_project
from napari_hic.gui.napari_internals import (
    drop_targets,
    main_window,
    open_as_napari_does,
    readers_of,
)


class Drops(QObject):
    """While the panel is on show, it takes what is dropped beside the canvas, files that may be
    a stack of cells or come with a project, and Hi-C data under a suffix that others use too.
    """

    def __init__(
        self, viewer: Viewer, panel: QWidget, open_each: Callable[[Sequence[str]], object]
    ) -> None:
        super().__init__(panel)
        self._window, self._open_each = main_window(viewer), open_each
        self._viewer = viewer
        self._window.setAcceptDrops(True)
        for widget in (self._window, *drop_targets(viewer)):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        if event.type() not in (QEvent.Type.DragEnter, QEvent.Type.Drop):
            return False
        paths = [url.toLocalFile() for url in event.mimeData().urls()]
        if not (paths and all(paths) and self.parent().isVisible()):
            return False
        is_drop = event.type() == QEvent.Type.Drop
        if watched is not self._window and not (is_drop and _are_better_with_us(paths)):
            return False
        event.acceptProposedAction()
        if is_drop:  # Later, so that a question does not hold up the program that they came from.
            QTimer.singleShot(0, partial(self._open, paths))
        return True

    def _open(self, paths: Sequence[str]) -> None:
        ours = list(filter(_is_ours, paths))
        self._open_each(ours)
        if others := [path for path in paths if path not in ours]:
            open_as_napari_does(self._viewer, others)


def _are_better_with_us(paths: Sequence[str]) -> bool:
    if QApplication.keyboardModifiers().value:  # Shift and Alt have their meanings in napari.
        return False
    if len(paths) > 1 and any(map(is_named_as_project, paths)):
        return True  # napari would open them one by one, each project in place of all before it.
    needs_no_panel = all(
        readers_of(path) == {"napari-hic"} and not has_anyones_suffix(path) for path in paths
    )
    return (len(paths) >= FEWEST_TO_STACK or not needs_no_panel) and any(map(_is_ours, paths))


def _is_ours(path: str) -> bool:
    """What no other plugin offers to read is, so that we can say what is wrong with it."""
    if Path(path).is_dir():
        return False
    others = readers_of(path) - {"napari-hic"}
    return not others or (has_anyones_suffix(path) and holds_our_data(path))
