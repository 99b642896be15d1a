"""Single cells: a stack of them, its composites and its boundaries."""

from collections.abc import Mapping
from dataclasses import replace

from qtpy.QtWidgets import QWidget

from napari_hic.gui.files.opening import Opener
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import OpenMap, Selection
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.controls import Folded, boxed, button, check_box, column, row
from napari_hic.gui.widgets.forms import Form
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.studies.single_cells.boundary_frequency import boundary_frequency
from napari_hic.studies.single_cells.composites import (
    composite,
    composites,
    filter_cells,
    groups_by_name,
)


class Cells(QWidget):
    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self.open_button = button(
            "Open cells…",
            "Open a .scool file, or a file for each cell, as one stack under napari's slider.",
            lambda: opener.open(dialogs.ask_open_paths(self, "Open single cells")),
        )
        self.filter_form = Form(filter_cells, main=["min_contacts", "max_contacts"])
        self.filter_button = button(
            "Filter",
            "Keep the cells with this many contacts on this chromosome.",
            guarded(self._filter),
        )
        self.grouped = check_box(
            "by group", "One for each name without its number, such as GM and PBMC.", lambda _: None
        )
        self.composite_button = button("Composite", "Add up the cells.", guarded(self._composite))
        self.frequency_form = Form(boundary_frequency, main=["caller", "smoothing"])
        self.frequency_button = button(
            "Boundaries across cells",
            "Call domains in every cell, and plot how often each boundary occurs.",
            guarded(self._frequency),
        )
        self._tools = boxed(
            column(
                self.frequency_form,
                self.frequency_button,
                row(self.composite_button, self.grouped),
                self.filter_form,
                self.filter_button,
            )
        )
        self.setLayout(column(Folded("Single cells", self.open_button, self._tools)))
        session.workspace.changed.connect(self._refresh)

    def _stack(self) -> OpenMap:
        home = self._session.workspace.home
        if home is None or home.files is None or not (home.is_stack or home.files.cells):
            raise HicError("Open a stack of single cells first.")
        return home

    def _filter(self) -> None:
        stack, settings = self._stack(), self.filter_form.values()
        selection, files = self._session.selection(stack), stack.files
        assert files is not None

        def keep() -> tuple[OpenMap, int]:
            every = OpenMap.open(replace(files, cells=()))
            kept = filter_cells(replace(selection, map=every).cells(), **settings).names
            frames = tuple(frame for frame in every.frames if frame.name in kept)
            return replace(every, frames=frames, files=replace(files, cells=kept)), len(
                every.frames
            )

        def show(outcome: tuple[OpenMap, int]) -> None:
            self._session.workspace.open(outcome[0])
            self._session.say(f"Kept {len(outcome[0].frames)} of {outcome[1]} cells.")

        self._session.runner.start("filter", Job("Filtering cells", keep, show, map=stack.name))

    def _composite(self) -> None:
        grouped = self.grouped.isChecked()

        def compute(selection: Selection) -> Mapping[str, Result]:
            cells = selection.cells()
            if not grouped:
                return {"Composite": composite(cells)}
            groups = composites(cells, groups_by_name(cells))
            return {f"Composite of {group}": summed for group, summed in groups.items()}

        task = Task("Adding up cells", compute, then=self._session.choose_new_map)
        self._session.analyze(task, of=self._stack())

    def _frequency(self) -> None:
        settings = self.frequency_form.values()
        task = Task(
            "Calling every cell",
            lambda selection: {
                "Boundary frequency": boundary_frequency(selection.cells(), **settings)
            },
            repeatable=True,
        )
        self._session.analyze(task, of=self._stack())

    def _refresh(self) -> None:
        home = self._session.workspace.home
        self._tools.setVisible(bool(home and home.files and (home.is_stack or home.files.cells)))
