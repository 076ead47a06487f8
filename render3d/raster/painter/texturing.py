"""Warps textures onto pieces with Pillow's transform, and lights them. A pixel's samples share one texel."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PIL import Image

from render3d.geometry.arrays import Floats, Ints, Pixels, joined_ranges
from render3d.geometry.color import to_linear
from render3d.geometry.material import Material, TextureMap
from render3d.geometry.portable import steady
from render3d.pipeline.drawlist import UV
from render3d.pipeline.lighting import Lens
from render3d.raster.corners import highest, lowest
from render3d.raster.painter.patches import Patch, as_patch, patches
from render3d.raster.painter.pieces import NEARNESS, Pieces, X, Y, extent, middle, slopes
from render3d.raster.painter.reductions import Reductions, reductions_of, wrapped
from render3d.raster.painter.shading import Tone
from render3d.raster.painter.shapes import Shapes

_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
_FILTERS = {"linear": Image.Resampling.BILINEAR, "nearest": Image.Resampling.NEAREST}
_MOST_TEXELS_A_PIXEL = {"linear": 1.5, "nearest": 4.0}
_MARGIN_TEXELS = 6  # a covered sample's pixel may have its centre outside the piece
_LARGEST_UV = 1e9
_KEPT_WINDOWS = 32


@dataclass(frozen=True)
class _Reading:
    """How pieces read one texture, each from the reduction that suits it."""

    source: TextureMap
    reductions: Reductions
    halvings: Ints  # (2, n)
    size: Ints  # (2, n), of the reduction
    planes: Floats  # (3, 3, n): for u w, v w and w, the slopes across and down and the value at the origin
    corners: Floats  # (2, 3, n): u and v, which like the planes are in texels of the reduction


def lit_texels(shapes: Shapes, pieces: Pieces, tone: Tone, boxes: Ints | None = None) -> Floats:
    """sRGB and straight alpha (4, n) for the pixels of each piece's box in turn, or else for its centre."""
    counts = np.ones(len(pieces), np.intp) if boxes is None else (boxes[2] - boxes[0]) * (boxes[3] - boxes[1])
    starts = np.cumsum(counts) - counts
    result = np.empty((4, counts.sum()), np.float32)
    for material, index in _by_material(shapes, pieces.owner):
        own, own_boxes = pieces.take(index), None if boxes is None else boxes[:, index]
        color, alpha = _read(
            shapes, own, own_boxes, material, material.color_map, material.alpha_mode != "opaque"
        )
        glow, _ = _read(shapes, own, own_boxes, material, material.emissive_map, False)
        own_tone = tone.take(index).repeat(counts[index])
        target = slice(None) if len(index) == len(pieces) else joined_ranges(starts[index], counts[index])
        result[:3, target], result[3, target] = own_tone.color(color, glow), own_tone.alpha(alpha)
    return result


def _by_material(shapes: Shapes, face: Ints) -> Iterator[tuple[Material, Ints]]:
    material = shapes.faces.material[face]
    in_order = np.argsort(material, kind="stable")
    for index in np.split(in_order, np.flatnonzero(np.diff(material[in_order])) + 1):
        yield shapes.draw_list.triangles.materials[material[index[0]]], index


def _read(
    shapes: Shapes,
    pieces: Pieces,
    boxes: Ints | None,
    material: Material,
    source: TextureMap | None,
    holes: bool,
) -> tuple[Floats | float, Floats | float]:
    """Linear colours (3, n) and alpha. A texture's alpha counts only if it may make `holes`."""
    if source is None:
        return 1, 1
    holes &= not source.texture.opaque
    perspective = material.mapping == "perspective" and Lens.read(shapes.draw_list.lens).perspective
    reading = _plan(shapes, pieces, source, reductions_of(source.texture, holes), perspective)
    texels = (_at_centers(reading) if boxes is None else _warped(reading, boxes, shapes.scale)).T
    if not holes:
        return _LINEAR.take(texels[:3]), 1
    straight = (texels[:3] * (np.float32(255) / np.maximum(texels[3], 1)) + 0.5).astype(np.intp)
    return _LINEAR.take(straight, mode="clip"), texels[3] / np.float32(255)


def _face_uvs(shapes: Shapes, face: Ints, source: TextureMap) -> Floats:
    triangles = shapes.draw_list.triangles
    sets = triangles.runs["uv_sets"][shapes.faces.run[face]]
    row = UV + 2 * np.where(source.uv_set < sets, source.uv_set, 0)
    vertices = shapes.faces.vertices[:, face]
    u, v = (
        np.where(sets > 0, triangles.attributes[row + axis, vertices], 0).astype(float) for axis in (0, 1)
    )
    a, b, c, d, e, f = source.transform
    return _bounded(np.array([a * u + b * v + c, d * u + e * v + f]))


def _bounded(uvs: Floats) -> Floats:
    bounded: Floats = np.clip(np.nan_to_num(uvs), -_LARGEST_UV, _LARGEST_UV)
    return bounded


