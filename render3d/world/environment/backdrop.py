"""What lies behind and beneath the objects: the background and the ground."""

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import placement
from render3d.image.color import linear_rgba
from render3d.image.resampling import cover
from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances
from render3d.scene.schema.root import BackgroundNode, GroundNode
from render3d.scene.schema.values import Color
from render3d.shading.material import Material
from render3d.world.context import Context

DEFAULT_BACKGROUND = Color(32 / 255, 34 / 255, 38 / 255)

_CATCHER = Material(shadow_catcher=True, double_sided=False)
_LONGEST_SHADOW = 4  # in heights of what casts it


def background_texture(background: Color | BackgroundNode, context: Context) -> Texture:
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


def ground_under(node: GroundNode, low: Floats, high: Floats) -> Instances:
    """A shadow catcher just below a box, wide enough for its shadows."""
    size, (x, _, z) = high - low, (low + high) / 2
    width, _, depth = size + 2 * _LONGEST_SHADOW * size[1] + 0.2 * size.max()
    matrix = placement((x, low[1] - 1e-4 * size.max(), z), (-90, 0, 0), (width, depth, max(width, depth)))
    color = linear_rgba(np.array([[*node.color[:3], node.color.alpha * node.opacity]]))
    first = np.zeros(1, np.intp)
    return Instances(MeshSet.pack([shapes.plane()]), [_CATCHER], first, first, matrix[None], color, first)


def _column(colors: Floats) -> Texture:
    return Texture(np.rint(colors * 255).astype(np.uint8)[:, None])
