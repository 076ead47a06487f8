"""`tube`: a solid pipe along a curve."""

from collections.abc import Hashable, Iterator

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.tubes import Spines
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances
from render3d.scene.copies import SINGLE
from render3d.scene.schema.objects.plots import TubeNode
from render3d.scene.schema.values import differs_by_copy
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import Emitter, SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet
from render3d.world.objects.plots.curve import Curve, point_count
from render3d.world.objects.plots.field import distinct_copies

# Balls of these few vertices, one at each point, stand for a moving tube in framing.
_BALL = np.vstack([np.eye(3), -np.eye(3), (np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1) / np.sqrt(3)]).T


class Tubes(ViewIndependentEmitter):
    """The copies of one node."""

    def __init__(self, node_set: NodeSet[TubeNode], context: Context) -> None:
        self._node_set = node_set
        (node,), (copies,) = node_set.nodes, node_set.copies
        self._node = node
        count = point_count(node)
        self._closed = node.closed and count > 2
        own = differs_by_copy((node.points, node.radius, node.reveal))
        copies = copies if own else SINGLE
        self._counted = len(copies.i) * count * (node.segments + 1)
        context.add_vertices(node, self._counted)
        self._curve = Curve(context, node, copies)
        slots = context.bind((node.radius, node.reveal), 2, copies)
        kinds, part = distinct_copies(self._curve.slots, slots)
        self._part = np.broadcast_to(part, len(node_set.order))
        self._curve.choose(kinds)
        self._radius, self._reveal = slots[kinds].T
        self._material_table = MaterialTable.of(node_set)
        self._spines: Spines | None = None
        self._whole: MeshSet | None = None
        self._fixed: MeshSet | None = None

    def prepare(self) -> None:
        context, node = self._node_set.context, self._node
        values = context.timeline.at(0)
        self._curve.check()
        spines = self._spines_at(values)
        context.add_vertices(node, max(spines.vertices - self._counted, 0))
        context.add_triangles([node], [2 * spines.vertices // len(self._radius) * len(self._part)])
        if not context.varies(self._curve.slots):
            self._spines = spines
            if not context.varies(self._radius):
                self._whole = spines.meshes(np.maximum(values[self._radius], 0), np.ones(len(self._radius)))
                if not context.varies(self._reveal):
                    self._fixed = self._meshes(values)

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Instances]:
        values = state.values
        shown = ((values[self._reveal] > 0) & (values[self._radius] > 0))[self._part]
        if shown.any():
            meshes = self._fixed or self._meshes(values)
            yield self._material_table.instances(self._node_set, state, meshes, self._part, only=shown)

    def extent(self, state: SceneState) -> Iterator[Instances]:
        """The whole tube, however little is revealed."""
        meshes = self._whole or self._balls(state.values)
        yield self._material_table.instances(self._node_set, state, meshes, self._part)

    def _spines_at(self, values: Floats) -> Spines:
        return self._spines or Spines(self._curve.at(values), self._closed, self._node.segments)

    def _meshes(self, values: Floats) -> MeshSet:
        reveal = values[self._reveal].clip(0, 1)
        if self._whole and (reveal == 1).all():
            return self._whole
        return self._spines_at(values).meshes(np.maximum(values[self._radius], 0), reveal)

    def _balls(self, values: Floats) -> MeshSet:
        centers, radius = np.moveaxis(self._curve.at(values), 2, 0), np.maximum(values[self._radius], 0)
        positions = centers[..., None] + radius[:, None, None] * _BALL[:, None, None]
        return MeshSet.alike(positions, np.zeros((0, 3), np.int32))


def batch_key(node: TubeNode) -> Hashable:
    return node


def build(node_set: NodeSet[TubeNode], context: Context) -> Emitter:
    return Tubes(node_set, context)
