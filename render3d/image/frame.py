"""A rendered picture, with the planes that were asked for."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from render3d.numeric.arrays import Floats, Pixels

Plane: TypeAlias = Literal["depth", "overexposure"]


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture. Planes other than `color` are None unless asked for; the pillow rasterizer fills none."""

    color: Pixels  # (height, width, 4): sRGB with straight alpha, unless premultiplied colour was asked for
    # (height, width) float32: the distance along the camera's axis; 0 where there is nothing.
    depth: Floats | None = None
    # (3, height, width) float32: the linear light beyond white, which `color` cannot hold.
    overexposure: Floats | None = None
