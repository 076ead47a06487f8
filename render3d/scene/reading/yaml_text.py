"""Scenes written as YAML 1.2.

The data is built from the parser's events. PyYAML's own loaders follow YAML 1.1, let a duplicate key win,
and have no limits.
"""

from functools import partial
from typing import Any, NoReturn

import yaml
from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from render3d.errors import Problem, SceneError
from render3d.limits import MAX_ALIASED_VALUES, MAX_NESTING
from render3d.scene.hints import quoted
from render3d.scene.reading import yaml_mistakes
from render3d.scene.reading.scalars import Unreadable, as_map, resolve, spelling
from render3d.scene.reading.source import TOO_ALIASED, TOO_DEEP, Source
from render3d.scene.reading.yaml_places import MERGE, places, start_of

_CORE = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", f"{_CORE}str"}
_OTHER_TAGS = {_CORE + name for name in ("int", "float", "bool", "null", "seq", "map")}


def read_yaml(text: str, name: str) -> Source:
    try:
        data = _Builder(text, name).build()
        return Source(data, partial(places, text), yaml_mistakes.cut_by_comments(text, name))
    except yaml.YAMLError as error:
        failure = yaml_mistakes.syntax_problem(error, text, name)
    mended, problems = yaml_mistakes.without_bare_hex_colors(text, name)
    if not problems:
        raise SceneError([failure])
    try:
        return Source(_Builder(mended, name).build(), partial(places, mended), problems)
    except yaml.YAMLError as error:
        raise SceneError([*problems, yaml_mistakes.syntax_problem(error, mended, name)]) from None


class _Builder:
    def __init__(self, text: str, name: str) -> None:
        self._name = name
        self._lines = yaml_mistakes.Lines(text)
        self._next_event: Any = yaml.CBaseLoader(text).get_event
        self._resolved: dict[str, Any] = {}
        self._anchors: dict[str, Any] = {}
        # Holding each container keeps its id from being given to another.
        self._measured: dict[int, tuple[object, tuple[int, int]]] = {}
        self._aliased = 0
        self._open_call = False

    def build(self) -> Any:
        self._next_event()
        if type(self._next_event()) is yaml.StreamEndEvent:
            return None
        data = self._value(self._next_event(), 0)
        self._next_event()
        while type(start := self._next_event()) is not yaml.StreamEndEvent:
            if getattr(self._next_event(), "value", None) != "":
                self._refuse(start, "a file holds one scene, but a second YAML document starts here")
            self._next_event()
        return data

    def _refuse(self, event: Any, message: str) -> NoReturn:
        raise SceneError([Problem(message, self._name, *start_of(event))])

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event, depth)
        if kind is ScalarEvent:
            value = self._scalar(event)
        elif depth >= MAX_NESTING:
            self._refuse(event, TOO_DEEP)
        else:
            items = self._items(depth + 1)
            if self._open_call and event.flow_style:
                items = yaml_mistakes.rejoin_calls(items, is_map=kind is MappingStartEvent)
            value = items if kind is SequenceStartEvent else self._map(items, event)
        if event.tag is not None and event.tag not in _TEXT_TAGS | _OTHER_TAGS:
            value = Unreadable(f"the YAML tag {quoted(event.tag.replace(_CORE, '!!'))} is not supported")
        if event.anchor is not None:
            self._anchors[event.anchor] = value
        return value

    def _items(self, depth: int) -> list[Any]:
        """The values up to the end of a list, or the keys and values of a map in turn."""
        items = []
        next_event, resolved = self._next_event, self._resolved
        while True:
            event = next_event()
            kind = type(event)
            # Nearly all of a large file is plain scalars that were met before.
            if (
                kind is ScalarEvent
                and event.value in resolved
                and not (event.style or event.tag or event.anchor)
            ):
                items.append(resolved[event.value])
            elif kind is SequenceEndEvent or kind is MappingEndEvent:
                return items
            else:
                items.append(self._value(event, depth))

    def _scalar(self, event: Any) -> Any:
        text = event.value
        if event.tag in _TEXT_TAGS or (event.style and event.tag is None):
            return text
        if not text:
            return self._lines.missing_value(*start_of(event))
        self._open_call = self._open_call or ("(" in text and yaml_mistakes.is_open_call(text))
        value = self._resolved[text] = resolve(text)
        return value

    def _map(self, items: list[Any], event: Any) -> dict[str, Any]:
        pairs = [
            (key if type(key) is str else self._key(key, event), value)
            for key, value in zip(items[::2], items[1::2], strict=True)
        ]
        result = as_map(pairs)
        if MERGE in result:
            merged = result.pop(MERGE)
            if type(merged) is Unreadable:
                self._refuse(event, f"{MERGE}: {merged.message}; to merge several maps write <<: [*a, *b]")
            for other in merged if type(merged) is list else [merged]:
                if type(other) is not dict:
                    self._refuse(event, f"{MERGE} merges maps only, as in <<: *name")
                for key, value in other.items():
                    result.setdefault(key, value)
        return result

    def _key(self, key: Any, event: Any) -> str:
        if type(key) in (list, dict, Unreadable):
            self._refuse(
                event, "each key of this map must be a word; look for doubled braces or a stray colon"
            )
        return spelling(key)

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            self._refuse(event, f"no anchor &{event.anchor} ends before this alias")
        value = self._anchors[event.anchor]
        size, height = self._measure(value)
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            self._refuse(event, TOO_ALIASED)
        if depth + height > MAX_NESTING:
            self._refuse(event, TOO_DEEP)
        return value

    def _measure(self, value: Any) -> tuple[int, int]:
        """How many values it holds, and how deep."""
        if type(value) not in (list, dict):
            return 1, 0
        if id(value) not in self._measured:
            parts = [self._measure(item) for item in (value.values() if type(value) is dict else value)]
            size, height = sum(size for size, _ in parts), max((height for _, height in parts), default=0)
            self._measured[id(value)] = value, (size + 1, height + 1)
        return self._measured[id(value)][1]
