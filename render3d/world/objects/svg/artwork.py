"""A drawing ready for meshing: its areas one unit high, centred, with Y up, and a colour or texture each."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.errors import AssetError
from render3d.geometry.extrusion import extrude
from render3d.geometry.mesh import MeshSet
from render3d.geometry.polygons import Polygon, is_sliver, rings_of, unite
from render3d.image.color import linear_rgba
from render3d.image.svg.document import Drawing
from render3d.image.texture import Texture, TextureMap
from render3d.numeric.arrays import Floats
from render3d.scene.schema.values import Color
from render3d.world.objects.svg.layers import Area, bounds
from render3d.world.objects.svg.paints import draw_paint, has_pattern
from render3d.world.objects.svg.shapes import painted_areas

_GRADIENT_SIDE, _PATTERN_SIDE, _LEAST_SIDE = 512, 2048, 16  # texels across the whole drawing
_ALL_TEXELS = 2**24  # shared among a drawing's textures


class Part(NamedTuple):
    polygons: list[Polygon]
    color: Floats  # (4,), linear RGB and straight alpha
    color_map: TextureMap | None


@dataclass(frozen=True, eq=False)
class Artwork:
    parts: list[Part]
    width: float

    @bounded_cache(64, 128 * MEGABYTE, lambda meshes: 3 * meshes.positions.nbytes)
    def meshes(self, depth: float, bevel: float) -> MeshSet:
        """A mesh for each part. Texture coordinates span the whole drawing."""
        meshes = [extrude(part.polygons, depth, bevel) for part in self.parts]
        return MeshSet.pack(
            [replace(each, uvs=each.positions[:, :2] / (self.width, -1) + 0.5) for each in meshes]
        )


def read_artwork(drawing: Drawing) -> Artwork:
    areas = [
        Area([each for each in area.polygons if not is_sliver(each)], area.paint)
        for area in painted_areas(drawing)
    ]
    areas = [area for area in areas if area.polygons]
    if not areas:
        raise AssetError(f"{drawing.name}: the drawing has no visible shapes on its page")
    low, high = bounds([polygon for area in areas for polygon in area.polygons]).reshape(2, 2)
    size = high - low
    finest = math.isqrt(_ALL_TEXELS // max(sum(not isinstance(area.paint, Color) for area in areas), 1))
    parts = []
    for polygons, paint in areas:
        placed = unite((ring - (low + high) / 2) / size[1] * (1, -1) for ring in rings_of(polygons))
        if placed and isinstance(paint, Color):
            parts.append(Part(placed, linear_rgba(np.array(paint)), None))
        elif placed:
            start, end = bounds(polygons).reshape(2, 2)
            wanted = (
                (_PATTERN_SIDE if has_pattern(paint) else _GRADIENT_SIDE) * (end - start).max() / size.max()
            )
            texture = Texture(
                draw_paint(paint, drawing, start, end, max(min(int(wanted), finest), _LEAST_SIDE))
            )
            (a, e), (c, f) = (size / (end - start)).tolist(), ((low - start) / (end - start)).tolist()
            parts.append(Part(placed, np.ones(4), TextureMap(texture, transform=(a, 0, c, 0, e, f))))
    return Artwork(parts, float(size[0] / size[1]))
