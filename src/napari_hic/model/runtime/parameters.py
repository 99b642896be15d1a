"""An analysis's settings, read from its signature and docstring.

Validation, the window's forms and the command's options all come from here.
"""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import docstring_parser
import numpy as np
from annotated_types import Ge
from pydantic import ConfigDict, TypeAdapter, ValidationError

from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import parse_length

BASE_PAIRS = "base pairs"
"""In ``Annotated``, marks a length, which the front ends then take as "1 Mb"."""

Length = Annotated[int, Ge(1), BASE_PAIRS]
Seed = Annotated[int, Ge(0)]
Workers = Annotated[int, Ge(1)] | None


@dataclass(frozen=True)
class Parameter:
    """One keyword-only setting.

    ``type`` is that of one value; ``many`` says that the setting is a list of them, and
    ``optional`` that None is allowed. ``marks`` holds its bounds and `BASE_PAIRS`.
    """

    name: str
    annotation: Any
    default: Any
    help: str
    type: type
    choices: tuple[Any, ...]
    marks: tuple[Any, ...]
    optional: bool
    many: bool

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def bound(self, kind: Literal["ge", "gt", "le", "lt"]) -> float | None:
        """The limit that ``annotated_types`` sets under this name, if any."""
        return next((getattr(mark, kind) for mark in self.marks if hasattr(mark, kind)), None)

    def check(self, value: Any) -> Any:
        """``value`` as a plain value of this setting's type, or a `HicError` that says why not."""
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        elif isinstance(value, str) and value.lower() in self.choices:
            value = value.lower()
        try:
            return self._adapter.validate_python(value)
        except ValidationError as error:
            rule = error.errors()[0]["msg"].removeprefix("Input ")
            raise HicError(f"{self.name} {rule}, not {value!r}.") from None

    def parse(self, text: str) -> Any:
        """The checked value of what a user typed: "auto", "1 Mb", or a list with commas."""
        if self.optional and text.strip().lower() in ("", "auto"):
            return None
        words = [word.strip() for word in text.split(",")] if self.many else [text.strip()]
        values = [parse_length(word) if BASE_PAIRS in self.marks else word for word in words]
        return self.check(values if self.many else values[0])

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation, config=ConfigDict(allow_inf_nan=False))


@cache
def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    """The keyword-only settings of ``function`` by name, without those that take data."""
    hints = get_type_hints(function, include_extras=True)
    helps = help_of(function)
    return {
        name: _describe(name, hints[name], declared.default, helps.get(name, ""))
        for name, declared in inspect.signature(function).parameters.items()
        if declared.kind is declared.KEYWORD_ONLY and not data_types(hints[name])
    }


def help_of(function: Callable[..., Any]) -> dict[str, str]:
    """By argument, what a function's docstring says of it, on one line."""
    docstring = docstring_parser.parse(function.__doc__ or "", docstring_parser.Style.NUMPYDOC)
    return {one.arg_name: " ".join((one.description or "").split()) for one in docstring.params}


def documented_like[Function: Callable[..., Any]](
    other: Callable[..., Any],
) -> Callable[[Function], Function]:
    """Give the settings that a function's docstring leaves out the help that ``other`` has."""

    def complete(function: Function) -> Function:
        text, heading, rest = (inspect.getdoc(function) or "").partition("\n\nReturns\n")
        text += "" if "\nParameters\n" in text else "\n\nParameters\n----------"
        for name, lent in help_of(other).items():
            if name in inspect.signature(function).parameters and f"\n{name}\n" not in text:
                text += f"\n{name}\n{textwrap.indent(textwrap.fill(lent, 92), '    ')}"
        function.__doc__ = text + heading + rest
        return function

    return complete


def summary_of(function: Callable[..., Any]) -> str:
    """The first paragraph of a function's docstring, on one line."""
    return " ".join((function.__doc__ or "").split("\n\n")[0].split())


def data_types(annotation: Any) -> tuple[type[Result], ...]:
    """The `Result` types that an annotation mentions."""
    if isinstance(annotation, type) and issubclass(annotation, Result):
        return (annotation,)
    return tuple(found for inner in get_args(annotation) for found in data_types(inner))


def _describe(name: str, annotation: Any, default: Any, help_text: str) -> Parameter:
    inner, optional, many = annotation, False, False
    marks: tuple[Any, ...] = ()
    while (origin := get_origin(inner)) in (Annotated, Union, UnionType, Sequence, list, tuple):
        arguments = get_args(inner)
        optional |= NoneType in arguments
        many |= origin in (Sequence, list, tuple)
        marks += arguments[1:] if origin is Annotated else ()
        inner = arguments[0]
    choices = get_args(inner) if origin is Literal else ()
    value_type = type(choices[0]) if choices else origin or inner
    return Parameter(
        name, annotation, default, help_text, value_type, choices, marks, optional, many
    )
