"""The decorator that checks an analysis's arguments and records the call in its result."""

import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, wraps
from typing import Any, get_type_hints

import numpy as np

from napari_hic.model.errors import HicError
from napari_hic.model.history import History, Result
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.runtime.parameters import data_types, parameters_of

_recorded: ContextVar[dict[str, Any]] = ContextVar("recorded")


@dataclass(frozen=True)
class Description:
    """What an analysis says of itself. `analysis` tells what the fields mean."""

    sentence: str
    citations: tuple[Citation, ...] = ()
    words: Mapping[str, str] = field(default_factory=dict)
    findings: tuple[str, ...] = ()
    formerly: Mapping[str, Any] = field(default_factory=dict)


DESCRIPTIONS: dict[str, Description] = {}
"""By name, those of the analyses whose modules are imported."""


def analysis[**Arguments, Value: Result](
    sentence: str,
    *citations: Citation,
    words: Mapping[str, str] | None = None,
    findings: tuple[str, ...] = (),
    formerly: Mapping[str, Any] | None = None,
) -> Callable[[Callable[Arguments, Value]], Callable[Arguments, Value]]:
    """Check the arguments against the signature, and give the result its history.

    Parameters
    ----------
    sentence
        For the methods text, without its period. A setting in braces stands in the sentence, and
        the other settings follow it.
    citations
        The works that the sentence or the ``words`` name.
    words
        How the methods text puts the values of settings that name a method.
    findings
        The notes of the history that belong in the methods text.
    formerly
        For each setting that was added after a release, the value that gives that release's
        result. A replay of a history without the setting uses it.
    """

    def decorate(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
        description = Description(sentence, citations, words or {}, findings, formerly or {})
        DESCRIPTIONS[function.__name__] = description
        return _checked(function)

    return decorate


def _checked[**Arguments, Value: Result](
    function: Callable[Arguments, Value],
) -> Callable[Arguments, Value]:
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise HicError(f"{function.__name__}: {error}.") from None
        call.apply_defaults()
        parameters, inputs = _check_arguments(function, call)
        found: dict[str, Any] = {}
        token = _recorded.set(found)
        try:
            result = function(*call.args, **call.kwargs)
        finally:
            _recorded.reset(token)
        chosen = {name: found.pop(name) for name in parameters if name in found}
        return result.with_history(History(function.__name__, parameters | chosen, inputs, found))

    return checked


def record(**found: Any) -> None:
    """From inside an analysis, add plain values to its history.

    A parameter's name records the value that was chosen for it; any other name makes a note.
    """
    for name, value in found.items():
        plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        _recorded.get()[name] = plain


def _check_arguments(
    function: Callable[..., Any], call: inspect.BoundArguments
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Replace the call's settings by checked values; return those, and its data's histories."""
    settings, data = parameters_of(function), _data_arguments(function)
    parameters, inputs = {}, {}
    for name, value in call.arguments.items():
        if name in settings:
            parameters[name] = call.arguments[name] = settings[name].check(value)
        elif call.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            parameters.update(value)
        elif name not in data:
            parameters[name] = value
        elif value is not call.signature.parameters[name].default:
            inputs[name] = _history_of(value, data[name], function.__name__)
    return parameters, inputs


@cache
def _data_arguments(function: Callable[..., Any]) -> dict[str, tuple[type[Result], ...]]:
    hints = get_type_hints(function)
    return {name: types for name, hint in hints.items() if (types := data_types(hint))}


def _history_of(value: Any, types: tuple[type[Result], ...], function_name: str) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_history_of(item, types, function_name) for item in value)
    if isinstance(value, Mapping):
        return {str(name): _history_of(item, types, function_name) for name, item in value.items()}
    if not isinstance(value, types):
        wanted = " or ".join(kind.__name__ for kind in types)
        raise HicError(f"{function_name} needs {wanted} data, not {type(value).__name__}.")
    value.check_analyzable()
    return value.history
