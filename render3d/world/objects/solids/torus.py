"""`torus`: a mesh for each thickness of tube, which each object scales to its size."""

from collections.abc import Hashable, Iterator

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.mesh import MeshSet
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances
from render3d.scene.schema.objects.basic import TorusNode
from render3d.world.context import Context
from render3d.world.emitter import Emitter, SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet

_THICKNESS_STEPS = 2**20  # tori that differ by less share a mesh


class Tori(ViewIndependentEmitter):
    def __init__(self, node_set: NodeSet[TorusNode], context: Context) -> None:
        self._node_set = node_set
        segments = node_set.nodes[0].segments
        context.add_triangles(node_set.nodes, node_set.counts * segments**2)
        self._ring = MeshSet.pack([shapes.torus(0, segments)])
        self._sizes = node_set.bind(lambda node: (node.radius, node.tube), 2).T
        self._material_table = MaterialTable.of(node_set)
        self._fixed: tuple[MeshSet, Ints] | None = None

    def prepare(self) -> None:
        context = self._node_set.context
        values, varies = context.timeline.at(0), context.varies(self._sizes)
        # Tori whose sizes have the same slots are alike at all times.
        kinds = np.unique(self._sizes, axis=1) if varies else np.unique(self._thickness(values))
        context.add_vertices(self._node_set.nodes[0], kinds.shape[-1] * self._ring.positions.shape[1])
        if not varies:
            self._fixed = self._meshes(values)

    def extent(self, state: SceneState) -> Iterator[Instances]:
        meshes, part = self._fixed or self._meshes(state.values)
        size = np.maximum(state.values[self._sizes], 0).sum(axis=0)
        yield self._material_table.instances(self._node_set, state, meshes, part, size)

    def _thickness(self, values: Floats) -> Floats:
        """The tube's share of the outer radius."""
        radius, tube = np.maximum(values[self._sizes], 0)
        share: Floats = tube / np.where(tube > 0, radius + tube, 1)
        return np.rint(share * _THICKNESS_STEPS) / _THICKNESS_STEPS

    def _meshes(self, values: Floats) -> tuple[MeshSet, Ints]:
        """Tori of outer radius 1, and which of them each row is."""
        shares, part = np.unique(self._thickness(values), return_inverse=True)
        ring, count, tube = self._ring, len(shares), shares[:, None]
        assert ring.normals is not None and ring.uvs is not None
        positions = ring.positions[:, None] * (1 - tube) + ring.normals[:, None] * tube
        meshes = MeshSet.alike(positions, ring.faces, np.tile(ring.normals, count), np.tile(ring.uvs, count))
        return meshes, part


def batch_key(node: TorusNode) -> Hashable:
    return node.segments, isinstance(node.radius, float) and isinstance(node.tube, float)


def build(node_set: NodeSet[TorusNode], context: Context) -> Emitter:
    return Tori(node_set, context)
