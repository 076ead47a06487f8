"""Rows of packed values, some of them lists, as columns."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.models.checks import ModelError
from render3d.models.ply.header import Element, Property
from render3d.numeric.arrays import Ints, joined_ranges


class BinaryRows:
    """Fills in an element's columns from the start of `body`."""

    def __init__(self, element: Element, stored: dict[str, Property], order: str, body: memoryview) -> None:
        self.element, self.stored, self.order, self.body = element, stored, order, body
        # For each list: the bytes of plain values before it, its count's format, and the size of an item.
        self.lists: list[tuple[int, struct.Struct, int]] = []
        self.tail = 0
        for kind, count_type in stored.values():
            if count_type:
                self.lists.append((self.tail, struct.Struct(order + count_type), self._size(kind)))
            self.tail = 0 if count_type else self.tail + self._size(kind)

    def _size(self, kind: str) -> int:
        return struct.calcsize(self.order + kind)

    def _truncated(self) -> ModelError:
        claim = f"{self.element.count:,} of element {self.element.name!r}"
        return ModelError(f"truncated or inconsistent: the header claims {claim}, but the data ends sooner")

    def read(self) -> int:
        """Fill in the columns, and return the number of bytes used."""
        count = self.element.count
        if count * (self.tail + sum(gap + counter.size for gap, counter, _ in self.lists)) > len(self.body):
            raise self._truncated()
        lengths, row_size = self._walk(min(count, 1))
        if count and row_size * count <= len(self.body) and self._read_even(lengths, row_size):
            return row_size * count
        lengths, size = self._walk(count)
        self._read_uneven(np.array(lengths, np.int64).reshape(count, len(self.lists)))
        return size

    def _walk(self, rows: int) -> tuple[list[int], int]:
        """The length of each list in the first rows, and the bytes that those rows take."""
        lengths, offset, body = [], 0, self.body
        steps = [(gap, counter.unpack_from, counter.size, size) for gap, counter, size in self.lists]
        try:
            for _ in range(rows):
                for gap, unpack, count_size, item_size in steps:
                    (length,) = unpack(body, offset + gap)
                    if length < 0 or length % 1:
                        raise ModelError(f"inconsistent: a list of {self.element.name!r} has length {length}")
                    lengths.append(int(length))
                    offset += gap + count_size + lengths[-1] * item_size
                offset += self.tail
        except (struct.error, OverflowError, IndexError):
            raise self._truncated() from None
        if offset > len(body):
            raise self._truncated()
        return lengths, offset

    def _read_even(self, lengths: list[int], row_size: int) -> bool:
        """Read in place, if every row is laid out as the first."""
        element, offset, remaining = self.element, 0, iter(lengths)

        def view(kind: str, width: int) -> NDArray[Any]:
            nonlocal offset
            shape, strides = (element.count, width), (row_size, self._size(kind))
            values: NDArray[Any] = np.ndarray(shape, self.order + kind, self.body, offset, strides)
            offset += width * self._size(kind)
            return values

        for name, (kind, count_type) in self.stored.items():
            length = next(remaining) if count_type else 1
            if count_type:
                if (view(count_type, 1) != length).any():
                    return False
                element.lengths[name] = np.broadcast_to(length, element.count)
            element.columns[name] = view(kind, length).reshape(-1)
        return True

    def _read_uneven(self, lengths: Ints) -> None:
        sizes = np.full(len(lengths), self.tail)
        for (gap, counter, item_size), column in zip(self.lists, lengths.T, strict=True):
            sizes += gap + counter.size + column * item_size
        offsets, remaining = np.cumsum(sizes) - sizes, iter(lengths.T)
        characters = np.frombuffer(self.body, np.uint8)
        for name, (kind, count_type) in self.stored.items():
            spans = np.full(len(lengths), self._size(kind))
            if count_type:
                self.element.lengths[name] = next(remaining)
                spans *= self.element.lengths[name]
                offsets += self._size(count_type)
            self.element.columns[name] = characters.take(joined_ranges(offsets, spans)).view(
                self.order + kind
            )
            offsets += spans
