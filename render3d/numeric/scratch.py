"""Memory that a worker reuses from frame to frame: fresh pages cost more than the arithmetic on them."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_ALIGNMENT = 64


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array with arbitrary contents that starts a cache line."""
    buffer = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % _ALIGNMENT)


class Scratch:
    """An arena of named arrays, which only grow."""

    def __init__(self) -> None:
        self._buffers: dict[str, NDArray[np.uint8]] = {}
        self._children = defaultdict[object, Scratch](Scratch)

    def array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """An array with arbitrary contents, valid until `name` is asked for again."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        buffer = self._buffers.get(name)
        if buffer is None or len(buffer) < size:
            buffer = self._buffers[name] = aligned((size + size // 8,), np.uint8)
        return np.ndarray(shape, dtype, buffer)

    def room(self, name: str, dtype: DTypeLike) -> int:
        """How many elements `name` holds without growing."""
        return len(self._buffers.get(name, ())) // np.dtype(dtype).itemsize

    def child(self, key: object) -> "Scratch":
        """A separate set of names, for work whose arrays must live beside these."""
        return self._children[key]
