"""A frame's pieces in painter's order, each with its colour, its box and the quickest way to paint it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.raster.pillow.coverage import bounding_boxes
from render3d.raster.pillow.masks import WIDEST_BITMAP
from render3d.raster.pillow.patches import Inks, Levels, as_inks, channels
from render3d.raster.pillow.pieces import Pieces, middle
from render3d.raster.pillow.sequence import in_painting_order
from render3d.raster.pillow.shading import Shader
from render3d.raster.pillow.shapes import LEAST_DISC_RADIUS, LEAST_STROKE_RADIUS, Shapes
from render3d.raster.pillow.texturing import Textures

# The first three are for opaque pieces.
POLYGON, SPANS, BITMAP, BLENDED, DISC, TEXTURED = range(6)
_LEAST_BITMAP_ROWS = 16


@dataclass(frozen=True)
class Plan:
    shapes: Shapes
    pieces: Pieces
    boxes: Ints  # (4, n), in samples
    way: NDArray[np.uint8]
    inks: Inks  # opaque
    alpha: Floats
    additive: Bools
    textured: Bools  # with more than one colour from its texture
    textures: Textures | None


def plan_painting(shapes: Shapes) -> Plan:
    shader, faces, draw_list = Shader(shapes), shapes.faces, shapes.draw_list
    pieces = in_painting_order(shapes, shader)
    owner, count = pieces.owner, len(pieces)
    marks_add = np.concatenate([draw_list.discs["additive"], draw_list.strokes["additive"]]) > 0
    additive = np.concatenate([shader.additive, marks_add])[owner]

    colors = np.empty((4, count), np.float32)  # sRGB and straight alpha
    marks = np.flatnonzero(owner >= shapes.first_disc)
    colors[:, marks] = _mark_colors(shapes).take(owner[marks] - shapes.first_disc, axis=1)
    if shader.foggy:
        clarity, haze = shader.fog(middle(pieces.corners[:3].take(marks, axis=2)), additive[marks])
        colors[:3, marks] = colors[:3, marks] * clarity + haze
    index = np.flatnonzero(owner < shapes.first_disc)
    face = owner[index]
    tone = shader.tone(face, middle(pieces.corners[:3]).take(index, axis=1))
    for channel, values in zip(colors, [*tone.color(), tone.alpha()], strict=True):
        channel[index] = values

    textured, holes, textures = np.zeros(count, bool), np.zeros(count, bool), None
    if len(mapped := np.flatnonzero(faces.textured[face])):
        own, tiny = index[mapped], faces.tiny[face[mapped]]
        textures = Textures(shapes, pieces, own, tone.take(mapped))
        textured[own], holes[own] = ~tiny, textures.holes & ~tiny
        if tiny.any():
            colors[:, own[tiny]] = channels(textures.at_centers(own[tiny])).T / np.float32(255)
    alpha = colors[3].copy()
    colors[3] = 1
    inks = as_inks(np.stack(list(levels(colors)), axis=1))

    boxes = bounding_boxes(shapes, pieces)
    width, height = boxes[2:] - boxes[:2]
    way = np.where(
        (height >= _LEAST_BITMAP_ROWS) & (width <= WIDEST_BITMAP), np.uint8(BITMAP), np.uint8(SPANS)
    )
    way[index[faces.rough[face] & pieces.whole[index]]] = POLYGON
    translucent = (alpha < 1) | additive | holes
    way[translucent] = BLENDED
    way[translucent & textured] = TEXTURED
    way[(owner >= shapes.first_disc) & (owner < shapes.first_stroke)] = DISC
    boxes[2:] += way == POLYGON
    return Plan(shapes, pieces, boxes, way, inks, alpha, additive, textured, textures)


def levels(values: Floats) -> Levels:
    rounded: Levels = np.clip(values * 255 + 0.5, 0, 255).astype(np.uint8)
    return rounded


def _mark_colors(shapes: Shapes) -> Floats:
    """What is drawn wider than it is, is fainter."""
    discs, strokes = shapes.draw_list.discs, shapes.draw_list.strokes
    colors: Floats = np.concatenate([discs["color"], strokes["color"]]).T
    # A soft rim adds 1/12 to the square of the radius.
    square = np.square(discs["radius"] * shapes.scale)
    colors[3, : len(discs)] *= np.minimum(square / (LEAST_DISC_RADIUS**2 + 1 / 12), 1)
    colors[3, len(discs) :] *= np.minimum(strokes["radius"] * shapes.scale / LEAST_STROKE_RADIUS, 1)
    return colors
