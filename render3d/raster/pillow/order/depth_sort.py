"""The depth sort within the BSP's layers, after subdividing pieces too large for one colour or depth."""

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.numeric.corners import highest, lowest
from render3d.pipeline.ordering import far_to_near
from render3d.raster.pillow.order.bsp import partition
from render3d.raster.pillow.pieces import NEARNESS, Pieces, X, Y, extent, middle, on_canvas
from render3d.raster.pillow.shading import Shader
from render3d.raster.pillow.shapes import Shapes

# Sizes in pixels. No piece is halved below the first.
_LEAST = 8
_MOST_SORTED = 32  # of a piece that is sorted by its centre
_MOST_VARYING = 96  # of one that may have a pool of light between its corners
_MOST_TEXTURED = 256  # bounds the part of a texture that is tiled for it
_COLOR_STEP = 4 / 255
_DEPTH_RATIO = 1.4  # within which one level of a texture serves
_MOST_HALVINGS = 100_000


def in_painting_order(shapes: Shapes, shader: Shader) -> Pieces:
    pieces = _refined(partition(shapes), shapes, shader)
    nearness = middle(pieces.corners[NEARNESS])
    _lift_edges(shapes, pieces, nearness)
    nearness[pieces.layer % 2 == 1] = 1  # in one plane, scene order alone decides
    index = far_to_near(
        nearness, shapes.per_shape("order").astype(np.int64)[pieces.shape_id] << 32 | pieces.shape_id
    )
    if pieces.layer.any():
        index = index[
            np.argsort(pieces.layer[index].astype(np.min_scalar_type(pieces.layer.max())), kind="stable")
        ]
    return pieces.take(index)


def _refined(pieces: Pieces, shapes: Shapes, shader: Shader) -> Pieces:
    unordered = (pieces.shape_id < shapes.first_disc) & (pieces.layer % 2 == 0)
    # Layers with faces that the partition left unordered.
    unsorted = np.zeros(pieces.layer.max(initial=0) + 1, bool)
    unsorted[pieces.layer[unordered]] = True
    done, halvings = [], 0
    while len(pieces):
        coarse = _too_coarse(pieces, shapes, shader, unsorted, halvings < _MOST_HALVINGS)
        done.append(pieces.where(~coarse))
        pieces = _halves(pieces.where(coarse))
        pieces = pieces.where(on_canvas(pieces.corners, shapes.size))
        halvings += len(pieces) // 2
    return Pieces.joined([*done, pieces])


def _too_coarse(pieces: Pieces, shapes: Shapes, shader: Shader, unsorted: Bools, thorough: bool) -> Bools:
    size = extent(pieces.corners) / shapes.scale
    far, near = lowest(pieces.corners[NEARNESS]), highest(pieces.corners[NEARNESS])
    coarse: Bools = unsorted[pieces.layer] & (size > _MOST_SORTED) & (near > far) & thorough
    if shader.foggy and thorough:
        coarse |= (pieces.shape_id >= shapes.first_stroke) & (size > _MOST_SORTED)

    index = np.flatnonzero((pieces.shape_id < shapes.first_disc) & (size > _LEAST))
    face, size = pieces.shape_id[index], size[index]
    receding = (near[index] > _DEPTH_RATIO * far[index]) & thorough
    coarse[index] |= shapes.faces.textured[face] & ((size > _MOST_TEXTURED) | receding)
    varying = shader.varying()[face] & thorough
    coarse[index] |= varying & (size > _MOST_VARYING)
    index = index[varying & ~coarse[index]]
    if len(index):
        points = pieces.corners[:3].take(index, axis=2).reshape(3, -1)
        shade = shader.shade(np.tile(pieces.shape_id[index], 3), points)
        # Fog shows most on a texture's black, and light on its white.
        colors = np.concatenate([shade.color(), shade.inscatter]).reshape(6, 3, -1).swapaxes(0, 1)
        coarse[index] = (highest(colors) - lowest(colors)).max(axis=0) > _COLOR_STEP
    return coarse


def _halves(pieces: Pieces) -> Pieces:
    """Cut each piece at the middle of its longest side."""
    x, y = pieces.corners[:2, [1, 2, 0]] - pieces.corners[:2]
    start, end, tip = pieces.turned(np.argmax(x * x + y * y, axis=0)).swapaxes(0, 1)
    halfway = (start + end) / 2
    return Pieces.joined([pieces.part(start, halfway, tip), pieces.part(halfway, end, tip)])


def _lift_edges(shapes: Shapes, pieces: Pieces, nearness: Floats) -> None:
    """A depth bias that puts each stroke along an edge in front of the unordered faces beside it."""
    strokes = np.flatnonzero(pieces.shape_id >= shapes.first_stroke)
    if not len(strokes):
        return
    faces = np.flatnonzero((pieces.shape_id < shapes.first_disc) & (pieces.layer % 2 == 0))
    if not len(faces):
        return
    corners = shapes.faces.corners[:3].take(pieces.shape_id[faces], axis=2)
    places, place = np.unique(_place_keys(corners), return_inverse=True)
    ends = _place_keys(shapes.stroke_ends(pieces.shape_id[strokes]))
    found = np.minimum(np.searchsorted(places, ends), len(places) - 1)

    def most_around(values: Floats) -> Floats:
        most = np.zeros(len(places))
        np.maximum.at(most, place.reshape(-1), np.tile(values[faces], 3))
        at_both_ends: Floats = np.where(places[found] == ends, most[found], 0).min(axis=0)
        return at_both_ends

    # Of a face that is in pieces, only those beside a piece of the stroke matter to it.
    near, far = highest(pieces.corners[NEARNESS]), lowest(pieces.corners[NEARNESS])
    beside = near[strokes] + most_around(nearness - far)
    nearness[strokes] = np.maximum(nearness[strokes], np.minimum(most_around(nearness), beside))


def _place_keys(points: Floats) -> Ints:
    """Equal for points that are equal as float32, which is how strokes come."""
    bits = points[:3].astype(np.float32).view(np.uint32).astype(np.int64)
    keys: Ints = (bits[X] << 32 | bits[Y]) + bits[NEARNESS] * 0x1E3779B97F4A7C15
    return keys
