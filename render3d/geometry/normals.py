"""Normals for meshes that have none: smooth across gentle edges, crisp across creases.

A face counts by its angle at the vertex times the area of its whole plane. A flat side therefore outweighs
the narrow strips of a fillet beside it and stays flat, however it was cut into triangles.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from render3d.geometry.welding import first_equal, row_keys, split_vertices
from render3d.geometry.winding import miswound
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.portable import sincos
from render3d.workers import core_count

T = TypeVar("T")

CREASE_ANGLE = 40.0

_WELD_STEPS = 2**20  # across the mesh: vertices in one cell of this grid shade as one
_PLANE_STEPS = 2**10
_TIP_COSINE = 0.6
_FOLD_ANGLE = 150.0
_FACES_IN_CACHE = 1 << 13
_FACES_A_THREAD = 1 << 15  # longer steps, so that threads seldom wait for the interpreter
_FACES_WORTH_THREADS = 200_000
_MOST_THREADS = 4
_CORNERS_AT_ONCE = 1 << 20


class _Faces(NamedTuple):
    corners: Ints  # (3, faces) welded vertices
    normals: Floats  # (3, faces), zero for a face with no area
    weights: Floats  # (3, faces), one a corner


def corner_normals(
    positions: Floats, triangles: Ints, crease_angle: float = CREASE_ANGLE, groups: Ints | None = None
) -> tuple[Floats, Ints]:
    """Unit normals (n, 3), and which of them each corner has (faces, 3).

    Faces that have different numbers in `groups` are never smoothed together. A face that is wound against
    its neighbours is smoothed with them all the same, and its normals point to its own front.
    """
    points = _in_unit_box(positions)
    welded = first_equal(row_keys(np.rint(points * _WELD_STEPS).astype(np.int32)))
    normals, wanted, mixed = _smoothed(points, triangles, welded, crease_angle, groups)
    if mixed is None or not (turned := miswound(mixed)[:, None]).any():
        return normals, wanted
    alike = np.where(turned, triangles[:, ::-1], triangles)
    normals, wanted, _ = _smoothed(points, alike, welded, crease_angle, groups)
    return np.concatenate([normals, -normals]), np.where(turned, wanted[:, ::-1] + len(normals), wanted)


def _smoothed(
    points: Floats, triangles: Ints, welded: Ints, crease_angle: float, groups: Ints | None
) -> tuple[Floats, Ints, Ints | None]:
    """As `corner_normals`, and then the welded faces if two of them run the same way along an edge."""
    faces = _measure(points, triangles, welded)
    count, is_mixed = len(welded), False
    if groups is not None:
        corners, sources, _ = split_vertices(faces.corners.ravel(), np.tile(groups, 3), count)
        faces.corners[:], count = corners.reshape(3, -1), len(sources)
    tables = [_vertex_normals(faces, count)]
    wanted = np.stack(list(faces.corners), axis=1)
    # A face that is turned over looks like a crease, so the search for those finds it too.
    for places in _corners_near_creases(faces, tables[0], min(crease_angle, _FOLD_ANGLE)):
        place = places.astype(np.intp, copy=False)
        corner = place // len(triangles)
        face = place - corner * len(triangles)
        normals, fans, repeats = _fan_normals(faces, place, face, crease_angle)
        is_mixed |= repeats
        if crease_angle < 180:
            wanted.reshape(-1)[3 * face + corner] = (count + fans).astype(wanted.dtype)
            tables.append(normals)
            count += normals.shape[1]
    table = np.concatenate(tables, axis=1) if len(tables) > 1 else tables[0]
    return table.T, wanted, faces.corners.T if is_mixed else None


def _each(work: Callable[[T], object], items: Iterable[T], face_count: int) -> None:
    """Run a function on each item, in threads for a large mesh, so no item may depend on another."""
    if face_count < _FACES_WORTH_THREADS:
        for item in items:
            work(item)
    else:
        with ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as pool:
            list(pool.map(work, items))


def _blocks(count: int) -> list[slice]:
    step = _FACES_IN_CACHE if count < _FACES_WORTH_THREADS else _FACES_A_THREAD
    return [slice(start, start + step) for start in range(0, count, step)]


def _in_unit_box(positions: Floats) -> Floats:
    points = np.array(positions.T, np.float64, order="C")
    points -= points.min(axis=1, keepdims=True)
    points /= points.max() or 1
    return points.astype(np.float32)


@lru_cache
def _cosine(degrees: float) -> np.float32:
    return np.float32(sincos(degrees)[1])


def _dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(_dot(vectors, vectors))
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def _measure(points: Floats, triangles: Ints, welded: Ints) -> _Faces:
    count = len(triangles)
    faces = _Faces(np.empty((3, count), np.int32), *np.empty((2, 3, count), np.float32))
    areas, planes = np.empty(count, np.float32), np.empty(count, np.uint64)
    tiny = np.float32(1e-30)

    def measure(block: slice) -> None:
        faces.corners[:, block] = welded.take(triangles[block].T)
        a, b, c = (points.take(vertices, axis=1) for vertices in faces.corners[:, block])
        ab, bc, ca = b - a, c - b, a - c
        normal = faces.normals[:, block]
        for axis, (i, j) in enumerate(((1, 2), (2, 0), (0, 1))):
            np.subtract(ab[i] * bc[j], ab[j] * bc[i], out=normal[axis])
        area = areas[block] = np.sqrt(_dot(normal, normal))
        normal *= (area > 0) / (area + tiny)
        for corner, (arriving, leaving) in enumerate(((ca, ab), (ab, bc), (bc, ca))):
            # Nearly the angle, in right angles, and exactly 1 for two that make up a right angle.
            turn = _dot(arriving, leaving)
            faces.weights[corner, block] = 1 + turn / (np.abs(turn) + area + tiny)
        plane = np.rint(np.vstack([normal, _dot(normal, a)]) * _PLANE_STEPS)
        planes[block] = row_keys(plane.astype(np.int32))

    _each(measure, _blocks(count), count)
    leaders = first_equal(planes).astype(np.intp)
    faces.weights[:] *= np.bincount(leaders, areas).astype(np.float32).take(leaders)
    return faces


def _vertex_normals(faces: _Faces, count: int) -> Floats:
    face_count = faces.corners.shape[1]
    sums = np.zeros((3, count))

    def add_up(axis: int) -> None:
        subtotal = np.empty(count)
        for vertices, weights in zip(faces.corners, faces.weights, strict=True):
            subtotal.fill(0)
            for block in _blocks(face_count):
                shares = weights[block] * faces.normals[axis, block]
                np.add.at(subtotal, vertices[block].astype(np.intp), shares.astype(np.float64))
            sums[axis] += subtotal

    _each(add_up, range(3), face_count)
    normals = np.empty((3, count), np.float32)

    def finish(block: slice) -> None:
        normals[:, block] = _unit(sums[:, block])

    _each(finish, _blocks(count), face_count)
    return normals


def _corners_near_creases(faces: _Faces, normals: Floats, crease_angle: float) -> list[Ints]:
    """The corners of every vertex that a crease may cross, in batches that keep a vertex's together.

    Each is a place in the flattened `faces.corners`.
    """
    # Faces within half the angle of their vertex's normal are within the whole angle of each other.
    limit = _cosine(crease_angle / 2)
    has_area = np.asarray(faces.normals.any(axis=0))
    suspect = np.zeros(normals.shape[1], bool)

    def inspect(block: slice) -> None:
        vertices = faces.corners[:, block].astype(np.intp)
        astray = _dot(normals.take(vertices, axis=1), faces.normals[:, block]) < limit
        suspect[vertices.take(np.flatnonzero(astray & has_area[block]))] = True

    _each(inspect, _blocks(len(has_area)), len(has_area))
    if not suspect.any():
        return []
    chosen = suspect.take(faces.corners) & has_area
    batch_count = min(int(np.count_nonzero(chosen)) // _CORNERS_AT_ONCE + 1, 255)
    if batch_count == 1:
        return [np.flatnonzero(chosen)]
    batch_of_vertex = (np.arange(len(suspect)) * batch_count // len(suspect) + 1).astype(np.uint8)
    batches = batch_of_vertex.take(faces.corners) * chosen
    return [np.flatnonzero(batches == batch + 1).astype(np.int32) for batch in range(batch_count)]


def _fan_normals(faces: _Faces, place: Ints, face: Ints, crease_angle: float) -> tuple[Floats, Ints, bool]:
    """Join the corners round each vertex into fans that end at creases.

    Gives their normals, each corner's fan, and whether two corners arrive along the same edge.
    """
    count = len(face)
    vertex, after, before = (
        faces.corners.take(place + step * faces.corners.shape[1], mode="wrap") for step in range(3)
    )
    normals = faces.normals.take(face, axis=1)
    # The next corner round the vertex is the one that arrives along the edge by which this one leaves.
    edges = row_keys([np.tile(vertex, 2), np.concatenate([before, after])])
    arriving, neighbour = first_equal(edges).reshape(2, count)
    own = np.arange(count)
    neighbour = np.where(neighbour < count, neighbour, own)
    limit = _cosine(crease_angle)
    ahead = np.where(_dot(normals, normals.take(neighbour, axis=1)) >= limit, neighbour, own)
    # Doubling the stride reaches the end of an open fan, or covers all of a closed one.
    lowest = own
    for _ in range(int(np.bincount(vertex).max(initial=0)).bit_length()):
        lowest, ahead = np.minimum(lowest, lowest.take(ahead)), ahead.take(ahead)
    leader = lowest.take(ahead)
    leads = np.zeros(count, bool)
    leads[leader] = True
    fans = (np.cumsum(leads) - 1).take(leader)
    weights = faces.weights.take(place)
    smooth = _unit(np.array([np.bincount(fans, weights * component) for component in normals]))
    # No one normal suits the tip of a cone, so there each face keeps its own.
    tips = np.flatnonzero(_dot(smooth.take(fans, axis=1), normals) < min(float(limit), _TIP_COSINE))
    fans[tips] = smooth.shape[1] + np.arange(len(tips))
    return np.concatenate([smooth, normals[:, tips]], axis=1), fans, bool((arriving != own).any())
