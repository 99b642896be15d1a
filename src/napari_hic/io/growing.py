"""An array that is read block by block, without knowing its length."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Growing:
    """It grows in place. Joining a list of blocks would need twice the memory."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._bytes = np.dtype(dtype), array("B")

    def __len__(self) -> int:
        return len(self._bytes) // self._dtype.itemsize

    def add(self, block: ArrayLike) -> None:
        self._bytes.frombytes(np.asarray(block, self._dtype).ravel().view(np.uint8).data)

    def whole(self) -> np.ndarray[Any, Any]:
        """All that was added, flat. Nothing can be added afterward."""
        return np.frombuffer(self._bytes, self._dtype)
