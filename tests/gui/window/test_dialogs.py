"""The real dialogs, which the other tests stand in for."""

from qtpy.QtCore import Qt, QTimer
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QLineEdit, QPushButton

from napari_hic.gui.widgets import dialogs


def when_asked(*replies):
    """Each reply gets the next dialog that opens."""

    def reply():
        if replies[1:]:
            when_asked(*replies[1:])
        replies[0](QApplication.activeModalWidget())

    QTimer.singleShot(50, reply)


def typing(**texts):
    def reply(dialog):
        for name, text in texts.items():
            (field := dialog.findChild(QLineEdit, name)).setText(str(text))
        QTest.keyClick(field, Qt.Key.Key_Return)

    return reply


def pressing(text):
    def reply(dialog):
        (control,) = [one for one in dialog.findChildren(QPushButton) if text in one.text()]
        QTest.mouseClick(control, Qt.MouseButton.LeftButton)

    return reply


def test_a_name_gets_its_suffix_and_replaces_a_file_only_on_the_users_word(qapp, tmp_path):
    formats, bed = {".bed": "BED", ".tsv": "Table"}, tmp_path / "tads.bed"
    when_asked(typing(fileNameEdit=tmp_path / "tads"))
    assert dialogs.ask_save_path(None, "TopDom, edited", formats) == bed
    bed.touch()
    for answer, expected in (("Cancel", None), ("Replace", bed)):
        when_asked(typing(fileNameEdit="tads"), pressing(answer))  # It remembers the folder.
        assert dialogs.ask_save_path(None, "TopDom", formats) == expected


def test_only_what_was_typed_is_an_answer(qapp):
    when_asked(typing(chrom="chr22", start=" "))
    assert dialogs.ask_missing(None, "Why", ["start", "chrom", "bin_table"]) == {"chrom": "chr22"}
