"""The Map tab: how the map is shown, normalized and smoothed."""

from collections.abc import Mapping
from typing import Any

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem, QWidget

from napari_hic.gui.canvas.map_picture import VALUES
from napari_hic.gui.docks.tracks import is_lane
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import Selection
from napari_hic.gui.state.workspace import Workspace, is_visible, styled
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
from napari_hic.gui.widgets.forms import Form, MethodForm
from napari_hic.matrix.correlation import hicrep
from napari_hic.matrix.normalize import describe_balancing, normalize
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.matrix.thinning import subsample
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.names import title_of
from napari_hic.plots.color_scale import CONTACT_COLORMAPS

_MOST_ROWS_SHOWN = 5
_STATES = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class MapTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._described: Selection | None = None
        show, guarded = session.workspace.show, session.guarded
        self.values = Chooser(
            "Counts are the reads as stored. Balanced corrects for uneven coverage. "
            "Observed/expected removes the fall with distance, and its Pearson correlation "
            "brings out compartments.",
            lambda values: show(values=values),
        )
        self.colors = Chooser("The color map.", lambda name: show(colormap=name))
        self.triangle = check_box(
            "Triangle", "Lay the diagonal flat, above the tracks.", lambda on: show(triangle=on)
        )
        self.second_map = Chooser(
            "A second map to show below the diagonal, scaled to the same depth.",
            lambda name: show(compared_with=name),
        )
        self.ratio = check_box(
            "Ratio", "Show the first map divided by the second.", lambda on: show(ratio=on)
        )
        self.hicrep_button = button(
            "Similarity (HiCRep)",
            "The two maps' correlation at equal distances: near 1 for replicates.",
            guarded(self._correlate),
        )
        self.masking, self.tracks = text_label(), TrackList(session.workspace)
        self.weights = Chooser(
            "Compute the correction here, or use one that the file stores.",
            guarded(lambda _: self._normalize()),
        )
        self.normalization = Form(normalize, main=["method", "mad_max"])
        self.normalization.changed.connect(guarded(self._normalize))
        self.smoothers = MethodForm("Method", SMOOTHERS)
        self.smooth_button = button(
            "Smooth", "Add a smoothed copy of this map as a new layer.", guarded(self.smooth)
        )
        self.thinning = Form(subsample, main=["fraction"])
        self.thin_button = button(
            "Thin", "Add a copy with fewer reads, to see what depth does.", guarded(self._thin)
        )
        self.setLayout(
            column(
                row("Show", self.values),
                row("Colors", self.colors, self.triangle),
                row("Compare with", self.second_map),
                row(self.ratio, self.hicrep_button),
                self.masking,
                self.tracks,
                Folded("Normalization", row("Weights", self.weights), self.normalization),
                Folded("Smoothing", self.smoothers, self.smooth_button),
                Folded("Fewer reads", self.thinning, self.thin_button),
            )
        )
        session.workspace.changed.connect(self._refresh)

    def smooth(self) -> None:
        """Smooth the chosen map, or if that is smoothed already, the one that it came from."""
        workspace, name, smoother = (
            self._session.workspace,
            self.smoothers.name,
            self.smoothers.form.call(),
        )

        def compute(selection: Selection) -> Mapping[str, Result]:
            # scHiCluster is defined on counts.
            given = selection.counts() if name == "schicluster" else selection.balanced()
            return {title_of(name): smoother(given)}

        task = Task("Smoothing", compute, follows_map=True, then=self._session.choose_new_map)
        self._session.analyze(task, of=workspace.unsmoothed)

    def _thin(self) -> None:
        settings = self.thinning.values()
        title = f"{settings['fraction'] * 100:g}% of the reads"

        def compute(selection: Selection) -> Mapping[str, Result]:
            return {title: subsample(selection.counts(), **settings)}

        self._session.analyze(Task("Thinning", compute, then=self._session.choose_new_map))

    def _normalize(self) -> None:
        stored = self.weights.value
        settings: dict[str, Any] = {"weights": stored} if stored else self.normalization.values()
        self._session.workspace.show(normalization=settings)

    def _correlate(self) -> None:
        workspace, first = self._session.workspace, self._session.selection()
        second = workspace.selection(
            first.bins.region, workspace.maps[workspace.view.compared_with]
        )

        def compute(_: Selection) -> Mapping[str, Result]:
            return {f"HiCRep with {second.map.name}": hicrep(first.counts(), second.counts())}

        self._session.analyze(Task("Comparing the maps", compute, then=self._session.summarize))

    def _refresh(self) -> None:
        workspace = self._session.workspace
        view, chosen = workspace.view, workspace.map
        offered = (
            VALUES[:1] if chosen and chosen.is_stack else VALUES if view.is_cis else VALUES[:2]
        )
        offered = VALUES[:1] if view.overview else offered
        shown = view.values if view.values in offered else offered[-1]
        self.values.offer({name: name for name in offered}, shown)
        self.colors.offer({name: name for name in CONTACT_COLORMAPS}, view.colormap)
        self.colors.setEnabled(shown in VALUES[:2] and not (view.ratio and view.compared_with))
        self.triangle.setChecked(view.triangle)
        self.triangle.setEnabled(view.is_cis)
        others = {name: name for name in workspace.maps if name != view.map}
        self.second_map.offer({"nothing": ""} | others, view.compared_with)
        self.second_map.setEnabled(bool(others))
        self.ratio.setChecked(view.ratio)
        for control in (self.ratio, self.hicrep_button):
            control.setVisible(bool(view.compared_with))
        self.normalization.set_values(view.normalization)
        if chosen is None:
            self.masking.setText("")
            return
        selection = workspace.selection()
        stored = chosen.source.weight_names(selection.bins.bin_size)
        choices = {"computed here": ""} | {f"the file's {name}": name for name in stored}
        self.weights.offer(choices, selection.normalization.get("weights", ""))
        self.normalization.setEnabled(not self.weights.value)
        self._describe_masking()

    def _describe_masking(self) -> None:
        request = self._session.map_layers.request
        selection = None
        if request and self._session.workspace.view.is_cis and not request.rows.map.is_stack:
            selection = request.rows
        if selection == self._described:
            return
        self._described = selection
        self.masking.setText("")

        def describe() -> str:
            try:
                return "" if selection is None else describe_balancing(selection.balanced())
            except HicError as error:
                return str(error)

        self._session.runner.start("describe", Job("Balancing", describe, self.masking.setText))


class TrackList(QListWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setToolTip(tooltip("The tracks under the map. Drop a file on the window to add one."))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self._on_ticked)
        workspace.changed.connect(self._refresh)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        if (entry := self._workspace.named(item.text())) is not None:
            self._workspace.swap(entry, styled(entry, visible=item.checkState() == _STATES[True]))

    def _refresh(self) -> None:
        entries = [entry for entry in self._workspace.here() if is_lane(entry)]
        with QSignalBlocker(self):
            # Items are reused, as this can run inside the signal of one of them.
            while self.count() > len(entries):
                self.takeItem(len(entries))
            for at, entry in enumerate(entries):
                item = self.item(at) or QListWidgetItem(self)
                item.setText(entry.name)
                item.setCheckState(_STATES[is_visible(entry)])
        self.setVisible(bool(entries))
        self.setFixedHeight(min(len(entries), _MOST_ROWS_SHOWN) * self.sizeHintForRow(0) + 8)
