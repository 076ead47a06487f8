"""Scenes written as JSON."""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from render3d.errors import Problem, SceneError
from render3d.limits import MAX_NESTING
from render3d.scene.reading.scalars import as_map
from render3d.scene.reading.source import TOO_DEEP, Place, Source, place_of
from render3d.scene.schema.kinds import KeyPath

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\[\],]|[^\s{}\[\],:"]+')
_NOT_MARKS = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_HINTS = (
    (r"//|/\*|#", "JSON has no comments"),
    (r",\s*[\]}]|[\]}]", "JSON allows no comma after the last item"),
    (r"'", "JSON text goes in double quotes"),
)


def read_json(text: str, name: str) -> Source:
    try:
        data = json.loads(text, object_pairs_hook=as_map)
    except json.JSONDecodeError as error:
        hint = next((f"; {hint}" for start, hint in _HINTS if re.match(start, text[error.pos :])), "")
        message = f"not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}{hint}"
        raise SceneError([Problem(message, name, error.lineno, error.colno)]) from None
    except ValueError:
        raise SceneError([Problem("a number has thousands of digits", name)]) from None
    except RecursionError:
        raise SceneError([Problem(TOO_DEEP, name)]) from None
    if _too_deep(text):
        raise SceneError([Problem(TOO_DEEP, name)])
    return Source(data, partial(_places, text))


def _too_deep(text: str) -> bool:
    """Whether valid JSON nests too deeply, by its brackets: far quicker than a walk over its data."""
    marks = re.sub(r"\\.", "", text).encode("ascii", "ignore").translate(None, _NOT_MARKS)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    steps = np.frombuffer(brackets.translate(_DEPTH_STEPS), np.int8)
    return bool(steps.cumsum(dtype=np.int32).max(initial=0) > MAX_NESTING)


def _places(text: str, paths: Sequence[KeyPath]) -> list[Place]:
    wanted = {path[:length] for path in paths for length in range(len(path) + 1)}
    offsets: dict[KeyPath, int] = {(): len(text) - len(text.lstrip())}
    path: list[Any] = []
    starts_item = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in "]}":
            path.pop()
        elif starts_item:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else json.loads(token)
            if tuple(path) in wanted:
                offsets[tuple(path)] = match.start()
        if token in "[{":
            path.append(-1 if token == "[" else "")
        starts_item = token in "[{,"
    found = ([path[:length] for length in range(len(path) + 1) if path[:length] in offsets] for path in paths)
    return [place_of(text, offsets[prefixes[-1]]) for prefixes in found]
