"""The dialog in which the user says what a text file is."""

from pathlib import Path

from qtpy.QtGui import QFontDatabase
from qtpy.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from napari_hic.gui.widgets.controls import Chooser, column, form_layout, text_label, tooltip
from napari_hic.gui.widgets.dialogs import run_dialog
from napari_hic.io.text.first_lines import preview
from napari_hic.io.text.layouts import COLUMN_WORDS, LAYOUTS


def ask_layout(parent: QWidget, path: str, reason: str = "") -> dict[str, str] | None:
    """The ``format`` or the ``columns`` of a file, beside its first lines; None for Cancel."""
    lines = QPlainTextEdit(preview(path), readOnly=True)
    lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    lines.setStyleSheet(f'font-family: "{family}";')
    columns = QLineEdit(placeholderText="such as chrom1,pos1,-,chrom2,pos2,count")
    words = f"A word for each column, with - for one to pass over: {', '.join(COLUMN_WORDS[:-1])}."
    columns.setToolTip(tooltip(words))
    layout = Chooser("The kind of file.", lambda name: columns.setEnabled(not name))
    kinds = {
        f"{'Map' if one.is_map else 'Track'}: {one.title}": name for name, one in LAYOUTS.items()
    }
    layout.offer({"Another kind, with the columns named below": ""} | kinds).setMaxVisibleItems(30)
    form = form_layout()
    form.addRow("It is", layout)
    form.addRow("Columns", columns)
    dialog = QDialog(parent, windowTitle=f"Open {Path(path).name} as…")
    dialog.resize(720, 380)
    parts = column(
        text_label(reason or "The file begins like this:"), lines, form, text_label(words)
    )
    buttons = QDialogButtonBox.StandardButton
    if not run_dialog(dialog, parts, buttons.Open | buttons.Cancel):
        return None
    return {"format": layout.value} if layout.value else {"columns": columns.text()}
