"""A validated scene, which still knows where each of its nodes was written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from render3d.errors import Problem, SceneError
from render3d.scene.hints import printable
from render3d.scene.schema.composition import IncludedNode
from render3d.scene.schema.kinds import KeyPath, Node
from render3d.scene.schema.objects.basic import ObjectNode
from render3d.scene.schema.root import SceneNode
from render3d.scene.schema.values import Tween

Fault: TypeAlias = tuple[KeyPath, str]

_TWEEN_KEYS = {"start": "from", "end": "to"}


def path_text(path: KeyPath) -> str:
    """A key path as messages show it: `objects[0].material.color`."""
    parts = (f"[{part}]" if isinstance(part, int) else f".{printable(part)}" for part in path)
    return "".join(parts).removeprefix(".")


def _unlocated(faults: Sequence[Fault]) -> list[Problem]:
    return [Problem(message, key_path=path_text(path)) for path, message in faults]


@dataclass
class Document:
    """A scene's root node, and the problems found in it so far.

    It comes from `loading.load_document`, or is `Document(SceneNode(...))` for a scene built in code. Later
    layers call `problem` for each fault that they find, carry on, and end with `raise_problems`.
    """

    root: SceneNode
    locate: Callable[[Sequence[Fault]], list[Problem]] = _unlocated
    named_files: tuple[Path, ...] = ()
    shots: tuple["Document", ...] = ()  # if there are any, `root` has only the size and the frame rate
    audio: tuple[tuple["Document", range], ...] = ()  # each root's `audio` plays during these shots
    params: Mapping[str, Any] = field(default_factory=dict)  # all that `--set` can change, as written
    camera_is_given: bool = False  # after it was read, so that no view or turntable moves it
    is_draft: bool = False  # it is to be built quickly, by looking at only a few of its frames
    _noted: list[tuple[Node, KeyPath, str]] = field(default_factory=list)

    def problem(self, node: Node, key: str | KeyPath, message: str) -> None:
        """Note a fault in a key of any node under `root`: `problem(material, "region", "...")`.

        `key` may be a path, such as ("faces", 3), or () for the node itself.
        """
        self._noted.append((node, (key,) if isinstance(key, str) else key, message))

    def fork(self) -> "Document":
        """A copy with problems of its own, for one frame to raise while others are drawn."""
        return replace(self, _noted=[])

    def place_of(self, node: Node) -> Problem:
        """Where a node under `root` was written, as a problem without a message."""
        path = next((path for each, path in _nodes(self.root, (), {}) if each is node), ())
        return self.locate([(path, "")])[0]

    def raise_problems(self) -> None:
        """Raise a SceneError with all the problems noted so far, if there are any."""
        if self._noted:
            rows: dict[Node, str] = {}
            paths = dict(_nodes(self.root, (), rows))
            faults = [
                ((*paths.get(node, ()), *key), rows.get(node, "") + message)
                for node, key, message in self._noted
            ]
            raise SceneError(self.locate(list(dict.fromkeys(faults))))


def _nodes(value: object, path: KeyPath, rows: dict[Node, str]) -> Iterator[tuple[Node, KeyPath]]:
    """Each node and its path. `rows` gets the table's row that each variant, and its material, came from."""
    if isinstance(value, ObjectNode) and (variants := value.variants):
        for node, row in {node: row for row, node in reversed(list(variants.nodes.items()))}.items():
            place = rows.get(value, "") + f"{variants.table.place(row, variants.columns)}: "
            rows |= dict.fromkeys(filter(None, (node, node.material)), place)
            yield from _nodes(node, path, rows)
    elif isinstance(value, Node):
        yield value, path
        for name, child in vars(value).items():
            if name == "children" and isinstance(value, IncludedNode):
                name = value.origin
            yield from _nodes(
                child, (*path, _TWEEN_KEYS.get(name, name) if type(value) is Tween else name), rows
            )
    elif type(value) is tuple:
        for index, child in enumerate(value):
            if isinstance(child, Node | tuple):
                yield from _nodes(child, (*path, index), rows)
