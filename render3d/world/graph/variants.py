"""Shares the copies of an object out among its variants: the nodes that a table's rows make of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from render3d.numeric.arrays import Ints
from render3d.scene.copies import Copies
from render3d.scene.schema.objects.basic import GroupNode, ObjectNode
from render3d.world.materials.style import Style


class Share(NamedTuple):
    """A node and the copies that it stands for."""

    node: ObjectNode
    copies: Copies
    style: Style  # that it inherits
    repeats: int  # its copies in each copy of its parent
    chosen: Ints | None = None  # which of the parent's copies times `repeats` these are; None if all


def shares(node: ObjectNode, outer: Copies, style: Style) -> Iterator[Share]:
    """Those of an object that stands in each of the `outer` copies. A `count` of 0 has none."""
    for share in _split(Share(node, outer, style, 1)):
        group, copies, chosen = share.node, share.copies, share.chosen
        if not isinstance(group, GroupNode) or (repeats := group.repeats) is None:
            yield share
        elif repeats:
            if chosen is not None:
                chosen = (chosen[:, None] * repeats + np.arange(repeats)).reshape(-1)
            yield from _split(Share(group, copies.within(repeats, group.table), share.style, repeats, chosen))


def _split(share: Share) -> Iterator[Share]:
    """By the tables that its copies have rows of so far: a group's own comes only once it is repeated."""
    variants, copies = share.node.variants, share.copies
    if variants is None or variants.table not in copies.rows:
        yield share
        return
    members: dict[ObjectNode, list[int]] = {}
    for number, row in enumerate(copies.rows[variants.table].tolist()):
        members.setdefault(variants.nodes[row], []).append(number)
    inherited = {name: (setting, setting.copies_for(copies)) for name, setting in share.style.items()}
    for node, numbers in members.items():
        some = np.array(numbers)
        style = {name: setting._replace(copies=own.take(some)) for name, (setting, own) in inherited.items()}
        chosen = some if share.chosen is None else share.chosen[some]
        yield from _split(Share(node, copies.take(some), style, share.repeats, chosen))
