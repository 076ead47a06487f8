"""The ground: an invisible plane beneath the objects, which catches their shadows."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import cross, dot
from render3d.image.color import linear_rgba
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances, Primitives, box_corners
from render3d.scene.schema.root import GroundNode
from render3d.shading.material import Material
from render3d.snapshot import Ground
from render3d.world.camera.animated_bounds import AnimatedBounds
from render3d.world.camera.rig import CameraRig
from render3d.world.context import Context
from render3d.world.environment.resting import resting_span

_CATCHER = Material(shadow_catcher=True, double_sided=False)
_LONGEST_SHADOW = 4  # in heights of what casts it
_GAP = 1e-4  # of the objects' size: the catcher lies this far below the ground, clear of faces that lie on it
_FADE = 0.7  # of the objects' height, at which their reflection has faded away
_ONLY = np.zeros(1, np.intp)


class GroundRig:
    """The bound keys of `ground`."""

    def __init__(self, node: GroundNode, context: Context) -> None:
        self.reflects = node.reflection != 0
        self._color = context.bind(node.color, 4)[0]
        # Some of an environment's light gets almost everywhere, so its full shadow can be darker.
        opacity = (0.85 if context.root.has_environment else 0.4) if node.opacity is None else node.opacity
        self._shares = context.bind((opacity, node.reflection), 2)[0]
        self._height = None if node.height is None else context.bind(node.height, 1).item()
        # The same batch while nothing changes, so that what is built from a frame's batches is kept.
        self._catcher = lru_cache(1)(partial(_catcher, MeshSet.pack([shapes.plane()])))

    def prepare(self, bounds: AnimatedBounds, camera: CameraRig) -> None:
        self._box, self._up = bounds.box, camera.up
        lowest, highest = sorted(dot(np.array(self._box), self._up).tolist())  # of all objects
        self._span = lowest, highest
        if self._height is None:
            self._span = resting_span(bounds, self._up, camera.at)

    def at(self, values: Floats, posed: Sequence[Primitives] = ()) -> tuple[Ground, Instances]:
        """The plane, and a shadow catcher on it that is wide enough for all shadows.

        `posed` is what is drawn, if poses may have taken it outside the bounds found when loading.
        """
        (low, high), up, (resting, top) = self._box, self._up, self._span
        height = resting if self._height is None else float(values[self._height])
        extent = float((high - low).max())
        if posed:
            corners = np.concatenate([[low, high], *map(box_corners, posed)])
            low, high = corners.min(axis=0), corners.max(axis=0)
        lowest, highest = sorted(dot(np.array([low, high]), up).tolist())
        size, middle = high - low, (low + high) / 2
        sides = size + 2 * _LONGEST_SHADOW * max(highest - height, 0) + 0.2 * extent
        across = np.abs(np.roll(up, -1))
        along = cross(up, across)
        center = middle + up * (height - _GAP * extent - dot(middle, up))
        matrix = np.stack([across * sides, along * sides, up * sides.max(), center], axis=1)
        color, (opacity, reflection) = np.clip(values[self._color], 0, 1), np.clip(values[self._shares], 0, 1)
        color[3] *= opacity
        catcher = self._catcher(tuple(matrix.flat), tuple(color))
        fade = _FADE * max(top - height, _GAP * extent, 1e-30)
        return Ground(up, height, float(reflection), fade, lowest), catcher


def _catcher(plane: MeshSet, matrix: tuple[float, ...], color: tuple[float, ...]) -> Instances:
    placed, tint = np.reshape(matrix, (1, 3, 4)), linear_rgba(np.array([color]))
    return Instances(plane, [_CATCHER], _ONLY, _ONLY, placed, tint, _ONLY)
