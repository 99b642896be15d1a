"""Keeping the folders of a user's disk out of what is written for others to read."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from os.path import commonprefix
from typing import Any

from napari_hic.io.projects.moved_files import PATH_SETTINGS, pure_path
from napari_hic.model.history import History


def public_steps(history: History) -> list[History]:
    """Its steps, each once, with file names in place of paths."""
    return [
        replace(step, parameters=_public(step.parameters), notes=_public(step.notes))
        for step in dict.fromkeys(history.steps())
    ]


def shared_folder(history: History) -> str:
    """How the paths of a stack's files start, if they do so alike.

    Cells whose files have one name in several folders are named by their paths.
    """
    paths = [path for step in history.steps() for path in step.parameters.get("paths", ())]
    start: str = commonprefix(paths)  # noqa: RUF071 (commonpath knows one separator)
    return start[: max(start.rfind("/"), start.rfind("\\")) + 1]


def _public(value: Any, is_path: bool = False) -> Any:
    if isinstance(value, Mapping):
        return {name: _public(one, name in PATH_SETTINGS) for name, one in value.items()}
    if isinstance(value, list | tuple):
        items = [_public(one, is_path) for one in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, str | PathLike):
        file = pure_path(str(value))
        return file.name if is_path or file.is_absolute() else value
    return value
