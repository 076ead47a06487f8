"""Finds the nearest opaque face at each pixel's centre, eight pixels of a row at a time.

With one sample a pixel and nothing to shade, binning into tiles would cost more than it saves. Vertices snap
and edges are shared as in visibility/setup.py, so the faces are those that `samples: 1` shows.
"""

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    doubles,
    float_bits,
    floats,
    ints,
    lowest_bit,
    mask_bits,
)
from render3d.numeric.corners import highest, lowest
from render3d.pipeline.drawlist import FaceRun
from render3d.raster.depth.passes.planes import Hits, keep_nearest
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import SUBPIXELS
from render3d.raster.depth.visibility.binning import row_limits
from render3d.raster.depth.visibility.setup import (
    at_corners,
    corners_of,
    doubled_area,
    pixel_range,
    slopes,
    snapped_corners,
)

_CENTER = SUBPIXELS // 2
_WIDE = 32  # pixels; from this width it pays to solve for each row's ends


def face_label(job: Job, run: FaceRun, face: int) -> int:
    """As in `Hits.face`."""
    return 2 * face + (1 if run.has_normals and not job.materials[run.material].flat else 0)


def find_faces(job: Job, hits: Hits) -> None:
    for index in range(len(job.runs)):
        run = job.runs[index]
        if not run.translucent:
            for first in range(run.first, run.first + run.count, LANES):
                _find_eight(job, hits, run, first)


def _find_eight(job: Job, hits: Hits, run: FaceRun, first: int) -> None:
    faces, last, (first_y, end_y) = ints(LANE_NUMBERS) + first, run.first + run.count - 1, row_limits(job)
    corners = corners_of(job, np.minimum(faces, last))
    x, y = at_corners(job.x, corners), at_corners(job.y, corners)
    xs, ys = snapped_corners(x), snapped_corners(y)
    area = doubled_area(xs, ys)
    left, right = pixel_range(xs, _CENTER, 0, job.width)
    top, bottom = pixel_range(ys, _CENTER, first_y, end_y)
    kept = mask_bits((faces <= last) & (left < right) & (top < bottom))
    kept &= mask_bits(area != 0) if run.double_sided else mask_bits(area < 0)
    if not kept:
        return

    nearness = at_corners(job.nearness, corners)
    slope_x, slope_y = slopes(x, y, nearness)
    start = nearness[0] + slope_x * (doubles(left) + 0.5 - x[0]) + slope_y * (doubles(top) + 0.5 - y[0])
    farthest, nearest = floats(lowest(nearness)), floats(highest(nearness))
    sign = np.where(area > 0, doubles(1), -1)
    x0, y0 = doubles(left * SUBPIXELS + _CENTER), doubles(top * SUBPIXELS + _CENTER)
    a0, b0, c0 = _edge(xs[0] - x0, ys[0] - y0, xs[1] - x0, ys[1] - y0, sign)
    a1, b1, c1 = _edge(xs[1] - x0, ys[1] - y0, xs[2] - x0, ys[2] - y0, sign)
    a2, b2, c2 = _edge(xs[2] - x0, ys[2] - y0, xs[0] - x0, ys[0] - y0, sign)
    while kept:
        k = lowest_bit(kept)
        kept &= kept - 1
        width, label = right[k] - left[k], face_label(job, run, first + k)
        for row in range(bottom[k] - top[k]):
            e0, e1, e2 = c0[k] + b0[k] * row, c1[k] + b1[k] * row, c2[k] + b2[k] * row
            low, high = 0.0, float(width)
            if width >= _WIDE:
                low, high = _narrowed(low, high, a0[k], e0)
                low, high = _narrowed(low, high, a1[k], e1)
                low, high = _narrowed(low, high, a2[k], e2)
            # From a whole span, so that no store reaches into the next row, which may be another thread's.
            for column in range((left[k] + int(low)) & -LANES, left[k] + int(high), LANES):
                steps = doubles(LANE_NUMBERS) + (column - left[k])
                least = np.minimum(np.minimum(steps * a0[k] + e0, steps * a1[k] + e1), steps * a2[k] + e2)
                depth = floats(steps * slope_x[k] + (start[k] + slope_y[k] * row))
                depth = np.minimum(np.maximum(depth, farthest[k]), nearest[k])
                at = (top[k] + row) * hits.stride + column
                keep_nearest(hits, at, floats(least) >= 0, float_bits(depth), run.order, label)


def _edge(x0: Lanes, y0: Lanes, x1: Lanes, y1: Lanes, sign: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Inside is a x + b y + c >= 0, in pixels. A centre on a top or left edge is inside."""
    a, b = (y0 - y1) * sign, (x1 - x0) * sign
    return a * SUBPIXELS, b * SUBPIXELS, np.where(a * 2.0**32 + b > 0, doubles(0), -1) - a * x0 - b * y0


def _narrowed(low: float, high: float, step: float, value: float) -> tuple[float, float]:
    """A span of a row, without most of what lies outside an edge."""
    if step > 0:
        return min(max(low, -value / step), high), high
    if step < 0:
        return low, max(min(high, 2 - value / step), low)
    return low, high
