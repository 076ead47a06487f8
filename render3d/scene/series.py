"""Lists and columns as expressions read them: numbers, vectors or colours, all of one kind."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from render3d.limits import MAX_MAGNITUDE
from render3d.scene.colors import parse_color
from render3d.scene.expressions.program import MOST_COMPONENTS, Series
from render3d.scene.hints import quoted
from render3d.scene.reading.scalars import meaning, resolve, spelling

_FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Item(NamedTuple):
    numbers: tuple[float, ...]
    is_color: bool = False

    @property
    def noun(self) -> str:
        width = len(self.numbers)
        return "a colour" if self.is_color else "a number" if width == 1 else f"a vector of {width}"


@dataclass(frozen=True)
class Items:
    """A series for each component of a list's items."""

    components: tuple[Series, ...]
    is_color: bool


def read_items(
    written: Sequence[Any], place: Callable[[int], str], name: str, table: Hashable | None = None
) -> Items:
    """Raises a ValueError that names the `place` of the first item that does not fit."""
    items: list[Item] = []
    for number, value in enumerate(written):
        item = _item(value)
        if item is None or (
            items and (item.is_color, len(item.numbers)) != (items[0].is_color, len(items[0].numbers))
        ):
            wanted = f"{items[0].noun}, like those before it" if items else "a number, a vector or a colour"
            text = "" if meaning(value) is None else spelling(value)
            raise ValueError(
                f"{place(number)}: expected {wanted}, not {quoted(text) if text else 'an empty cell'}"
            )
        items.append(item)
    columns = np.array([item.numbers for item in items], np.float64).T
    return Items(tuple(Series(column.copy(), name, table) for column in columns), items[0].is_color)


def _item(written: Any) -> Item | None:
    value = meaning(written)
    if type(value) is str:
        text = value.strip()
        if type(value := meaning(resolve(text))) is str:
            if text.lower() in _FLAGS:
                return Item((_FLAGS[text.lower()],))
            try:
                return Item(tuple(parse_color(text)), is_color=True)
            except ValueError:
                return None
    parts = list(map(meaning, value)) if type(value) is list else [value]
    fits = all(isinstance(part, int | float) and abs(part) <= MAX_MAGNITUDE for part in parts)
    return Item(tuple(parts)) if fits and 1 <= len(parts) <= MOST_COMPONENTS else None
