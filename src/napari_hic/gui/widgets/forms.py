"""magicgui forms made from an analysis's signature."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from magicgui import widgets
from qtpy.QtCore import QSignalBlocker, Qt, Signal
from qtpy.QtWidgets import QAbstractSpinBox, QSlider, QWidget

from napari_hic.gui.widgets.controls import (
    Chooser,
    Folded,
    column,
    form_layout,
    row,
    text_label,
    tooltip,
)
from napari_hic.gui.widgets.labels import choice_label, label_of
from napari_hic.model.names import title_of
from napari_hic.model.region import format_length, parse_length
from napari_hic.model.runtime.parameters import BASE_PAIRS, Parameter, parameters_of, summary_of

_LARGEST_NUMBER = 1_000_000_000
_MOST_DECIMALS = 6

_FRACTION_STEP = 0.005
_LEAST_UNBOUNDED_REACH = {int: 40, float: 20}
_REACH_PER_VALUE = 3


class Form(QWidget):
    """The settings of ``function``: those in ``main`` on show, and the rest folded away.

    ``omit`` leaves out settings that something else supplies. Without ``folds``, all show.
    """

    changed = Signal()

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        main: Collection[str] = (),
        omit: Collection[str] = (),
        folds: bool = True,
    ) -> None:
        super().__init__()
        self._function = function
        self.parameters = {
            name: parameter
            for name, parameter in parameters_of(function).items()
            if name not in (*omit, "workers")
        }
        self.fields = {name: _field(parameter) for name, parameter in self.parameters.items()}
        self.set_values({name: p.default for name, p in self.parameters.items() if not p.required})
        self.rows, rare = form_layout(), form_layout()
        for name, field in self.fields.items():
            tip = tooltip(f"{self.parameters[name].help} (Its short name is {name}.)")
            field.native.setToolTip(tip)
            (label := text_label(label_of(function.__name__, name), wrap=False)).setToolTip(tip)
            field.changed.connect(self._on_changed)
            (self.rows if name in main or not folds else rare).addRow(label, field.native)
        self.setLayout(column(self.rows))
        if rare.rowCount():
            self.layout().addWidget(Folded("More settings", rare))

    def values(self) -> dict[str, Any]:
        """The checked settings. Raises `HicError` for one that cannot be read."""
        return {name: self.value(name) for name in self.fields}

    def call(self) -> partial[Any]:
        """The function, with the settings as they are now."""
        return partial(self._function, **self.values())

    def value(self, name: str) -> Any:
        return _read(self.parameters[name], self.fields[name])

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Show ``values`` without announcing a change. Unknown names are passed over."""
        for name in values.keys() & self.fields.keys():
            with self.fields[name].changed.blocked():
                _write(self.parameters[name], self.fields[name], values[name])

    def _on_changed(self) -> None:
        self.changed.emit()


def limits_of(parameter: Parameter, step: float) -> tuple[float, float | None]:
    """The lowest and highest values that a control with this step may offer."""
    low, high = parameter.bound("ge"), parameter.bound("le")
    if (above := parameter.bound("gt")) is not None:
        low = above + step
    if (below := parameter.bound("lt")) is not None:
        high = below - step
    return 0 if low is None else low, high


def _field(parameter: Parameter) -> Any:
    choices = [(choice_label(parameter.name, choice), choice) for choice in parameter.choices]
    if parameter.choices and parameter.many:
        return widgets.Select(choices=choices)
    if parameter.choices:
        return widgets.ComboBox(choices=[*[("auto", None)] * parameter.optional, *choices])
    if parameter.type is bool and parameter.optional:
        return widgets.ComboBox(choices=[("auto", None), ("yes", True), ("no", False)])
    if parameter.type is bool:
        return widgets.CheckBox()
    if parameter.many or BASE_PAIRS in parameter.marks or parameter.type not in (int, float):
        text = widgets.LineEdit()
        text.native.setPlaceholderText("auto" if parameter.optional else "")
        return text
    return _spin_box(parameter)


