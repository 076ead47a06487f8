"""`mesh`: surfaces given vertex by vertex. Many are handled as one, with a part for each."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.normals import corner_normals
from render3d.geometry.transforms import normalized
from render3d.geometry.welding import split_vertices, used_vertices
from render3d.image.color import linear_rgba
from render3d.models.checks import ModelError
from render3d.models.parsing.polygons import triangulate
from render3d.numeric.arrays import Floats, Ints, joined_ranges
from render3d.scene.copies import SINGLE
from render3d.scene.schema.objects.basic import MeshNode
from render3d.scene.schema.values import Expr, Keys, Tween, Value, differs_by_copy
from render3d.world.context import Context
from render3d.world.emitter import Emitter
from render3d.world.materials.style import image_keys
from render3d.world.materials.table import DEFAULT_COLOR, WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.deforming import DeformingEmitter

_WIDTHS = {"vertices": 3, "normals": 3, "uvs": 2, "colors": 4}


class Meshes(DeformingEmitter):
    """Mesh nodes, packed as the parts of one mesh set."""

    def __init__(self, node_set: NodeSet[MeshNode], context: Context) -> None:
        self._node_set, nodes = node_set, node_set.nodes
        triangles = np.array([int((_sides(node) - 2).sum()) for node in nodes])
        context.add_triangles(nodes, triangles * node_set.counts)
        # Copies share a part, unless an expression tells them apart.
        copies = [
            some if len(some.i) > 1 and _differs_by_copy(node) else SINGLE
            for node, some in zip(nodes, node_set.copies, strict=True)
        ]
        self._parts = np.array([len(some.i) for some in copies])  # of each node
        first_part = np.cumsum(self._parts) - self._parts
        copy = joined_ranges(np.zeros_like(node_set.counts), node_set.counts)
        self._part = first_part[node_set.owner] + copy % self._parts[node_set.owner]
        self._sizes = np.repeat([len(node.vertices) for node in nodes], self._parts)
        context.add_vertices(nodes[int(np.argmax(self._parts))], int(self._sizes.sum()))
        self._slots = {
            name: context.bind_vertices([getattr(node, name) for node in nodes], width, copies)
            for name, width in _WIDTHS.items()
            if isinstance(getattr(nodes[0], name), tuple)
        }
        # Arrays cannot be animated, so they stay out of the timeline.
        self._arrays = {
            name: np.concatenate(
                [
                    np.tile(np.asarray(getattr(node, name)).T, parts)
                    for node, parts in zip(nodes, self._parts, strict=True)
                ],
                axis=1,
            )
            for name in _WIDTHS
            if isinstance(getattr(nodes[0], name), np.ndarray)
        }
        self._material_table = MaterialTable(context, list(self._surfaces()))

    def prepare(self) -> None:
        context = self._node_set.context
        values = context.timeline.at(0)
        try:
            faces = self._triangulate(self._read("vertices", values).T)
        except ModelError as fault:
            context.problem(
                max(self._node_set.nodes, key=lambda node: _sides(node).max()), "faces", str(fault)
            )
            return
        # A vertex that no face uses would mislead the framing.
        self._faces, used = used_vertices(faces, int(self._sizes.sum()))
        self._slots = {name: slots[:, used] for name, slots in self._slots.items()}
        self._arrays = {name: array[:, used] for name, array in self._arrays.items()}
        self._part_of_vertex = np.repeat(np.arange(len(self._sizes)), self._sizes)[used]
        self._part_of_face = self._part_of_vertex[self._faces[:, 0]]
        if not context.varies(*self._slots.values()):
            self._fixed = self._meshes(values)

    def _read(self, name: str, values: Floats) -> Floats:
        """(width, vertices)."""
        return self._arrays[name] if name in self._arrays else values[self._slots[name]]

    def _framed(self, values: Floats) -> MeshSet:
        """The meshes without faces or normals, which would take most of the time of framing."""
        starts = np.searchsorted(self._part_of_vertex, np.arange(len(self._sizes) + 1))
        return MeshSet(self._read("vertices", values), self._faces[:0], starts, 0 * starts)

    def _surfaces(self) -> Iterator[Surface]:
        node_set = self._node_set
        for node, style, copies in zip(node_set.nodes, node_set.styles, node_set.copies, strict=True):
            if (images := image_keys(style)) and node.uvs is None:
                message = f'has a {images[0]} but no "uvs"; give a [u, v] for each vertex'
                node_set.context.problem(node, (), message)
            tiles = bool(images) and node.uvs is not None and not _within_image(node.uvs)
            yield Surface(style, copies, DEFAULT_COLOR if node.colors is None else WHITE, tiles=tiles)

    def _triangulate(self, positions: Floats) -> Ints:
        """Every part's triangles, numbering the vertices of all parts together."""
        nodes = self._node_set.nodes
        sides, corners = np.concatenate(list(map(_sides, nodes))), np.concatenate(list(map(_corners, nodes)))
        counts = np.array([len(node.faces) for node in nodes])
        part_counts = np.repeat(counts, self._parts)
        face = joined_ranges(np.repeat(np.cumsum(counts) - counts, self._parts), part_counts)
        first_vertex = np.repeat(np.cumsum(self._sizes) - self._sizes, part_counts)
        corners = corners[joined_ranges((np.cumsum(sides) - sides)[face], sides[face])]
        corners += np.repeat(first_vertex, sides[face])
        sides = sides[face]
        triangles, polygon = triangulate(positions, corners, sides)
        # A polygon with no area may give no triangle. A point stands in, so that no part is left empty.
        lost = np.flatnonzero(np.bincount(polygon, minlength=len(sides)) == 0)
        points = np.repeat((np.cumsum(sides) - sides)[lost, None], 3, axis=1)
        in_order = np.argsort(np.concatenate([polygon, lost]), kind="stable")
        ordered: Ints = corners[np.concatenate([triangles, points])[in_order]]
        return ordered

    def _meshes(self, values: Floats) -> MeshSet:
        arrays = self._arrays | {name: values[slots] for name, slots in self._slots.items()}
        faces, part = self._faces, self._part_of_vertex
        if "normals" in arrays:
            normals = normalized(arrays["normals"].T)
        else:
            faces, sources, normals = self._smooth(arrays["vertices"])
            arrays, part = (
                {name: array.take(sources, axis=1) for name, array in arrays.items()},
                part[sources],
            )
        starts = np.searchsorted(part, np.arange(len(self._sizes) + 1))
        colors = linear_rgba(np.clip(arrays["colors"].T, 0, 1)).T if "colors" in arrays else None
        return MeshSet(
            np.ascontiguousarray(arrays["vertices"]),
            (faces - starts[self._part_of_face, None]).astype(np.int32),
            starts,
            np.searchsorted(self._part_of_face, np.arange(len(self._sizes) + 1)),
            *(
                None if a is None else np.ascontiguousarray(a, np.float32)
                for a in (normals.T, arrays.get("uvs"), colors)
            ),
        )

    def _smooth(self, positions: Floats) -> tuple[Ints, Ints, Floats]:
        """Split vertices along creases. Gives the faces, and each new vertex's source and normal."""
        part = self._part_of_vertex
        starts = np.searchsorted(part, np.arange(len(self._sizes)))
        # Each part is brought to one size, since what counts as the same place depends on the size.
        shifted = positions - np.minimum.reduceat(positions, starts, axis=1)[:, part]
        size = np.maximum.reduceat(shifted, starts, axis=1).max(axis=0)
        shifted /= np.where(size > 0, size, 1)[part]
        normals, wanted = corner_normals(shifted.T, self._faces, groups=self._part_of_face)
        corners, sources, chosen = split_vertices(self._faces.ravel(), wanted.ravel(), len(part))
        by_part = np.argsort(part[sources], kind="stable")
        return np.argsort(by_part)[corners].reshape(-1, 3), sources[by_part], normals[chosen[by_part]]


