"""Finding the robust scales, and sweeps over alpha and gamma."""

from collections.abc import Callable
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem, QWidget

from napari_hic.communities.sweeps.robust_scales import find_robust_scales
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep, sweep
from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.jobs.warm_up import wait_for_sampler
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import Selection
from napari_hic.gui.widgets.controls import Folded, button, column, text_label, tooltip
from napari_hic.gui.widgets.forms import Form
from napari_hic.model.contacts import ContactMap
from napari_hic.model.project import Entry

_MOST_ROWS_SHOWN = 4
_UNFINISHED = "Unfinished: more runs may change the scales."


def ready(selection: Selection) -> ContactMap:
    """The balanced map, once the sampler can take it."""
    balanced = selection.balanced()
    wait_for_sampler()
    return balanced


class Scales(QWidget):
    """``open_setting`` shows the landscape and the cores of one of a sweep's settings."""

    def __init__(self, session: Session, open_setting: Callable[[Entry, Setting], None]) -> None:
        super().__init__()
        self._session, self._open_setting = session, session.guarded(open_setting)
        self._listed: Sweep | None = None
        self.find_button = button(
            "Find robust scales",
            "Try community sizes from a few bins to the whole chromosome, and list those at "
            "which repeated runs agree.",
            session.guarded(lambda: self._run("Robust scales", find_robust_scales)),
        )
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(lambda item: self._open(self.list.row(item)))
        self.remark = text_label()
        self.sweep_form = Form(sweep, main=["alphas", "gammas", "runs"])
        self.sweep_button = button(
            "Sweep",
            "Measure every pairing of these alphas and gammas. The plots fill in as it runs.",
            session.guarded(lambda: self._run("Sweep", self.sweep_form.call())),
        )
        self.sweep_section = Folded("Sweep alpha and gamma", self.sweep_form, self.sweep_button)
        self.setLayout(column(self.find_button, self.list, self.remark))
        session.workspace.changed.connect(self._refresh)

    def _run(self, title: str, analysis: Callable[..., Sweep]) -> None:
        task = Task(
            "Sweeping",
            lambda selection: {title: analysis(ready(selection))},
            repeatable=True,
            partial_title=title,
            then=self._open_best,
        )
        self._session.analyze(task)

    def _open_best(self, entries: list[Entry]) -> None:
        if self._session.workspace.newest(Sweep) is entries[0] and self.list.count():
            self.list.setCurrentRow(0)
            self._open(0)

    def _open(self, row: int) -> None:
        entry: Any = self._session.workspace.newest(Sweep)
        self._open_setting(entry, entry.value.scales[row])

    def _refresh(self) -> None:
        found = self._session.workspace.latest(Sweep)
        scales = [] if found is None else found.scales
        self.list.setVisible(bool(scales))
        is_unfinished = found is not None and found.history.notes.get("finished") is False
        self.remark.setVisible(is_unfinished or (found is not None and not scales))
        if found is self._listed or found is None:
            return
        self._listed = found
        self.remark.setText(_UNFINISHED if is_unfinished else found.summary)
        self.list.clear()
        for scale in scales:
            item = QListWidgetItem(scale.headline, self.list)
            item.setToolTip(tooltip(f"{scale.summary} Click to draw its cores."))
        rows = min(len(scales), _MOST_ROWS_SHOWN)
        self.list.setFixedHeight(rows * self.list.sizeHintForRow(0) + 8)