def _plan(
    shapes: Shapes, pieces: Pieces, source: TextureMap, reductions: Reductions, perspective: bool
) -> _Reading:
    """The map is that of the whole face, however the face was cut."""
    face = shapes.faces.corners.take(pieces.owner, axis=2)
    weight = face[NEARNESS] if perspective else np.ones_like(face[NEARNESS])
    planes = np.empty((3, 3, len(pieces)))
    for plane, values in zip(
        planes, [*(_face_uvs(shapes, pieces.owner, source) * weight), weight], strict=True
    ):
        plane[:2] = slopes(face, values)
        plane[2] = values[0] - plane[0] * face[X, 0] - plane[1] * face[Y, 0]
    at_corners = planes[:, :1] * pieces.corners[X] + planes[:, 1:2] * pieces.corners[Y] + planes[:, 2:]
    corners = _bounded(at_corners[:2] / at_corners[2])

    center = middle(at_corners)
    steps = (planes[:2, :2] - (center[:2] / center[2])[:, None] * planes[2, :2]) / center[2]
    step = np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1])
    # Toward the horizon a piece spans far more of the texture than its centre tells.
    step = np.fmax(step, np.ptp(corners, axis=1) / (2 * extent(pieces.corners) + 1))
    full = np.array(reductions.size)[:, None]
    excess = np.minimum(step * full * shapes.scale / _MOST_TEXELS_A_PIXEL[source.filter], full)
    halvings = np.clip(np.frexp(excess)[1], 0, np.frexp(full - 1)[1])
    size = -(-full >> halvings)
    # Along an axis of one texel there is nothing to tell apart.
    texels = np.where(size > 1, size, 0)[:, None]
    planes[:2] *= texels
    return _Reading(source, reductions, halvings, size, planes, corners * texels)


def _at_centers(reading: _Reading) -> Pixels:
    u, v = np.floor(middle(reading.corners)).astype(np.int64)
    column = wrapped(u, reading.size[0], reading.source.wrap[0])
    row = wrapped(v, reading.size[1], reading.source.wrap[1])
    texels = np.empty((len(u), 4), np.uint8)
    level = reading.halvings[0] * 64 + reading.halvings[1]
    for each in np.flatnonzero(np.bincount(level)).tolist():
        index = np.flatnonzero(level == each)
        texels[index] = reading.reductions.pixels(*divmod(each, 64))[row[index], column[index]]
    return texels


def _warped(reading: _Reading, boxes: Ints, scale: int) -> Pixels:
    corners = reading.corners.swapaxes(0, 1)
    low = np.floor(lowest(corners)).astype(np.int64) - _MARGIN_TEXELS
    high = np.ceil(highest(corners)).astype(np.int64) + _MARGIN_TEXELS
    inside = ((low >= 0) & (high <= reading.size)).all(axis=0)
    # From the box's pixels to the texels of the reduction, or of a window on it where it has to wrap.
    planes = reading.planes * [[[scale], [scale], [1]]]
    planes[:, 2] += planes[:, 0] * boxes[0] + planes[:, 1] * boxes[1]
    planes[:2] -= np.where(inside, 0, low)[:, None] * planes[2]
    planes[2, 2, planes[2, 2] == 0] = 1e-30
    # At 32 bits their products with pixel centres are exact, whether or not the CPU fuses them with sums.
    maps = np.nan_to_num(steady(planes / planes[2, 2])).reshape(9, -1)[:8]

    sizes = boxes[2:] - boxes[:2]
    texels = np.empty(((sizes[0] * sizes[1]).sum(), 4), np.uint8)
    windows = np.concatenate([reading.halvings, np.where(inside, 0, [*low, *high])])
    sources = map(lru_cache(_KEPT_WINDOWS)(partial(_window, reading)), *windows.tolist())
    resample, affine, perspective = (
        _FILTERS[reading.source.filter],
        Image.Transform.AFFINE,
        Image.Transform.PERSPECTIVE,
    )
    for patch, source, data in zip(patches(texels, sizes), sources, maps.T.tolist(), strict=True):
        warp = (perspective, data) if data[6] or data[7] else (affine, data[:6])
        patch.transform((0, 0, *patch.size), source, *warp, resample, 1)
    return texels


def _window(reading: _Reading, across: int, down: int, left: int, top: int, right: int, bottom: int) -> Patch:
    """A rectangle of the endlessly wrapped reduction. An empty one stands for the reduction itself."""
    pixels = reading.reductions.pixels(across, down)
    if right > left:
        columns = wrapped(np.arange(left, right), pixels.shape[1], reading.source.wrap[0])
        rows = wrapped(np.arange(top, bottom), pixels.shape[0], reading.source.wrap[1])
        pixels = (
            pixels.view(np.uint32).take(rows[:, None] * pixels.shape[1] + columns)[..., None].view(np.uint8)
        )
    return as_patch(pixels)