def batch_key(node: MeshNode) -> Hashable:
    return any(_animations(node)), *(type(getattr(node, name)) for name in _WIDTHS)


def build(node_set: NodeSet[MeshNode], context: Context) -> Emitter:
    return Meshes(node_set, context)


def _sides(node: MeshNode) -> Ints:
    faces: Any = node.faces
    if isinstance(faces, np.ndarray):
        return np.full(len(faces), faces.shape[1])
    return np.fromiter(map(len, faces), np.intp)


def _corners(node: MeshNode) -> Ints:
    faces: Any = node.faces
    if isinstance(faces, np.ndarray):
        return np.asarray(faces).ravel()
    return np.fromiter(chain.from_iterable(faces), np.intp)


def _animations(node: MeshNode) -> Iterator[Tween | Keys | Expr]:
    lists = [getattr(node, name) for name in _WIDTHS]
    vectors: Sequence[Value] = [vector for each in lists if isinstance(each, tuple) for vector in each]
    for vector in vectors:
        for value in vector if isinstance(vector, tuple) else (vector,):
            if isinstance(value, (Tween, Keys, Expr)):
                yield value


def _differs_by_copy(node: MeshNode) -> bool:
    return differs_by_copy(tuple(_animations(node)))


def _within_image(value: Any) -> bool:
    """Whether a UV is sure to stay between 0 and 1."""
    if isinstance(value, np.ndarray):
        return bool(value.min() >= 0 and value.max() <= 1)
    if isinstance(value, tuple):
        return all(map(_within_image, value))
    if isinstance(value, Tween | Keys):
        return all(map(_within_image, value.values))
    return not isinstance(value, Expr) and 0 <= value <= 1
