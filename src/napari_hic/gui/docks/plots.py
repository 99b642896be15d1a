"""The docked matplotlib panel, which shows the plots of this chromosome's results."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from matplotlib.figure import Figure
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_hic.communities.compare_annotation import Comparison
from napari_hic.communities.landscape import Landscape
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.gui.docks.plot_canvas import PlotCanvas
from napari_hic.gui.napari_internals import main_window, plot_colors
from napari_hic.gui.session import Session
from napari_hic.gui.state.known_classes import KnownClasses, known_classes
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.controls import Chooser, button, column, row, text_label
from napari_hic.io.exports.figure import save_figure
from napari_hic.model.history import Result
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry
from napari_hic.plots.by_result import Drawing, figures_of
from napari_hic.plots.make_up import plot_make_up
from napari_hic.studies.conditions.differences import Differences
from napari_hic.studies.smoothing_check.assessment import Assessment

_WIDTH_PIXELS, _SHARE_OF_WIDTH, _LARGE_SHARE_OF_WIDTH, _SHARE_OF_HEIGHT = 320, 0.22, 0.5, 0.6
_MAKE_UP = "What the communities are made of"
_CLICKABLE = (Landscape, Sweep, Comparison, Assessment, Differences)


@dataclass(frozen=True)
class Plot:
    title: str
    entry: Entry
    draw: Drawing = field(compare=False)
    about: Result | None = None
    """A second result that it shows."""


class PlotPanel(QWidget):
    """``clicked`` gives the plotted entry and the value of the point that was clicked."""

    clicked = Signal(object, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawn: object = None
        self._newest: Any = None
        self._known: object = None
        self.chooser = Chooser("Which plot to show.", lambda _: self._draw())
        self.chooser.elision = Qt.TextElideMode.ElideRight
        self.readout = text_label(wrap=False)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.save_button = button(
            "Save…", "Save this plot as PDF, SVG or PNG.", session.guarded(self._save)
        )
        self.canvas = PlotCanvas()
        self.enlarge = button("Larger", "Give the plot half of the window.", self._resize)
        self.enlarge.setCheckable(True)
        below = row(self.readout, self.enlarge, self.save_button)
        for part, stretch in enumerate((1, 0, 0)):
            below.setStretch(part, stretch)
        self.setLayout(column(self.chooser, self.canvas, below))
        self.layout().setContentsMargins(8, 4, 4, 0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.canvas.drawn.connect(self._tell)
        self.canvas.clicked.connect(self.clicked)
        self.canvas.runner.failed.connect(session.complain)
        session.workspace.changed.connect(self._list_plots)
        session.result_layers.finished.connect(self._draw)
        session.viewer.events.theme.connect(self._restyle)

    def _list_plots(self) -> None:
        """A new result shows its first plot, unless another of its plots is on show."""
        on_show = [entry.value for entry in self._session.workspace.here()]
        plots = [
            Plot(_title(title, entry), entry, draw)
            for entry in self._session.workspace.here()
            for title, draw in figures_of(entry.value, on_show).items()
        ]
        newest = _leading(plots)
        current, chosen, is_new = self.chooser.value, None, False
        if newest is not None and newest.value is not self._newest:
            self._newest = newest.value
            is_new = True
            if current is None or id_of(current.entry) != id_of(newest):
                chosen = next(plot for plot in plots if plot.entry is newest)
        if (classes := known_classes(self._session.workspace)) is not None:
            make_up = partial(_draw_make_up, classes)
            plots.append(Plot(_MAKE_UP, classes.entry, make_up, classes.communities))
            if classes.known is not self._known or (
                current
                and current.title == _MAKE_UP
                and (chosen is None or isinstance(chosen.entry.value, Landscape))
            ):
                chosen, is_new = plots[-1], classes.known is not self._known
            self._known = classes.known
        self.chooser.offer({plot.title: plot for plot in plots}, chosen)
        dock = self.parentWidget()
        if dock.isHidden() == bool(plots):
            dock.setVisible(bool(plots))
            self._resize()
        if is_new:
            dock.raise_()  # It may share its place with napari's layer controls.
        self._draw()

    def _resize(self) -> None:
        window, dock = main_window(self._session.viewer), self.parentWidget()
        share = _LARGE_SHARE_OF_WIDTH if self.enlarge.isChecked() else _SHARE_OF_WIDTH
        width = max(round(share * window.width()), _WIDTH_PIXELS)
        window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)
        window.resizeDocks(
            [dock], [round(_SHARE_OF_HEIGHT * window.height())], Qt.Orientation.Vertical
        )

    def _restyle(self) -> None:
        self._drawn = None
        self._draw()

    def _draw(self) -> None:
        if self._session.result_layers.is_drawing:
            return  # Plotting is Python's work too, and would slow each step of that to a stall.
        plot: Plot | None = self.chooser.value
        if plot is not None and (plot.entry.value, plot.title, plot.about) != self._drawn:
            self._drawn = plot.entry.value, plot.title, plot.about
            self.canvas.show_plot(plot.draw, plot.entry, plot_colors(self._session.viewer))

    def _tell(self) -> None:
        shown = self.canvas.rendered
        is_clickable = shown and shown.hotspots and isinstance(shown.subject.value, _CLICKABLE)
        self.readout.setText("Click a point to see it." if is_clickable else "")

    def _save(self) -> None:
        plot: Plot | None = self.chooser.value
        if plot and (
            path := dialogs.ask_save_path(
                self, plot.title.partition(" (")[0], dialogs.FIGURE_FORMATS
            )
        ):
            self._session.write(path, partial(save_figure, plot.draw, path))


def _leading(plots: list[Plot]) -> Entry | None:
    """Of the newest run's results that have plots, the first."""
    entries = [plot.entry for plot in plots]
    runs = [(one.family, one.maps, one.chrom) if one.family else one for one in entries]
    return entries[runs.index(runs[-1])] if entries else None


def _title(title: str, entry: Entry) -> str:
    """With the result's name, whose own brackets are not nested in these."""
    if (entry.title or entry.name).startswith(title):
        return entry.name
    label = entry.name.removeprefix(entry.title).strip(" ()") if entry.title else entry.name
    return f"{title} ({', '.join(filter(None, (entry.title, label)))})"


def _draw_make_up(classes: KnownClasses, figure: Figure) -> None:
    plot_make_up(figure.subplots(), classes.communities, classes.known)
