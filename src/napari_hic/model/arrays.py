"""Array type names, and the Numba options that every kernel shares."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, njit
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _find_cache_folder() -> bool:
    """Whether compiled code can be kept. Numba refuses ``cache=True`` if it has no folder to write.

    A read-only install without a home gets a private one for this run, which napari's own kernels
    need too. Numba runs what it finds there, so the folder must never have a predictable name.
    """
    try:
        njit(cache=True)(_find_cache_folder)  # This looks for a folder, and compiles nothing.
    except RuntimeError:
        try:
            folder = tempfile.mkdtemp(prefix="napari-hic-")
        except OSError:
            return False
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ["NUMBA_CACHE_DIR"] = folder
        config.reload_config()
    return True


# Numba's cache misses edits to a callee in another file, so kernels call only their own file's.
_OPTIONS = {"cache": _find_cache_folder(), "nogil": True, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    """Compile ``function`` on first use. It releases the GIL and keeps IEEE arithmetic."""
    return cast(_Function, njit(**_OPTIONS)(function))


def vector_kernel(function: _Function) -> _Function:
    """Like `kernel`, but sums may be reordered, which lets them vectorize. NaN still works."""
    return cast(_Function, njit(**_OPTIONS, fastmath={"reassoc", "contract", "nsz"})(function))


def true_runs(flags: BoolArray) -> tuple[IntArray, IntArray]:
    """The starts and exclusive ends of the maximal runs of True."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return changes[::2], changes[1::2]
