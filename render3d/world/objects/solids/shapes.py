"""`box`, `plane`, `sphere`, `cylinder` and `cone`: unit meshes, which each object scales to its size."""

from collections.abc import Hashable, Iterator
from typing import TypeAlias, cast

import numpy as np

from render3d.geometry import shapes
from render3d.geometry.mesh import Mesh, MeshSet
from render3d.numeric.arrays import Ints
from render3d.primitives import Instances
from render3d.scene.schema.objects.basic import BoxNode, ConeNode, CylinderNode, PlaneNode, SphereNode
from render3d.scene.schema.values import Value
from render3d.world.context import Context
from render3d.world.emitter import Emitter, SceneState, ViewIndependentEmitter
from render3d.world.materials.table import MaterialTable
from render3d.world.node_set import NodeSet

ShapeNode: TypeAlias = BoxNode | PlaneNode | SphereNode | CylinderNode | ConeNode


class Shapes(ViewIndependentEmitter):
    def __init__(self, node_set: NodeSet[ShapeNode], context: Context) -> None:
        self._node_set = node_set
        forms = [(node.type, getattr(node, "segments", 0)) for node in node_set.nodes]
        context.add_triangles(
            node_set.nodes, node_set.counts * np.array([_triangles(*form) for form in forms])
        )
        parts = {form: number for number, form in enumerate(dict.fromkeys(forms))}
        self._meshes = MeshSet.pack([_unit_mesh(*form) for form in parts])
        self._part = np.repeat([parts[form] for form in forms], node_set.counts)
        self._size = self._bind_sizes(context)
        self._material_table = MaterialTable.of(node_set)

    def extent(self, state: SceneState) -> Iterator[Instances]:
        size = np.maximum(state.values[self._size], 0)
        yield self._material_table.instances(self._node_set, state, self._meshes, self._part, size)

    def _bind_sizes(self, context: Context) -> Ints:
        """Slots of shape (3, rows). A plane's size has two numbers, so planes are bound apart."""
        node_set = self._node_set
        slots = np.full((3, len(node_set.order)), context.bind(1.0, 1).item())
        flat = np.array([isinstance(node, PlaneNode) for node in node_set.nodes])
        for width, chosen in ((2, flat), (3, ~flat)):
            numbers = np.flatnonzero(chosen).tolist()
            sizes, copies = [_size(node_set.nodes[n]) for n in numbers], [node_set.copies[n] for n in numbers]
            slots[:width, chosen[node_set.owner]] = context.bind_each(sizes, width, copies).T
        return slots


def batch_key(node: ShapeNode) -> Hashable:
    """Rounded boxes have an emitter of their own, and those of plain sizes never need new meshes."""
    if not isinstance(node, BoxNode) or node.radius == 0:
        return None
    sides = node.size if isinstance(node.size, tuple) else (node.size,)
    return node.segments, all(isinstance(each, float) for each in (*sides, node.radius))


def build(node_set: NodeSet[ShapeNode], context: Context) -> Emitter:
    if batch_key(node_set.nodes[0]) is not None:
        from render3d.world.objects.solids.rounded_box import RoundedBoxes

        return RoundedBoxes(cast(NodeSet[BoxNode], node_set), context)
    return Shapes(node_set, context)


def _size(node: ShapeNode) -> Value:
    if isinstance(node, BoxNode | PlaneNode):
        return node.size
    return node.radius if isinstance(node, SphereNode) else (node.radius, node.height, node.radius)


def _unit_mesh(kind: str, segments: int) -> Mesh:
    if kind in ("box", "plane"):
        return shapes.box() if kind == "box" else shapes.plane()
    return {"sphere": shapes.sphere, "cylinder": shapes.cylinder, "cone": shapes.cone}[kind](segments)


def _triangles(kind: str, segments: int) -> int:
    """Nearly how many the mesh has, without making it."""
    counts = {"box": 12, "plane": 2, "sphere": segments**2, "cylinder": 4 * segments, "cone": 8 * segments}
    return counts[kind]
