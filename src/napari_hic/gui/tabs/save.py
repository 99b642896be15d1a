"""The Save tab: projects, figures, and each result as a file, a methods paragraph or a script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QWidget

from napari_hic.gui.files.projects import Projects
from napari_hic.gui.session import Session
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.controls import Chooser, button, check_box, column, heading, row
from napari_hic.gui.widgets.figure_dialog import FigureDialog
from napari_hic.io.exports.figure import save_figure
from napari_hic.io.exports.formats import export, export_formats
from napari_hic.io.exports.methods_text import methods_text
from napari_hic.io.exports.replay_script import replay_script
from napari_hic.io.safe_writing import write_text
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.work.identity import id_of
from napari_hic.model.work.project import Entry


class SaveTab(QWidget):
    def __init__(self, session: Session, projects: Projects) -> None:
        super().__init__()
        self._session, self._projects = session, projects
        guarded = session.guarded
        self.save_button = button(
            "Save project…",
            "Save the maps' names, all results, edits and tracks, and the view.",
            projects.save_as,
        )
        self.open_button = button(
            "Open project…",
            "Open saved work in place of this.",
            self._open_project,
        )
        self.figure_button = button(
            "Save figure…",
            "The region in view with its domains, tracks, axes and color bar, as PDF, SVG or PNG.",
            guarded(self._save_figure),
        )
        self.results = Chooser("A result or a track of this chromosome.")
        self.everywhere = check_box(
            "",
            "Add the other chromosomes' results of this map and cell.",
            lambda _: None,
        )
        self.export_button = button(
            "Export…", "As BED, BEDPE, bedGraph, bigWig, .cool or a table.", guarded(self._export)
        )
        self.remove_button = button("Remove", "Take it out of the project.", guarded(self._remove))
        self.methods_button = button(
            "Methods text…",
            "A paragraph for a paper, with the settings and the citations.",
            guarded(partial(self._offer_text, "Methods", methods_text, {".txt": "Text"})),
        )
        self.script_button = button(
            "Python script…",
            "A script that makes the same result again.",
            guarded(partial(self._offer_text, "Script", replay_script, {".py": "Python"})),
        )
        self.setLayout(
            column(
                row(self.save_button, self.open_button),
                self.figure_button,
                heading("Results and tracks"),
                self.results,
                self.everywhere,
                row(self.export_button, self.remove_button),
                row(self.methods_button, self.script_button),
            )
        )
        self._figure_settings: dict[str, Any] = {}
        self._newest: Result | None = None
        self.results.currentIndexChanged.connect(self._offer_chromosomes)
        session.workspace.changed.connect(self._refresh)

    def _open_project(self) -> None:
        if paths := dialogs.ask_open_paths(self, "Open project"):
            self._projects.open(*map(Path, paths))

    def _entry(self) -> Entry:
        if (entry := self._session.workspace.find(self.results.value)) is None:
            raise HicError("There are no results yet.")
        return entry

    def _remove(self) -> None:
        self._session.workspace.remove(self._entry())

    def _export(self) -> None:
        entry = self._entry()
        if not (formats := export_formats(entry.value)):
            raise HicError(
                f"{entry.name} has no standard format, but it is saved with the project."
            )
        namesakes = [like.value for like in self._session.workspace.everywhere(entry)]
        values = namesakes if self.everywhere.isChecked() and len(namesakes) > 1 else entry.value
        if path := dialogs.ask_save_path(self, entry.name, formats):
            self._session.write(path, partial(export, values, path))

    def _offer_text(
        self, title: str, make: Callable[[Result], str], formats: dict[str, str]
    ) -> None:
        entry = self._entry()
        text = make(entry.value)
        wanted = dialogs.show_text(self, title, text)
        if wanted and (path := dialogs.ask_save_path(self, f"{entry.name} {title}", formats)):
            self._session.write(path, partial(write_text, text, path))

    def _save_figure(self) -> None:
        if self._session.workspace.map is None:
            raise HicError("Open a map first.")
        view = self._session.region_view()
        dialog = FigureDialog(view, self._figure_settings, self)
        is_wanted, draw = dialog.exec(), dialog.drawing()
        dialog.deleteLater()
        name = view.marked or str(view.columns)
        if is_wanted and (path := dialogs.ask_save_path(self, name, dialogs.FIGURE_FORMATS)):
            self._session.write(path, partial(save_figure, draw, path))

    def _refresh(self) -> None:
        entries = self._session.workspace.here()
        newest = entries[-1] if entries else None
        chosen = id_of(newest) if newest and newest.value is not self._newest else ...
        self._newest = newest.value if newest else None
        self.results.offer({entry.name: id_of(entry) for entry in reversed(entries)}, chosen)
        self._offer_chromosomes()

    def _offer_chromosomes(self) -> None:
        workspace = self._session.workspace
        entry = workspace.find(self.results.value)
        count = len(workspace.everywhere(entry)) if entry else 0
        self.everywhere.setText(f"Export its {count:,} chromosomes in one file")
        self.everywhere.setVisible(count > 1)
