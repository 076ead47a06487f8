"""Checked access to glTF's JSON. Each fault names its place, such as `meshes[0].primitives[1].mode`."""

import math
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from render3d.limits import MAX_MODEL_MAGNITUDE
from render3d.models.checks import ModelError

T = TypeVar("T")


class JsonObject:
    """One JSON object. It is false if it is absent or empty; a getter with no default requires its key."""

    __slots__ = ("fields", "place")

    def __init__(self, fields: object, place: str = "") -> None:
        if not isinstance(fields, dict):
            raise ModelError(f"{place or 'the top level'}: expected a JSON object")
        self.fields: dict[str, Any] = fields
        self.place = place

    def __bool__(self) -> bool:
        return bool(self.fields)

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def _place_of(self, key: str) -> str:
        name = key if key.isprintable() else repr(key)
        return f"{self.place}.{name}" if self.place and name else self.place or name

    def fault(self, message: str, key: str = "") -> ModelError:
        return ModelError(f"{self._place_of(key)}: {message}")

    def _get(self, key: str, default: object) -> Any:
        if (value := self.fields.get(key)) is not None:
            return value
        if default is None:
            raise self.fault("is required", key)
        return default

    def _expected(self, what: str, key: str) -> ModelError:
        return self.fault(f"expected {what}, not {self.fields[key]!r:.60}", key)

    def child(self, key: str) -> "JsonObject":
        return JsonObject(self._get(key, {}), self._place_of(key))

    def extension(self, name: str) -> "JsonObject":
        return self.child("extensions").child(name)

    def array(self, key: str) -> list[Any]:
        values = self._get(key, [])
        if not isinstance(values, list):
            raise self._expected("a list", key)
        return values

    def children(self, key: str) -> list["JsonObject"]:
        place = self._place_of(key)
        return [JsonObject(fields, f"{place}[{number}]") for number, fields in enumerate(self.array(key))]

    def text(self, key: str, default: str | None = None) -> str:
        value = self._get(key, default)
        if not isinstance(value, str):
            raise self._expected("text", key)
        # JSON can spell half of a surrogate pair, which nothing can print.
        return value if value.isascii() else value.encode(errors="replace").decode()

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._get(key, default)
        if not isinstance(value, bool):
            raise self._expected("true or false", key)
        return value

    def choice(self, key: str, choices: Collection[T], default: T | None = None) -> T:
        value = self._get(key, default)
        for choice in choices:
            if choice == value:
                return choice
        raise self._expected(f"one of {', '.join(map(str, choices))}", key)

    def integer(self, key: str, default: int | None = None) -> int:
        value = self._get(key, default)
        if not _is_count(value):
            raise self._expected("a whole number from 0", key)
        return int(value)

    def number(self, key: str, default: float | None = None, *, bounded: bool = True) -> float:
        """A number. Unless `bounded`, one that is too large for a model counts as infinite."""
        value = self._get(key, default)
        if not bounded and type(value) in (int, float) and value > MAX_MODEL_MAGNITUDE:
            return math.inf
        if not _is_number(value):
            raise self._expected("a finite number", key)
        return float(value)

    def numbers(self, key: str, default: Sequence[float]) -> Sequence[float]:
        """As many numbers as the default has."""
        if key not in self:
            return default
        values = self.array(key)
        if len(values) != len(default) or not all(map(_is_number, values)):
            raise self._expected(f"{len(default)} finite numbers", key)
        return list(map(float, values))

    def index(self, key: str, targets: Sequence[object]) -> int:
        return self._within(self._get(key, None), targets, key)

    def indices(self, key: str, targets: Sequence[object]) -> list[int]:
        return [self._within(value, targets, key) for value in self.array(key)]

    def follow(self, key: str, targets: Sequence[T]) -> T:
        return targets[self.index(key, targets)]

    def _within(self, value: Any, targets: Sequence[object], key: str) -> int:
        if not _is_count(value) or value >= len(targets):
            raise self.fault(f"index {value!r:.60} is out of range, as there are only {len(targets):,}", key)
        return int(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MAX_MODEL_MAGNITUDE


def _is_count(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= MAX_MODEL_MAGNITUDE and not value % 1
