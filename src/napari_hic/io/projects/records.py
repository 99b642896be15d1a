"""A result as JSON records and arrays, and back. docs/saving.md has the rules."""

import math
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from importlib import import_module
from os import PathLike, fspath
from typing import Any, get_args

import numpy as np
from scipy import sparse

import napari_hic
from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.source import Source

NUMBER_KINDS = "biuf"
_PACKAGES_WITHOUT_RESULTS = ("plots", "io", "gui", "cli")


@dataclass
class Packed:
    """A record refers only to earlier ones, and the last is the whole."""

    records: list[dict[str, Any]] = field(default_factory=list)
    arrays: list[np.ndarray[Any, Any]] = field(default_factory=list)


def pack(value: Any) -> Packed:
    packer = _Packer()
    packer.item(value)
    return packer.packed


def unpack(packed: Packed, renamed: Mapping[str, str] | None = None) -> Any:
    """The value again, with each text that is a key of ``renamed`` replaced.

    Records that make no sense raise KeyError, IndexError, TypeError or ValueError.
    """
    types, renamed = imported_types(), renamed or {}
    if any(record["type"] not in types for record in packed.records if "fields" in record):
        types = all_types()
    values: list[Any] = []

    def item(stored: Any) -> Any:
        if isinstance(stored, dict):
            return float(stored["float"]) if "float" in stored else values[stored["ref"]]
        return renamed.get(stored, stored) if isinstance(stored, str) else stored

    for record in packed.records:
        if "fields" in record:
            given = {name: item(stored) for name, stored in record["fields"].items()}
            values.append(types[record["type"]](**given))
        elif record["type"] == "array":
            values.append(packed.arrays[record["index"]])
        else:
            values.append(_CONTAINERS[record["type"]]([item(one) for one in record["items"]]))
    return values[-1]


class _Packer:
    def __init__(self) -> None:
        self.packed = Packed()
        self._types = imported_types()
        # The values are kept, or a new object could take the identity of one that was freed.
        self._seen: dict[int, tuple[int, Any]] = {}

    def item(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, PathLike):
            return fspath(value)
        if id(value) not in self._seen:
            record = self._record(value)
            self._seen[id(value)] = len(self.packed.records), value
            self.packed.records.append(record)
        return {"ref": self._seen[id(value)][0]}

    def _record(self, value: Any) -> dict[str, Any]:
        value = SourceReference.to(value) if isinstance(value, Source) else value
        kind = type(value)
        if self._types.get(kind.__name__) is kind:
            given = {name: self.item(getattr(value, name)) for name in field_types(kind)}
            return {"type": kind.__name__, "fields": given}
        if isinstance(value, np.ndarray) and value.dtype.kind in NUMBER_KINDS:
            self.packed.arrays.append(value)
            return {"type": "array", "index": len(self.packed.arrays) - 1}
        name, items = _contents(value)
        return {"type": name, "items": [self.item(one) for one in items]}


def _contents(value: Any) -> tuple[str, list[Any]]:
    if type(value) in (list, tuple):
        return type(value).__name__, list(value)
    if isinstance(value, Mapping):
        return "dict", [part for pair in value.items() for part in pair]
    if isinstance(value, sparse.csr_array):
        return "csr", [value.data, value.indices, value.indptr, *value.shape]
    if isinstance(value, np.ndarray) and value.dtype.kind in "UO":
        name = "texts" if value.dtype.kind == "U" else "objects"
        return name, [value.shape, *value.ravel().tolist()]
    # A table cannot exist unless pandas is imported, and importing it takes long.
    if "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame):
        columns = [(name, str(column.dtype), column.to_numpy()) for name, column in value.items()]
        return "table", [part for column in columns for part in column]
    raise HicError(f"A value of the type {type(value).__name__} cannot be saved.")


def _matrix(items: list[Any]) -> sparse.csr_array:
    matrix = sparse.csr_array(tuple(items[:3]), shape=tuple(items[3:]))
    # Kernels trust these indices.
    matrix.check_format(full_check=True)
    return matrix


def _table(items: list[Any]) -> Any:
    import pandas as pd

    columns = zip(items[::3], items[1::3], items[2::3], strict=True)
    return pd.DataFrame({name: pd.Series(values, dtype=dtype) for name, dtype, values in columns})


_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    "dict": lambda items: dict(zip(items[::2], items[1::2], strict=True)),
    "csr": _matrix,
    "texts": lambda items: np.array(items[1:], str).reshape(items[0]),
    "objects": lambda items: np.fromiter(items[1:], object).reshape(items[0]),
    "table": _table,
}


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
