"""Places a drawing's meshes: an instance for each of its parts, in each copy."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from render3d.errors import AssetError
from render3d.image.svg.document import read_drawing
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances
from render3d.scene.schema.objects.svg import SvgNode
from render3d.shading.material import Material
from render3d.world.context import Context
from render3d.world.emitter import EPSILON, FRONT_VIEW, Emitter, Hints, SceneState, ViewIndependentEmitter
from render3d.world.materials.physical import PHYSICAL_KEYS, SATIN
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.svg.artwork import Artwork, read_artwork

_STEPS = 2**12  # depths and bevels that differ by less than this share of the height have one mesh
_FLAT, _MATTE, _SATIN = Material("unlit"), Material(), Material(pbr=SATIN)


class Drawings(ViewIndependentEmitter):
    """The objects that show one file."""

    def __init__(self, node_set: NodeSet[SvgNode], context: Context) -> None:
        self._node_set, self._artwork = node_set, Artwork([], 1)
        first = node_set.nodes[0]
        try:
            file = first.file
            self._artwork = context.assets.once("artwork", (file,), lambda: read_artwork(read_drawing(file)))
        except AssetError as error:
            context.problem(first, "file", str(error))
        self._measures = node_set.bind(lambda node: (node.size, node.depth, node.bevel), 3)
        lit = _SATIN if context.root.raster == "depth" and context.root.has_environment else _MATTE
        surfaces = [
            Surface(
                style, copies, WHITE, _FLAT if node.depth == 0 and not style.keys() & PHYSICAL_KEYS else lit
            )
            for node, style, copies in zip(node_set.nodes, node_set.styles, node_set.copies, strict=True)
        ]
        self._material_table = MaterialTable(context, surfaces)
        repainted = ["color" in style or "texture" in style for style in node_set.styles]
        self._repainted = np.repeat(repainted, node_set.counts)
        self._points = sum(
            len(ring) for part in self._artwork.parts for each in part.polygons for ring in each
        )
        each_point = [20 if node.bevel != 0 else 4 if node.depth != 0 else 1 for node in node_set.nodes]
        context.add_triangles(node_set.nodes, node_set.counts * each_point * self._points)

    def prepare(self) -> None:
        context = self._node_set.context
        shapes = np.unique(self._shapes(context.timeline.at(0))[1], axis=0)
        varied = np.unique(self._measures, axis=0) if context.varies(self._measures) else shapes
        context.add_vertices(self._node_set.nodes[0], (len(varied) - 1) * 20 * self._points)

    def extent(self, state: SceneState) -> Iterator[Instances]:
        node_set, (scale, shape) = self._node_set, self._shapes(state.values)
        matrices = node_set.matrices(state)
        matrices[..., :3] *= scale[:, None]
        shown = node_set.visible(state) & (scale[:, 0] > EPSILON)
        for depth, bevel in np.unique(shape[shown], axis=0).tolist():
            rows = np.flatnonzero(shown & (shape == (depth, bevel)).all(axis=1))
            yield self._instances(state, rows, matrices, depth, bevel)

    def hints(self) -> Hints:
        flat = all(node.depth == 0 for node in self._node_set.nodes)
        return Hints(camera=FRONT_VIEW if flat and self._node_set.is_alone() else None)

    def _shapes(self, values: Floats) -> tuple[Floats, Floats]:
        """For each row, how its mesh is scaled, and that mesh's depth and bevel."""
        size, depth, bevel = np.maximum(values[self._measures], 0).T
        size = np.maximum(size, EPSILON)
        shape = (
            np.rint(np.column_stack([depth, np.minimum(bevel, depth / 2)]) / size[:, None] * _STEPS) / _STEPS
        )
        # With no bevel to distort, one mesh is stretched to any depth.
        shape[:, 0] = np.where(shape[:, 1] > 0, shape[:, 0], depth > 0)
        along_z = np.where(depth > 0, depth / np.maximum(shape[:, 0], EPSILON), size)
        return np.column_stack([size, size, along_z]), shape

    def _instances(
        self, state: SceneState, rows: Ints, matrices: Floats, depth: float, bevel: float
    ) -> Instances:
        parts = self._artwork.parts
        row, part = np.repeat(rows, len(parts)), np.tile(np.arange(len(parts)), len(rows))
        bases, base = self._material_table.materials(state.values)
        # Numbered from 1 where a part shows a texture of its own.
        own_map = (part + 1) * (
            np.array([each.color_map is not None for each in parts])[part] & ~self._repainted[row]
        )
        variants, which = np.unique(np.column_stack([base[row], own_map]), axis=0, return_inverse=True)
        materials = [
            replace(bases[number], color_map=parts[mapped - 1].color_map) if mapped else bases[number]
            for number, mapped in variants.tolist()
        ]
        own = np.where(self._repainted[row, None], 1, np.array([each.color for each in parts])[part])
        color = self._material_table.linear(state.values)[row] * own
        meshes = self._artwork.meshes(depth, bevel)
        return Instances(
            meshes, materials, part, which.reshape(-1), matrices[row], color, self._node_set.order[row]
        )


def batch_key(node: SvgNode) -> Hashable:
    return node.file


def build(node_set: NodeSet[SvgNode], context: Context) -> Emitter:
    return Drawings(node_set, context)
