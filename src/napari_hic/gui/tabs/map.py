"""The Map tab: how the map is shown and normalized, and its tracks."""

from typing import Any

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem, QWidget

from napari_hic.gui.files.opening import Opener
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.session import Session
from napari_hic.gui.state.row_styles import restyle_row
from napari_hic.gui.state.workspace import Workspace
from napari_hic.gui.widgets.controls import (
    Chooser,
    Folded,
    button,
    check_box,
    column,
    row,
    text_label,
    tooltip,
)
from napari_hic.gui.widgets.forms import Form
from napari_hic.gui.widgets.triangle_controls import TriangleControls
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.io.figures.picture import VALUES
from napari_hic.matrix.normalize import describe_balancing, normalize
from napari_hic.model.errors import HicError
from napari_hic.model.work.project import Entry
from napari_hic.plots.color_scale import CONTACT_COLORMAPS
from napari_hic.plots.scene import rows_of
from napari_hic.plots.tracks import TrackRow
from napari_hic.studies.running.piece import Piece

_MOST_ROWS_SHOWN = 5
_STATES = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class MapTab(QWidget):
    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self._session = session
        self._described: Piece | None = None
        show, guarded = session.workspace.show, session.guarded
        self.values = Chooser(
            "Counts are the reads as stored. Balanced corrects for uneven coverage. "
            "Observed/expected removes the fall with distance, and its Pearson correlation "
            "brings out compartments.",
            lambda values: show(values=values),
        )
        self.colors = Chooser("The color map.", lambda name: show(colormap=name))
        self.triangles = TriangleControls(session)
        self.second_map = Chooser(
            "A second map to show below the diagonal, or as a second triangle, at the same depth.",
            lambda one: show(compared_with=one),
        )
        self.ratio = check_box(
            "Ratio", "Show the first map divided by the second.", lambda on: show(ratio=on)
        )
        self.hicrep = WorkflowControls(session, "hicrep")
        self.open_as_button = button(
            "Open a text file as…",
            "Say what kind of file it is, or name its columns, if it was refused or misread.",
            guarded(opener.open_as),
        )
        self.masking, self.tracks = text_label(), TrackList(session.workspace)
        self.weights = Chooser(
            "Compute the correction here, or use one that the file stores.",
            guarded(lambda _: self._normalize()),
        )
        self.normalization = Form(normalize, main=["method", "mad_max"])
        self.normalization.changed.connect(guarded(self._normalize))
        self.setLayout(
            column(
                row("Show", self.values),
                row("Colors", self.colors),
                self.triangles,
                row("Compare with", self.second_map),
                row(self.ratio, self.hicrep.button),
                self.masking,
                self.tracks,
                self.open_as_button,
                Folded("Normalization", row("Weights", self.weights), self.normalization),
            )
        )
        session.workspace.changed.connect(self._refresh)

    def _normalize(self) -> None:
        stored = self.weights.value
        settings: dict[str, Any] = {"weights": stored} if stored else self.normalization.values()
        self._session.workspace.show(normalization=settings)

    def _refresh(self) -> None:
        workspace = self._session.workspace
        view, chosen, other = workspace.view, workspace.map, workspace.shown.compared
        offered = VALUES[:1] if chosen and chosen.cells else VALUES if view.is_cis else VALUES[:2]
        shown = view.values if view.values in offered else offered[-1]
        self.values.offer({name: name for name in offered}, shown)
        self.colors.offer({name: name for name in CONTACT_COLORMAPS}, view.colormap)
        self.colors.setEnabled(shown in VALUES[:2] and not (view.ratio and other))
        others = workspace.comparable()
        self.second_map.offer({"nothing": ""} | others, other.id if other else "")
        self.second_map.setEnabled(bool(others))
        self.ratio.setChecked(view.ratio)
        for control in (self.ratio, self.hicrep.button):
            control.setVisible(other is not None)
        self.normalization.set_values(view.normalization)
        if chosen is None:
            self.masking.setText("")
            return
        piece = workspace.piece()
        stored = chosen.source.weight_names(piece.bins.bin_size)
        choices = {"computed here": ""} | {f"the file's {name}": name for name in stored}
        self.weights.offer(choices, piece.normalization.get("weights", ""))
        self.normalization.setEnabled(not self.weights.value)
        self._describe_masking()

    def _describe_masking(self) -> None:
        request = self._session.map_layers.request
        piece = None
        if request and self._session.workspace.view.is_cis and not request.rows.map.cells:
            piece = request.rows
        if piece == self._described:
            return
        self._described = piece
        self.masking.setText("")

        def describe() -> str:
            try:
                return "" if piece is None else describe_balancing(piece.balanced())
            except HicError as error:
                return str(error)

        self._session.runner.start("describe", Job("Balancing", describe, self.masking.setText))


class TrackList(QListWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._rows: list[tuple[Entry, TrackRow]] = []
        self.setToolTip(tooltip("The tracks under the map. Drop a file on the window to add one."))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self._on_ticked)
        workspace.changed.connect(self._refresh)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        entry, track = self._rows[self.row(item)]
        is_shown = item.checkState() == _STATES[True]
        if is_shown and not entry.is_visible:
            self._workspace.restyle(entry, visible=True)
        restyle_row(self._workspace, track, hidden=not is_shown or None)

    def _refresh(self) -> None:
        shown = self._workspace.shown
        on_show = {track.key for track in shown.scene.rows}
        entries = self._rows = [
            (entry, track)
            for entry in (shown.entries if shown.view.is_cis else ())
            for track in rows_of(entry)
            if track.key in on_show
            or entry.style.get("rows", {}).get(track.key[1], {}).get("hidden")
            or (track.content is entry.value)
        ]
        with QSignalBlocker(self):
            # Items are reused, as this can run inside the signal of one of them.
            while self.count() > len(entries):
                self.takeItem(len(entries))
            for at, (_, track) in enumerate(entries):
                item = self.item(at) or QListWidgetItem(self)
                item.setText(track.name)
                item.setCheckState(_STATES[track.key in on_show])
        self.setVisible(bool(entries))
        self.setFixedHeight(min(len(entries), _MOST_ROWS_SHOWN) * self.sizeHintForRow(0) + 8)
