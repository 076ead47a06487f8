"""The points of `lines` and `tube`, from a list or from an expression of `u`."""

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.scene.copies import Copies
from render3d.scene.schema.objects.plots import DEFAULT_SAMPLES, CurveNode
from render3d.world.context import Context
from render3d.world.objects.plots.field import Field, Samples, grid, require_coordinates


def point_count(node: CurveNode) -> int:
    return len(node.points) if isinstance(node.points, tuple) else node.samples or DEFAULT_SAMPLES


class Curve:
    """One node's points. Call `choose` before `at`."""

    def __init__(self, context: Context, node: CurveNode, copies: Copies) -> None:
        self._count = point_count(node)
        self._field: Field | None = None
        self._samples: Samples | None = None
        if isinstance(node.points, tuple):
            slots = context.bind_vertices([node.points], 3, [copies])
            self.slots = slots.T.reshape(len(copies.i), -1)
        else:
            require_coordinates(context, node, "points", ("u",))
            self._field = Field(context, node, "points", node.points, 3, copies)
            self.slots = self._field.slots  # (copies, inputs)

    def choose(self, copies: Ints) -> None:
        """Name the copies whose points `at` gives."""
        self._chosen = self.slots[copies]
        if self._field:
            self._samples = Samples(self._field, copies, grid(self._count - 1))

    def check(self) -> None:
        if self._samples:
            self._samples.check()

    def at(self, values: Floats) -> Floats:
        """(copies, points, 3)."""
        if self._samples:
            return np.moveaxis(self._samples.at(values)[:, :, 0], 0, 2)
        return values[self._chosen].reshape(-1, self._count, 3)
