"""Asking the processor for memory before a kernel needs it, which Numba has no function for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from napari_hic.model.arrays import IntArray

_CACHE_LINE = 64


def prefetch(cells: IntArray, first: Any, count: int) -> None:
    """Fetch ``count`` cells of a contiguous array into the cache, from a flat index.

    It changes no result, and cells beyond the array do no harm. Uncompiled, it does nothing.
    """


@overload(prefetch, inline="always")  # type: ignore[untyped-decorator]
def _compiled(cells: Any, first: Any, count: Any) -> Any:
    size = cells.dtype.bitwidth // 8  # As a constant, it lets the loop unroll.

    def each_line(cells: Any, first: Any, count: Any) -> None:
        start = np.int64(cells.ctypes.data) + np.int64(first) * size
        for offset in range(0, count * size, _CACHE_LINE):
            _fetch_line(start + offset)

    return each_line


@intrinsic  # type: ignore[untyped-decorator]
def _fetch_line(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, word = builder.inttoptr(arguments[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [pointer, word(0), word(3), word(1)])  # Read, keep near, data.

    return types.none(types.int64), generate
