"""From a pixel back to a position in view space, and the fog there. For arrays and lanes alike."""

import numpy as np

from render3d.jit.records import Record, inline
from render3d.numeric.arrays import Floats
from render3d.shading.vectors import Vector, added, dot, saturate, scaled, unit_vector


class Lens(Record):
    """What turns a pixel and its nearness back into a position, and the fog there."""

    perspective: bool
    center_x: float
    center_y: float
    pixel_size: float  # its height at depth 1
    pixel_width: float
    unit: float  # of positions, in world units
    first_depth: float  # of an orthographic view, at nearness 2
    foggy: bool
    fog_color: Floats = inline(np.float32, 3)  # at the frame's top
    fog_change: Floats = inline(np.float32, 3)  # from there to its bottom
    row_share: float  # of the frame's height
    fog_start: float
    fog_density: float
    exposure: float
    neutral_tone: bool


def position_at(lens: Lens, x: Floats, y: Floats, nearness: Floats) -> Vector:
    across, down = (x - lens.center_x) * lens.pixel_width, (y - lens.center_y) * lens.pixel_size
    if lens.perspective:
        depth = 1 / nearness
        return across * depth, down * depth, depth
    return across, down, 2 - nearness + lens.first_depth


def pixel_of(lens: Lens, position: Vector) -> tuple[Floats, Floats]:
    scale = 1 / (
        lens.pixel_size
        * (np.maximum(position[2], 1e-12) if lens.perspective else np.full_like(position[2], 1))
    )
    stretch = lens.pixel_size / lens.pixel_width
    return position[0] * scale * stretch + lens.center_x, position[1] * scale + lens.center_y


def to_eye_at(lens: Lens, position: Vector) -> Vector:
    if lens.perspective:
        return unit_vector(scaled(position, -1))
    like = position[0]
    return np.full_like(like, 0), np.full_like(like, 0), np.full_like(like, -1)


def fogged(lens: Lens, color: Vector, position: Vector, additive: bool) -> Vector:
    """An sRGB colour seen through the fog. Added light fades away instead of taking the fog's colour."""
    amount = saturate((np.sqrt(dot(position, position)) - lens.fog_start) * lens.fog_density)
    clear = scaled(color, 1 - amount)
    if additive:
        return clear
    down = position[1] / position[2] if lens.perspective else position[1]
    down = saturate(down * (lens.row_share / lens.pixel_size) + lens.center_y * lens.row_share)
    top, change = lens.fog_color, lens.fog_change
    haze = down * change[0] + top[0], down * change[1] + top[1], down * change[2] + top[2]
    return added(clear, scaled(haze, amount))
