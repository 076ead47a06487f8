"""Texture coordinates: which ripmap level each piece reads, and where in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from render3d.geometry.welding import distinct, row_keys
from render3d.image.texture import Texture, TextureMap
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.corners import highest, lowest
from render3d.pipeline.drawlist import UV
from render3d.raster.pillow.pieces import NEARNESS, Pieces, X, Y, extent, middle, slopes
from render3d.raster.pillow.shapes import Shapes
from render3d.raster.pillow.texture.ripmap import RipmapLevel, ripmap_of
from render3d.shading.lens import Lens

_WHITE = TextureMap(Texture(np.full((1, 1, 4), 255, np.uint8)), filter="nearest")
_MOST_TEXELS_A_PIXEL = {"linear": 1.5, "nearest": 4.0}
_LARGEST_UV = 1e9


@dataclass(frozen=True)
class TexelMapping:
    """The projective maps from the canvas to texels of a ripmap level. Pieces are the last axis."""

    levels: list[RipmapLevel]
    level: Ints
    planes: Floats  # (3, 3, n): for u w, v w and w, the slopes across and down and the value at the origin
    center: Ints  # (2, n)
    bounds: Ints  # (4, n): left, top, right and bottom


def plan_mapping(
    shapes: Shapes, pieces: Pieces, maps: Sequence[TextureMap | None], holes: Bools
) -> TexelMapping:
    """The mapping of pieces. `maps` and `holes` go by material; alpha counts only where there are holes."""
    sources, material = [each or _WHITE for each in maps], shapes.faces.material[pieces.shape_id]
    planes = _planes(shapes, pieces.shape_id, sources)
    at_corners = planes[:, :1] * pieces.corners[X] + planes[:, 1:2] * pieces.corners[Y] + planes[:, 2:]
    corners = _bounded(at_corners[:2] / at_corners[2]).swapaxes(0, 1)
    low, high = lowest(corners), highest(corners)

    center = middle(at_corners)
    steps = (planes[:2, :2] - (center[:2] / center[2])[:, None] * planes[2, :2]) / center[2]
    step = np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1])
    # Toward the horizon a piece spans far more of the texture than its centre tells.
    step = np.fmax(step, (high - low) / (2 * extent(pieces.corners) + 1))
    full = np.array([each.texture.pixels.shape[1::-1] for each in sources]).T.take(material, axis=1)
    most = np.array([_MOST_TEXELS_A_PIXEL[each.filter] for each in sources])[material]
    halvings = np.clip(
        np.frexp(np.minimum(step * full * shapes.scale / most, full))[1], 0, np.frexp(full - 1)[1]
    )
    size = -(-full >> halvings)
    # Along an axis of one texel there is nothing to tell apart.
    texels = np.where(size > 1, size, 0)
    planes[:2] *= texels[:, None]

    firsts, level = distinct(row_keys([material, *halvings]))
    levels = [
        RipmapLevel(ripmap_of(sources[each].texture, bool(holes[each])), (across, down), sources[each])
        for each, across, down in zip(material[firsts].tolist(), *halvings[:, firsts].tolist(), strict=True)
    ]
    bounds = np.concatenate([np.floor(low * texels), np.ceil(high * texels)]).astype(np.int64)
    at_center = np.floor(middle(corners.swapaxes(0, 1)) * texels).astype(np.int64)
    return TexelMapping(levels, level, planes, at_center, bounds)


def _planes(shapes: Shapes, face: Ints, sources: Sequence[TextureMap]) -> Floats:
    """The plane equations of u w, v w and w, from the whole face however it was cut."""
    draw_list, corners = shapes.draw_list, shapes.faces.corners[:3].take(face, axis=2)
    recedes = np.array([each.mapping == "perspective" for each in draw_list.triangles.materials])
    recedes &= bool(Lens.read(draw_list.lens).perspective)
    weight = np.where(recedes[shapes.faces.material[face]], corners[NEARNESS], 1)
    planes = np.empty((3, 3, len(face)))
    for plane, values in zip(planes, [*(_uvs(shapes, face, sources) * weight), weight], strict=True):
        plane[:2] = slopes(corners, values)
        plane[2] = values[0] - plane[0] * corners[X, 0] - plane[1] * corners[Y, 0]
    return planes


def _uvs(shapes: Shapes, face: Ints, sources: Sequence[TextureMap]) -> Floats:
    triangles, material = shapes.draw_list.triangles, shapes.faces.material[face]
    sets = triangles.runs["uv_sets"][shapes.faces.run[face]]
    wanted = np.array([each.uv_set for each in sources])[material]
    row = UV + 2 * np.where(wanted < sets, wanted, 0)
    vertices = shapes.faces.vertices.take(face, axis=1)
    u, v = (np.where(sets > 0, triangles.attributes[row + axis, vertices], 0) for axis in (0, 1))
    a, b, c, d, e, f = np.array([each.transform for each in sources], float).T.take(material, axis=1)
    return _bounded(np.array([a * u + b * v + c, d * u + e * v + f]))


def _bounded(uvs: Floats) -> Floats:
    bounded: Floats = np.clip(np.where(np.isnan(uvs), 0, uvs), -_LARGEST_UV, _LARGEST_UV)
    return bounded
