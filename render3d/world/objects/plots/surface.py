"""`surface`: a grid whose points, and perhaps colours, are expressions of `u` and `v`."""

from collections.abc import Hashable

import numpy as np

from render3d.geometry.grids import grid_faces, grid_normals
from render3d.geometry.mesh import MeshSet
from render3d.image.color import to_linear
from render3d.numeric.arrays import Floats
from render3d.scene.expressions.program import COORDINATES
from render3d.scene.schema.objects.plots import SurfaceNode
from render3d.world.context import Context
from render3d.world.emitter import Emitter
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.deforming import DeformingEmitter
from render3d.world.objects.plots.field import (
    Field,
    Samples,
    coordinates_in,
    distinct_copies,
    grid,
    require_coordinates,
)

# The material keys that vertex colours can carry: their widths, and what is left for the material.
_PAINTED_KEYS = {"color": (4, WHITE), "opacity": (1, 1.0)}
_MOST_FRAMED_CELLS = 128  # each way, of a moving surface, which framing evaluates for every frame


class Surfaces(DeformingEmitter):
    """The copies of one node."""

    def __init__(self, node_set: NodeSet[SurfaceNode], context: Context) -> None:
        self._node_set = node_set
        (node,), (copies,), style = node_set.nodes, node_set.copies, dict(node_set.styles[0])
        along_u, along_v = node.segments if isinstance(node.segments, tuple) else (node.segments,) * 2
        context.add_triangles([node], node_set.counts * 2 * along_u * along_v)
        require_coordinates(context, node, "point", COORDINATES)
        fields = {"point": Field(context, node, "point", node.point, 3, copies)}
        for name, (width, neutral) in _PAINTED_KEYS.items():
            if (setting := style.get(name)) and coordinates_in(setting.value):
                own = setting.copies_for(copies)
                fields[name] = Field(context, setting.node, name, setting.value, width, own)
                style[name] = setting._replace(value=neutral)
        self._material_table = MaterialTable(context, [Surface(style, copies)])

        kinds, self._part = distinct_copies(*(field.slots for field in fields.values()))
        context.add_vertices(node, len(kinds) * (along_u + 1) * (along_v + 1))
        coordinates = grid(along_u, along_v)
        self._slots = [field.slots for field in fields.values()]
        self._samples = {name: Samples(field, kinds, coordinates) for name, field in fields.items()}
        coarse = grid(min(along_u, _MOST_FRAMED_CELLS), min(along_v, _MOST_FRAMED_CELLS))
        self._outline = Samples(fields["point"], kinds, coarse)
        self._faces = grid_faces(along_v + 1, along_u + 1)
        self._uvs = np.empty((2, len(kinds), along_v + 1, along_u + 1), np.float32)
        self._uvs[0], self._uvs[1] = coordinates["u"], 1 - coordinates["v"]
        self._shape: tuple[Floats, Floats] | None = None

    def prepare(self) -> None:
        context = self._node_set.context
        for samples in self._samples.values():
            samples.check()
        if not context.varies(self._slots[0]):
            self._shape = self._positions_and_normals(context.timeline.at(0))
        if not context.varies(*self._slots):
            self._fixed = self._meshes(context.timeline.at(0))

    def _framed(self, values: Floats) -> MeshSet:
        return MeshSet.alike(self._outline.at(values), self._faces[:0])

    def _positions_and_normals(self, values: Floats) -> tuple[Floats, Floats]:
        positions = self._samples["point"].at(values)
        return positions, grid_normals(positions)

    def _meshes(self, values: Floats) -> MeshSet:
        positions, normals = self._shape or self._positions_and_normals(values)
        colors = np.ones((4, *positions.shape[1:]), np.float32) if len(self._samples) > 1 else None
        if colors is not None and "color" in self._samples:
            colors[...] = self._samples["color"].at(values).clip(0, 1)
            colors[:3] = to_linear(colors[:3])
        if colors is not None and "opacity" in self._samples:
            colors[3] *= self._samples["opacity"].at(values)[0].clip(0, 1)
        return MeshSet.alike(positions, self._faces, normals, self._uvs, colors)


def batch_key(node: SurfaceNode) -> Hashable:
    return node


def build(node_set: NodeSet[SurfaceNode], context: Context) -> Emitter:
    return Surfaces(node_set, context)
