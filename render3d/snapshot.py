"""A scene at one moment: all that is needed to draw it, in world space and with no defaults left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from render3d.image.panorama import Panorama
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
    aperture: float = 0.0  # the diameter of the lens
    focus: float = 1.0  # the depth that is sharp


@dataclass(frozen=True, eq=False)
class Light:
    """An ambient or punctual light. A headlight is a point light at the camera."""

    kind: Literal["ambient", "sun", "point", "spot"]
    color: Floats  # (3,), linear RGB times intensity; 1, head on, shows a matte colour as written
    vector: Floats | None = None  # (3,): the unit direction that a sun's light travels; else its position
    range: float | None = None
    shadows: bool = False
    size: float = 0.0  # degrees across for a sun, else a radius
    axis: Floats | None = None  # (3,): the unit direction of a spot
    cone: tuple[float, float] = (0.0, 45.0)  # degrees from a spot's axis at which it starts and ends fading
    inverse_square: bool = False  # it falls off as glTF's lights do, and `color` holds at a distance of 1


@dataclass(frozen=True, eq=False)
class Environment:
    """Light from all around."""

    panorama: Panorama
    axes: Floats  # (3, 3): the panorama's X, Y and Z in the world, one a row
    color: Floats  # (3,), linear RGB that multiplies it
    follows_camera: bool = False  # so its axes change whenever the camera moves
    only_reflected: bool = False  # shiny surfaces mirror it, but it lights nothing and is not occluded


@dataclass(frozen=True, eq=False)
class Ground:
    """The plane of the ground. Its shadow catcher is among the primitives."""

    up: Floats  # (3,), a unit vector
    height: float  # along `up`
    reflection: float = 0.0
    fade: float = 1.0  # the height above it at which the reflection has faded away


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
    environment: Environment | None = None
    ground: Ground | None = None
    exposure: float = 1.0  # a factor on lit surfaces
    tone: Literal["neutral", "none"] = "none"
    bloom: float = 0.0
    motion_blur: float = 0.0  # the seconds for which the shutter is open
