"""Importing hictkpy without the thread in which it keeps a processor core busy."""

import atexit
from importlib import import_module
from types import ModuleType
from typing import Any

from napari_hic.model.runtime.libraries import needing


def _imported() -> ModuleType:
    """The logger of hictkpy 1.4 polls without a pause, from the import to the program's end.

    Its only switch is the function that it registers for that end, so that is called at once.
    """
    register, at_exit = atexit.register, []

    def noting(function: Any, *arguments: Any, **keywords: Any) -> Any:
        at_exit.append(function)
        return register(function, *arguments, **keywords)

    atexit.register = noting  # type: ignore[assignment]
    try:
        with needing("hictkpy", "Reading a .hic file"):
            module = import_module("hictkpy")
    finally:
        atexit.register = register
    for function in at_exit:
        if type(function).__module__ == "nanobind":
            function()
    return module


hictkpy = _imported()
