"""Where texts and their glyphs lie in the world."""

from collections.abc import Iterator

import numpy as np

from render3d.geometry.transforms import axis_scales
from render3d.numeric.arrays import Floats
from render3d.primitives import Discs
from render3d.scene.schema.objects.text import TextNode
from render3d.snapshot import Camera
from render3d.world.billboards import facing, swept_spheres
from render3d.world.emitter import SceneState, bounding_spheres
from render3d.world.node_set import NodeSet
from render3d.world.objects.text.typesetting import Glyphs, Typesetter


def shift(matrix: Floats, offset: Floats) -> None:
    """Move (n, 3, 4) transforms, in place, by (n, 2) ems with Y down."""
    matrix[..., 3] += matrix[..., 0] * offset[:, :1] - matrix[..., 1] * offset[:, 1:]


class Placement:
    def __init__(self, node_set: NodeSet[TextNode], typesetter: Typesetter) -> None:
        self._node_set, self._typesetter = node_set, typesetter
        self.faces_camera = np.repeat(
            [bool(node.facing) and node.overlay is None for node in node_set.nodes], node_set.counts
        )
        self._labels = np.flatnonzero(self.faces_camera)
        # A label ignores how it and its groups turn, except for its own turn within the screen.
        self._roll = node_set.bind(lambda node: node.rotation if node.facing else 0.0, 3)[:, 2]

    def glyphs(self, state: SceneState, camera: Camera | None) -> Iterator[tuple[Glyphs, Floats]]:
        """The visible glyphs, each with a fresh transform from its ems, with Y up, to the world.

        With no camera, those that would face it are left out.
        """
        matrices, visible = self._node_set.matrices(state), self._node_set.visible(state)
        if camera is None:
            visible = visible & ~self.faces_camera
            if not visible.any():
                return
        elif len(labels := self._labels):
            scales, roll = axis_scales(matrices[labels]), state.values[self._roll[labels]]
            turned = facing(camera, matrices[labels, :, 3], scales, np.zeros(len(labels), bool), roll)
            turned[..., 2] *= scales[:, 2:]
            matrices[labels] = turned
        matrices[..., :3] *= np.maximum(state.values[self._typesetter.size], 0)[:, None, None]
        for every in self._typesetter.world_glyphs(state.values):
            glyphs = every.only(np.flatnonzero(visible[every.row]))
            if len(glyphs.row):
                matrix, origin = matrices[glyphs.row], self._typesetter.origins(glyphs, state.values)
                matrix[..., :3] *= glyphs.scale[:, None, None]
                shift(matrix, origin)
                yield glyphs, matrix

    def label_extent(self, state: SceneState) -> Iterator[Discs]:
        """Spheres that hold the texts that face the camera, wherever it is."""
        shown = np.flatnonzero(self._node_set.visible(state) & self.faces_camera)
        if not len(shown):
            return
        reach = np.zeros((len(self.faces_camera), 2))
        for glyphs in self._typesetter.world_glyphs(state.values):
            origins = self._typesetter.origins(glyphs, state.values)
            far = np.maximum(np.abs(glyphs.boxes[:, :2] + origins), np.abs(glyphs.boxes[:, 2:] + origins))
            starts = np.flatnonzero(np.diff(glyphs.row, prepend=-1))
            reach[glyphs.row[starts]] = np.maximum.reduceat(far * glyphs.scale[:, None], starts)
        matrices, size = self._node_set.matrices(state)[shown], state.values[self._typesetter.size[shown]]
        across, up = (reach[shown] * axis_scales(matrices)[:, :2] * np.maximum(size, 0)[:, None]).T
        rolled = state.values[self._roll[shown]] != 0
        radius = np.where(rolled, np.sqrt(across * across + up * up), up)
        yield bounding_spheres(*swept_spheres(matrices[..., 3], across, radius))
