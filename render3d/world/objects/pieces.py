"""What the effects share: colours taken in turn, rates summed over time, and an object's own space."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from render3d.geometry.transforms import cross, dot, length
from render3d.limits import MAX_PARTICLES
from render3d.numeric.arrays import Floats, Ints
from render3d.scene.schema.camera import CameraNode, OrbitNode
from render3d.scene.schema.objects import GroupNode, ObjectNode
from render3d.scene.schema.values import Color, Paint
from render3d.scene.timeline import Copies
from render3d.world.context import Context
from render3d.world.materials.style import Style
from render3d.world.node_set import NodeSet

TINY = 1e-12  # an animated length is kept above this, so that it can be divided by
HEAD_ON = CameraNode(orbit=OrbitNode(azimuth=0.0, elevation=0.0))

# A changing rate is summed in these steps whatever the scene's fps, which therefore changes no position.
_STEPS_A_SECOND, _MOST_STEPS = 120, 4096


class IntegratedRate:
    """The sum over time of bound rates, such as a spin, so that changing a rate never makes a jump."""

    def __init__(self, context: Context, slots: Ints) -> None:
        self._context, self._slots = context, slots

    def at(self, time: float) -> Floats:
        """Of the shape of the slots."""
        step, rates, sums = self._table
        number = min(max(int(time / step), 0), len(rates) - 1)
        covered: Floats = sums[number] + rates[number] * (time - number * step)
        return covered

    @cached_property
    def _table(self) -> tuple[float, Floats, Floats]:
        timeline, duration = self._context.timeline, self._context.duration or 1.0
        steps = 1
        if self._context.varies(self._slots):
            affordable = max(MAX_PARTICLES // self._slots.size, 1)
            steps = min(math.ceil(duration * _STEPS_A_SECOND), _MOST_STEPS, affordable)
        step = duration / steps
        middles = (np.arange(steps) + 0.5) * step if steps > 1 else np.zeros(1)
        rates = np.array([timeline.at(time)[self._slots] for time in middles.tolist()])
        return step, rates, (np.cumsum(rates, axis=0) - rates) * step


def from_hex(*codes: int) -> tuple[Color, ...]:
    return tuple(Color(*(level / 255 for level in code.to_bytes(3))) for code in codes)


def bind_colors(
    context: Context, given: Sequence[Paint] | None, default: Sequence[Paint], style: Style, copies: Copies
) -> Ints:
    """Slots of shape (colours, copies, 4). A material's colour is not muddied by the default ones."""
    colors = given or (from_hex(0xFFFFFF) if "color" in style else default)
    return context.bind_each(colors, 4, [copies] * len(colors)).reshape(len(colors), -1, 4)


def in_turn(colors: Floats, count: int) -> Floats:
    """A fresh (4, copies, count) array that repeats (colours, copies, 4)."""
    return np.ascontiguousarray(colors.T).take(np.arange(count) % len(colors), axis=2)


def between(bounds: Floats, share: Floats) -> Floats:
    """For (copies, 2) ranges and (copies, n) shares of the way from low to high."""
    return bounds[:, :1] + (bounds[:, 1:] - bounds[:, :1]) * share


def check_total(node_set: NodeSet[Any], each: Sequence[int], what: str, limit: int = MAX_PARTICLES) -> None:
    """Raise before anything is made if the nodes, with `each` things a copy, have too many."""
    totals = [count * copies for count, copies in zip(each, node_set.counts.tolist(), strict=True)]
    if sum(totals) > limit:
        message = f"brings the scene to {sum(totals):,} {what}, copies included; the limit is {limit:,}"
        node_set.context.refuse(node_set.nodes[totals.index(max(totals))], message)


def is_alone(node_set: NodeSet[Any]) -> bool:
    """Whether the world holds objects of this type only. Text on the screen is not in the world."""

    def only(objects: Iterable[ObjectNode]) -> bool:
        return all(
            only(each.children)
            if isinstance(each, GroupNode)
            else each.type == node_set.nodes[0].type or getattr(each, "overlay", None) is not None
            for each in objects
        )

    return only(node_set.context.root.objects)


def flat_style(node: ObjectNode, style: Style) -> Style:
    """For an object that is a picture already: of a group's material, only what tints it."""
    tinting = ("color", "opacity", "blend")
    return {name: each for name, each in style.items() if name in tinting or each.node is node.material}


def axis_scales(matrices: Floats) -> Floats:
    """(..., 3): how much transforms stretch each of their own axes."""
    return length(np.swapaxes(matrices[..., :3], -1, -2))


def to_local(matrix: Floats, points: Floats) -> Floats | None:
    """Undo one transform on (..., 3) points; None if it flattens space."""
    x, y, z, origin = matrix.T
    rows = np.stack([cross(y, z), cross(z, x), cross(x, y)])
    volume = float(dot(rows[0], x))
    if not 1e-100 < abs(volume) < 1e100:
        return None
    return dot((points - origin)[..., None, :], rows) / volume
