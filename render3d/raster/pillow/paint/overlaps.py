"""Keeps one object's translucent lines at one tone: where they overlap, only the last is painted."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from render3d.numeric.arrays import Ints
from render3d.raster.pillow.core import Levels
from render3d.raster.pillow.paint.canvas import Canvas
from render3d.raster.pillow.plan import BLENDED, Plan
from render3d.raster.pillow.spans import find_spans

_PIECES_AT_ONCE = 4096


def stroke_groups(plan: Plan) -> Ints | None:
    """For each piece, a number that is shared by translucent strokes of one object and colour; else -1."""
    stroke = plan.pieces.shape_id - plan.shapes.first_stroke
    chosen = np.flatnonzero((stroke >= 0) & (plan.method == BLENDED) & ~plan.additive)
    if not len(chosen):
        return None
    strokes, groups = plan.shapes.draw_list.strokes[stroke[chosen]], np.full(len(stroke) + 1, -1)
    groups[chosen] = np.unique(
        np.column_stack([strokes["order"], strokes["color"]]), axis=0, return_inverse=True
    )[1]
    return groups  # the extra entry is that of "no piece", -1


class Overlaps:
    """The last translucent stroke at each sample of a canvas."""

    def __init__(
        self,
        plan: Plan,
        groups: Ints,
        index: Ints,
        boxes: Ints,
        shape: tuple[int, int],
        origin: tuple[int, int],
    ) -> None:
        self._groups, self._last = groups, np.full(shape, -1, np.int32)
        canvas, strokes = Canvas(self._last, *origin), np.flatnonzero(groups[index] >= 0)
        for start in range(0, len(strokes), _PIECES_AT_ONCE):
            some = strokes[start : start + _PIECES_AT_ONCE]
            spans = find_spans(plan.shapes, plan.pieces.take(index[some]), boxes[:, some], blended=True)
            deque(
                canvas.spans(spans, np.flatnonzero(spans.right > spans.left), index[some].astype(np.int32)), 0
            )

    def clear(self, masks: Iterator[Levels], index: Ints, boxes: Iterator[tuple[int, ...]]) -> None:
        """Clear the samples of each piece's mask that a later stroke of its group covers."""
        for number, mask, (left, top, right, bottom) in zip(index.tolist(), masks, boxes, strict=True):
            if (group := self._groups[number]) >= 0:
                last = self._last[top:bottom, left:right].reshape(-1)
                mask *= (last == number) | (self._groups[last] != group)
