"""The edges of meshes, with the faces on both sides and the bend between them."""

from collections.abc import Iterator

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.geometry.normals import CREASE_ANGLE
from render3d.geometry.transforms import cross, dot, length
from render3d.geometry.welding import first_equal, row_keys
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.portable import sincos

_CREASE_COSINE = sincos(CREASE_ANGLE)[1]  # lines go where shading is crisp
_EDGES_IN_CACHE = 1 << 13


@frozen()
class Adjacency:
    # (4, edges), counted from the part's first vertex: both ends, then the far corner of the face on each
    # side. The first face runs from the first end to the second. A border has its one face twice.
    corners: Ints
    crease: Bools
    flat: Bools  # never on the outline
    radius: Floats  # of the surface's curve across the edge
    starts: Ints  # (parts + 1,)


def edge_blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + _EDGES_IN_CACHE) for start in range(0, count, _EDGES_IN_CACHE))


def adjacency_of(meshes: MeshSet) -> Adjacency:
    """Pair up the faces that meet at each edge, also where a seam or a crease has split its vertices."""
    vertex_part = np.repeat(
        np.arange(len(meshes.vertex_starts) - 1, dtype=np.int32), np.diff(meshes.vertex_starts)
    )
    # Adding zero turns -0 into 0.
    place = first_equal(row_keys([*((axis + 0).view(np.uint64) for axis in meshes.positions), vertex_part]))
    offsets = np.repeat(meshes.vertex_starts[:-1].astype(np.int32), np.diff(meshes.face_starts))
    corners, crease = _paired(meshes.faces + offsets[:, None], place)
    part = vertex_part.take(corners[0])
    low, high = meshes.bounds
    largest = (high - low).max(axis=1) / 2
    flat, radius = np.empty(len(part), bool), np.empty(len(part))
    for block in edge_blocks(len(part)):
        bend, across = _bends(meshes.positions, corners[:, block])
        crease[block] |= bend < _CREASE_COSINE
        flat[block] = ~crease[block] & (bend > 1 - 1e-9)
        curve = np.fmin(across / np.sqrt(2 - 2 * bend), largest.take(part[block]))
        radius[block] = np.where(crease[block], 0, curve)
        corners[:, block] -= meshes.vertex_starts.take(part[block])
    return Adjacency(corners, crease, flat, radius, np.searchsorted(part, np.arange(len(largest) + 1)))


def _paired(faces: Ints, place: Ints) -> tuple[Ints, Bools]:
    """The corners of each edge, and whether it has other than two faces. Equal vertices have one `place`."""
    here = place.take(faces)
    whole = (here[:, 0] != here[:, 1]) & (here[:, 1] != here[:, 2]) & (here[:, 2] != here[:, 0])
    if not whole.all():
        faces, here = faces[whole], here[whole]
    onward = np.roll(here, -1, axis=1)
    keys = row_keys(pick(here, onward).reshape(-1) for pick in (np.minimum, np.maximum))
    del here, onward
    first = first_equal(keys)  # of the sides of faces, three to each
    del keys
    sides = np.arange(len(first), dtype=np.int32)
    one, later = sides[first == sides], sides[first != sides]
    first = first.take(later)
    second = sides  # a border has only its first
    second[first] = len(sides)
    np.minimum.at(second, first, later)
    crowded = np.zeros(len(sides), bool)
    crowded[first[second.take(first) != later]] = True
    other, crowded = second.take(one), crowded.take(one)
    del first, second, sides, later
    corners = np.empty((4, len(one)), np.int32)
    for row, (side, turn) in zip(corners, ((one, 0), (one, 1), (one, 2), (other, 2)), strict=True):
        row[:] = np.roll(faces, -turn, axis=1).take(side)
    return corners, crowded | (one == other)


def _bends(positions: Floats, corners: Ints) -> tuple[Floats, Floats]:
    """The cosine between the normals of each edge's faces, and the mean of their heights over it."""
    start, end, left, right = (positions.take(index, axis=1).T for index in corners)
    along = end - start
    along /= _divisor(length(along))[:, None]
    normals = cross(along, left - start), cross(right - start, along)
    one, other = map(length, normals)
    return dot(*normals) / _divisor(one * other), (one + other) / 2


def _divisor(lengths: Floats) -> Floats:
    return np.where(lengths > 0, lengths, 1)
