"""The types that a saved file may name: our results, and the records that their fields hold.

A type is stored under its bare name, so its code can move. Renaming a type or a field, or adding a
field without a default, changes the file format.
"""

import pkgutil
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any, get_args

import napari_hic
from napari_hic.io.reopening import SourceReference
from napari_hic.model.history import Result
from napari_hic.model.source import Source

_PACKAGES_WITHOUT_RESULTS = ("plots", "io", "gui", "cli")


def imported_types() -> dict[str, type]:
    """By name, the types whose modules are imported, which is all that saving can meet."""
    found: dict[str, type] = {}
    waiting: list[type] = [Result, SourceReference]
    while waiting:
        kind = waiting.pop()
        ours = kind.__module__.startswith("napari_hic.") and kind is not Source
        if ours and field_types(kind) and kind not in found.values():
            assert kind.__name__ not in found, f"Two stored types are named {kind.__name__}."
            found[kind.__name__] = kind
            waiting += kind.__subclasses__() if issubclass(kind, Result) else ()
            waiting += (inner for hint in field_types(kind).values() for inner in _classes(hint))
    return found


def all_types() -> dict[str, type]:
    """Those of every package below the files and the plots, so that a new one needs no listing."""
    for found in pkgutil.iter_modules(napari_hic.__path__):
        if found.ispkg and found.name not in _PACKAGES_WITHOUT_RESULTS:
            package = import_module(f"napari_hic.{found.name}")
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                import_module(module.name)
    return imported_types()


def field_types(kind: type) -> dict[str, Any]:
    """The fields of a dataclass or a named tuple. Other types have none."""
    if is_dataclass(kind):
        return {field.name: field.type for field in fields(kind) if field.init}
    return dict(kind.__annotations__) if issubclass(kind, tuple) else {}


def _classes(hint: Any) -> Iterator[type]:
    if isinstance(hint, type):
        yield hint
    for inner in get_args(hint):
        yield from _classes(inner)
