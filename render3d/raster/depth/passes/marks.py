"""Finds the lines and points at each pixel's centre, once the faces are known."""

import math

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    float_bits,
    floats,
    from_bits,
    ints,
    load,
    store_where,
)
from render3d.pipeline.drawlist import Disc, Stroke
from render3d.raster.depth.composite.screen_shapes import span
from render3d.raster.depth.composite.strokes import nearest_point
from render3d.raster.depth.passes.planes import NO_FACE, SOLID, Hits, keep_nearest
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.visibility.binning import row_limits

_SLANT = 3.0  # a line lies on a face that is no steeper, in depth over the distance across the screen


def find_marks(job: Job, hits: Hits) -> None:
    for index in range(len(job.strokes)):
        if job.strokes[index].color[3] >= SOLID and not job.strokes[index].additive:
            _find_stroke(job, hits, job.strokes[index])
    for index in range(len(job.discs)):
        if job.discs[index].color[3] >= SOLID and not job.discs[index].additive:
            _find_disc(job, hits, job.discs[index])


def _find_stroke(job: Job, hits: Hits, stroke: Stroke) -> None:
    start, end, lens, (first_y, end_y) = stroke.start, stroke.end, job.lens[0], row_limits(job)
    radius = max(stroke.radius, 0.5)  # so that a thin line has no gaps
    rim, dx, dy = radius + 0.01, end[0] - start[0], end[1] - start[1]
    left, right = span(min(start[0], end[0]) - rim, max(start[0], end[0]) + rim, 0, job.width)
    top, bottom = span(min(start[1], end[1]) - rim, max(start[1], end[1]) + rim, first_y, end_y)
    for row in range(top, bottom):
        low, high = left, right
        if abs(dy) > 1:
            middle = start[0] + (row + 0.5 - start[1]) * dx / dy
            reach = rim * math.sqrt(dx * dx + dy * dy) / abs(dy)
            low, high = span(middle - reach, middle + reach, left, right)
        for column in range(low & -LANES, high, LANES):
            at, x = row * hits.stride + column, floats(LANE_NUMBERS) + (column + 0.5)
            distance, to_x, to_y, nearness = nearest_point(stroke, x, floats(row + 0.5))
            # The nudge picks one side where the line runs exactly between two pixels.
            inside = distance - (to_x + to_y * 2) * 1e-4 < radius
            slack = (
                (distance + 0.5) * (_SLANT * lens.pixel_size) * (nearness if lens.perspective else floats(1))
            )
            other = load(hits.nearness, at)
            on_face = (
                (other > 0) & (load(hits.face, at) != NO_FACE) & (np.abs(from_bits(other) - nearness) < slack)
            )
            # A line shows on another object's face, and an object's own edges leave its faces as they are.
            shows = inside & on_face & (load(hits.owner, at) != stroke.order + 1)
            store_where(hits.nearness, at, shows, ints(0))
            wanted = shows | (inside & (np.where(on_face, 1, 0) == 0))
            keep_nearest(hits, at, wanted, float_bits(nearness), stroke.order, NO_FACE)


def _find_disc(job: Job, hits: Hits, disc: Disc) -> None:
    """However small, it has the pixel that its centre is in."""
    rim, (first_y, end_y) = disc.radius + 1, row_limits(job)
    left, right = span(disc.x - rim, disc.x + rim, 0, job.width)
    top, bottom = span(disc.y - rim, disc.y + rim, first_y, end_y)
    for row in range(top, bottom):
        for column in range(left & -LANES, right, LANES):
            across, down = floats(LANE_NUMBERS) + (column + 0.5 - disc.x), floats(row + 0.5 - disc.y)
            holds_center = (np.minimum(across, down) > -0.5) & (np.maximum(across, down) <= 0.5)
            inside = holds_center | (across * across + down * down <= disc.radius * disc.radius)
            nearness = float_bits(floats(disc.nearness))
            keep_nearest(hits, row * hits.stride + column, inside, nearness, disc.order, NO_FACE)
