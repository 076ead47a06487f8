"""Scan conversion: the span of samples that a piece covers in each row, with no overlap or gap."""

from dataclasses import dataclass

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.numeric.corners import highest, lowest
from render3d.raster.pillow.pieces import PAINTED_X, PAINTED_Y, Pieces
from render3d.raster.pillow.shapes import Shapes, direction

# A sample lies a hair right of and below its centre. That is the top-left rule, in a form that also holds
# where one piece's corner lies on another's side, give or take a rounding error.
_SAMPLE_X, _SAMPLE_Y = 0.5 + 1.37e-5, 0.5 + 3.1e-8
_BAND_ROWS, _LEAST_BANDED = 64, 2**14  # samples


@dataclass(frozen=True)
class PixelRuns:
    """Pixels side by side that show one piece."""

    piece: Ints
    row: Ints
    left: Ints
    length: Ints


@dataclass(frozen=True)
class Spans:
    """For each row of each box in turn, the columns from `left` up to but not including `right`."""

    boxes: Ints  # (4, pieces): left, top, right, bottom
    piece: Ints
    row: Ints
    left: Ints
    right: Ints


def bounding_boxes(shapes: Shapes, pieces: Pieces) -> Ints:
    """(4, n): left, top, right and bottom of the samples that each piece may cover, within the canvas."""
    x, y = pieces.corners[PAINTED_X:]
    bounds = np.array([lowest(x), lowest(y), highest(x), highest(y)])
    discs = np.flatnonzero((pieces.shape_id >= shapes.first_disc) & (pieces.shape_id < shapes.first_stroke))
    center, radius = shapes.circles(pieces.shape_id[discs])
    strokes = np.flatnonzero(pieces.shape_id >= shapes.first_stroke)
    ends, reach = (
        shapes.stroke_ends(pieces.shape_id[strokes])[:2],
        shapes.stroke_radius(pieces.shape_id[strokes]),
    )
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


def bands(pieces: Pieces, index: Ints, boxes: Ints, wanted: Bools) -> tuple[Ints, Ints]:
    """The boxes and their pieces, with each large one that is `wanted` cut into bands that hug the piece."""
    large = wanted & ((boxes[2] - boxes[0]) * (boxes[3] - boxes[1]) >= _LEAST_BANDED)
    if not large.any():
        return index, boxes
    first = boxes[1] // _BAND_ROWS
    counts = np.where(large, (boxes[3] - 1) // _BAND_ROWS + 1 - first, 1)
    index, boxes, cut = (
        index.repeat(counts),
        boxes.repeat(counts, axis=1),
        np.flatnonzero(large.repeat(counts)),
    )
    band = joined_ranges(first, counts)[cut] * _BAND_ROWS
    top, bottom = np.maximum(boxes[1, cut], band), np.minimum(boxes[3, cut], band + _BAND_ROWS)
    x, y = pieces.corners[PAINTED_X:].take(index[cut], axis=2)
    next_x, next_y = x[[1, 2, 0]], y[[1, 2, 0]]
    # Where each side enters and leaves the band. NaN if it misses, or is level: others then have its ends.
    ends = x + (np.clip([y, next_y], top, bottom) - y) / (next_y - y) * (next_x - x)
    ends[:, (np.maximum(y, next_y) < top) | (np.minimum(y, next_y) > bottom)] = np.nan
    left = np.fmax(np.floor(np.fmin.reduce(ends, axis=(0, 1))), boxes[0, cut])
    right = np.fmin(np.ceil(np.fmax.reduce(ends, axis=(0, 1))), boxes[2, cut])
    boxes[:, cut] = np.minimum(left, boxes[2, cut]), top, np.maximum(right, 0), bottom
    kept = np.flatnonzero(boxes[2] > boxes[0])
    return index[kept], boxes.take(kept, axis=1)


def find_spans(shapes: Shapes, pieces: Pieces, boxes: Ints, blended: bool) -> Spans:
    """The spans of pieces within their boxes. Strokes that are `blended` end where their neighbours begin."""
    heights = boxes[3] - boxes[1]
    piece, row = np.repeat(np.arange(len(pieces)), heights), joined_ranges(boxes[1], heights)
    y = row + _SAMPLE_Y
    left, right = _triangle_spans(pieces.corners, heights, y)
    if (is_stroke := pieces.shape_id >= shapes.first_stroke).any():
        rows, shape_id = np.flatnonzero(is_stroke[piece]), pieces.shape_id[is_stroke]
        low, high = _stroke_spans(shapes, shape_id, heights[is_stroke], y[rows], blended)
        left[rows], right[rows] = np.maximum(left[rows], low), np.minimum(right[rows], high)
    first, last = boxes[::2].astype(np.float64).repeat(heights, axis=1)
    # fmax and fmin, so that a NaN ends inside the box too.
    left = np.fmin(np.fmax(np.ceil(left - _SAMPLE_X), first), last)
    right = np.fmin(np.fmax(np.ceil(right - _SAMPLE_X), left), last)
    return Spans(boxes, piece, row, left.astype(np.intp), right.astype(np.intp))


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
    shapes: Shapes, shape_id: Ints, heights: Ints, y: Floats, blended: bool
) -> tuple[Floats, Floats]:
    ends, radius = shapes.stroke_ends(shape_id), shapes.stroke_radius(shape_id)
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
            neighbour = shapes.draw_list.strokes[field][shape_id - shapes.first_stroke]
            other = shapes.stroke_ends(shapes.first_stroke + neighbour)
            joins: Bools = (neighbour >= 0) & (other[:2, 1 - end] == ends[:2, end]).all(axis=0)
            inward = (along + direction(other)) * joins * (1 - 2 * end)
            x, at, across, down = np.repeat(np.concatenate([ends[:2, end], inward]), heights, axis=1)
            border = x - (y - at) * down / across
            left = np.where(across > 0, np.maximum(left, border), left)
            right = np.where(across < 0, np.minimum(right, border), right)
            right[(across == 0) & ((y - at) * down < 0)] = -np.inf
    return left, right
