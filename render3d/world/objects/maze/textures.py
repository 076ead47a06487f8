"""The textures of a maze that names no materials."""

from functools import cache

import numpy as np

from render3d.image.texture import Texture
from render3d.numeric.portable import uniform

SIDE = 512
JOINT, BEVEL = 3, 7  # pixels from the edge of a stone


@cache
def bricks() -> Texture:
    return _stones(3, 8, True, (204, 118, 84), (92, 72, 64))


@cache
def flagstones() -> Texture:
    return _stones(2, 2, False, (132, 138, 150), (58, 60, 68))


def _stones(
    across: int, courses: int, staggered: bool, color: tuple[int, int, int], mortar: tuple[int, int, int]
) -> Texture:
    """A square of stones that tiles, each a shade of its own, with bevels lit from the top left."""
    centres = np.arange(SIDE) + 0.5
    width, height = SIDE / across, SIDE / courses
    course, y = np.divmod(centres[:, None], height)
    stone, x = np.divmod(centres + staggered * (course % 2) * (width / 2), width)
    shade = 0.78 + 0.3 * uniform(("stones",), courses, across)[course.astype(int), stone.astype(int) % across]
    lit, shaded = np.minimum(x, y), np.minimum(width - x, height - y)
    shade += 0.14 * np.clip(BEVEL - lit, 0, 1) - 0.18 * np.clip(BEVEL - shaded, 0, 1)
    shade += 0.06 * (uniform(("grain",), SIDE, SIDE) - 0.5)
    pixels = np.full((SIDE, SIDE, 4), 255, np.uint8)
    pixels[..., :3] = np.clip(shade[..., None] * color, 0, 255)
    pixels[np.minimum(lit, shaded) < JOINT, :3] = mortar
    return Texture(pixels)
