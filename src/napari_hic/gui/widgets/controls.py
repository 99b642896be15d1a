"""Small Qt controls and layouts, made the same way throughout."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)


def tooltip(text: str) -> str:
    """Qt wraps a tooltip only if it is HTML."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def button(text: str, tip: str, on_click: Callable[[], object]) -> QPushButton:
    control = QPushButton(text)
    control.setToolTip(tooltip(tip))
    control.clicked.connect(lambda *_: on_click())
    return control


def check_box(text: str, tip: str, on_click: Callable[[bool], object]) -> QCheckBox:
    """``on_click`` hears the user, not `setChecked`."""
    control = QCheckBox(text)
    control.setToolTip(tooltip(tip))
    control.clicked.connect(lambda *_: on_click(control.isChecked()))
    return control


def text_label(text: str = "", *, wrap: bool = True) -> QLabel:
    """A label that never reads its text as HTML, since names in it come from users' files."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setMinimumWidth(int(wrap))  # Or a long file name in it would widen the panel.
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def heading(text: str) -> QLabel:
    label = text_label(text)
    label.setStyleSheet("font-weight: bold; padding-top: 6px;")
    return label


class Chooser(QComboBox):
    """A drop-down list of labeled values. ``on_choice`` hears the user, not `offer`."""

    elision = Qt.TextElideMode.ElideMiddle  # Files' names often differ only at their ends.

    def __init__(self, tip: str, on_choice: Callable[[Any], object] = lambda value: None) -> None:
        super().__init__()
        self._choices: dict[str, Any] = {}
        self._picked: Any = ...
        self.setToolTip(tooltip(tip))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.currentIndexChanged.connect(lambda *_: on_choice(self.value))
        self.currentIndexChanged.connect(self._note_pick)

    @property
    def value(self) -> Any:
        return self._choices.get(self.currentText())

    def offer(self, choices: Mapping[str, Any], chosen: Any = ...) -> "Chooser":
        """List ``choices`` and select ``chosen``, or else keep the selection where possible."""
        kept = next((label for label, value in choices.items() if value == chosen), None)
        kept = self.currentText() if kept is None else kept
        with QSignalBlocker(self):
            if list(choices) != list(self._choices):
                self.clear()
                self.addItems(list(choices))
                self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
            self._choices = dict(choices)
            self.setCurrentIndex(max(self.findText(kept), 0))
        return self

    def suggest(self, choices: Mapping[str, Any]) -> None:
        """List ``choices``, likeliest first, and select that one unless the user picked another."""
        is_picked = self._picked in choices.values()
        self.offer(choices, self._picked if is_picked else next(iter(choices.values()), ...))

    def paintEvent(self, event: Any) -> None:
        """Qt would cut a long label off in the middle of a letter."""
        option, painter, kinds = QStyleOptionComboBox(), QStylePainter(self), QStyle.ComplexControl
        self.initStyleOption(option)
        painter.drawComplexControl(kinds.CC_ComboBox, option)
        field = QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(kinds.CC_ComboBox, option, field, self).width() - 2
        option.currentText = self.fontMetrics().elidedText(option.currentText, self.elision, room)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def _note_pick(self) -> None:
        self._picked = self.value


def row(*parts: QWidget | QLayout | str) -> QHBoxLayout:
    """Side by side; a text becomes a label that takes no more room than it needs."""
    return _fill(QHBoxLayout(), parts)


def form_layout() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(3)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def column(*parts: QWidget | QLayout | str) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts)


def boxed(layout: QLayout) -> QWidget:
    """A layout as one widget, to show or hide as a whole."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _fill(layout: QBoxLayout, parts: tuple[QWidget | QLayout | str, ...]) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    stretch = int(isinstance(layout, QHBoxLayout))
    for part in parts:
        if isinstance(part, str):
            layout.addWidget(text_label(part, wrap=False))
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


class Folded(QWidget):
    """A section that opens on a click. Its arrow is text, so it follows the theme."""

    def __init__(self, title: str, *parts: QWidget | QLayout | str) -> None:
        super().__init__()
        self._title, self.content = title, boxed(column(*parts))
        self.toggle = button("", "", lambda: self.open(self.content.isHidden()))
        self.toggle.setStyleSheet("text-align: left; background: transparent; padding: 2px 0;")
        self.content.layout().setContentsMargins(10, 0, 0, 4)
        self.setLayout(column(self.toggle, self.content))
        self.open(False)

    def open(self, is_open: bool) -> None:
        self.content.setVisible(is_open)
        self.toggle.setText(f"{'▾' if is_open else '▸'} {self._title}")
