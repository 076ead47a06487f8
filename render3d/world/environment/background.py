"""The background: a colour, a vertical gradient or an image."""

import numpy as np

from render3d.image.resampling import cover
from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats
from render3d.scene.schema.root import BackgroundNode
from render3d.scene.schema.values import Color
from render3d.world.context import Context

DEFAULT_BACKGROUND = Color(32 / 255, 34 / 255, 38 / 255)


def background_texture(background: Color | BackgroundNode, context: Context) -> Texture:
    """The background at the frame's size; one pixel wide unless it is an image."""
    if isinstance(background, Color):
        return _column(np.array([background]))
    if background.gradient is not None:
        height = context.size[1]
        down = ((np.arange(height) + 0.5) / height)[:, None]
        top, bottom = np.array(background.gradient)
        # Each end counts by its alpha, as in CSS, so a fade to `transparent` does not pass through grey.
        above, below = (1 - down) * top[3], down * bottom[3]
        alpha = above + below
        return _column(np.hstack([(above * top[:3] + below * bottom[:3]) / np.maximum(alpha, 1e-12), alpha]))
    image = background.image and context.texture(background, "image", background.image)
    return Texture(cover(image.pixels, context.size)) if image else _column(np.zeros((1, 4)))


def _column(colors: Floats) -> Texture:
    return Texture(np.rint(colors * 255).astype(np.uint8)[:, None])
