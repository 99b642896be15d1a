"""The docked matplotlib panel, which shows the plots of this chromosome's results."""

from dataclasses import dataclass, field
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import QSize, Qt, QTimer, Signal
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_hic.communities.compare import Comparison
from napari_hic.communities.landscape import Landscape
from napari_hic.communities.sweep import Sweep
from napari_hic.gui import dialogs
from napari_hic.gui.controls import Chooser, button, column, row, text_label, tooltip
from napari_hic.gui.napari_window import main_window, plot_colors
from napari_hic.gui.session import Session
from napari_hic.io.figures import save_figure
from napari_hic.model.project import Entry
from napari_hic.plots.figures import Drawing, figures_of
from napari_hic.plots.hotspots import Hotspots
from napari_hic.studies.assessment import Assessment

_SAVED_INCHES = (7.1, 3.8)
_SHARES_OF_HEIGHT = {"small": 0.3, "large": 0.62, "hidden": 0}
_CLICKABLE = (Landscape, Sweep, Comparison, Assessment)


@dataclass(frozen=True)
class Plot:
    title: str
    entry: Entry
    draw: Drawing = field(compare=False)

    @property
    def hint(self) -> str:
        is_clickable = isinstance(self.entry.value, _CLICKABLE)
        return "Click a marker to draw it." if is_clickable else ""


class _ThemedCanvas(FigureCanvasQTAgg):
    """Ticks are made while a figure draws, so the theme must hold then too."""

    colors: dict[Any, Any]

    def draw(self) -> None:
        with rc_context(self.colors):
            super().draw()  # type: ignore[no-untyped-call]

    def sizeHint(self) -> QSize:
        return QSize(600, 215)


class PlotPanel(QWidget):
    """``clicked`` gives the plotted entry and the value of the point that was clicked."""

    clicked = Signal(object, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawn: Plot | None = None
        self._newest: Any = None
        self.hotspots: Hotspots | None = None
        self.chooser = Chooser("Which plot to show.", lambda _: self._redraw.start())
        self.chooser.setMinimumWidth(230)
        self.readout = text_label(wrap=False)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.save_button = button(
            "Save…", "Save this plot as PDF, SVG or PNG.", session.guarded(self._save)
        )
        self.canvas = _ThemedCanvas(Figure(layout="constrained"))  # type: ignore[no-untyped-call]
        self.canvas.colors = plot_colors(session.viewer)
        self.canvas.setMinimumHeight(150)
        self.room = Chooser("How much of the window the plot takes.", lambda _: self._resize())
        self.room.offer(_SHARES_OF_HEIGHT).setFixedWidth(90)
        bar = row(self.chooser, self.readout, self.save_button, self.room)
        for part, stretch in enumerate((0, 1, 0, 0)):
            bar.setStretch(part, stretch)
        self.setLayout(column(bar, self.canvas))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        # Drawn a moment after the map's shapes, so that neither waits for the other.
        self._redraw = QTimer(self, interval=20, singleShot=True)
        self._redraw.timeout.connect(session.guarded(self._draw))
        self.canvas.mpl_connect("motion_notify_event", self._on_hover)
        self.canvas.mpl_connect("button_press_event", self._on_click)
        session.workspace.changed.connect(self._list_plots)
        session.viewer.events.theme.connect(self._restyle)

    def _list_plots(self) -> None:
        """A new result shows its first plot, unless another of its plots is on show."""
        plots = [
            Plot(title if title == entry.name else f"{title} ({entry.name})", entry, draw)
            for entry in self._session.workspace.here()
            for title, draw in figures_of(entry.value).items()
        ]
        newest = plots[-1].entry if plots else None
        current, chosen = self.chooser.value, None
        if newest is not None and newest.value is not self._newest:
            self._newest = newest.value
            if self.canvas.isHidden():
                self.room.setCurrentIndex(0)
            if current is None or current.entry.name != newest.name:
                chosen = next(plot for plot in plots if plot.entry is newest)
        self.chooser.offer({plot.title: plot for plot in plots}, chosen)
        dock = self.parentWidget()
        if dock.isHidden() == bool(plots):
            dock.setVisible(bool(plots))
            self._resize()
        self._redraw.start()

    def _resize(self) -> None:
        share, window = self.room.value, main_window(self._session.viewer)
        self.canvas.setVisible(share > 0)
        self.setMaximumHeight(window.maximumHeight() if share else self.chooser.height())
        height = max(round(share * window.height()), self.chooser.height())
        window.resizeDocks([self.parentWidget()], [height], Qt.Orientation.Vertical)

    def _restyle(self) -> None:
        self.canvas.colors, self._drawn = plot_colors(self._session.viewer), None
        self._redraw.start()

    def _draw(self) -> None:
        plot: Plot | None = self.chooser.value
        if plot is None or plot == self._drawn:
            return
        self._drawn, self.hotspots = plot, None
        figure = self.canvas.figure
        figure.clear()
        figure.set_facecolor(self.canvas.colors["figure.facecolor"])
        self.canvas.draw_idle()  # type: ignore[no-untyped-call]
        with rc_context(self.canvas.colors):
            self.hotspots = plot.draw(figure)
        self.readout.setText(plot.hint if self.hotspots else "")

    def _point_at(self, event: Any) -> int | None:
        return None if self.hotspots is None else self.hotspots.nearest(event.x, event.y)

    def _on_hover(self, event: Any) -> None:
        index = self._point_at(event)
        if self.hotspots is not None and self._drawn is not None:
            self.readout.setText(self._drawn.hint if index is None else self.hotspots.texts[index])
            self.canvas.setToolTip("" if index is None else tooltip(self.readout.text()))
        shapes = Qt.CursorShape
        self.canvas.setCursor(shapes.ArrowCursor if index is None else shapes.PointingHandCursor)

    def _on_click(self, event: Any) -> None:
        index = self._point_at(event)
        if index is not None and self.hotspots is not None and self._drawn is not None:
            self.clicked.emit(self._drawn.entry, self.hotspots.values[index])

    def _save(self) -> None:
        """In black on white, whatever the theme."""
        plot: Plot | None = self.chooser.value
        if plot is None or not (
            path := dialogs.ask_save_path(self, plot.title, dialogs.FIGURE_FORMATS)
        ):
            return
        figure = Figure(_SAVED_INCHES, layout="constrained")
        plot.draw(figure)
        save_figure(figure, path)
        self._session.say(f"Saved {path.name}.")
