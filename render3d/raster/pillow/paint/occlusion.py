"""Occlusion culling: leaves out pieces that later, opaque ones would paint over entirely."""

from itertools import pairwise

import numpy as np

from render3d.numeric.arrays import Bools, Ints
from render3d.raster.pillow.plan import BITMAP, SPANS, Plan
from render3d.raster.pillow.spans import find_spans

_TILE = 8  # samples
_ROUNDS = 4
_LEAST_ROWS, _MOST_ROWS = 2**12, 2**16  # of the pieces in one round
_WORTHWHILE = 3  # times the canvas, for the area of the opaque pieces' boxes


def unoccluded(plan: Plan, index: Ints, boxes: Ints) -> Ints:
    """The positions in `index` of the pieces that may show. They are tested front to back, in rounds."""
    method, (width, height) = plan.method[index], boxes[2:] - boxes[:2]
    covers = (method == SPANS) | (method == BITMAP)
    corner = boxes[:2].min(axis=1, keepdims=True)
    size = boxes[2:].max(axis=1) - corner[:, 0]
    kept = np.ones(len(index), bool)
    if (width.astype(np.int64) * height)[covers].sum() < _WORTHWHILE * size.prod():
        return np.flatnonzero(kept)
    rows = np.cumsum((height * covers)[::-1])
    step = min(max(int(rows[-1]) // _ROUNDS + 1, _LEAST_ROWS), _MOST_ROWS)
    cover, own_boxes = _CoverageBuffer(*size.tolist()), boxes - corner[[0, 1, 0, 1]]
    rounds = np.split(np.arange(len(index))[::-1], np.flatnonzero(np.diff(rows // step)) + 1)
    for nearer, farther in pairwise(rounds):
        nearer = nearer[kept[nearer] & covers[nearer]]
        spans = find_spans(plan.shapes, plan.pieces.take(index[nearer]), boxes.take(nearer, axis=1), False)
        cover.add(spans.row - corner[1], spans.left - corner[0], spans.right - corner[0])
        kept[farther] = ~cover.hides(own_boxes.take(farther, axis=1))
    return np.flatnonzero(kept)


class _CoverageBuffer:
    """The union of spans, as stretches of samples that are numbered row by row."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._pitch = width + 1  # so that no stretch goes on into the next row
        self._stretches: Ints = np.zeros(0, np.int64)  # start << 32 | end

    def add(self, row: Ints, left: Ints, right: Ints) -> None:
        start = row * self._pitch
        joined = np.sort(np.concatenate([self._stretches, (start + left) << 32 | (start + right)]))
        starts, ends = joined >> 32, np.maximum.accumulate(joined & 0xFFFFFFFF)
        gaps = np.flatnonzero(starts[1:] > ends[:-1])
        self._stretches = np.append(starts[:1], starts[gaps + 1]) << 32 | np.append(ends[gaps], ends[-1:])

    def hides(self, boxes: Ints) -> Bools:
        """Whether every tile that a box touches is covered."""
        width, height = self._size
        row, left = np.divmod(self._stretches >> 32, self._pitch)
        right = (self._stretches & 0xFFFFFFFF) - row * self._pitch
        columns, rows = -(-width // _TILE), -(-height // _TILE)
        first = -(-left // _TILE)
        last = np.maximum(np.where(right == width, columns, right // _TILE), first)
        place, count = row // _TILE * (columns + 1), rows * (columns + 1)
        changes = np.bincount(place + first, minlength=count) - np.bincount(place + last, minlength=count)
        wanted = np.minimum(height - _TILE * np.arange(rows), _TILE)[:, None]
        open_tiles = np.zeros((rows + 1, columns + 2), np.int32)  # how many lie above and to the left
        is_open = np.cumsum(changes).reshape(rows, -1) < wanted
        open_tiles[1:, 1:] = is_open.cumsum(axis=1, dtype=np.int32).cumsum(axis=0, dtype=np.int32)
        (x0, y0), (x1, y1) = boxes[:2] // _TILE, -(-boxes[2:] // _TILE)
        hidden: Bools = open_tiles[y1, x1] + open_tiles[y0, x0] == open_tiles[y0, x1] + open_tiles[y1, x0]
        return hidden
