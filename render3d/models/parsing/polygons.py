"""Triangulation: polygons, strips and polylines as triangles and segments.

Each function takes how many corners each run has, and gives faces as places in the runs' joined corners,
with the run that each face came from.
"""

import numpy as np

from render3d.geometry.transforms import cross, dot
from render3d.limits import MAX_MODEL_ELEMENTS, MAX_POLYGON_CORNERS
from render3d.models.checks import check_count
from render3d.numeric.arrays import Floats, Ints, joined_ranges

_OTHER_DIAGONAL = np.array([[1, 2, 3], [1, 3, 0]])


def _windows(counts: Ints, width: int) -> tuple[Ints, Ints]:
    """Every `width` corners in a row."""
    face_counts = np.maximum(counts - (width - 1), 0)
    check_count(int(face_counts.sum()), MAX_MODEL_ELEMENTS, "faces")
    firsts = joined_ranges(np.cumsum(counts) - counts, face_counts)
    return firsts[:, None] + np.arange(width), np.repeat(np.arange(len(counts)), face_counts)


def polylines(counts: Ints) -> tuple[Ints, Ints]:
    return _windows(counts, 2)


def strips(counts: Ints) -> tuple[Ints, Ints]:
    triangles, owners = _windows(counts, 3)
    odd = (triangles[:, 0] - (np.cumsum(counts) - counts)[owners]) % 2 == 1
    triangles[odd] = triangles[odd][:, [0, 2, 1]]
    return triangles, owners


def fans(counts: Ints) -> tuple[Ints, Ints]:
    triangles, owners = _windows(counts, 3)
    triangles[:, 0] = (np.cumsum(counts) - counts)[owners]
    return triangles, owners


def triangulate(positions: Floats, corners: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Triangles for polygons, convex or not, whose `corners` index `positions`. Winding is kept."""
    if (counts == 3).all():
        check_count(len(counts), MAX_MODEL_ELEMENTS, "faces")
        return np.arange(len(corners), dtype=np.int32).reshape(-1, 3), np.arange(len(counts), dtype=np.int32)
    triangles, owners = fans(counts)
    columns = np.array(positions.T, np.float64, order="C")
    a, b, c = (columns.take(corners.take(corner), axis=1).T for corner in triangles.T)
    turns = cross(b - a, c - a)
    normals = np.array([np.bincount(owners, component, len(counts)) for component in turns.T], np.float64).T
    # A fan covers its polygon exactly unless one of its triangles is turned over.
    folded = np.zeros(len(counts), bool)
    folded[owners[dot(turns, normals[owners]) < 0]] = True
    starts = np.cumsum(counts) - counts
    quads = np.flatnonzero((folded & (counts == 4))[owners])
    triangles[quads] = (starts[owners[quads]].reshape(-1, 2, 1) + _OTHER_DIAGONAL).reshape(-1, 3)
    concave = folded & (counts > 4)
    if not concave.any():
        return triangles, owners
    check_count(int(counts[concave].max()), MAX_POLYGON_CORNERS, "corners of one concave polygon")
    outlines = joined_ranges(starts[concave], counts[concave])
    ears, ear_owners = _clip_ears(columns[:, corners[outlines]].T, counts[concave], normals[concave])
    kept = ~concave[owners]
    return (
        np.concatenate([triangles[kept], outlines[ears]]),
        np.concatenate([owners[kept], np.flatnonzero(concave)[ear_owners]]),
    )


def _clip_ears(points: Floats, counts: Ints, normals: Floats) -> tuple[Ints, Ints]:
    from mapbox_earcut import triangulate_float64

    starts = np.cumsum(counts) - counts
    facing = np.abs(normals).argmax(axis=1)
    flat = np.take_along_axis(points, (np.repeat(facing, counts)[:, None] + [1, 2]) % 3, axis=1)
    flat -= np.repeat(np.minimum.reduceat(flat, starts), counts, axis=0)
    # On a grid, products are exact, so the cuts are the same whether or not the CPU fuses them with sums.
    sizes = np.maximum(np.maximum.reduceat(flat, starts).max(axis=1), 1e-300)
    flat = np.rint(flat / np.repeat(sizes, counts)[:, None] * 2**24)
    ring_ends = counts.astype(np.uint32)[:, None]
    pieces = [
        triangulate_float64(outline, ring_end)
        for outline, ring_end in zip(np.split(flat, starts[1:]), ring_ends, strict=True)
    ]
    owners = np.repeat(np.arange(len(counts)), [len(piece) // 3 for piece in pieces])
    triangles = np.concatenate(pieces).reshape(-1, 3) + starts[owners, None]
    a, b, c = points[triangles.T]
    backwards = dot(cross(b - a, c - a), normals[owners]) < 0
    triangles[backwards] = triangles[backwards, ::-1]
    return triangles, owners
