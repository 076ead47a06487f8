"""A scene's plain data, and the line and column at which each part was written."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from render3d.errors import Problem
from render3d.limits import MAX_ALIASED_VALUES, MAX_NESTING
from render3d.scene.schema.kinds import KeyPath

Place: TypeAlias = tuple[int, int]  # line and column, from 1
NOWHERE = (0, 0)

TOO_DEEP = f"maps and lists are nested more than {MAX_NESTING} deep"
TOO_ALIASED = f"aliases repeat more than {MAX_ALIASED_VALUES:,} values; use a group with a count instead"


class Source(NamedTuple):
    data: Any
    # Where each path was written, or else the deepest part of it that was. Only errors pay for this.
    places: Callable[[Sequence[KeyPath]], list[Place]] = lambda paths: [NOWHERE] * len(paths)
    problems: Sequence[Problem] = ()  # mistakes that the reader stepped over


def place_of(text: str, offset: int) -> Place:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
