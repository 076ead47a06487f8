"""The nodes that one emitter draws, with their copies."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from render3d.frozen import frozen
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.scene.copies import Copies
from render3d.scene.schema.kinds import Node, keys_of
from render3d.scene.schema.material import MaterialNode
from render3d.scene.schema.objects.basic import GroupNode, ObjectNode
from render3d.scene.schema.values import Expr, Value
from render3d.world.context import Context
from render3d.world.emitter import SceneState
from render3d.world.materials.style import Style

N = TypeVar("N", bound=ObjectNode, covariant=True)
RandomKey: TypeAlias = tuple[int | str, ...]  # seeds `portable.uniform`

# Editing these leaves an object's random values alone.
_COSMETIC_KEYS = frozenset({"count", "color", "colors", "variants"})


@frozen(eq=False)
class NodeSet(Generic[N]):
    """Nodes of one type in the scene's order, each with at least one copy.

    Arrays have a row for each copy: all those of the first node, then those of the second, and so on.
    """

    context: Context
    nodes: Sequence[N]
    copies: Sequence[Copies]  # one a node
    styles: Sequence[Style]  # one a node
    counts: Ints  # (nodes,): how many copies each has
    order: Ints  # (rows,): the `order` of its primitives
    state_rows: Ints  # (rows,): into the arrays of a SceneState

    @cached_property
    def owner(self) -> Ints:
        """(rows,): the node that each row is a copy of."""
        return np.repeat(np.arange(len(self.nodes)), self.counts)

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of each node."""
        ends = np.cumsum(self.counts).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    @cached_property
    def keys(self) -> list[RandomKey]:
        """For each node, the start of a key for `portable.uniform`, which other objects do not affect.

        A named object keeps its key through any edit. Others are told apart by what was written for them.
        """
        seen: Counter[tuple[str, str]] = Counter()
        keys: list[RandomKey] = []
        for node in self.nodes:
            identity = (node.type, node.name or _describe(node))
            keys.append((self.context.root.seed, *identity, seen[identity]))
            seen[identity] += 1
        return keys

    def bind(self, read: Callable[[N], Value], width: int) -> Ints:
        """Slots of shape (rows, width) for one key of every node."""
        return self.context.bind_each([read(node) for node in self.nodes], width, self.copies)

    def bind_size(self: "NodeSet[Any]", overlay_share: float, width: int) -> Ints:
        """Slots for the `size` of texts or sprites. Unset, it is 1, or on screen a share of the height."""
        on_screen = self.context.root.size[1] * overlay_share
        return self.bind(
            lambda node: (1.0 if node.overlay is None else on_screen) if node.size is None else node.size,
            width,
        )

    def matrices(self, state: SceneState) -> Floats:
        """(rows, 3, 4): each copy's world matrix, in a fresh array."""
        return state.matrices.transpose(1, 2, 0).take(self.state_rows, axis=2).transpose(2, 0, 1)

    def visible(self, state: SceneState) -> Bools:
        """(rows,): whether each copy is shown."""
        return state.visible[self.state_rows]

    def check_total(self, each: Sequence[int], what: str, limit: int) -> None:
        """Raise before anything is made if the nodes, with `each` things a copy, pass the limit together."""
        totals = [count * copies for count, copies in zip(each, self.counts.tolist(), strict=True)]
        if sum(totals) > limit:
            message = f"brings the scene to {sum(totals):,} {what}, copies included; the limit is {limit:,}"
            self.context.refuse(self.nodes[totals.index(max(totals))], message)

    def is_alone(self) -> bool:
        """Whether the world holds objects of this type only. Text on the screen is not in the world."""
        return _are_all(self.context.root.objects, self.nodes[0].type)


def _are_all(objects: Iterable[ObjectNode], kind: str) -> bool:
    return all(
        _are_all(each.children, kind)
        if isinstance(each, GroupNode)
        else each.type == kind or getattr(each, "overlay", None) is not None
        for each in objects
    )


def _describe(value: object) -> str:
    """Text that tells values apart, and is the same on every machine."""
    if isinstance(value, Expr):
        return f"expr{value.constants}"
    if isinstance(value, Node):
        defaults = {name: key.default for name, key in keys_of(value.__class__).items()}
        return ",".join(
            f"{name}={_describe(item)}"
            for name, item in sorted(vars(value).items())
            if name not in _COSMETIC_KEYS
            and not isinstance(item, MaterialNode)
            and item != defaults.get(name)
        )
    if isinstance(value, tuple):
        return f"[{','.join(map(_describe, value))}]"
    return value.name if isinstance(value, Path) else repr(value)
