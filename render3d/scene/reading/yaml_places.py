"""Where the keys of a YAML scene were written, through aliases and merges."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import yaml

from render3d.scene.reading.source import NOWHERE, Place
from render3d.scene.schema.kinds import KeyPath

MERGE = "<<"

_Entries: TypeAlias = dict[str | int, tuple[yaml.Node, yaml.Node]]


def start_of(marked: Any) -> Place:
    return marked.start_mark.line + 1, marked.start_mark.column + 1


def places(text: str, paths: Sequence[KeyPath]) -> list[Place]:
    try:
        root = yaml.compose(text, yaml.CBaseLoader)
    except yaml.YAMLError:  # It refuses an anchor that is defined twice, though YAML allows that.
        root = None
    entries_of = cache(_entries)
    return [NOWHERE if root is None else _follow(root, path, entries_of) for path in paths]


def _follow(node: yaml.Node, path: KeyPath, entries_of: Callable[[yaml.Node], _Entries]) -> Place:
    key = node
    for part in path:
        if part not in (entries := entries_of(node)):
            break
        key, node = entries[part]
    return start_of(key)


def _entries(node: yaml.Node) -> _Entries:
    """The key and the value for each next step of a path. A list's item serves as its own key."""
    if isinstance(node, yaml.SequenceNode):
        return {index: (item, item) for index, item in enumerate(node.value)}
    entries: _Entries = {}
    waiting, searched = [node], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode) and node not in searched:
            searched.add(node)
            # Of two equal keys, the later is the mistake.
            for key, value in reversed(node.value):
                entries.setdefault(key.value, (key, value))
                if key.value == MERGE:
                    waiting += value.value[::-1] if isinstance(value, yaml.SequenceNode) else [value]
    return entries
