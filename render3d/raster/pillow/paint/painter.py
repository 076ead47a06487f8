"""Paints a plan on strips of the frame."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from render3d.numeric.arrays import Ints
from render3d.raster.pillow.core import Inks, channels, enlarged, rows_of
from render3d.raster.pillow.masks import bitmaps
from render3d.raster.pillow.paint.canvas import Canvas
from render3d.raster.pillow.paint.id_buffer import NO_PIECE, IdResolver
from render3d.raster.pillow.paint.occlusion import unoccluded
from render3d.raster.pillow.paint.overlaps import Overlaps, stroke_groups
from render3d.raster.pillow.paint.translucent import stamps
from render3d.raster.pillow.pieces import PAINTED_X
from render3d.raster.pillow.plan import BITMAP, BLENDED, POLYGON, SPANS, TEXTURED, Plan
from render3d.raster.pillow.spans import bands, find_spans

# Pieces are prepared in batches of about this many samples, with a row counted as so many more.
_BATCH_SAMPLES, _ROW_SAMPLES = 2**20, 32


class Painter:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._scale, boxes = plan, plan.shapes.scale, plan.boxes
        self._shown = np.flatnonzero((boxes[2] > boxes[0]) & (boxes[3] > boxes[1]) & (plan.alpha > 0))
        self._tops, self._bottoms = boxes[1, self._shown], boxes[3, self._shown]
        self._id_resolver = IdResolver(plan, plan.textures) if plan.textures else None
        self._groups = stroke_groups(plan)

    def paint(self, strip: Inks, top: int) -> None:
        """Paint over `strip`, the premultiplied pixels of the frame's rows from `top`."""
        plan, scale = self._plan, self._scale
        rows = top * scale, (top + len(strip)) * scale
        index = self._shown[(self._tops < rows[1]) & (self._bottoms > rows[0])]
        if not len(index):
            return
        boxes = plan.boxes.take(index, axis=1)
        boxes[1::2] = np.clip(boxes[1::2], *rows)
        kept = unoccluded(plan, index, boxes)
        index, boxes = index[kept], boxes.take(kept, axis=1)
        left = int(boxes[0].min()) // scale
        part, origin = strip[:, left : -(-int(boxes[2].max()) // scale)], (left * scale, rows[0])

        opaque, ids = plan.method[index] < BLENDED, None
        if self._id_resolver and (opaque & plan.textured[index]).any():
            ids = np.full((len(part) * scale, part.shape[1] * scale), NO_PIECE, np.int32)
            self._paint(Canvas(ids, *origin), index[opaque], boxes[:, opaque], self._id_resolver.ids)
            canvas = Canvas(self._id_resolver.samples(ids, part, left, top), *origin)
            index, boxes = index[~opaque], boxes[:, ~opaque]
        else:
            canvas = Canvas(enlarged(part, scale), *origin)
        shape = len(part) * scale, part.shape[1] * scale
        overlaps = None if self._groups is None else Overlaps(plan, self._groups, index, boxes, shape, origin)
        self._paint(canvas, index, boxes, plan.inks, ids, overlaps)
        part[:] = canvas.pixels(scale)

    def _paint(
        self,
        canvas: Canvas,
        index: Ints,
        boxes: Ints,
        inks: Inks,
        painted: Ints | None = None,
        overlaps: Overlaps | None = None,
    ) -> None:
        plan = self._plan
        index, boxes = bands(plan.pieces, index, boxes, plan.method[index] >= BLENDED)
        if not len(index):
            return
        method = plan.method[index]
        textured = np.flatnonzero(method == TEXTURED)  # their boxes hold whole pixels
        boxes[:2, textured] -= boxes[:2, textured] % self._scale
        boxes[2:, textured] += -boxes[2:, textured] % self._scale
        widths = np.where(method >= BLENDED, boxes[2] - boxes[0], 0)
        cost = np.cumsum((widths + _ROW_SAMPLES) * (boxes[3] - boxes[1]))
        cuts = np.flatnonzero(np.diff(cost // _BATCH_SAMPLES)) + 1
        for batch, batch_boxes in zip(np.split(index, cuts), np.split(boxes, cuts, axis=1), strict=True):
            self._paint_batch(canvas, batch, batch_boxes, inks, painted, overlaps)

    def _paint_batch(
        self,
        canvas: Canvas,
        index: Ints,
        boxes: Ints,
        inks: Inks,
        painted: Ints | None,
        overlaps: Overlaps | None,
    ) -> None:
        plan = self._plan
        kind = 2 * plan.method[index] + plan.additive[index]
        steps = np.ones(len(index), np.intp)  # how far each piece advances the iterator of its kind
        painters: dict[int, Iterator[object]] = {}
        for each in np.flatnonzero(np.bincount(kind)).tolist():
            chosen, method = np.flatnonzero(kind == each), each // 2
            own, own_boxes = index[chosen], boxes.take(chosen, axis=1)
            if method == POLYGON:
                painters[each] = canvas.polygons(plan.pieces.corners[PAINTED_X:].take(own, axis=2), inks[own])
                continue
            spans = find_spans(plan.shapes, plan.pieces.take(own), own_boxes, blended=method >= BLENDED)
            if method == SPANS:
                filled = np.flatnonzero(spans.right > spans.left)
                steps[chosen] = np.bincount(spans.piece.take(filled), minlength=len(own))
                painters[each] = canvas.spans(spans, filled, inks[own])
            elif method == BITMAP:
                painters[each] = canvas.stamps(own_boxes, rows_of(channels(inks[own]).T), bitmaps(spans))
            else:
                painters[each] = stamps(plan, canvas, own, spans, painted, overlaps)
        starts = np.flatnonzero(np.append(True, kind[1:] != kind[:-1]))
        for each, count in zip(kind[starts].tolist(), np.add.reduceat(steps, starts).tolist(), strict=True):
            deque(islice(painters[each], count), maxlen=0)
