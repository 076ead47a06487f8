"""Glyphs as solids, in ems with Y up."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.geometry.extrusion import extrude
from render3d.geometry.mesh import Mesh
from render3d.geometry.polygons import Polygon, rings_of, unite
from render3d.typography.font_stack import FontStack

_WIDEST_BEVEL = 0.5  # which leaves no letter a flat face
_WALL = 1.0  # the height of the wall of a cached solid, which is then stretched to the depth


class Member(NamedTuple):
    """One of some glyphs that may touch, as joined letters do, and that so make one solid."""

    glyph: int
    x: float  # from the first one's origin
    y: float


def solid(fonts: FontStack, members: tuple[Member, ...], depth: float, bevel: float) -> Mesh:
    """Centred on Z = 0. A colour glyph gives its silhouette, and has no vertices if that is not known."""
    bevel = min(bevel, depth / 2, _WIDEST_BEVEL)
    mesh = _extruded(fonts, members, bevel, depth > 0)
    positions = mesh.positions.copy()
    positions[:, 2] += np.sign(positions[:, 2]) * (depth / 2 - bevel - _WALL / 2)
    return replace(mesh, positions=positions)


@bounded_cache(4096, 128 * MEGABYTE, lambda mesh: 5 * mesh.positions.nbytes)
def _extruded(fonts: FontStack, members: tuple[Member, ...], bevel: float, thick: bool) -> Mesh:
    rings = [ring + np.array(at) for glyph, *at in members for ring in rings_of(_polygons(fonts, glyph))]
    return extrude(unite(rings), (2 * bevel + _WALL) * thick, bevel)


@bounded_cache(4096)
def _polygons(fonts: FontStack, number: int) -> list[Polygon]:
    font, glyph = fonts.source(number)
    colored = font.color_glyph(glyph)
    return [
        polygon
        for shape in (colored.shapes if colored else [glyph])
        for polygon in unite(contour * (1, -1) for contour in font.contours(shape))
    ]
