"""A frame's pieces in painter's order, each with its colour, its box and the quickest way to paint it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.raster.pillow.core import Inks, Levels, as_inks, channels
from render3d.raster.pillow.masks import WIDEST_BITMAP
from render3d.raster.pillow.order.depth_sort import in_painting_order
from render3d.raster.pillow.pieces import Pieces, middle
from render3d.raster.pillow.shading import Shader
from render3d.raster.pillow.shapes import LEAST_DISC_RADIUS, LEAST_STROKE_RADIUS, Shapes
from render3d.raster.pillow.spans import bounding_boxes
from render3d.raster.pillow.texture.colors import Textures

# The first three are for opaque pieces.
POLYGON, SPANS, BITMAP, BLENDED, DISC, TEXTURED = range(6)
_LEAST_BITMAP_ROWS = 16


@dataclass(frozen=True)
class Plan:
    shapes: Shapes
    pieces: Pieces
    boxes: Ints  # (4, n), in samples
    method: NDArray[np.uint8]
    inks: Inks  # opaque
    alpha: Floats
    additive: Bools
    textured: Bools  # with more than one colour from its texture
    textures: Textures | None


def plan_painting(shapes: Shapes) -> Plan:
    shader, faces, draw_list = Shader(shapes), shapes.faces, shapes.draw_list
    pieces = in_painting_order(shapes, shader)
    shape_id, count = pieces.shape_id, len(pieces)
    non_faces_add = np.concatenate([draw_list.discs["additive"], draw_list.strokes["additive"]]) > 0
    additive = np.concatenate([shader.additive, non_faces_add])[shape_id]

    colors = np.empty((4, count), np.float32)  # sRGB and straight alpha
    non_faces = np.flatnonzero(shape_id >= shapes.first_disc)
    colors[:, non_faces] = _disc_and_stroke_colors(shapes).take(
        shape_id[non_faces] - shapes.first_disc, axis=1
    )
    if shader.foggy:
        transmittance, inscatter = shader.fog(
            middle(pieces.corners[:3].take(non_faces, axis=2)), additive[non_faces]
        )
        colors[:3, non_faces] = colors[:3, non_faces] * transmittance + inscatter
    index = np.flatnonzero(shape_id < shapes.first_disc)
    face = shape_id[index]
    shade = shader.shade(face, middle(pieces.corners[:3]).take(index, axis=1))
    for channel, values in zip(colors, [*shade.color(), shade.alpha()], strict=True):
        channel[index] = values

    textured, holes, textures = np.zeros(count, bool), np.zeros(count, bool), None
    if len(mapped := np.flatnonzero(faces.textured[face])):
        own, tiny = index[mapped], faces.tiny[face[mapped]]
        textures = Textures(shapes, pieces, own, shade.take(mapped))
        textured[own], holes[own] = ~tiny, textures.holes & ~tiny
        if tiny.any():
            colors[:, own[tiny]] = channels(textures.at_centers(own[tiny])).T / np.float32(255)
    alpha = colors[3].copy()
    colors[3] = 1
    inks = as_inks(np.stack(list(levels(colors)), axis=1))

    boxes = bounding_boxes(shapes, pieces)
    width, height = boxes[2:] - boxes[:2]
    method = np.where(
        (height >= _LEAST_BITMAP_ROWS) & (width <= WIDEST_BITMAP), np.uint8(BITMAP), np.uint8(SPANS)
    )
    method[index[faces.snapped[face] & pieces.whole[index]]] = POLYGON
    translucent = (alpha < 1) | additive | holes
    method[translucent] = BLENDED
    method[translucent & textured] = TEXTURED
    method[(shape_id >= shapes.first_disc) & (shape_id < shapes.first_stroke)] = DISC
    boxes[2:] += method == POLYGON
    return Plan(shapes, pieces, boxes, method, inks, alpha, additive, textured, textures)


def levels(values: Floats) -> Levels:
    rounded: Levels = np.clip(values * 255 + 0.5, 0, 255).astype(np.uint8)
    return rounded


def _disc_and_stroke_colors(shapes: Shapes) -> Floats:
    """Their colours (4, n). Those drawn wider than they are get less alpha to match."""
    discs, strokes = shapes.draw_list.discs, shapes.draw_list.strokes
    colors: Floats = np.concatenate([discs["color"], strokes["color"]]).T
    # A soft rim adds 1/12 to the square of the radius.
    square = np.square(discs["radius"] * shapes.scale)
    colors[3, : len(discs)] *= np.minimum(square / (LEAST_DISC_RADIUS**2 + 1 / 12), 1)
    colors[3, len(discs) :] *= np.minimum(strokes["radius"] * shapes.scale / LEAST_STROKE_RADIUS, 1)
    return colors
