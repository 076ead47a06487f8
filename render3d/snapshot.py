"""A scene at one moment: all that is needed to draw it, in world space and with no defaults left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats, Pixels
from render3d.primitives import Primitives


@dataclass(frozen=True, eq=False)
class Camera:
    position: Floats  # (3,)
    axes: Floats  # (3, 3): the unit vectors right, up and forward, one a row
    # Pixels of the output: the focal length, or the size of one world unit if `orthographic`.
    zoom: float
    orthographic: bool = False
    near: float | None = None  # None: as near and as far as there is anything to draw
    far: float | None = None


@dataclass(frozen=True, eq=False)
class Light:
    """A headlight is a point light at the camera. An environment is the built-in studio.

    The environment lights a matte surface with 0.5 to 1 times `color`, more from above, and gives metal
    something to reflect.
    """

    kind: Literal["ambient", "environment", "sun", "point"]
    color: Floats  # (3,), linear RGB times intensity
    vector: Floats | None = None  # (3,): the unit direction that a sun's light travels; a point's position
    range: float | None = None
    shadows: bool = False


@dataclass(frozen=True, eq=False)
class Fog:
    color: Floats | None  # (3,), sRGB; None fades things into the background, whatever it holds
    start: float
    end: float  # beyond start
    bottom_color: Floats | None = None  # of a gradient, whose `color` is at the frame's top


@dataclass(frozen=True, eq=False)
class Overlay:
    """An image laid over the finished frame, pixel for pixel. It may reach past the frame's sides."""

    pixels: Pixels
    left: int
    top: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    size: tuple[int, int]  # width, height
    camera: Camera
    # One pixel, one column of the frame's height, or the whole frame. Reuse it while it does not change.
    background: Texture
    primitives: Sequence[Primitives]
    lights: Sequence[Light] = ()
    fog: Fog | None = None
    overlays: Sequence[Overlay] = ()
