"""The questions that the window asks."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from napari.utils import history
from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import (
    QColorDialog,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from napari_hic.gui.widgets.controls import button, column, form_layout, row, text_label
from napari_hic.model.names import file_stem

FIGURE_FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}

_QUESTIONS = {
    "chrom": ("Chromosome", "such as chr10"),
    "bin_size": ("Bin size", "such as 100 kb"),
    "stored_bin_size": ("Size of the file's bins", "such as 10 kb"),
    "start": ("First bin starts at", "0, unless the map starts mid-chromosome"),
    "bin_table": ("Or a bin table", "the BED file of bins, or chromosome sizes"),
}


def ask_open_paths(parent: QWidget, title: str) -> list[str]:
    paths = list(QFileDialog.getOpenFileNames(parent, title, history.get_open_history()[0])[0])
    for path in paths[:1]:
        history.update_open_history(path)
    return paths


def ask_save_path(parent: QWidget, name: str, formats: Mapping[str, str]) -> Path | None:
    """A path that ends in one of ``formats``. Replacing a file needs the user's word."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in formats.items()}
    suggested = Path(history.get_save_history()[0], file_stem(name.replace(",", "")))
    typed, chosen = QFileDialog.getSaveFileName(parent, "Save", str(suggested), ";;".join(filters))
    if not typed:
        return None
    history.update_save_history(typed)
    if typed.lower().endswith(tuple(suffix.lower() for suffix in formats)):
        return Path(typed)
    path = Path(typed + filters.get(chosen, next(iter(formats))))
    # The dialog only checked the name as it was typed.
    replace = not path.exists() or ask_choice(parent, f"Replace {path.name}?", ["Replace"])
    return path if replace else None


def ask_choice(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """One of ``answers``, or None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "Hi-C", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {box.addButton(text, QMessageBox.ButtonRole.AcceptRole): text for text in answers}
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    answer = buttons.get(box.clickedButton())
    box.deleteLater()
    return answer


def ask_missing(parent: QWidget, reason: str, arguments: Sequence[str]) -> dict[str, str] | None:
    """What a file does not say about itself, as typed, or None for Cancel."""
    dialog = QDialog(parent, windowTitle="About this file")
    dialog.setMinimumWidth(560)
    form, fields = form_layout(), {}
    for name in sorted(arguments, key=[*_QUESTIONS, *arguments].index):
        label, example = _QUESTIONS.get(name, (name, ""))
        field = fields[name] = QLineEdit(placeholderText=example, objectName=name)
        line = row(field)
        if name == "bin_table":
            line.addWidget(button("Browse…", "Find the file.", partial(_browse, field)))
        form.addRow(label, line)
    layout = column(text_label(reason), form)
    kinds = QDialogButtonBox.StandardButton
    accepted = run_dialog(dialog, layout, kinds.Ok | kinds.Cancel)
    return {name: f.text() for name, f in fields.items() if f.text().strip()} if accepted else None


def ask_texts(parent: QWidget, title: str, fields: Mapping[str, str]) -> list[str] | None:
    """What the user makes of some labeled texts, or None for Cancel."""
    dialog, form = QDialog(parent, windowTitle=title), form_layout()
    dialog.setMinimumWidth(360)
    edits = [QLineEdit(text) for text in fields.values()]
    for label, edit in zip(fields, edits, strict=True):
        form.addRow(label, edit)
    edits[0].selectAll()
    kinds = QDialogButtonBox.StandardButton
    accepted = run_dialog(dialog, column(form), kinds.Ok | kinds.Cancel)
    return [edit.text() for edit in edits] if accepted else None


def ask_color(parent: QWidget, color: str) -> str | None:
    chosen = QColorDialog.getColor(QColor(color or "gray"), parent)
    return chosen.name() if chosen.isValid() else None


def show_text(parent: QWidget, title: str, text: str) -> bool:
    """Show text to copy. True if the user wants it saved."""
    dialog = QDialog(parent, windowTitle=title)
    dialog.resize(640, 360)
    kinds = QDialogButtonBox.StandardButton
    return run_dialog(dialog, column(QPlainTextEdit(text, readOnly=True)), kinds.Save | kinds.Close)


def run_dialog(dialog: QDialog, layout: QWidget, buttons: QDialogButtonBox.StandardButton) -> bool:
    box = QDialogButtonBox(buttons)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    layout.addWidget(box)
    layout.setContentsMargins(10, 10, 10, 10)
    dialog.setLayout(layout)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def _browse(field: QLineEdit) -> None:
    if paths := ask_open_paths(field, "Bin table"):
        field.setText(paths[0])
