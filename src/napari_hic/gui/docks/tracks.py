"""The ruler and the tracks under the map."""

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import QPoint, QTimer
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_hic.gui.napari_internals import canvas_widget, plot_colors
from napari_hic.gui.session import Session
from napari_hic.gui.state.genome_overview import Genome
from napari_hic.gui.widgets.controls import column
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.plots.style import literal
from napari_hic.plots.tracks import draw_ruler, draw_track_rows

_RULER_PIXELS, _ROW_PIXELS, _LEAST_ROW_PIXELS = 20, 46, 34
_ROW_SHARE_OF_HEIGHT = 0.18
_RULER_POINTS = 8
_PIXELS_PER_NAME, _HALF_LABEL_PIXELS = 14, 22


class TrackPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._look: object = None
        self.canvas = FigureCanvasQTAgg(Figure())
        self.setLayout(column(self.canvas))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        # It gathers a burst of events into one update.
        self._redraw = QTimer(self, interval=0, singleShot=True)
        self._redraw.timeout.connect(self._draw)
        session.viewport.moved.connect(self._redraw.start)
        session.workspace.changed.connect(self._draw_soon)
        self.canvas.mpl_connect("resize_event", lambda _: self._redraw.start())
        session.viewer.events.theme.connect(self._restyle)
        self._restyle()

    def _draw_soon(self) -> None:
        """Most changes leave the rows and the ruler as they are, and text is slow to draw."""
        shown = self._session.workspace.shown
        rows = [(row.name, row.content) for row in shown.scene.rows]
        look = rows, self._session.regions, shown.view.overview and shown.map
        if look != self._look:
            self._look = look
            self._redraw.start()

    def _restyle(self) -> None:
        colors, figure = plot_colors(self._session.viewer), self.canvas.figure
        figure.clear()
        figure.set_facecolor(colors.paper)
        self._ink = colors.ink
        self.axes = figure.add_axes((0, 0, 1, 1), facecolor="none")
        self.axes.spines[["left", "right", "bottom"]].set_visible(False)
        self.axes.spines["top"].set_color(self._ink)
        self.axes.xaxis.tick_top()
        self.axes.tick_params(pad=1, labelsize=_RULER_POINTS, colors=self._ink)
        self._redraw.start()

    def _draw(self) -> None:
        session, regions = self._session, self._session.regions
        track_rows = session.workspace.shown.scene.rows
        room = int(_ROW_SHARE_OF_HEIGHT * self.window().height())
        each = min(_ROW_PIXELS, max(_LEAST_ROW_PIXELS, room // max(len(track_rows), 1)))
        height = _RULER_PIXELS + 1 + each * len(track_rows)
        self.canvas.setFixedHeight(height)
        self.axes.set_position((0, 0, 1, 1 - _RULER_PIXELS / height))
        self.axes.set_visible(regions is not None)
        if regions is not None:
            start, end = self._span()
            extent = regions[1]
            shown = Region(
                extent.chrom, max(int(start), extent.start), min(int(end) + 1, extent.end)
            )
            draw_ruler(self.axes, start, end, extent, _HALF_LABEL_PIXELS)
            if session.workspace.view.overview:
                self._name_chromosomes(start, end)
            try:
                draw_track_rows(self.axes, track_rows if shown.start < shown.end else [], shown)
            except HicError as error:
                session.complain(str(error))
            for text in self.axes.texts:
                text.set_color(self._ink)
        self.canvas.draw_idle()

    def _span(self) -> tuple[float, float]:
        """The positions at this panel's edges, which need not be flush with the canvas's."""
        viewport, corner = self._session.viewport, QPoint(0, 0)
        map_canvas = canvas_widget(self._session.viewer)
        offset = self.canvas.mapToGlobal(corner).x() - map_canvas.mapToGlobal(corner).x()
        start = viewport.span()[0] + offset * viewport.bp_per_pixel
        return start, start + self.canvas.width() * viewport.bp_per_pixel

    def _name_chromosomes(self, start: float, end: float) -> None:
        chosen = self._session.workspace.map
        assert chosen is not None
        genome = Genome.of(chosen.source)
        edges, names = genome.starts * genome.bin_size, {}
        room, last = _PIXELS_PER_NAME * self._session.viewport.bp_per_pixel, start
        for bins, middle in zip(genome.chromosomes, (edges[:-1] + edges[1:]) / 2, strict=True):
            if last + room < middle < end:
                names[last := middle] = literal(bins.chrom.removeprefix("chr"))
        self.axes.set_xticks(list(names), list(names.values()))
