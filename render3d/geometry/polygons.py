"""Polygons with holes: uniting, cutting, shrinking and triangulating them.

The work is done on a grid of integers, so the results are the same on every CPU.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import mapbox_earcut
import numpy as np
import pyclipper

from render3d.numeric.arrays import Floats, Ints

FillRule: TypeAlias = Literal["nonzero", "evenodd"]
Polygon: TypeAlias = list[Floats]
"""Rings of (n, 2) points: a counter-clockwise outline, then clockwise holes. No ring crosses another."""

_GRID_BITS = 24  # products of two differences are then exact in a float64
_FILLS = {"nonzero": pyclipper.PFT_NONZERO, "evenodd": pyclipper.PFT_EVENODD}
_NOISE = 4  # grid steps: a point this near its neighbour, or the line through its neighbours, is dropped
_MITER_LIMIT = 3


def unite(contours: Iterable[Floats], rule: FillRule = "nonzero") -> list[Polygon]:
    """What closed (n, 2) contours fill. They may cross themselves and each other, and run either way."""
    return _combine(pyclipper.CT_UNION, list(contours), [], rule)


def intersect(polygons: Sequence[Polygon], others: Sequence[Polygon]) -> list[Polygon]:
    return _combine(pyclipper.CT_INTERSECTION, rings_of(polygons), rings_of(others))


def subtract(polygons: Sequence[Polygon], others: Sequence[Polygon]) -> list[Polygon]:
    """What is left of `polygons` outside all the `others`, which may overlap."""
    return _combine(pyclipper.CT_DIFFERENCE, rings_of(polygons), rings_of(others))


def inset(polygon: Polygon, distance: float) -> list[Polygon]:
    """The polygon with every edge moved inwards. Parts thinner than twice the distance vanish."""
    scale = _grid_scale(polygon)
    offset = pyclipper.PyclipperOffset(_MITER_LIMIT)
    offset.AddPaths(_on_grid(polygon, scale), pyclipper.JT_MITER, pyclipper.ET_CLOSEDPOLYGON)
    paths = pyclipper.CleanPolygons(offset.Execute(-distance * scale), _NOISE)
    return unite(np.array(path) / scale for path in paths if path)


def rings_of(polygons: Iterable[Polygon]) -> list[Floats]:
    return [ring for polygon in polygons for ring in polygon]


def signed_area(ring: Floats) -> float:
    """Positive if the ring runs counter-clockwise."""
    x, y = (ring - ring[0]).T
    return math.fsum((x[:-1] * y[1:] - x[1:] * y[:-1]).tolist()) / 2


def is_sliver(polygon: Polygon) -> bool:
    """Whether it is only a few grid steps wide, as what rounding leaves between two like outlines is."""
    perimeter = sum(float(np.abs(np.diff(ring, axis=0)).sum()) for ring in polygon)
    return sum(map(signed_area, polygon)) < _NOISE * perimeter / _grid_scale(polygon)


def triangulate(polygon: Polygon) -> Ints:
    """(n, 3) counter-clockwise triangles, as indices into the rings' points end to end."""
    ends = np.cumsum([len(ring) for ring in polygon], dtype=np.uint32)
    points = np.rint(np.concatenate(polygon) * _grid_scale(polygon))
    return mapbox_earcut.triangulate_float64(points, ends).reshape(-1, 3).astype(np.int64)


def delaunay(polygon: Polygon) -> Ints:
    """The constrained Delaunay triangulation, by Lawson's flips: it joins each point to those nearest."""
    points = np.concatenate(_on_grid(polygon, _grid_scale(polygon))).tolist()
    opposite: dict[tuple[int, int], int] = {}  # for each directed edge, the corner on its left
    for a, b, c in triangulate(polygon).tolist():
        opposite.update({(a, b): c, (b, c): a, (c, a): b})
    doubtful = [(a, b) for a, b in opposite if a < b]
    while doubtful:
        a, b = doubtful.pop()
        c, d = opposite.get((a, b)), opposite.get((b, a))
        if c is None or d is None or (c, d) in opposite:
            continue
        if _in_circle(points[a], points[b], points[c], points[d]):
            del opposite[a, b], opposite[b, a]
            opposite.update({(a, d): c, (d, c): a, (c, a): d, (d, b): c, (b, c): d, (c, d): b})
            doubtful += (a, d), (d, b), (b, c), (c, a)
    return np.array([(a, b, c) for (a, b), c in opposite.items() if a < b and a < c], np.int64).reshape(-1, 3)


def _in_circle(a: list[int], b: list[int], c: list[int], d: list[int]) -> bool:
    """Whether d is inside the circle through a, b and c, with the four forming a convex quadrilateral."""
    ax, ay, bx, by, cx, cy = a[0] - d[0], a[1] - d[1], b[0] - d[0], b[1] - d[1], c[0] - d[0], c[1] - d[1]
    bc, ca, ab = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
    inside = (ax * ax + ay * ay) * bc + (bx * bx + by * by) * ca + (cx * cx + cy * cy) * ab > 0
    return inside and bc > 0 and ca > 0


def _combine(
    operation: int, subjects: list[Floats], clips: list[Floats], rule: FillRule = "nonzero"
) -> list[Polygon]:
    scale = _grid_scale(subjects + clips)
    clipper = pyclipper.Pyclipper()
    if not _add(clipper, _on_grid(subjects, scale), pyclipper.PT_SUBJECT):
        return []
    _add(clipper, _on_grid(clips, scale), pyclipper.PT_CLIP)
    outlines = list(clipper.Execute2(operation, _FILLS[rule], pyclipper.PFT_NONZERO).Childs)
    polygons = []
    for outline in outlines:  # which grows by the islands in each one's holes
        outlines += [island for hole in outline.Childs for island in hole.Childs]
        polygons.append([np.array(node.Contour) / scale for node in (outline, *outline.Childs)])
    return polygons


def _add(clipper: Any, paths: list[Ints], role: int) -> bool:
    try:
        clipper.AddPaths([path.tolist() for path in paths], role, True)
    except pyclipper.ClipperException:  # none has an area
        return False
    return True


def _grid_scale(rings: Sequence[Floats]) -> float:
    """A power of two, so that points of one grid lie on every finer one."""
    reach = max((float(np.abs(ring).max(initial=0)) for ring in rings), default=0)
    return math.ldexp(1, _GRID_BITS - math.frexp(max(reach, 1e-200))[1])


def _on_grid(rings: Sequence[Floats], scale: float) -> list[Ints]:
    return [np.rint(ring * scale).astype(np.int64) for ring in rings]
