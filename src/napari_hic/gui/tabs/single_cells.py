"""Single cells: a stack of them, its composites and its boundaries."""

from dataclasses import replace

from qtpy.QtWidgets import QWidget

from napari_hic.gui.files.opening import Opener
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.session import Session
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.controls import boxed, button, column
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.cell_stack import CellStack
from napari_hic.studies.running.call import Results


class CellsTab(QWidget):
    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self._session = session
        self.open_button = button(
            "Open cells…",
            "Open a .scool file, or a file for each cell, as one stack under a slider.",
            lambda: opener.open(dialogs.ask_open_paths(self, "Open single cells")),
        )
        tools = [WorkflowControls(session, n) for n in ("frequency", "composite", "filter-cells")]
        self.frequency, self.composite, self.filter = tools
        self.filter.on_click = self._filter
        self._tools = boxed(
            column(self.frequency.unfolded(), self.composite.folded(), self.filter.folded())
        )
        self.setLayout(column(self.open_button, self._tools))
        session.workspace.changed.connect(self._refresh)

    def _filter(self) -> None:
        """The kept cells are no result of their own: they become the stack."""
        session, (piece,), call = self._session, self.filter.pieces(), self.filter.call()
        stack, files = piece.map, piece.map.files
        assert files is not None
        every = replace(stack, files=replace(files, cells=()))

        def show(results: Results) -> None:
            (kept,) = results.values()
            assert isinstance(kept, CellStack)
            session.workspace.choose_cells(stack, kept.names)
            session.say(f"Kept {len(kept):,} of {len(every.cells):,} cells.")

        job = Job(
            "Filtering cells",
            lambda: call([replace(piece, map=every)]),
            show,
            is_wanted=lambda: session.workspace.holds(stack),
        )
        session.runner.start("filter", job)

    def _refresh(self) -> None:
        home = self._session.workspace.shown.home
        self._tools.setVisible(bool(home and home.cells))
