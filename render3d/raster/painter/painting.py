"""Paints ordered pieces on strips of the canvas, each piece in the quickest way that suits it."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.arrays import Floats, Ints, Pixels
from render3d.raster.painter.canvas import Canvas
from render3d.raster.painter.coverage import bounding_boxes, disc_masks, find_spans
from render3d.raster.painter.patches import enlarged, patches
from render3d.raster.painter.pieces import PAINTED_X, middle
from render3d.raster.painter.sequence import painting_order
from render3d.raster.painter.shading import Shader
from render3d.raster.painter.shapes import LEAST_DISC_RADIUS, LEAST_STROKE_RADIUS, Shapes
from render3d.raster.painter.texturing import lit_texels

_POLYGON, _SPANS, _BLENDED, _DISC, _TEXTURED = range(5)
# Pieces are prepared in batches of about this many samples, with a row counted as so many more.
_BATCH_SAMPLES, _ROW_SAMPLES = 2**19, 16


class Painting:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes, self._shader = shapes, Shader(shapes)
        self._pieces, order = painting_order(shapes, self._shader)
        pieces, faces, draw_list = self._pieces, shapes.faces, shapes.draw_list
        owner = pieces.owner
        marks_add = np.concatenate([draw_list.discs["additive"], draw_list.strokes["additive"]]) > 0
        self._additive = np.concatenate([self._shader.additive, marks_add])[owner]
        colors = self._colors()
        self._alpha = colors[3].copy()
        colors[3] = ~self._additive
        self._inks = _bytes(colors)

        ways = np.full(shapes.first_stroke + len(draw_list.strokes), _SPANS, np.uint8)
        ways[: len(faces)][faces.rough] = _POLYGON
        ways[: len(faces)][faces.textured & ~faces.tiny] = _TEXTURED
        ways[shapes.first_disc : shapes.first_stroke] = _DISC
        self._way = way = ways[owner]
        way[(way == _POLYGON) & ~pieces.whole] = _SPANS
        way[(way <= _SPANS) & ((self._alpha < 1) | self._additive)] = _BLENDED

        self._boxes = boxes = bounding_boxes(shapes, pieces)
        boxes[2:] += way == _POLYGON
        shown = (boxes[2] > boxes[0]) & (boxes[3] > boxes[1]) & (self._alpha > 0)
        textured = np.flatnonzero(way == _TEXTURED)  # their boxes hold whole pixels
        boxes[:2, textured] -= boxes[:2, textured] % shapes.scale
        boxes[2:, textured] += -boxes[2:, textured] % shapes.scale
        self._order = order[shown[order]]
        self._tops, self._bottoms = boxes[1, self._order], boxes[3, self._order]

    def paint(self, canvas: Canvas) -> None:
        index = self._order[(self._tops < canvas.bottom) & (self._bottoms > canvas.top)]
        if not len(index):
            return
        boxes = self._boxes.take(index, axis=1)
        boxes[1::2] = np.clip(boxes[1::2], canvas.top, canvas.bottom)
        widths = np.where(self._way[index] > _SPANS, boxes[2] - boxes[0], 0)
        cost = np.cumsum((widths + _ROW_SAMPLES) * (boxes[3] - boxes[1]))
        cuts = np.flatnonzero(np.diff(cost // _BATCH_SAMPLES)) + 1
        for batch, batch_boxes in zip(np.split(index, cuts), np.split(boxes, cuts, axis=1), strict=True):
            self._paint_batch(canvas, batch, batch_boxes)

    def _colors(self) -> Floats:
        """sRGB and straight alpha (4, pieces). A texture counts only on tiny faces."""
        shapes, pieces = self._shapes, self._pieces
        colors = np.empty((4, len(pieces)), np.float32)
        index = np.flatnonzero(pieces.owner < shapes.first_disc)
        face = pieces.owner[index]
        tone = self._shader.tone(face, middle(pieces.corners[:3]).take(index, axis=1))
        for channel, values in zip(colors, [*tone.color(), tone.alpha()], strict=True):
            channel[index] = values
        tiny = np.flatnonzero((shapes.faces.textured & shapes.faces.tiny)[face])
        if len(tiny):
            colors[:, index[tiny]] = lit_texels(shapes, pieces.take(index[tiny]), tone.take(tiny))

        discs, strokes = shapes.draw_list.discs, shapes.draw_list.strokes
        marks = np.concatenate([discs["color"], strokes["color"]]).T
        # What is drawn wider than it is, is fainter. A soft rim adds 1/12 to the square of the radius.
        square = np.square(discs["radius"] * shapes.scale)
        marks[3, : len(discs)] *= np.minimum(square / (LEAST_DISC_RADIUS**2 + 1 / 12), 1)
        marks[3, len(discs) :] *= np.minimum(strokes["radius"] * shapes.scale / LEAST_STROKE_RADIUS, 1)
        index = np.flatnonzero(pieces.owner >= shapes.first_disc)
        colors[:, index] = marks.take(pieces.owner[index] - shapes.first_disc, axis=1)
        return colors

    def _paint_batch(self, canvas: Canvas, index: Ints, boxes: Ints) -> None:
        way = self._way[index]
        steps = np.ones(len(index), np.intp)  # how far each piece advances the iterator of its way
        painters: dict[int, Iterator[object]] = {}
        for each in np.flatnonzero(np.bincount(way)).tolist():
            chosen = np.flatnonzero(way == each)
            own, own_boxes = index[chosen], boxes.take(chosen, axis=1)
            if each == _POLYGON:
                painters[each] = canvas.polygons(
                    self._pieces.corners[PAINTED_X:].take(own, axis=2), self._inks[own]
                )
            elif each == _SPANS:
                spans = find_spans(self._shapes, self._pieces.take(own), own_boxes, blended=False)
                filled = spans.right > spans.left
                steps[chosen] = np.bincount(spans.piece[filled], minlength=len(own))
                painters[each] = canvas.spans(spans, filled, self._inks[own])
            else:
                painters[each] = self._stamps(canvas, each, own, own_boxes)
        starts = np.flatnonzero(np.diff(way, prepend=-1))
        for each, count in zip(way[starts].tolist(), np.add.reduceat(steps, starts).tolist(), strict=True):
            deque(islice(painters[each], count), maxlen=0)

    def _stamps(self, canvas: Canvas, way: int, index: Ints, boxes: Ints) -> Iterator[object]:
        pieces, alpha, additive = self._pieces.take(index), self._alpha[index], self._additive[index]
        spans, sizes = find_spans(self._shapes, pieces, boxes, blended=True), boxes[2:] - boxes[:2]
        if way != _TEXTURED:
            soft = way == _DISC
            levels = (
                disc_masks(self._shapes, pieces.owner, spans, alpha) if soft else spans.masks(_levels(alpha))
            )
            colors = zip(*self._inks[index].T.tolist(), strict=True)
            return canvas.stamps(boxes, colors, patches(levels, sizes), additive)

        scale = self._shapes.scale
        tone = self._shader.tone(pieces.owner, middle(pieces.corners[:3]))
        texels = _bytes(lit_texels(self._shapes, pieces, tone, boxes // scale))
        masks = patches(spans.masks(np.full(len(index), 255, np.uint8)), sizes)
        if texels[:, 3].min() < 255:
            alphas = enlarged(texels[:, 3].copy(), sizes, scale)
            masks = (mask.chop_multiply(alpha) for mask, alpha in zip(masks, alphas, strict=True))
        texels[:, 3] = np.repeat(self._inks[index, 3], sizes[0] * sizes[1] // scale**2)
        return canvas.stamps(boxes, enlarged(texels, sizes, scale), masks, additive)


def _levels(values: Floats) -> NDArray[np.uint8]:
    levels: NDArray[np.uint8] = np.clip(values * 255 + 0.5, 0, 255).astype(np.uint8)
    return levels


def _bytes(colors: Floats) -> Pixels:
    """(n, 4), from (4, n)."""
    return np.stack(list(_levels(colors)), axis=1)
