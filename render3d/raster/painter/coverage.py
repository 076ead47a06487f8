"""Which samples a piece covers: one span a row, exact, so that neighbours neither overlap nor leave a gap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.arrays import Bools, Floats, Ints, joined_ranges
from render3d.raster.corners import highest, lowest
from render3d.raster.painter.pieces import PAINTED_X, PAINTED_Y, Pieces
from render3d.raster.painter.shapes import Shapes, direction

# A sample lies a hair right of and below its centre. That is the top-left rule, in a form that also holds
# where one piece's corner lies on another's side, give or take a rounding error.
_SAMPLE_X, _SAMPLE_Y = 0.5 + 1.37e-5, 0.5 + 3.1e-8


@dataclass(frozen=True)
class Spans:
    """For each row of each box in turn, the columns from `left` up to but not including `right`."""

    boxes: Ints  # (4, pieces): left, top, right, bottom
    piece: Ints
    row: Ints
    left: Ints
    right: Ints

    def masks(self, levels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The boxes' samples, one box after another: its level where a piece covers them, elsewhere 0."""
        values = np.zeros((len(self.row), 3), np.uint8)
        values[:, 1] = levels[self.piece]
        before, after = self.left - self.boxes[0, self.piece], self.boxes[2, self.piece] - self.right
        return np.repeat(values, np.column_stack([before, self.right - self.left, after]).reshape(-1))


def bounding_boxes(shapes: Shapes, pieces: Pieces) -> Ints:
    """(4, n): left, top, right and bottom of the samples that each piece may cover, within the canvas."""
    x, y = pieces.corners[PAINTED_X:]
    bounds = np.array([lowest(x), lowest(y), highest(x), highest(y)])
    discs = np.flatnonzero((pieces.owner >= shapes.first_disc) & (pieces.owner < shapes.first_stroke))
    center, radius = shapes.circles(pieces.owner[discs])
    strokes = np.flatnonzero(pieces.owner >= shapes.first_stroke)
    ends, reach = shapes.stroke_ends(pieces.owner[strokes])[:2], shapes.stroke_radius(pieces.owner[strokes])
    for index, low, high in (
        (discs, center - radius, center + radius),
        (strokes, ends.min(axis=1) - reach, ends.max(axis=1) + reach),
    ):
        bounds[:2, index], bounds[2:, index] = (
            np.maximum(bounds[:2, index], low),
            np.minimum(bounds[2:, index], high),
        )
    bounds -= [[_SAMPLE_X], [_SAMPLE_Y]] * 2
    return np.clip(np.ceil(bounds, out=bounds), 0, np.array(shapes.size * 2)[:, None], out=bounds).astype(
        np.int32
    )


def find_spans(shapes: Shapes, pieces: Pieces, boxes: Ints, blended: bool) -> Spans:
    """Strokes that are `blended` end where their neighbours begin."""
    heights = boxes[3] - boxes[1]
    piece, row = np.repeat(np.arange(len(pieces)), heights), joined_ranges(boxes[1], heights)
    y = row + _SAMPLE_Y
    left, right = _triangle_spans(pieces.corners, heights, y)
    if (is_stroke := pieces.owner >= shapes.first_stroke).any():
        rows, owner = np.flatnonzero(is_stroke[piece]), pieces.owner[is_stroke]
        low, high = _stroke_spans(shapes, owner, heights[is_stroke], y[rows], blended)
        left[rows], right[rows] = np.maximum(left[rows], low), np.minimum(right[rows], high)
    last = boxes[2, piece]
    # fmax and fmin, so that a NaN ends inside the box too.
    left = np.fmin(np.fmax(np.ceil(left - _SAMPLE_X), boxes[0, piece]), last)
    right = np.fmin(np.fmax(np.ceil(right - _SAMPLE_X), left), last)
    return Spans(boxes, piece, row, left.astype(np.intp), right.astype(np.intp))


def disc_masks(shapes: Shapes, owner: Ints, spans: Spans, alpha: Floats) -> NDArray[np.uint8]:
    """Like `Spans.masks`, with a rim that fades over one sample."""
    (x, y), radius = shapes.circles(owner)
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
    masks: NDArray[np.uint8] = level.astype(np.uint8) & spans.masks(np.full(len(owner), 255, np.uint8))
    return masks


def _triangle_spans(corners: Floats, heights: Ints, y: Floats) -> tuple[Floats, Floats]:
    downward = np.argsort(corners[PAINTED_Y], axis=0, kind="stable")
    (x0, x1, x2), (y0, y1, y2) = np.take_along_axis(corners[PAINTED_X:], downward[None], axis=1)
    sides = np.array(
        [x0, y0, x1, y1, y2, (x2 - x0) / (y2 - y0), (x1 - x0) / (y1 - y0), (x2 - x1) / (y2 - y1)]
    )
    x0, y0, x1, y1, y2, long_slope, upper_slope, lower_slope = np.repeat(sides, heights, axis=1)
    long_side = x0 + (y - y0) * long_slope
    short_side = x1 + (y - y1) * np.where(y < y1, upper_slope, lower_slope)
    inside = (y >= y0) & (y < y2)
    return np.minimum(long_side, short_side), np.where(inside, np.maximum(long_side, short_side), -np.inf)


def _stroke_spans(
    shapes: Shapes, owner: Ints, heights: Ints, y: Floats, blended: bool
) -> tuple[Floats, Floats]:
    ends, radius = shapes.stroke_ends(owner), shapes.stroke_radius(owner)
    along = direction(ends)
    (x0, x1), (y0, y1) = ends[:2]
    rise = np.where(y1 == y0, 1e-12, y1 - y0)
    lines = np.array([x0, y0, x1 - x0, rise, radius, radius * along[0] * np.sign(rise)])
    x0, y0, run, rise, radius, tangent = np.repeat(lines, heights, axis=1)
    # A stroke is a circle swept along a line. On each side, one of those circles reaches farthest in a row.
    reach = []
    for side in (-1, 1):
        swept = np.clip((y + side * tangent - y0) / rise, 0, 1)
        half_chord = np.sqrt(np.maximum(radius * radius - np.square(y - y0 - swept * rise), 0))
        reach.append(x0 + swept * run + side * half_chord)
    left, right = reach
    if blended:
        for end, field in enumerate(("previous", "next")):
            neighbour = shapes.draw_list.strokes[field][owner - shapes.first_stroke]
            other = shapes.stroke_ends(shapes.first_stroke + neighbour)
            joins: Bools = (neighbour >= 0) & (other[:2, 1 - end] == ends[:2, end]).all(axis=0)
            inward = (along + direction(other)) * joins * (1 - 2 * end)
            x, at, across, down = np.repeat(np.concatenate([ends[:2, end], inward]), heights, axis=1)
            border = x - (y - at) * down / across
            left = np.where(across > 0, np.maximum(left, border), left)
            right = np.where(across < 0, np.minimum(right, border), right)
            right[(across == 0) & ((y - at) * down < 0)] = -np.inf
    return left, right
