"""Array type names, two small helpers, and the Numba options that every kernel shares."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from napari_hic.model.runtime.home import replace_unwritable_home

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]


def _can_cache() -> bool:
    """Numba refuses ``cache=True`` if it finds no folder to write in."""
    try:
        njit(cache=True)(_can_cache)  # This looks for one, and compiles nothing.
    except RuntimeError:
        return False
    return True


# Every use of the package comes by here before it needs matplotlib or napari.
replace_unwritable_home()

# Numba's cache misses edits to a callee in another file, so kernels call only their own file's.
_OPTIONS = {"cache": _can_cache(), "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {"cache": False, "no_cpython_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile ``function`` on first use. It releases the GIL and keeps IEEE arithmetic."""
    return cast(Function, njit(**_OPTIONS)(function))


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, but sums may be reordered, which lets them vectorize. NaN still works."""
    return cast(Function, njit(**_OPTIONS, fastmath={"reassoc", "contract", "nsz"})(function))


def subkernel[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that only kernels call. With no entry from Python, it compiles sooner."""
    return cast(Function, njit(**_OPTIONS | _INNER)(function))


def lean_subkernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `subkernel` that makes no array, so that Numba need not count references in it."""
    return cast(Function, njit(**_OPTIONS | _INNER, _nrt=False)(function))


def ratio_or_zero(values: FloatArray | float, divisors: FloatArray) -> FloatArray:
    """``values / divisors``, and 0 where a divisor is not positive."""
    return np.divide(values, divisors, out=np.zeros(divisors.shape), where=divisors > 0)


def true_runs(flags: BoolArray) -> tuple[IntArray, IntArray]:
    """The starts and exclusive ends of the maximal runs of True."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return changes[::2], changes[1::2]
