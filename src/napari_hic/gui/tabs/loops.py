"""The Loops tab: calling loops under a slider, their table and motifs, and virtual 4C."""

from dataclasses import replace

import numpy as np
from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QSlider, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.tabs.virtual_4c import ViewpointControls
from napari_hic.gui.widgets.controls import Chooser, Folded, boxed, column, row, text_label, tooltip
from napari_hic.gui.widgets.result_table import ResultTable
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.loops.calling import CalledLoops
from napari_hic.loops.orientation import has_strands, loop_convergence
from napari_hic.model.annotation import Annotation
from napari_hic.model.loops import Loops
from napari_hic.model.region import Region
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry

_Q_STEPS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5])
_LEAST_FLANK_BP = 400_000
_NO_MOTIFS = "Open CTCF motifs with their strands to see how many loops are convergent."


class LoopsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._calling = WorkflowControls(session, "loops")
        self._calling.on_click = self._call
        self.call_button, self.form = self._calling.button, self._calling.form
        self.slider = QSlider(Qt.Orientation.Horizontal, maximum=len(_Q_STEPS) - 1, pageStep=1)
        self.slider.setToolTip(
            tooltip(f"{self.form.parameters['max_q'].help} The loops follow as you drag.")
        )
        self.form.layout().insertWidget(1, self.slider)
        self.in_use = Chooser("The loops that the table lists.", self._pick)
        self.motifs = Chooser("The CTCF motifs, with their strands.", lambda _: self._refresh())
        self.summary, self.convergence = text_label(), text_label()
        self.table = ResultTable({"q": "{:.2g}".format})
        self._motif_row = boxed(row("Motifs", self.motifs))
        self._result = boxed(
            column(
                row("In use", self.in_use),
                self.summary,
                self._motif_row,
                self.convergence,
                Folded("Table", self.table),
            )
        )
        self.viewpoint = ViewpointControls(session)
        self.setLayout(
            column(self.call_button, self.form, self._result, Folded("Virtual 4C", self.viewpoint))
        )
        self._listed: tuple[Loops, str] | None = None
        self._counted: tuple[object, ...] = ()
        self._picked: tuple[str, str | None] = "", None
        self._followed: Entry | None = None
        self.slider.valueChanged.connect(self._on_slider)
        self.form.changed.connect(session.guarded(self._choose_again))
        self.table.picked.connect(session.guarded(self._go_to_loop))
        session.workspace.changed.connect(self._refresh)

    @property
    def _tuned(self) -> Entry | None:
        """The loops that follow the slider: those in use, unless they came from a file."""
        workspace = self._session.workspace
        entry = workspace.find(self.in_use.value)
        is_called = entry is not None and isinstance(entry.value, CalledLoops)
        return entry if is_called else workspace.newest(CalledLoops)

    def _call(self) -> None:
        self._pick(None)
        self._session.analyze(self._calling.call(), self._calling.pieces())

    def _pick(self, entry_id: str | None) -> None:
        """A pick holds on its own map, so that each map comes up with its own loops."""
        self._picked = self._session.workspace.view.map, entry_id
        self._refresh()

    def _on_slider(self, step: int) -> None:
        self.form.set_values({"max_q": _Q_STEPS[step]})
        self._session.guarded(self._choose_again)()

    def _choose_again(self) -> None:
        """One rate holds for a map's loops on all chromosomes, since they are exported together."""
        workspace, max_q = self._session.workspace, self.form.value("max_q")
        entry = self._tuned
        changed = [
            replace(one, value=one.value.with_max_q(max_q))
            for one in (workspace.everywhere(entry) if entry else ())
            if isinstance(one.value, CalledLoops) and one.value.max_q != max_q
        ]
        if changed:
            workspace.put(*changed)
        self._show_rate()

    def _show_rate(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(int(np.abs(np.log(_Q_STEPS / self.form.value("max_q"))).argmin()))

    def _refresh(self) -> None:
        workspace = self._session.workspace
        own, outlined = workspace.own(CalledLoops), workspace.shown.scene.outlined
        sets = {one.entry: one.part for one in outlined if isinstance(one.part, Loops)}
        ids = {entry.name: id_of(entry) for entry in (*reversed(own), *sets) if entry in sets}
        picked_on, picked = self._picked
        is_kept = picked_on == workspace.view.map and picked in ids.values()
        self.in_use.offer(
            dict(sorted(ids.items())), picked if is_kept else next(iter(ids.values()), ...)
        )
        entry, tuned = workspace.find(self.in_use.value), self._tuned
        self._result.setVisible(entry is not None)
        if tuned is not self._followed and tuned and isinstance(tuned.value, CalledLoops):
            self.form.set_values({"max_q": tuned.value.max_q})
        self._followed = tuned
        self._show_rate()
        if entry is None:
            self._listed, self._counted = None, ()
            return
        if (listed := (sets[entry], workspace.view.chrom)) != self._listed:
            self._listed = listed
            self._list(*listed)
        self._count_convergent(*listed)

    def _list(self, loops: Loops, chrom: str) -> None:
        here = loops.on(chrom)
        first, second = here.anchors[:, 0], here.anchors[:, 2]
        self.table.show_frame({"start": first, "size": second - first, **here.scores})
        is_called = isinstance(loops, CalledLoops)
        self.summary.setText(
            loops.summary
            if is_called
            else f"{len(here):,} of its {len(loops):,} loops are on {chrom}."
        )

    def _count_convergent(self, loops: Loops, chrom: str) -> None:
        loaded = {
            entry.name: value
            for entry in self._session.workspace.here()
            if isinstance(value := entry.value, Annotation) and value.kind in ("peaks", "intervals")
        }
        if (loops, chrom, loaded, self.motifs.value) == self._counted:
            return
        stranded = [name for name, one in loaded.items() if has_strands(one)]
        stranded.sort(key=lambda name: "ctcf" not in name.lower())
        self.motifs.suggest({name: loaded[name] for name in stranded})
        motifs = self.motifs.value
        self._counted = loops, chrom, loaded, motifs
        self._motif_row.setVisible(motifs is not None)
        self.convergence.setText(
            _NO_MOTIFS if motifs is None else loop_convergence(loops, motifs, chrom=chrom).summary
        )

    def _go_to_loop(self, at: int) -> None:
        """Both anchors' stretch of the diagonal is in view, and the loop at its corner."""
        if self._listed is not None:
            loops, chrom = self._listed
            start, *_, end = loops.on(chrom).anchors[at].tolist()
            flank = max((end - start) // 3, _LEAST_FLANK_BP)
            self._session.go_to(Region(chrom, start - flank, end + flank))
