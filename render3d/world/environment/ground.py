"""The ground: an invisible plane beneath the objects, which catches their shadows."""

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import placement
from render3d.image.color import linear_rgba
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances
from render3d.scene.schema.root import GroundNode
from render3d.shading.material import Material

_CATCHER = Material(shadow_catcher=True, double_sided=False)
_LONGEST_SHADOW = 4  # in heights of what casts it


def ground_under(node: GroundNode, low: Floats, high: Floats) -> Instances:
    """A shadow catcher just below a box, wide enough for its shadows."""
    size, (x, _, z) = high - low, (low + high) / 2
    width, _, depth = size + 2 * _LONGEST_SHADOW * size[1] + 0.2 * size.max()
    matrix = placement((x, low[1] - 1e-4 * size.max(), z), (-90, 0, 0), (width, depth, max(width, depth)))
    color = linear_rgba(np.array([[*node.color[:3], node.color.alpha * node.opacity]]))
    first = np.zeros(1, np.intp)
    return Instances(MeshSet.pack([shapes.plane()]), [_CATCHER], first, first, matrix[None], color, first)
