"""Signatures show no annotations, so the data types and bounds in them are put into words."""

import inspect
from collections.abc import Mapping, Sequence
from typing import get_args, get_origin, get_type_hints

import napari_hic as hic
from napari_hic.model.runtime.parameters import data_types, parameters_of

BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def allowed_values(parameter):
    if parameter.choices:
        choices = ", ".join(f"``{choice!r}``" for choice in parameter.choices)
        return f"{'Any' if parameter.many else 'One'} of {choices}."
    limits = {words: parameter.bound(kind) for kind, words in BOUNDS.items()}
    text = " and ".join(f"{words} {at:,}" for words, at in limits.items() if at is not None)
    return text and f"{'each ' * parameter.many}{text}.".capitalize()


def type_in_words(hint):
    origin, inner = get_origin(hint), [one for one in get_args(hint) if data_types(one)]
    if origin is None:
        return hint.__name__
    container = {Sequence: "list of ", Mapping: "dict of "}.get(origin, "")
    return container + " or ".join(map(type_in_words, inner))


def describe_arguments(app, what, name, function, options, lines):
    """It works on the NumPy form of the docstring, before napoleon does."""
    if what != "function":
        return
    hints, settings = get_type_hints(function), parameters_of(function)
    for argument in reversed(inspect.signature(function).parameters):
        if data_types(hints[argument]):
            lines[line_of(argument, lines)] += f" : {type_in_words(hints[argument])}"
        elif argument in settings and (text := allowed_values(settings[argument])):
            at = line_of(argument, lines)
            end = next(n for n, line in enumerate(lines) if n > at and line[:1] != " ")
            lines.insert(end, f"    {text}")


def line_of(argument, lines):
    """Where an argument is listed. One that the docstring leaves out is put first."""
    if "Parameters" not in lines:
        at = lines.index("Returns")
        lines[at:at] = ["Parameters", "----------", ""]
    if argument not in lines:
        lines.insert(lines.index("Parameters") + 2, argument)
    return lines.index(argument)


def hide_constructor(app, what, name, kind, options, signature, returns):
    """Analyses make results, and `open_source` makes sources. Their attributes are listed."""
    return ("", None) if what == "class" and issubclass(kind, hic.Result | hic.Source) else None


def tell_base(app, what, name, kind, options, lines):
    if what == "class":
        public = [one.__name__ for one in kind.__mro__[1:] if one.__name__ in hic.__all__]
        lines += (
            ["", f"It also has the attributes and methods of `{public[0]}`.", ""] if public else []
        )


def keep_colon(app, what, name, member, options, lines):
    """Napoleon takes what stands before the first colon of a property's text for its type."""
    if what in ("property", "attribute") and lines:
        lines[0] = f": {lines[0]}"


def setup(app):
    app.connect("autodoc-process-docstring", keep_colon, priority=100)
    app.connect("autodoc-process-docstring", describe_arguments, priority=100)
    app.connect("autodoc-process-docstring", tell_base, priority=900)
    app.connect("autodoc-process-signature", hide_constructor)
