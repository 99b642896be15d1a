"""Choosing a viewpoint, by its name or with the mouse, and getting each open map's virtual 4C."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_hic.gui.canvas.viewport import BP_PER_UNIT
from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import button, column, row, text_label, tooltip
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.loops.viewpoint import Viewpoint, find_viewpoint, is_gene_name
from napari_hic.loops.virtual_4c import Virtual4C
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.call import Call
from napari_hic.studies.running.piece import Piece

_MOST_PIXELS_IN_A_CLICK = 4
_FLANK_BP = 1_500_000


class ViewpointControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._controls = session, WorkflowControls(session, "virtual-4c")
        self._controls.on_click = self._run
        self.show_button = self._controls.button
        self.field = QLineEdit(placeholderText="A gene, or chr21:34.5M")
        self.field.setToolTip(tooltip(self._controls.form.parameters["viewpoint"].help))
        self.field.returnPressed.connect(self.show_button.click)
        self.pick_button = button(
            "Pick on the map",
            "While this is on, a click on the map moves the viewpoint to the position on the ruler "
            "below the pointer.",
            lambda: None,
        )
        self.pick_button.setCheckable(True)
        self.setLayout(
            column(
                text_label("What does one place touch? Each open map gets a track."),
                row("From", self.field),
                row(self.show_button, self.pick_button),
            )
        )
        session.viewer.mouse_drag_callbacks.append(self._on_press)

    def hideEvent(self, event: Any) -> None:
        """A tool that is out of sight must not go on catching clicks."""
        self.pick_button.setChecked(False)

    def _on_press(self, viewer: Any, event: Any) -> Iterator[None]:
        """A drag still moves the map."""
        view = self._session.workspace.view
        if not (self.pick_button.isChecked() and view.is_cis and event.button == 1):
            return
        pressed, position = np.array(event.pos), int(round(event.position[-1] * BP_PER_UNIT, -3))
        yield
        while event.type == "mouse_move":
            if np.abs(event.pos - pressed).max() > _MOST_PIXELS_IN_A_CLICK:
                return
            yield
        if (extent := self._session.workspace.extent) and extent.start <= position < extent.end:
            self.field.setText(f"{extent.chrom}:{position:,}")
            self.show_button.click()

    def _run(self) -> None:
        session, workspace, text = self._session, self._session.workspace, self.field.text().strip()
        (place, name), genes = self._find(text)
        seen = session.visible_region() if workspace.view.is_cis else None
        if not (seen and seen.chrom == place.chrom and seen.start <= place.start < seen.end):
            session.go_to(Region(place.chrom, place.start - _FLANK_BP, place.end + _FLANK_BP))
        if genes:
            workspace.show(marked=name)
        self._controls.form.set_values({"viewpoint": text})
        call, first = self._controls.call(genes=genes), workspace.piece()
        others = [
            workspace.piece(of=workspace.shown.maps[m]) for m in workspace.comparable().values()
        ]

        def go_on(entries: list[Entry]) -> None:
            track = entries[0].value
            assert isinstance(track, Virtual4C)
            self._run_alike(call, [first, *others], track.bins.bin_size)
            session.present(entries)

        session.analyze(call, [first], then=go_on, everywhere=False)

    def _run_alike(self, call: Call, pieces: list[Piece], chosen_size: int) -> None:
        """Tracks can share a scale only at one bin size, which all of the files have to offer."""
        size = chosen_size
        for opened in (piece.map for piece in pieces if pieces[0].map.computed is None):
            if opened.computed is None and not opened.serves(size):
                size = math.lcm(size, opened.source.resolutions[0])
        fixed = replace(call, workflow=replace(call.workflow, bin_size=""))
        for piece in pieces[size == chosen_size :]:
            if piece.map.serves(size):
                self._session.analyze(fixed, [piece.at(size)], everywhere=False)

    def _find(self, text: str) -> tuple[Viewpoint, list[Entry]]:
        """The viewpoint, and the file of genes that has it, if it is a gene."""
        workspace = self._session.workspace
        chromosomes = (workspace.shown.home or workspace.piece().map).source.chromosomes
        refusal = None
        for entry in workspace.here() if is_gene_name(text) else ():
            if isinstance(genes := entry.value, Annotation) and genes.kind == "genes":
                try:
                    return find_viewpoint(text, chromosomes, genes), [entry]
                except HicError as error:
                    refusal = refusal or error
        if refusal is not None:
            raise refusal
        return find_viewpoint(text, chromosomes), []
