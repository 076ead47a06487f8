"""Scenes given as Python values."""

import math
import os
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from render3d.errors import Problem, SceneError
from render3d.limits import MAX_ALIASED_VALUES, MAX_NESTING
from render3d.scene.reading.memory import ARRAY_KEYS, IMAGE_KEYS, InMemory, as_rows, is_image
from render3d.scene.reading.scalars import Unreadable
from render3d.scene.reading.source import TOO_ALIASED, TOO_DEEP

_AS_THEY_ARE = {float, str, bool, type(None)}
_PLAIN = _AS_THEY_ARE | {int, list, tuple, dict}
_MESH_AND_FILE = '"mesh" cannot be given with "file"; remove one of them'


def plain_data(value: object) -> Any:
    """A copy in which tuples and arrays are lists, paths are text, and numpy's numbers are Python's.

    Images, meshes and the arrays of meshes and points become the types of memory.py.
    """
    return _Copier().copy(value, 0)


class _Copier:
    def __init__(self) -> None:
        # Holding each container keeps its id from being given to another.
        self._seen: dict[int, object] = {}
        self._repeated = 0
        self._held: dict[int, InMemory] = {}

    def copy(self, value: Any, depth: int) -> Any:
        if type(value) in _AS_THEY_ARE:
            return value
        if type(value) is int:
            return value if value.bit_length() < 1000 else math.inf
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.kind in "biuf" and value.dtype.itemsize <= 8:
                return value.tolist()
            value = value.astype(np.float64).tolist() if value.dtype.kind == "f" else value.tolist()
        if isinstance(value, list | tuple | range):
            self._enter(value, depth)
            return [self.copy(item, depth + 1) for item in value]
        if isinstance(value, Mapping):
            self._enter(value, depth)
            copied = {str(key): self._item(value, str(key), item, depth + 1) for key, item in value.items()}
            if isinstance(copied.get("mesh"), InMemory):
                mesh = copied.pop("mesh")
                copied["file"] = mesh if copied.get("file") is None else Unreadable(_MESH_AND_FILE)
            return copied
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, Fraction):
            return str(value)
        if isinstance(value, str):
            return str.__str__(value)  # An enum's own __str__ gives its name.
        if isinstance(value, int | float):
            return int(value) if isinstance(value, int) else float(value)
        return Unreadable(f"a scene cannot hold a {type(value).__name__}")

    def _item(self, owner: Mapping[Any, Any], key: str, value: Any, depth: int) -> Any:
        if type(value) in _PLAIN:
            return self.copy(value, depth)
        kind = owner.get("type")
        kind = kind if isinstance(kind, str) else ""
        if key in IMAGE_KEYS and is_image(value):
            return self._in_memory("image", value)
        if (kind, key) == ("model", "mesh"):
            return self._in_memory("mesh", value)
        if isinstance(value, np.ndarray) and (form := ARRAY_KEYS.get(kind, {}).get(key)):
            rows = as_rows(np.asarray(value), key, *form)
            if rows is not None:
                return rows
        return self.copy(value, depth)

    def _in_memory(self, noun: str, value: object) -> InMemory:
        """One for each object, however often the scene uses it."""
        if id(value) not in self._held:
            held = self._held[id(value)] = InMemory(f"<{noun} {len(self._held) + 1}>")
            held.value = value
        return self._held[id(value)]

    def _enter(self, container: Any, depth: int) -> None:
        if depth >= MAX_NESTING:
            raise SceneError([Problem(f"{TOO_DEEP}, or one contains itself")])
        if id(container) in self._seen:
            self._repeated += len(container)
            if self._repeated > MAX_ALIASED_VALUES:
                raise SceneError([Problem(TOO_ALIASED)])
        self._seen[id(container)] = container
