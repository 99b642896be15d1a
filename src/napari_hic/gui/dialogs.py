"""The questions that the window asks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from napari_hic.gui.controls import button, column, row, text_label

FIGURE_FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}

_QUESTIONS = {
    "chrom": ("Chromosome", "chr10"),
    "bin_size": ("Bin size", "100 kb"),
    "stored_bin_size": ("Size of the file's bins", "10 kb"),
    "bin_table": ("Or a bin table", "the BED file of bins, or chromosome sizes"),
    "start": ("First bin starts at", "0, unless the map starts mid-chromosome"),
}


def ask_open_paths(parent: QWidget, title: str) -> list[str]:
    return list(QFileDialog.getOpenFileNames(parent, title)[0])


def ask_save_path(parent: QWidget, name: str, formats: Mapping[str, str]) -> Path | None:
    """A path that ends in one of ``formats``. Replacing a file needs the user's word."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in formats.items()}
    plain_name = "".join(letter if letter.isalnum() else "_" for letter in name)
    typed, chosen = QFileDialog.getSaveFileName(parent, "Save", plain_name, ";;".join(filters))
    if not typed:
        return None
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
    layout, fields = column(text_label(reason)), {}
    for name in arguments:
        label, example = _QUESTIONS.get(name, (name, ""))
        field = fields[name] = QLineEdit(placeholderText=example, objectName=name)
        line = row(label, field)
        if name == "bin_table":
            line.addWidget(button("Browse…", "Find the file.", lambda f=field: _browse(f)))  # type: ignore[misc]
        layout.addLayout(line)
    kinds = QDialogButtonBox.StandardButton
    accepted = _run(dialog, layout, kinds.Ok | kinds.Cancel)
    return {name: f.text() for name, f in fields.items() if f.text().strip()} if accepted else None


def show_text(parent: QWidget, title: str, text: str) -> bool:
    """Show text to copy. True if the user wants it saved."""
    dialog = QDialog(parent, windowTitle=title)
    dialog.resize(640, 360)
    kinds = QDialogButtonBox.StandardButton
    return _run(dialog, column(QPlainTextEdit(text, readOnly=True)), kinds.Save | kinds.Close)


def _run(dialog: QDialog, layout: QWidget, buttons: QDialogButtonBox.StandardButton) -> bool:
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
