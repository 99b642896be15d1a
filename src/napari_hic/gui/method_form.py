"""A choice among alternatives, such as the callers, each with its own form."""

from collections.abc import Callable, Mapping
from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_hic.gui.controls import Chooser, column, row, tooltip
from napari_hic.gui.forms import Form
from napari_hic.model.names import title_of
from napari_hic.model.parameters import parameters_of, summary_of


class MethodForm(QWidget):
    """A function's first setting is its main one, and the rest are folded away."""

    switched = Signal()
    changed = Signal()

    def __init__(self, label: str, methods: Mapping[str, Callable[..., Any]]) -> None:
        super().__init__()
        self._methods = methods
        self.chooser = Chooser("", lambda _: self._switch())
        self.chooser.offer({title_of(name): name for name in methods})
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

    def _switch(self) -> None:
        shown = self.form
        for form in self._forms.values():
            form.setVisible(form is shown)
        self.chooser.setToolTip(tooltip(summary_of(self._methods[self.name])))
        self.switched.emit()
