"""The table of a group's `rows`."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from render3d.scene.hints import listed, printable, quoted
from render3d.scene.reading.scalars import meaning
from render3d.scene.reading.tables import Row, has_decimal_commas, with_decimal_point
from render3d.scene.series import Items, read_items

_NUMERIC = re.compile(r"[-+0-9.,eE]*")


class Table:
    """Rows with their cells as written. Each group has its own, and tables compare by identity."""

    def __init__(self, rows: Sequence[Row], path: Path | None = None, lines: Sequence[int] = ()) -> None:
        self.rows, self.path, self._lines = rows, path, lines
        self.columns = dict.fromkeys(column for row in rows for column in row)
        self._items: dict[str, Items] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int, columns: Iterable[str] = ()) -> str:
        """For messages, in which rows count from 1 below the header."""
        line = f" (line {self._lines[row]})" if self._lines else ""
        where = f"row {row + 1} of {printable(self.path.name)}{line}" if self.path else f"row {row + 1}"
        names = list(map(quoted, columns))
        return f"{where}, column{'s' * (len(names) > 1)} {listed(names, 'and')}" if names else where

    def column_like(self, name: str) -> str | None:
        """The column that differs from a name only in letter case, or in spaces and signs for `_`."""
        alike = self._by_simple_name.get(_simple(name), [])
        if len(alike) > 1:
            raise ValueError(f"{quoted(name)} may mean the column {listed(map(quoted, alike))}; rename one")
        return alike[0] if alike else None

    def cell(self, row: int, column: str) -> Any:
        """A null is empty text. Raises a ValueError if the row has no such cell, or a map there."""
        value = self.rows[row].get(column)
        if column not in self.rows[row] or type(value) is dict:
            raise ValueError(
                f"{self.place(row, [column])}: {'has no value' if value is None else 'is a map'}"
            )
        return "" if meaning(value) is None else value

    def items(self, column: str) -> Items:
        """A column for expressions. Raises a ValueError that names the first cell that does not fit."""
        if column not in self._items:
            cells = [self.cell(row, column) for row in range(len(self))]
            for row, cell in enumerate(cells if self._has_decimal_commas else ()):
                try:
                    cells[row] = with_decimal_point(cell) if type(cell) is str else cell
                except ValueError as error:
                    raise ValueError(f"{self.place(row, [column])}: {error}") from None
            self._items[column] = read_items(cells, lambda row: self.place(row, [column]), column, self)
        return self._items[column]

    @cached_property
    def _by_simple_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.columns:
            found.setdefault(_simple(column), []).append(column)
        return found

    @cached_property
    def _has_decimal_commas(self) -> bool:
        texts: dict[str, list[str]] = {}
        for row in self.rows:
            for column, cell in row.items():
                if type(cell) is str:
                    texts.setdefault(column, []).append(cell)
        return any(
            has_decimal_commas(cells) and all(map(_NUMERIC.fullmatch, cells)) for cells in texts.values()
        )


def _simple(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_") or name
