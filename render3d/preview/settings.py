"""A scene's params as controls, and changes as text for a scene file or a command line."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from render3d.scene.colors import parse_color
from render3d.scene.overrides import read_value
from render3d.scene.reading.scalars import meaning, spelling

_PATH_SYNTAX = re.compile(r"[.=]|\[[0-9]+\]|\s$|^[0-9]+$|^$")  # `--set` would read more than a name
_HTML_NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
_LONGEST_VECTOR, _LONGEST_PALETTE = 4, 6


def controls(params: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [_control(name, value) for name, value in params.items()]


def _control(name: str, value: Any) -> dict[str, Any]:
    """What the page needs to show a param. Its `text` is what the user edits."""
    kind, more = _kind(value), dict[str, Any]()
    if kind == "list" and len(value) <= _LONGEST_PALETTE and all(map(_is_color, value)):
        kind = "palette"
    if kind in ("vector", "palette"):
        value = list(map(_in_decimals, value))
        more["items"] = list(map(spelling, value))
    if _is_color(value):
        kind = "color"
    text = value if isinstance(value, str) else flow_yaml(_in_decimals(value))
    return {"name": name, "kind": kind, "text": text, "fixed": bool(_PATH_SYNTAX.search(name)), **more}


def param_overrides(params: Mapping[str, Any], changes: Mapping[str, str]) -> tuple[str, ...]:
    """Changes to params that the scene no longer has are left out."""
    return tuple(
        f"params.{name}={_as_value(changes[name]) if _kind(value) == 'text' else changes[name]}"
        for name, value in params.items()
        if name in changes and not _PATH_SYNTAX.search(name)
    )


def set_options(overrides: Iterable[str]) -> str:
    """Quoted for this system's shell."""
    words = [word for override in overrides for word in ("--set", override)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def flow_yaml(value: Any) -> str:
    """On one line. The keys of maps are the schema's, and need no quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow_yaml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    return _quoted(value) if isinstance(value, str) else spelling(value)


def _kind(value: Any) -> str:
    if isinstance(value, list):
        is_vector = 1 < len(value) <= _LONGEST_VECTOR and {*map(_kind, value)} == {"number"}
        return "vector" if is_vector else "list"
    return {bool: "flag", int: "number", float: "number"}.get(type(meaning(value)), "text")


def _in_decimals(value: Any) -> Any:
    """A browser's number field takes neither `0x10` nor `+1` nor `1.`."""
    return (
        meaning(value) if _kind(value) == "number" and not _HTML_NUMBER.fullmatch(spelling(value)) else value
    )


def _is_color(value: Any) -> bool:
    with suppress(ValueError):
        return isinstance(value, str) and bool(parse_color(value))
    return False


def _as_value(text: str) -> str:
    """What `--set` reads as this very text."""
    return text if text.isprintable() and read_value(text) == text else _quoted(text)


def _quoted(text: str) -> str:
    """With escapes for whatever a terminal would not show."""
    inner = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in inner)
