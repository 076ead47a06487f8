"""What tells the copies of an object apart."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from render3d.numeric.arrays import Floats, Ints


class Copies(NamedTuple):
    """`i` and `count` for each copy of an object, from the innermost group around it that makes copies."""

    i: Floats | Ints  # (copies,)
    count: Floats | Ints | int  # type: ignore[assignment]  # (copies,), or one for all
    rows: Mapping[Any, Ints] = MappingProxyType({})  # (copies,) for the Table of each group around it

    def take(self, chosen: Ints) -> "Copies":
        count = self.count if isinstance(self.count, int) else self.count[chosen]
        return Copies(self.i[chosen], count, {table: rows[chosen] for table, rows in self.rows.items()})

    def repeated(self, times: int) -> "Copies":
        """Each copy that many times in a row."""
        return self if times == 1 else self.take(np.repeat(np.arange(len(self.i)), times))

    def within(self, count: int, table: object = None) -> "Copies":
        """Those of a group that stands in each of these, and has a `count` or a table of that many rows."""
        i = np.tile(np.arange(count), len(self.i))
        rows = {outer: np.repeat(rows, count) for outer, rows in self.rows.items()}
        return Copies(i, count, rows if table is None else rows | {table: i})


SINGLE = Copies(np.zeros(1), 1)
