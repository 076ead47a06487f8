"""Binding the lists of points that meshes and lines hold."""

from collections.abc import Sequence

import numpy as np

from render3d.numeric.arrays import Ints
from render3d.scene.schema.values import Value
from render3d.scene.timeline import Copies
from render3d.world.context import Context


def bind_vertices(
    context: Context, lists: Sequence[Sequence[Value]], width: int, copies: Sequence[Copies]
) -> Ints:
    """Slots of shape (width, vertices): for each list in turn, the whole list for each of its copies."""
    values = [value for each in lists for value in each]
    if all(len(some.i) == 1 for some in copies):
        return np.ascontiguousarray(context.bind_each(values, width).T)
    pairs = list(zip(lists, copies, strict=True))
    slots = context.bind_each(values, width, [some for each, some in pairs for _ in each])
    blocks = np.split(slots, np.cumsum([len(each) * len(some.i) for each, some in pairs])[:-1])
    by_copy = [
        block.reshape(len(each), -1, width).T.reshape(width, -1)
        for block, each in zip(blocks, lists, strict=True)
    ]
    return np.concatenate(by_copy, axis=1)
