"""Drives the real window with the mouse and the keyboard."""

import time
from functools import cached_property

import napari
import numpy as np
from qtpy.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from qtpy.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QMouseEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QScrollArea

import napari_hic as hic
from napari_hic.gui.canvas.viewport import BP_PER_UNIT
from napari_hic.gui.contributions import SAMPLE_TRACKS
from napari_hic.gui.docks.arrangement import layer_controls
from napari_hic.gui.napari_internals import canvas_widget, main_window
from napari_hic.gui.panel import show_panel
from napari_hic.gui.state.view import View
from napari_hic.gui.widgets.controls import Chooser, Folded
from napari_hic.gui.widgets.forms import Form, MethodForm
from napari_hic.plots.tracks import row_heights

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    """``clicks`` counts the clicks, with those that open a tab or a folded section."""

    def __init__(self, size=(1366, 768), theme="dark", as_command=True):
        self.viewer = napari.Viewer(show_welcome_screen=False)
        self.viewer.theme = theme
        self.window = main_window(self.viewer)
        layer_controls(self.window).setVisible(not as_command)
        self.window.setGeometry(0, 0, *size)
        self.clicks, self.is_open = 0, True
        QTest.qWaitForWindowExposed(self.window)

    @cached_property
    def panel(self):
        return show_panel(self.viewer)

    @property
    def session(self):
        return self.panel.session

    @property
    def workspace(self):
        return self.session.workspace

    @property
    def message(self):
        return self.panel.status.message.text()

    @property
    def is_busy(self):
        jobs = self.session.runner.running or self.panel.plots.canvas.runner.running
        timers = self.session.findChildren(QTimer) + self.panel.tracks.findChildren(QTimer)
        return bool(jobs) or any(timer.isActive() and timer.isSingleShot() for timer in timers)

    @property
    def plot(self):
        return self.panel.plots.canvas.rendered

    @property
    def map_name(self):
        return self.workspace.name_of(self.workspace.map)

    def section(self, name):
        return self.panel.sections[name]

    def named(self, name):
        return next((entry for entry in self.workspace.here() if entry.name == name), None)

    def result(self, name):
        entry = self.named(name)
        assert entry, f"No {name} among {[e.name for e in self.workspace.here()]}: {self.message}"
        return entry.value

    def wait(self, quiet_seconds=0.03):
        """Until no job has run for a moment."""
        give_up = (busy_at := time.monotonic()) + 300
        while time.monotonic() - busy_at < quiet_seconds:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            before = time.monotonic()
            time.sleep(0.005)
            QApplication.processEvents()
            if self.is_busy or time.monotonic() - before > 0.03:
                busy_at = time.monotonic()
            assert busy_at < give_up

    def drop(self, *paths, on=None):
        """On the canvas, unless ``on`` is another widget."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        rest = Qt.DropAction.CopyAction, data, LEFT, PLAIN
        for event in (QDragEnterEvent(QPoint(9, 9), *rest), QDropEvent(QPointF(9, 9), *rest)):
            QApplication.sendEvent(on or canvas_widget(self.viewer), event)
        self.wait()

    def drop_tracks(self):
        self.drop(*map(hic.sample_path, SAMPLE_TRACKS))

    def reveal(self, control):
        """Open the tab and the sections that hide a control, and scroll to it."""
        holders = [control]
        while holders[-1] is not self.window:
            holders.append(holders[-1].parentWidget())
        for holder in reversed(holders):
            tabs = self.panel.tabs
            if (
                isinstance(holder, Folded)
                and holder.content.isHidden()
                and control != holder.toggle
            ):
                self.click(holder.toggle)
            elif tabs.pages.indexOf(holder) not in (-1, tabs.pages.currentIndex()):
                self.click(tabs.buttons.button(tabs.pages.indexOf(holder)))
            if holder is control.parentWidget():
                break
        for holder in holders:
            if isinstance(holder, QScrollArea):
                holder.ensureWidgetVisible(control)
        assert control.isVisible()
        assert control.isEnabled()

    def click(self, control, at=None, *, wait=True):
        self.reveal(control)
        self.clicks += 1
        QTest.mouseClick(control, LEFT, PLAIN, at or QPoint(8, control.height() // 2))
        if wait:
            self.wait()

    def choose(self, chooser, text):
        self.reveal(chooser)
        labels = [chooser.itemText(at) for at in range(chooser.count())]
        matching = [at for at, label in enumerate(labels) if label == text]
        matching += [at for at, label in enumerate(labels) if text in label]
        assert matching, f"{text} is not among {labels}"
        self.clicks += 1
        chooser.setCurrentIndex(matching[0])
        self.wait()

    def type(self, field, text):
        field = getattr(field, "native", field)
        self.reveal(field)
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.wait()

    def pick(self, menu, *texts):
        """Click through an open menu and its submenus."""
        for text in texts:
            action = next(one for one in menu.actions() if one.text().startswith(text))
            self.clicks += 1
            QTest.qWaitForWindowExposed(menu)
            at = menu.actionGeometry(action).center()
            for step in range(8):  # Qt ignores a click that follows no movement over the menu.
                _send_mouse(menu, None, QPointF(at - QPoint(7 - step, 0)))
            QTest.mouseClick(menu, LEFT, PLAIN, at)
            menu = action.menu() if text != texts[-1] else None
        self.wait()

    def style_track(self, name, *texts):
        """Right-click the row whose name begins so, and pick from its menu."""
        rows, canvas = self.workspace.shown.scene.rows, self.panel.tracks.canvas
        at = next(at for at, row in enumerate(rows) if row.name.startswith(name))
        floors = np.cumsum([0, *row_heights(rows)])
        point = QPoint(60, int(floors[at : at + 2].mean() / floors[-1] * canvas.height()))
        self.clicks += 1
        QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point))
        self.pick(self.panel.tracks.menu, *texts)

    def go(self, locus):
        self.type(self.panel.navigator.locus, locus)

    def slide(self, slider, *positions):
        self.reveal(slider)
        slider.setSliderDown(True)
        for position in positions:
            slider.setSliderPosition(position)
            QApplication.processEvents()
        slider.setSliderDown(False)
        self.wait()

    def press(self, key, modifier=PLAIN):
        QTest.keyClick(canvas_widget(self.viewer), key, modifier)
        self.wait()

    def pixel_of(self, row_bp, column_bp):
        viewport = self.session.viewport
        world = viewport.affine[:2, :2] @ (row_bp, column_bp)
        corner = [viewport.span(axis)[0] for axis in (0, 1)]
        y, x = (world - corner) / viewport.bp_per_pixel
        return QPointF(x, y)

    def drag_on_map(self, *points, press=QEvent.Type.MouseButtonPress):
        """Press at the first (row, column), move through the rest, and let go."""
        steps = [(press, points[0])] + [(QEvent.Type.MouseMove, point) for point in points[1:]]
        for kind, point in [*steps, (QEvent.Type.MouseButtonRelease, points[-1])]:
            _send_mouse(canvas_widget(self.viewer), kind, self.pixel_of(*point))
            QTest.qWait(25)  # napari passes on only so many moves a second.
        self.wait()

    def hover_on_map(self, *point):
        for off in (QPointF(1, 0), QPointF()):
            _send_mouse(canvas_widget(self.viewer), None, self.pixel_of(*point) + off)
            QTest.qWait(25)
        self.wait()
        return self.window.statusBar().currentMessage()

    def point_in_plot(self, wanted, *, click=True):
        """Go to the first marker whose value is ``wanted``, and return its readout."""
        spots, canvas = self.plot.hotspots, self.panel.plots.canvas
        index = next(at for at, value in enumerate(spots.values) if wanted(value))
        x, y = spots.axes.transData.transform(spots.xy[index])
        at = QPointF(x, canvas.height() - y)
        _send_mouse(canvas, None, at)
        text = canvas.toolTip()
        if click:
            self.click(canvas, at.toPoint())
        return text

    def boxes(self, name):
        """A shapes layer's (top, left, bottom, right) in bp."""
        shapes = self.viewer.layers[name].data
        corners = [(*shape.min(axis=0), *shape.max(axis=0)) for shape in shapes]
        return np.round(np.array(corners, float).reshape(-1, 4) * BP_PER_UNIT, -2).astype(int)

    def screenshot(self, path):
        self.wait()
        self.window.grab().save(str(path))

    def start_afresh(self):
        """As a new window would be. Making one takes longer than most tests do."""
        panel = self.panel
        self.session.runner.cancel()
        self.workspace.restore((), {}, (), View())
        self.viewer.layers.clear()
        self.viewer.theme = "dark"
        for form in panel.findChildren(Form):
            form.set_values({name: p.default for name, p in form.parameters.items()})
        for choice in panel.findChildren(MethodForm):
            choice.chooser.setCurrentIndex(0)
        for chooser in panel.findChildren(Chooser):
            chooser._picked = ...
        for section in panel.findChildren(Folded):
            section.open(False)
        panel.domains_tab.threshold.setValue(0)
        panel.domains_tab.on_counts.setChecked(False)
        panel.save_tab.everywhere.setChecked(False)
        panel.tabs.pages.setCurrentIndex(0)
        panel.status.message.clear()
        self.clicks = 0
        self.wait()

    def close(self):
        self.is_open = False
        self.viewer.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _send_mouse(widget, kind, at):
    """A ``kind`` of None moves the mouse with no button down."""
    none = Qt.MouseButton.NoButton
    kind, is_hover = kind or QEvent.Type.MouseMove, kind is None
    changed = none if kind == QEvent.Type.MouseMove else LEFT
    held = none if is_hover or kind == QEvent.Type.MouseButtonRelease else LEFT
    QApplication.sendEvent(
        widget, QMouseEvent(kind, at, widget.mapToGlobal(at), changed, held, PLAIN)
    )
