"""Triangle meshes, alone and packed into sets."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from render3d.frozen import frozen
from render3d.numeric.arrays import Bools, Floats, Ints


@frozen(eq=False)
class Mesh:
    """Triangles with finite values and indices in range. Counter-clockwise faces are the front."""

    positions: Floats  # (vertices, 3)
    faces: Ints  # (faces, 3)
    normals: Floats | None = None  # (vertices, 3), unit length; absent or zero: the face's own
    uvs: Floats | None = None  # (vertices, 2), or (vertices, 4) for two sets; (0, 0) is top left
    colors: Floats | None = None  # (vertices, 4), linear RGB and straight alpha
    # (vertices, 4): a unit vector, and 1 or -1, which times normal x tangent gives the bitangent.
    tangents: Floats | None = None


@frozen(eq=False)
class MeshSet:
    """Many meshes, called its parts, packed in shared arrays so that one array operation handles all.

    Vertex arrays are transposed, one row a component. Every part has at least one vertex.
    """

    positions: Floats  # (3, vertices) float64
    faces: Ints  # (faces, 3) int32, counted from the part's first vertex
    vertex_starts: Ints  # (parts + 1,)
    face_starts: Ints  # (parts + 1,)
    normals: Floats | None = None  # (3, vertices) float32
    uvs: Floats | None = None  # (2 or 4, vertices) float32
    colors: Floats | None = None  # (4, vertices) float32
    tangents: Floats | None = None  # (4, vertices) float32; all zero in a part that has none

    @staticmethod
    def pack(meshes: Sequence[Mesh]) -> "MeshSet":
        starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
        positions = np.empty((3, starts[-1]))
        np.concatenate([mesh.positions.T for mesh in meshes], axis=1, out=positions)
        return MeshSet(
            positions,
            np.concatenate([mesh.faces for mesh in meshes], dtype=np.int32),
            starts,
            np.cumsum([0, *(len(mesh.faces) for mesh in meshes)]),
            _pack_attribute([mesh.normals for mesh in meshes], starts, 0),
            _pack_attribute([mesh.uvs for mesh in meshes], starts, 0),
            _pack_attribute([mesh.colors for mesh in meshes], starts, 1),
            _pack_attribute([mesh.tangents for mesh in meshes], starts, 0),
        )

    @staticmethod
    def alike(positions: Floats, faces: Ints, *attributes: Floats | None) -> "MeshSet":
        """Parts that have the same faces. Each vertex array has the shape (components, parts, ...)."""
        parts = positions.shape[1]
        return MeshSet(
            np.ascontiguousarray(positions).reshape(3, -1),
            faces if parts == 1 else np.tile(faces, (parts, 1)),
            np.arange(parts + 1) * positions[0, 0].size,
            np.arange(parts + 1) * len(faces),
            *(
                a if a is None else np.ascontiguousarray(a, np.float32).reshape(len(a), -1)
                for a in attributes
            ),
        )

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of each part's box, each (parts, 3)."""
        starts = self.vertex_starts[:-1]
        return (
            np.minimum.reduceat(self.positions, starts, axis=1).T,
            np.maximum.reduceat(self.positions, starts, axis=1).T,
        )

    @cached_property
    def see_through(self) -> Bools:
        """For each part, whether a vertex colour has alpha below 1."""
        if self.colors is None:
            return np.zeros(len(self.vertex_starts) - 1, bool)
        lowest: Floats = np.minimum.reduceat(self.colors[3], self.vertex_starts[:-1])
        return lowest < 1


def _pack_attribute(arrays: Sequence[Floats | None], starts: Ints, absent: float) -> Floats | None:
    given = [(start, array) for start, array in zip(starts, arrays, strict=False) if array is not None]
    if not given:
        return None
    packed = np.full((max(array.shape[1] for _, array in given), starts[-1]), absent, np.float32)
    for start, array in given:
        packed[: array.shape[1], start : start + len(array)] = array.T
    return packed
