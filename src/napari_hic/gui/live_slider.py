"""A slider for one setting of a form."""

from collections.abc import Callable

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QSlider

from napari_hic.gui.controls import tooltip
from napari_hic.gui.forms import limits_of
from napari_hic.model.parameters import Parameter

_FRACTION_STEP = 0.005
_LEAST_UNBOUNDED_REACH = {int: 40, float: 20}
_REACH_PER_VALUE = 3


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

    def show_value(self, parameter: Parameter, value: float | None) -> None:
        """A setting with no upper bound gets room for a few times its value."""
        if self.isSliderDown():
            return
        self._step = 1 if parameter.type is int else _FRACTION_STEP
        low, high = limits_of(parameter, self._step)
        if high is None:
            known = self.maximum() * self._step if parameter is self._parameter else 0
            roomy = max(_LEAST_UNBOUNDED_REACH[parameter.type], _REACH_PER_VALUE * (value or 0))
            high = known if known > max(value or 0, roomy / _REACH_PER_VALUE) else roomy
        self._parameter = parameter
        self.setToolTip(tooltip(f"{parameter.help} The domains follow as you drag."))
        with QSignalBlocker(self):
            self.setRange(round(low / self._step), round(high / self._step))
            self.setValue(round((low if value is None else value) / self._step))
