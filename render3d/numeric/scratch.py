"""Memory that a worker reuses from frame to frame: fresh pages cost more than the arithmetic on them."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_ALIGNMENT = 64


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
            buffer = np.empty(size + size // 8 + _ALIGNMENT, np.uint8)
            buffer = self._buffers[name] = buffer[-buffer.ctypes.data % _ALIGNMENT :]
        return np.ndarray(shape, dtype, buffer)

    def room(self, name: str, dtype: DTypeLike) -> int:
        """How many elements `name` holds without growing."""
        return len(self._buffers.get(name, ())) // np.dtype(dtype).itemsize

    def child(self, key: object) -> "Scratch":
        """A separate set of names, for work whose arrays must live beside these."""
        return self._children[key]
