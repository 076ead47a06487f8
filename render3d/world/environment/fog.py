"""A scene's fog at any time."""

import numpy as np

from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats
from render3d.scene.schema.root import FogNode
from render3d.snapshot import Fog
from render3d.world.context import Context

_SHORTEST = 1e-30  # of the distance over which it thickens


class FogRig:
    """The bound keys of `fog`. With no colour of its own, it fades to the background."""

    def __init__(self, node: FogNode, background: Texture, context: Context) -> None:
        self._color = None if node.color is None else context.bind(node.color, 4)[0, :3]
        self._span = context.bind((node.start, node.end), 2)[0]
        is_column = background.opaque and background.pixels.shape[1] == 1  # one colour, or a gradient
        self._ends: Floats | None = background.pixels[[0, -1], 0, :3] / 255 if is_column else None

    def at(self, values: Floats) -> Fog:
        start, end = values[self._span].tolist()
        end = max(end, start + abs(start) * 1e-6 + _SHORTEST)
        if self._color is not None:
            return Fog(np.clip(values[self._color], 0, 1), start, end)
        return Fog(None, start, end) if self._ends is None else Fog(self._ends[0], start, end, self._ends[1])
