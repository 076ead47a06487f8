"""A scene's named values, as text and expressions read them."""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

from render3d.limits import MAX_TEXT_CHARACTERS
from render3d.scene.hints import listed, printable, quoted, suggestion
from render3d.scene.overrides import read_value
from render3d.scene.reading.python import plain_data
from render3d.scene.reading.scalars import Unreadable, meaning, resolve, spelling
from render3d.scene.series import Items, read_items
from render3d.scene.table import Table

_PLACEHOLDER = re.compile(r"\$\$\{|\$\{([^{}]*)\}")
_MOST_LISTED = 20
_CELL_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Params:
    """A scene's params as they were written, so that `1.10` fills in as 1.10, and which are used."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.used: set[str] = set()
        # The tables of the groups around the object in hand, outermost first, and the rows that it is for.
        self.tables: dict[Table, Sequence[int]] = {}
        self._items: dict[str, Items] = {}

    @property
    def names(self) -> list[str]:
        return [*(column for table in self.tables for column in table.columns), *self.values]

    @property
    def columns_hint(self) -> str:
        columns = [printable(column) for table in self.tables for column in table.columns]
        return f"the columns are {listed(columns[:_MOST_LISTED], 'and')}" if columns else ""

    def column(self, name: str, alike: bool = True) -> tuple[Table, str] | None:
        """The column that a name stands for. One that is only spelt `alike` gives way to a param."""
        tables = list(reversed(self.tables))
        for table in tables:
            if name in table.columns:
                return table, name
        for table in tables if alike and name not in self._own else ():
            if (column := table.column_like(name)) is not None:
                return table, column
        return None

    def items(self, name: str) -> Items:
        """A param that is a list, for expressions. Raises a ValueError if its items differ in kind."""
        if name not in self._items:
            self._items[name] = read_items(self.get(name), lambda item: f"{printable(name)}[{item}]", name)
        return self._items[name]

    @property
    def _own(self) -> Mapping[str, Any]:
        """The params, without the cells that lie over them while a variant is validated."""
        values = self.values
        while isinstance(values, ChainMap):
            values = values.maps[-1]
        return values

    def get(self, name: str) -> Any:
        self.used.add(name)
        return self.values[name]

    def fill(self, text: str) -> str:
        """Replace each `${name}`; `$${` gives a plain `${`. Raises a ValueError that says what is wrong."""
        room = MAX_TEXT_CHARACTERS - len(text)
        if room >= 0 and "$" not in text:
            return text

        def replacement(match: re.Match[str]) -> str:
            nonlocal room
            filling = "${" if match[1] is None else self._text_of(match[1].strip())
            room -= len(filling)
            return filling if room >= 0 else ""

        filled = _PLACEHOLDER.sub(replacement, text) if room >= 0 else ""
        if room < 0:
            raise ValueError(f"longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        return filled

    def _text_of(self, name: str) -> str:
        if name not in self.values:
            hint = suggestion(
                name, self.names, self.columns_hint or "add it under params, or write $${ for a plain ${"
            )
            raise ValueError(f"there is no param {'or column ' * bool(self.tables)}{quoted(name)}; {hint}")
        value = self.get(name)
        if type(value) is Unreadable:
            raise ValueError(f"the param {quoted(name)} has no usable value")
        return _as_text(value)


def _as_text(value: Any) -> str:
    return ", ".join(map(_as_text, value)) if type(value) is list else spelling(value)


def placeholders(text: str) -> list[str]:
    """The name in each `${name}`."""
    return [match[1].strip() for match in _PLACEHOLDER.finditer(text) if match[1] is not None]


def from_cell(cell: object, declared: Any) -> Any:
    """A value from a table of params, as the same type as the scene's own value, which is `declared`."""
    value, wanted = plain_data(cell), type(meaning(declared))
    if value is None:
        return "" if declared is None else declared
    if type(value) is not str or wanted not in (bool, int, float, list):
        return value
    if not (text := value.strip()):
        return declared
    if wanted is bool:
        return _CELL_FLAGS.get(text.lower(), Unreadable(f"expected true or false, not {quoted(text)}"))
    if wanted is list:
        return read_value(text if text.startswith("[") else f"[{text}]")
    number = resolve(text)
    if type(meaning(number)) in (int, float):
        return number
    return Unreadable(f"expected a number such as 1234.5, as in the scene's params, not {quoted(text)}")
