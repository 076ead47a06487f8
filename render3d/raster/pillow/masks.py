"""The masks that Pillow paints through, made from spans. Each box's samples follow the last one's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Floats, Ints
from render3d.raster.pillow.core import Levels, Patch, bitmap_cutter, rows_of
from render3d.raster.pillow.shapes import Shapes
from render3d.raster.pillow.spans import Spans

WIDEST_BITMAP = 192
_SHEET_STEP = 64
_STARTING_AT = np.uint8(255) * (np.arange(WIDEST_BITMAP) >= np.arange(WIDEST_BITMAP + 1)[:, None])


def filled(spans: Spans, values: NDArray[Any]) -> NDArray[Any]:
    """The samples of each box: the piece's value where it covers one, and elsewhere 0."""
    left, top, right, bottom = spans.boxes
    runs, heights = np.zeros((len(spans.row), 3), values.dtype), bottom - top
    runs[:, 1] = values.repeat(heights)
    before, after = spans.left - left.repeat(heights), right.repeat(heights) - spans.right
    return np.repeat(runs, np.column_stack([before, spans.right - spans.left, after]).reshape(-1))


def bitmaps(spans: Spans) -> Iterator[Patch]:
    """One-bit masks, which Pillow fills through eight times as fast, but cannot lay over an array."""
    width, height = spans.boxes[2:] - spans.boxes[:2]
    steps = -(-width // _SHEET_STEP)
    edges = np.array([spans.left, spans.right]) - spans.boxes[0].repeat(height)
    # Boxes of a like width lie one below another on a sheet, and are cut out of it.
    sheets, bottom = {}, np.empty_like(height)
    for step in np.flatnonzero(np.bincount(steps)).tolist():
        own = steps == step
        bottom[own] = np.cumsum(height[own])
        rows = _STARTING_AT[:, : step * _SHEET_STEP].take(edges.compress(own.repeat(height), axis=1), axis=0)
        rows[0] ^= rows[1]
        sheets[step] = bitmap_cutter(rows[0])
    places = rows_of(np.array([0 * width, bottom - height, width, bottom]))
    return (sheets[step](place) for step, place in zip(steps.tolist(), places, strict=True))


def soft_discs(shapes: Shapes, shape_id: Ints, spans: Spans, alpha: Floats) -> Levels:
    """The masks of discs, with a rim that fades over one sample."""
    (x, y), radius = shapes.circles(shape_id)
    widths = (spans.boxes[2] - spans.boxes[0])[spans.piece]

    def spread(values: Floats) -> Floats:
        return np.repeat(values.astype(np.float32), widths)

    starts = (np.cumsum(widths) - widths).astype(np.int32)
    across = (np.arange(widths.sum(), dtype=np.int32) - np.repeat(starts, widths)).astype(np.float32)
    across += spread((spans.boxes[0] + 0.5 - x)[spans.piece])
    across *= across
    across += spread(np.square(spans.row + 0.5 - y[spans.piece]))
    level = np.clip(spread(radius[spans.piece]) - np.sqrt(across, out=across), 0, 1, out=across)
    level *= spread(255 * alpha[spans.piece])
    level += 0.5
    masks: Levels = level.astype(np.uint8) & filled(spans, np.full(len(shape_id), 255, np.uint8))
    return masks
