"""`--set PATH=VALUE`, applied to a scene's data before it is validated."""

import re
from typing import Any, NamedTuple

from render3d.errors import SceneError
from render3d.limits import MAX_NESTING
from render3d.scene.document import path_text
from render3d.scene.hints import quoted, suggestion
from render3d.scene.reading.scalars import Unreadable, resolve, spelling
from render3d.scene.schema.kinds import KeyPath

_INDEX = re.compile(r"[0-9]{1,9}")


class Change(NamedTuple):
    data: Any
    path: KeyPath  # everything from here down came from the override


def read_value(text: str) -> Any:
    """An override's value: YAML after a bracket or a quote, else one scalar in which `#` is text."""
    if not text.isprintable() and re.search("[\ud800-\udfff]", text):
        return Unreadable("is not valid Unicode text")
    if not text.lstrip().startswith(("[", "{", '"', "'")):
        return resolve(text.strip())

    from render3d.scene.reading.yaml_text import read_yaml

    try:
        source = read_yaml(text, "")
    except SceneError as error:
        return Unreadable(error.problems[0].message)
    return Unreadable(source.problems[0].message) if source.problems else source.data


def apply_override(data: Any, override: str) -> Change:
    """Apply one override to a copy of `data`, whose parts aliases share. Raises ValueError."""
    dotted, equals, text = override.partition("=")
    parts = re.sub(r"\[([0-9]+)\]", r".\1", dotted.strip()).split(".")
    if not equals or not all(parts) or len(parts) > MAX_NESTING:
        raise ValueError("expected PATH=VALUE, as in camera.fov=30 or objects.0.material.color=red")
    return _with_value(data, parts, read_value(text), ())


def _with_value(data: Any, parts: list[str], value: Any, path: KeyPath) -> Change:
    if not parts:
        return Change(value, path)
    if type(data) is list:
        index = _index(data, parts[0], path)
        change = _with_value(data[index] if index < len(data) else None, parts[1:], value, (*path, index))
        return Change([*data[:index], change.data, *data[index + 1 :]], change.path)
    if type(data) is dict:
        change = _with_value(data.get(parts[0]), parts[1:], value, (*path, parts[0]))
        return Change(data | {parts[0]: change.data}, change.path)
    if _INDEX.fullmatch(parts[0]):
        raise ValueError(f"the scene has no list at {path_text(path)}; set the whole list")
    if path == ("environment",) and data is not None:  # short for its image
        return _with_value({"image": data}, parts, value, path)
    return Change(_with_value({}, parts, value, path).data, path)


def _index(items: list[Any], part: str, path: KeyPath) -> int:
    """A list's item by number, or by its `name`. The number after the last adds an item."""
    if _INDEX.fullmatch(part):
        if int(part) > len(items):
            raise ValueError(f"{path_text(path)} has {len(items)} items, numbered from 0, so none is {part}")
        return int(part)
    names = [spelling(item["name"]) if type(item) is dict and "name" in item else "" for item in items]
    if names.count(part) > 1:
        raise ValueError(f"several of {path_text(path)} are named {quoted(part)}; give the item's number")
    if part not in names:
        hint = suggestion(part, filter(None, names), "give the item's number, from 0")
        raise ValueError(f"none of {path_text(path)} is named {quoted(part)}; {hint}")
    return names.index(part)
