"""Polygons as meshes: flat, or extruded into solids with a rounded bevel.

A bevel is a stack of bands between ever deeper insets of the outline. It is a height field, so it cannot
cross itself: a stroke thinner than two bevels runs out of insets, and ends in a lower, rounded ridge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from render3d.geometry.mesh import Mesh
from render3d.geometry.polygons import Polygon, delaunay, inset, rings_of, signed_area, triangulate
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.portable import sincos

BEVEL_STEPS = 4

_CREASE_COSINE = 0.85  # an outline that turns by more than 32 degrees has a corner
_CURVE_SAG = 0.004  # of a polygon's size: edges that would stray further from a curve are meant as straight
_LEAST_BEVEL = 1e-4  # of a polygon's distance from the origin: the grid cannot hold the bands of a finer one


def extrude(polygons: Sequence[Polygon], depth: float = 0, bevel: float = 0) -> Mesh:
    """A solid from z = -depth / 2 to depth / 2 or, with no depth, one sheet that faces +Z.

    `bevel` is the radius that rounds its edges, within the outline, and at most half the depth. The texture
    coordinates span the polygons' bounds. With no polygons, the mesh has no vertices.
    """
    parts = [part for polygon in polygons for part in _parts(polygon, depth / 2, min(bevel, depth / 2))]
    if not parts:
        return Mesh(np.empty((0, 3)), np.empty((0, 3), np.int64), np.empty((0, 3)), np.empty((0, 2)))
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    positions = np.concatenate([part.positions for part in parts])
    low, high = positions[:, :2].min(axis=0), positions[:, :2].max(axis=0)
    return Mesh(
        positions,
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)]),
        np.concatenate([part.normals for part in parts if part.normals is not None]),
        (positions[:, :2] - (low[0], high[1])) / (high - low) * (1, -1),
    )


def _parts(polygon: Polygon, top: float, bevel: float) -> Iterator[Mesh]:
    if top <= 0:
        yield _cap(polygon, 0)
        return
    size = float(np.ptp(polygon[0], axis=0).max())
    if bevel < _LEAST_BEVEL * np.abs(polygon[0]).max():
        bevel = 0
    if top > bevel:
        yield _wall(polygon, top - bevel, size)
    for part in _bevelled(polygon, top, bevel, size) if bevel else [_cap(polygon, top)]:
        assert part.normals is not None
        yield part
        yield Mesh(part.positions * (1, 1, -1), part.faces[:, ::-1], part.normals * (1, 1, -1))


def _cap(polygon: Polygon, z: float) -> Mesh:
    points = np.concatenate(polygon)
    return Mesh(_lifted(points, z), triangulate(polygon), _lifted(np.zeros_like(points), 1))


def _wall(polygon: Polygon, top: float, size: float) -> Mesh:
    points, sides, following, _ = _outline(polygon, size)
    count = len(points)
    start, end = np.arange(count) + count, following  # an edge leaves one point, and arrives at the next
    above = 2 * count
    faces = np.column_stack([start, end, end + above, start, end + above, start + above]).reshape(-1, 3)
    points, normals = np.tile(points, (4, 1)), np.tile(np.concatenate(sides), (2, 1))
    return _compact(Mesh(_lifted(points, np.repeat([-top, top], above)), faces, _lifted(normals, 0)))


def _bevelled(polygon: Polygon, top: float, bevel: float, size: float) -> Iterator[Mesh]:
    """The front of a solid: the bands of its bevel, and the flat face inside them."""
    rises, leans = sincos(np.arange(BEVEL_STEPS + 1) * (90 / BEVEL_STEPS))
    heights = top - bevel + bevel * rises
    level = [polygon]
    for step in range(BEVEL_STEPS):
        inner = inset(polygon, bevel * float(1 - leans[step + 1]))
        for rings, steps in _bands(level, inner):
            at = step + np.repeat(steps, [len(ring) for ring in rings])
            yield _band(rings, at > step, heights[at], leans[at], rises[at], size)
        level = inner
    yield from (_cap(each, top) for each in level)


def _bands(outer: list[Polygon], inner: list[Polygon]) -> Iterator[tuple[Polygon, list[int]]]:
    """The polygons between two nested sets, each with 1 for a ring of the inner set and 0 for the others."""
    rings = rings_of(outer) + [ring[::-1] for ring in rings_of(inner)]
    sides = [0] * len(rings_of(outer)) + [1] * len(rings_of(inner))
    areas = [signed_area(ring) for ring in rings]
    bands = {number: [number] for number in np.argsort(areas, kind="stable").tolist() if areas[number] > 0}
    for number, ring in enumerate(rings):
        if areas[number] < 0:
            # The middle of an edge, since rings may touch at their corners.
            point = (ring[0] + ring[1]) / 2
            around = (
                each for each in bands if areas[each] > -areas[number] and _encloses(rings[each], point)
            )
            bands.get(next(around, -1), []).append(number)
    for members in bands.values():
        yield [rings[each] for each in members], [sides[each] for each in members]


def _band(rings: Polygon, inner: Bools, z: Floats, lean: Floats, rise: Floats, size: float) -> Mesh:
    points, (arriving, leaving), _, forward = _outline(rings, size)
    faces = delaunay(rings)
    # At a corner, a triangle takes the normal of the edge on its own side of the mitre.
    toward = (points[faces[:, 0]] + points[faces[:, 1]] + points[faces[:, 2]])[:, None] / 3 - points[faces]
    faces = faces + len(points) * ((toward * forward[faces]).sum(axis=2) > 0)
    outward = np.where(inner, -lean, lean)[:, None]
    normals = np.concatenate([_lifted(side * outward, rise) for side in (arriving, leaving)])
    return _compact(Mesh(np.tile(_lifted(points, z), (2, 1)), faces, normals))


def _outline(rings: Polygon, size: float) -> tuple[Floats, tuple[Floats, Floats], Ints, Floats]:
    """The points; the outward normals before and after each; the next point's index; the way onwards."""
    points, ends = np.concatenate(rings), np.cumsum([len(ring) for ring in rings])
    following = np.arange(1, len(points) + 1)
    following[ends - 1] = [0, *ends[:-1]]
    previous = np.argsort(following)
    edges = points[following] - points
    lengths = _lengths(edges)
    along = edges / lengths
    cosine = (along * along[previous]).sum(axis=1, keepdims=True)
    sag = np.minimum(lengths, lengths[previous]) * _lengths(along - along[previous]) / 8
    smooth = (cosine > _CREASE_COSINE) & (sag < _CURVE_SAG * size)
    # Weighted by length, so that a straight side stays flat up to the curve that it runs into.
    tangent = edges + edges[previous]
    tangent /= _lengths(tangent)
    before, after = (np.where(smooth, tangent, side)[:, ::-1] * (1, -1) for side in (along[previous], along))
    return points, (before, after), following, along + along[previous]


def _compact(mesh: Mesh) -> Mesh:
    """The mesh with its equal vertices joined, and without the unused."""
    assert mesh.normals is not None
    used, faces = np.unique(mesh.faces, return_inverse=True)
    rows = np.hstack([mesh.positions, mesh.normals])[used] + 0.0  # -0.0 becomes 0.0
    _, first, joined = np.unique(rows.view("V48")[:, 0], return_index=True, return_inverse=True)
    return replace(
        mesh, positions=rows[first, :3], normals=rows[first, 3:], faces=joined[faces].reshape(-1, 3)
    )


def _lifted(points: Floats, z: Floats | float) -> Floats:
    return np.column_stack([points, np.broadcast_to(z, len(points))])


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.maximum(np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)), 1e-300)
    return lengths


def _encloses(ring: Floats, point: Floats) -> bool:
    (x0, y0), (x1, y1) = (ring - point).T, (np.roll(ring, -1, axis=0) - point).T
    crossings = ((y0 > 0) != (y1 > 0)) & ((x0 * y1 - x1 * y0 > 0) == (y1 > y0))
    return bool(np.count_nonzero(crossings) % 2)