def _spin_box(parameter: Parameter) -> Any:
    # magicgui's box for whole numbers cannot show "auto".
    box: Any = widgets.FloatSpinBox()
    decimals = 0
    if parameter.type is float:
        small = parameter.default if isinstance(parameter.default, float) else 0
        decimals = min(max(3, 1 - math.floor(math.log10(small or 1))), _MOST_DECIMALS)
    box.native.setStepType(QAbstractSpinBox.StepType.DefaultStepType)
    box.native.setSingleStep(0.05 if decimals else 1)
    box.native.setDecimals(decimals)
    step = 10.0**-decimals
    low, high = limits_of(parameter, step)
    # One step below the lowest value stands for None.
    box.min = low - step if parameter.optional else low
    box.max = _LARGEST_NUMBER if high is None else high
    box.native.setSpecialValueText("auto" if parameter.optional else "")
    box.native.setKeyboardTracking(False)
    box.native.setMinimumWidth(70)
    return box


def _read(parameter: Parameter, field: Any) -> Any:
    if isinstance(field, widgets.LineEdit):
        return parameter.parse(field.value)
    is_number = isinstance(field, widgets.FloatSpinBox)
    if is_number and parameter.optional and field.value == field.min:
        return None
    return parameter.check(field.value)


def _write(parameter: Parameter, field: Any, value: Any) -> None:
    if isinstance(field, widgets.LineEdit):
        listed = [] if value is None else value if parameter.many else [value]
        field.value = ", ".join(_text(parameter, item) for item in listed)
    elif isinstance(field, widgets.FloatSpinBox):
        field.value = field.min if value is None else min(max(value, field.min), field.max)
    else:
        field.value = list(value or ()) if parameter.many else value


def _text(parameter: Parameter, value: Any) -> str:
    if BASE_PAIRS in parameter.marks and parse_length(format_length(value)) == value:
        return format_length(value)
    return str(value)


class MethodForm(QWidget):
    """A function's first setting is its main one, and the rest are folded away."""

    switched = Signal()
    changed = Signal()

    def __init__(
        self, label: str, methods: Mapping[str, Callable[..., Any]], default: str = ""
    ) -> None:
        super().__init__()
        self._methods = methods
        self.chooser = Chooser("", lambda _: self._switch())
        self.chooser.offer({title_of(name): name for name in methods}, default)
        self._forms: dict[str, Form] = {}
        self.setLayout(column(row(label, self.chooser)))
        self._switch()

    @property
    def name(self) -> str:
        return str(self.chooser.value)

    @property
    def form(self) -> Form:
        if self.name not in self._forms:
            function = self._methods[self.name]
            form = self._forms[self.name] = Form(function, main=list(parameters_of(function))[:1])
            form.changed.connect(self.changed)
            self.layout().addWidget(form)
        return self._forms[self.name]

    def call(self) -> partial[Any]:
        return self.form.call()

    def _switch(self) -> None:
        shown = self.form
        for form in self._forms.values():
            form.setVisible(form is shown)
        self.chooser.setToolTip(tooltip(summary_of(self._methods[self.name])))
        self.switched.emit()


class LiveSlider(QSlider):
    """``on_move`` hears the user, not `show_value`."""

    def __init__(self, on_move: Callable[[float], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._parameter: Parameter | None = None
        self._step: float = 1
        self.valueChanged.connect(lambda _: on_move(self.setting))

    @property
    def setting(self) -> float:
        return float(round(self.value() * self._step, 6))

    def show_value(self, parameter: Parameter, value: float | None, up_to: float = 0) -> None:
        """A setting with no upper bound gets room for a few times its value.

        ``up_to`` ends the slider early, for a setting whose larger values are rare.
        """
        if self.isSliderDown():
            return
        self._step = 1 if parameter.type is int else _FRACTION_STEP
        low, high = limits_of(parameter, self._step)
        high = max(up_to, value or 0) if up_to else high
        if high is None:
            known = self.maximum() * self._step if parameter is self._parameter else 0
            roomy = max(_LEAST_UNBOUNDED_REACH[parameter.type], _REACH_PER_VALUE * (value or 0))
            high = known if known > max(value or 0, roomy / _REACH_PER_VALUE) else roomy
        self._parameter = parameter
        self.setToolTip(tooltip(f"{parameter.help} The result follows as you drag."))
        with QSignalBlocker(self):
            self.setRange(round(low / self._step), round(high / self._step))
            self.setValue(round((low if value is None else value) / self._step))
