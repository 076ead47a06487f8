"""`box` with a `radius`: a mesh for each set of proportions, which each object scales to its size."""

from collections.abc import Iterator

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.rounded_box import RoundedCube, corner_shares, slab_axes
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances
from render3d.scene.schema.objects.basic import BoxNode
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet

_SHARE_STEPS = 2**30  # boxes whose proportions differ by less share a mesh


class RoundedBoxes(ViewIndependentEmitter):
    def __init__(self, node_set: NodeSet[BoxNode], context: Context) -> None:
        self._node_set = node_set
        self._cube = RoundedCube(node_set.nodes[0].segments)
        self._outline = RoundedCube(min(node_set.nodes[0].segments, 16))
        context.add_triangles(node_set.nodes, node_set.counts * self._cube.triangles)
        size, radius = node_set.bind(lambda node: node.size, 3), node_set.bind(lambda node: node.radius, 1)
        self._slots = np.hstack([size, radius])
        self._material_table = MaterialTable.of(node_set)
        self._fixed: MeshSet | None = None

    def prepare(self) -> None:
        context = self._node_set.context
        values = context.timeline.at(0)
        varies = np.asarray(context.timeline.varies(self._slots).any(axis=1) & (context.frame_count > 1))
        # Boxes whose sizes have the same slots are alike at all times.
        identity = np.where(varies[:, None], self._slots, -1.0)
        shares, slabs = self._shapes(values[self._slots[~varies]])
        identity[~varies] = np.column_stack([shares, -2 - slabs])  # no slot is negative
        _, first, part = np.unique(identity, axis=0, return_index=True, return_inverse=True)
        self._part, self._part_slots = part.reshape(-1), self._slots[first]
        context.add_vertices(self._node_set.nodes[0], len(first) * self._cube.vertices)
        if not varies.any():
            self._fixed = self._cube.meshes(*self._shapes(values[self._part_slots]))

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances]:
        yield self._placed(state, self._cube)

    def extent(self, state: SceneState) -> Iterator[Instances]:
        yield self._placed(state, self._outline)

    def _placed(self, state: SceneState, cube: RoundedCube) -> Instances:
        meshes = self._fixed or cube.meshes(*self._shapes(state.values[self._part_slots]))
        size = np.maximum(state.values[self._slots[:, :3].T], 0)
        return self._material_table.instances(self._node_set, state, meshes, self._part, size)

    @staticmethod
    def _shapes(numbers: Floats) -> tuple[Floats, Ints]:
        sizes, radii = np.maximum(numbers[:, :3], 0), np.maximum(numbers[:, 3], 0)
        return np.rint(corner_shares(sizes, radii) * _SHARE_STEPS) / _SHARE_STEPS, slab_axes(sizes, radii)
