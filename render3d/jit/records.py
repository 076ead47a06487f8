"""C-like records, declared as classes, that numpy fills and both numpy code and kernels read by attribute."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Member:
    """A field that is more than an `int` (32 bits) or a `float` (32 bits)."""

    element: Any  # a numpy scalar type or a Record class
    count: int | None = None  # None: one element and not an array
    stored_elsewhere: bool = False

    @cached_property
    def element_dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = (
            self.element.dtype if issubclass(self.element, Record) else np.dtype(self.element)
        )
        return dtype

    @property
    def dtype(self) -> np.dtype[Any]:
        if self.stored_elsewhere:
            return np.dtype((np.uintp, 2))  # address and length
        return self.element_dtype if self.count is None else np.dtype((self.element_dtype, (self.count,)))


def single(element: Any) -> Any:
    return Member(element)


def inline(element: Any, count: int) -> Any:
    """An array of fixed length inside the record."""
    return Member(element, count)


def pointer(element: Any) -> Any:
    """An array of any length outside the record."""
    return Member(element, stored_elsewhere=True)


class Record:
    members: ClassVar[dict[str, Member]]
    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        plain = {int: Member(np.int32), bool: Member(np.int32), float: Member(np.float32)}
        cls.members = {
            name: vars(cls)[name] if name in vars(cls) else plain[annotation]
            for name, annotation in cls.__annotations__.items()
        }
        cls.dtype = np.dtype([(name, member.dtype) for name, member in cls.members.items()], align=True)

    @classmethod
    def zeros(cls, count: int) -> NDArray[Any]:
        return np.zeros(count, cls.dtype)

    @classmethod
    def row(cls, values: Mapping[str, Any]) -> NDArray[Any]:
        """An array of one record; see `assign`."""
        row = cls.zeros(1)
        cls.assign(row, values)
        return row

    @classmethod
    def assign(cls, row: NDArray[Any], values: Mapping[str, Any]) -> None:
        """Set fields. The caller keeps alive the arrays that it gives for pointers."""
        for name, value in values.items():
            member = cls.members[name]
            if member.stored_elsewhere:
                if value.dtype != member.element_dtype or not value.flags.c_contiguous:
                    raise TypeError(f"{cls.__name__}.{name} needs contiguous {member.element_dtype}")
                row[name] = (value.ctypes.data, value.size)
            else:
                row[name] = value

    @classmethod
    def read(cls, row: NDArray[Any]) -> Self:
        """The first record of an array, with fields as attributes, the way a kernel sees it."""
        record: Self = row.view(np.recarray)[0]
        return record
