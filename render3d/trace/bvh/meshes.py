"""The lower level: the trees and vertices of a mesh set, which all its instances share."""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, from_bits, ints, load, shuffle, store
from render3d.jit.loader import run
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.scratch import aligned
from render3d.trace.bvh.building import ITEM_BIAS, trees_over
from render3d.trace.bvh.records import Geometry, Packet

_MARGIN = 2.0**-21  # around a box, for the rounding of the test against it
_NO_VALUES = np.zeros(0, np.float32)


@frozen()
class MeshTrees:
    record: NDArray[Any]  # one Geometry
    roots: Ints
    # A part's own coordinates are its stored ones times its scale, plus its centre.
    centers: Floats  # (parts, 3)
    scales: Floats  # (parts,)
    arrays: dict[str, NDArray[Any]]  # to which the record points


class Triangles(Record):
    vertices: Lanes = pointer(np.float32)
    faces: Lanes = pointer(np.int32)
    first_vertices: Lanes = pointer(np.int32)  # for each face, that of its part
    boxes: Lanes = pointer(np.float32)
    leaves: Lanes = pointer(np.int32)
    packets: Sequence[Packet] = pointer(Packet)


_built: WeakKeyDictionary[MeshSet, MeshTrees] = WeakKeyDictionary()
_lock = threading.Lock()


def mesh_trees(meshes: MeshSet) -> MeshTrees:
    """Built once, so what keeps its shape costs nothing more in later frames."""
    with _lock:
        return _built.get(meshes) or _built.setdefault(meshes, _build(meshes))


def _build(meshes: MeshSet) -> MeshTrees:
    low, high = meshes.bounds
    centers = low / 2 + high / 2
    scales = np.ldexp(1.0, np.frexp(np.maximum((high / 2 - low / 2).max(axis=1), 1e-100))[1])
    arrays = _vertex_arrays(meshes, centers, scales) | {"faces": np.ascontiguousarray(meshes.faces, np.int32)}
    first_vertices = np.repeat(meshes.vertex_starts[:-1].astype(np.int32), np.diff(meshes.face_starts))
    boxes = aligned((len(meshes.faces), LANES), np.float32)
    triangles = Triangles.row(
        {
            "vertices": arrays["vertices"],
            "faces": arrays["faces"],
            "first_vertices": first_vertices,
            "boxes": boxes,
        }
    )
    run(box_triangles, triangles)
    trees = trees_over(boxes, meshes.face_starts, LANES)
    del boxes
    arrays |= {"nodes": trees.nodes, "packets": aligned((len(trees.leaves),), Packet.dtype)}
    Triangles.assign(triangles, {"leaves": trees.leaves, "packets": arrays["packets"]})
    run(fill_packets, triangles)
    return MeshTrees(Geometry.row(arrays), trees.roots, centers, scales, arrays)


def _vertex_arrays(meshes: MeshSet, centers: Floats, scales: Floats) -> dict[str, NDArray[Any]]:
    counts = np.diff(meshes.vertex_starts)
    vertices = aligned((meshes.positions.shape[1], LANES), np.float32)
    for axis in range(3):
        placed = (meshes.positions[axis] - centers[:, axis].repeat(counts)) / scales.repeat(counts)
        vertices[:, axis] = np.fmin(np.fmax(placed, -2), 2)  # the builder's bins must never meet a NaN
    vertices[:, 3:6] = 0 if meshes.normals is None else meshes.normals.T
    vertices[:, 6:] = 0 if meshes.uvs is None else meshes.uvs[:2].T
    extras = second_uvs = _NO_VALUES
    if meshes.colors is not None or meshes.tangents is not None:
        extras = aligned(vertices.shape, np.float32)
        extras[:, :4] = 1 if meshes.colors is None else meshes.colors.T
        extras[:, 4:] = 0 if meshes.tangents is None else meshes.tangents.T
    if meshes.uvs is not None and len(meshes.uvs) > 2:
        second_uvs = np.ascontiguousarray(meshes.uvs[2:].T)
    return {"vertices": vertices, "extras": extras, "second_uvs": second_uvs}


def box_triangles(triangles: Triangles) -> None:
    for face in range(len(triangles.first_vertices)):
        a, b = (
            load(triangles.vertices, _corner(triangles, face, 0)),
            load(triangles.vertices, _corner(triangles, face, 1)),
        )
        c = load(triangles.vertices, _corner(triangles, face, 2))
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        box = shuffle(low, 0 - high, (0, 1, 2, 0, 8, 9, 10, 8)) - _MARGIN
        box = np.where(ints(LANE_NUMBERS) == 7, 0.0, box)
        item = from_bits(ints(face + ITEM_BIAS))
        store(triangles.boxes, face * LANES, np.where(ints(LANE_NUMBERS) == 3, item, box))


def fill_packets(triangles: Triangles) -> None:
    for leaf in range(len(triangles.packets)):
        packet = triangles.packets[leaf]
        store(packet.faces, 0, load(triangles.leaves, leaf * LANES))
        for lane in range(LANES):
            for corner in range(3):
                at = _corner(triangles, packet.faces[lane], corner)
                for axis in range(3):
                    packet.corners[(3 * corner + axis) * LANES + lane] = triangles.vertices[at + axis]


def _corner(triangles: Triangles, face: int, corner: int) -> int:
    at: int = (triangles.faces[3 * face + corner] + triangles.first_vertices[face]) * LANES
    return at
