"""A scene at one moment: all that is needed to draw it, in world space and with no defaults left."""

import math
from collections.abc import Sequence
from dataclasses import field
from functools import cached_property
from typing import Literal

import numpy as np

from render3d.frozen import frozen
from render3d.image.panorama import Panorama
from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats, Ints, Pixels
from render3d.primitives import Primitives


@frozen(eq=False)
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
    # Only a perspective camera has these. `zoom` is then the vertical focal length.
    shift: tuple[float, float] = (0.0, 0.0)  # pixels right and down from the frame's centre to the axis
    stretch: float = 1.0  # the horizontal focal length over the vertical one

    def window(self, size: tuple[int, int]) -> tuple[float, float]:
        """The width and height, in square pixels, of a window around the axis that holds a frame."""
        return (size[0] + 2 * abs(self.shift[0])) / self.stretch, size[1] + 2 * abs(self.shift[1])


@frozen(eq=False)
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
    never_shadows: bool = False  # else it casts them in photo quality, even without `shadows`


@frozen(eq=False)
class Environment:
    """Light from all around."""

    panorama: Panorama
    axes: Floats  # (3, 3): the panorama's X, Y and Z in the world, one a row
    color: Floats  # (3,), linear RGB that multiplies it
    follows_camera: bool = False  # so its axes change whenever the camera moves
    only_reflected: bool = False  # shiny surfaces mirror it, but it lights nothing and is not occluded


@frozen(eq=False)
class Ground:
    """The plane of the ground. Its shadow catcher is among the primitives."""

    up: Floats  # (3,), a unit vector
    height: float  # along `up`
    reflection: float = 0.0
    fade: float = 1.0  # the height above it at which the reflection has faded away
    lowest: float = -math.inf  # the height below which there is nothing


@frozen(eq=False)
class Fog:
    color: Floats | None  # (3,), sRGB; None fades things into the background, whatever it holds
    start: float
    end: float  # beyond start
    bottom_color: Floats | None = None  # of a gradient, whose `color` is at the frame's top


@frozen(eq=False)
class Overlay:
    """An image laid over the finished frame, pixel for pixel. It may reach past the frame's sides."""

    pixels: Pixels
    left: int
    top: int
    order: int = -1  # as a primitive's, by which it fades with its groups


@frozen(eq=False)
class Fades:
    """The copies of groups that are partly see-through, outer ones first. Each holds a range of `order`."""

    first: Ints
    end: Ints
    opacity: Floats  # its own: above 0 and below 1
    family: Ints  # equal for the copies of one group

    def innermost(self, orders: Ints) -> Ints:
        """For each order, the innermost of the groups that holds it, or -1."""
        edges, groups, _ = self._nesting
        return groups.take(np.searchsorted(edges, orders, side="right"))

    @property
    def outer(self) -> Ints:
        """For each group, the next of them around it, or -1."""
        return self._nesting[2]

    @cached_property
    def nested_opacity(self) -> Floats:
        """Each group's own, times that of those around it."""
        opacity = self.opacity.copy()
        for group in np.flatnonzero(self.outer >= 0).tolist():
            opacity[group] *= opacity[self.outer[group]]
        return opacity

    @cached_property
    def _nesting(self) -> tuple[Ints, Ints, Ints]:
        edges = np.sort(np.concatenate([self.first, self.end]))
        groups, outer = np.full(len(edges) + 1, -1), np.full(len(self.first), -1)
        spans = np.searchsorted(edges, [self.first, self.end], side="right").T.tolist()
        for group, (start, end) in enumerate(spans):
            outer[group], groups[start:end] = groups[start], group
        return edges, groups, outer


@frozen(eq=False)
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
    fades: Fades | None = None
    # The `order` of each object that moves or changes at any time.
    changing: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
