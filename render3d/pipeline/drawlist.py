"""What both rasterizers draw: triangles, discs and strokes on the screen, and their light."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.image.texture import Texture
from render3d.jit.records import Record, inline
from render3d.numeric.arrays import Floats, Ints
from render3d.pipeline.environment import ViewEnvironment
from render3d.pipeline.view import View
from render3d.primitives import Instances
from render3d.shading.material import Material
from render3d.snapshot import Camera

# Rows of Triangles.attributes.
NORMAL, UV, COLOR, TANGENT, ATTRIBUTE_ROWS = 0, 3, 7, 11, 15


class FaceRun(Record):
    """Consecutive faces of one instance. An attribute that it lacks holds arbitrary values."""

    first: int
    count: int
    material: int
    order: int
    color: Floats = inline(np.float32, 4)  # linear RGB and straight alpha
    translucent: bool
    double_sided: bool
    has_normals: bool
    uv_sets: int
    has_colors: bool
    has_tangents: bool
    # Set by the rasterizer: it is glass that this pass is the first to draw, or that a later pass draws.
    new_glass: bool
    later_glass: bool
    thickness_scale: float  # from a volume's thickness to the view's unit


@frozen()
class Triangles:
    """Faces are clipped to the guard band. One whose first two indices are equal has been dropped.

    With y down, a front face has a negative signed area. Back faces are left for the rasterizer to cull, in
    the pass that visits each face anyway.
    """

    points: Floats  # (3, vertices) float64: pixel x, pixel y, nearness
    # (ATTRIBUTE_ROWS, vertices) float32: normal, two UV sets, linear colour, and tangent with the sign of its
    # bitangent. Normals and tangents are in view space, and not of unit length.
    attributes: Floats
    faces: Ints  # (faces, 3) int32
    runs: NDArray[Any]  # of FaceRun, in scene order
    materials: Sequence[Material]


class Disc(Record):
    x: float
    y: float
    nearness: float
    radius: float  # pixels
    color: Floats = inline(np.float32, 4)  # sRGB and straight alpha
    order: int
    additive: bool


class Stroke(Record):
    """A segment with round ends. A pixel that is nearer to a joined neighbour belongs to that one."""

    start: Floats = inline(np.float32, 3)  # pixel x, pixel y, nearness
    end: Floats = inline(np.float32, 3)
    radius: float  # half the width, in pixels
    color: Floats = inline(np.float32, 4)  # sRGB and straight alpha
    order: int
    additive: bool
    previous: int  # -1 for none
    next: int


@frozen()
class ShadowPass:
    """One shadow map to draw: a cascade of a light, on one of its faces. Lengths are in texels."""

    light: int  # its ViewLight.shadow
    camera: Camera  # whose pixel is 2 x 2 texels
    corner: tuple[int, int]  # from the camera's axis
    size: tuple[int, int]
    casters: Sequence[Instances]  # whose alpha is the opacity of their shadows
    trusted: Floats  # (2, 2): the low and high corner of the part that answers for the light
    fade: float  # within this of those sides, later maps answer in part
    blur: float  # the radius of the sharpest shadow's filter, in pixels of the frame
    light_size: float  # the tangent of a sun's angular radius, or another light's radius
    apron: float  # how far past the trusted part the casters are still whole


@frozen()
class DrawList:
    view: View
    background: Texture  # as in Snapshot
    triangles: Triangles
    discs: NDArray[Any]  # of Disc, far to near
    strokes: NDArray[Any]  # of Stroke
    lens: NDArray[Any]  # one lighting.Lens
    lights: NDArray[Any]  # of lighting.ViewLight
    shadows: Sequence[ShadowPass] = ()
    environment: ViewEnvironment | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.view.size

    @cached_property
    def shadow_count(self) -> int:
        """Of those that cast shadows."""
        return int(self.lights["shadow"].max(initial=-1)) + 1
