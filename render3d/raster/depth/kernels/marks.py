"""Discs and strokes. Their coverage comes from the distance to a pixel's centre, so they move smoothly."""

import math

import numpy as np

from render3d.pipeline.drawlist import Stroke
from render3d.pipeline.lighting import fogged, position_at, saturate
from render3d.raster.depth.kernels.binning import add_mark, row_limits
from render3d.raster.depth.kernels.coverage import bin_range
from render3d.raster.depth.kernels.edges import clamp
from render3d.raster.depth.kernels.layers import add_layer, blend_over, load_blended, store_blended, unhidden
from render3d.raster.depth.kernels.samples import Color, lanes_of_mask
from render3d.raster.depth.lanes import Lanes, float_bits, floats, load, lowest_bit, mask_bits, shuffle, store
from render3d.raster.depth.state import (
    DISCS,
    ROW_SAMPLES,
    SAMPLE_GRID,
    STROKES,
    TILE_HEIGHT,
    TILE_WIDTH,
    Job,
    Tile,
)

_PIXEL_CENTERS = (0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5)
_SMALLEST_DISC = 0.75  # pixels; a smaller one is drawn this large and fainter, or it would twinkle
_TILE_RADIUS = math.sqrt(TILE_WIDTH**2 + TILE_HEIGHT**2) / 2
_STROKE_LIFT = 0.75  # pixels toward the eye for each pixel from a stroke's middle, to clear curved surfaces


def _span(low: float, high: float, first: int, end: int) -> tuple[int, int]:
    """The pixels, among those from `first` to before `end`, whose centres may lie between two values."""
    return int(clamp(low + 0.5, float(first), float(end))), int(clamp(high + 0.5, float(first), float(end)))


def _disc_rim(radius: float) -> float:
    """Where coverage reaches 0. A ramp one pixel wide around radius r holds pi (r^2 + 1/12)."""
    return math.sqrt(max(radius * radius - 1 / 12, _SMALLEST_DISC**2)) + 0.5


def _stroke_rim(stroke: Stroke) -> float:
    return max(stroke.radius, 0.5) + 0.5


def _stroke_box(stroke: Stroke, left: int, top: int, right: int, bottom: int) -> tuple[int, int, int, int]:
    start, end, rim = stroke.start, stroke.end, _stroke_rim(stroke)
    left, right = _span(min(start[0], end[0]) - rim, max(start[0], end[0]) + rim, left, right)
    top, bottom = _span(min(start[1], end[1]) - rim, max(start[1], end[1]) + rim, top, bottom)
    return left, top, right, bottom


def mark_discs(job: Job) -> None:
    count, (first_y, end_y) = job.mark_count, row_limits(job)
    for index in range(len(job.discs)):
        disc = job.discs[index]
        rim = _disc_rim(disc.radius)
        left, right = _span(disc.x - rim, disc.x + rim, 0, job.width)
        top, bottom = _span(disc.y - rim, disc.y + rim, first_y, end_y)
        if left < right and top < bottom:
            for row in range(top // TILE_HEIGHT, (bottom - 1) // TILE_HEIGHT + 1):
                for column in range(left // TILE_WIDTH, (right - 1) // TILE_WIDTH + 1):
                    count = add_mark(job, count, column, row, DISCS, index, 0)
    job.mark_count = count


def mark_strokes(job: Job) -> None:
    count, (first_y, end_y) = job.mark_count, row_limits(job)
    for index in range(len(job.strokes)):
        stroke = job.strokes[index]
        left, top, right, bottom = _stroke_box(stroke, 0, first_y, job.width, end_y)
        if left < right and top < bottom:
            for row in range(top // TILE_HEIGHT, (bottom - 1) // TILE_HEIGHT + 1):
                for column in range(left // TILE_WIDTH, (right - 1) // TILE_WIDTH + 1):
                    x, y = floats((column + 0.5) * TILE_WIDTH), floats((row + 0.5) * TILE_HEIGHT)
                    if _nearest_point(stroke, x, y)[0][0] < _TILE_RADIUS + _stroke_rim(stroke):
                        count = add_mark(job, count, column, row, STROKES, index, 0)
    job.mark_count = count


def _color(job: Job, rgba: Lanes, additive: bool, x: Lanes, y: Lanes, nearness: Lanes) -> Color:
    """Premultiplied."""
    color = floats(rgba[0]), floats(rgba[1]), floats(rgba[2])
    if job.lens[0].foggy:
        color = fogged(job.lens[0], color, position_at(job.lens[0], x, y, nearness), additive)
    alpha = floats(rgba[3])
    return color[0] * alpha, color[1] * alpha, color[2] * alpha, floats(0) if additive else alpha


def _deposit(
    job: Job, tile: Tile, cell: int, depth: Lanes, mask: int, order: int, color: Color, coverage: Lanes
) -> None:
    red, green, blue, alpha = (
        color[0] * coverage,
        color[1] * coverage,
        color[2] * coverage,
        color[3] * coverage,
    )
    if not tile.layered:
        store_blended(
            tile, cell, blend_over(load_blended(tile, cell), (red, green, blue, alpha), lanes_of_mask(mask))
        )
        return
    layer = add_layer(job, tile, cell, depth, mask, order) if mask else -1
    if layer >= 0:
        pairs = (0, 8, 0, 8, 4, 12, 4, 12)
        both = shuffle(shuffle(red, green, pairs), shuffle(blue, alpha, pairs), (0, 1, 8, 9, 4, 5, 12, 13))
        store(job.layers[layer].color, 0, both)


def cover_discs(job: Job, tile: Tile) -> None:
    first, end = bin_range(job, tile, DISCS)
    for entry in range(first, end):
        disc = job.discs[job.entries[entry].item]
        x, y, order, rim = disc.x, disc.y, disc.order, _disc_rim(disc.radius)
        strength = min(disc.radius * disc.radius / ((rim - 0.5) * (rim - 0.5) + 1 / 12), 1.0)
        color = _color(job, disc.color, disc.additive, floats(x), floats(y), floats(disc.nearness))
        color = color[0] * strength, color[1] * strength, color[2] * strength, color[3] * strength
        depth = float_bits(floats(disc.nearness))
        left, right = _span(x - rim, x + rim, tile.left, tile.left + tile.width)
        top, bottom = _span(y - rim, y + rim, tile.top, tile.top + tile.height)
        left -= left % 2
        for row in range(top, bottom):
            across, down = floats(_PIXEL_CENTERS) + (left - x), floats(row + 0.5 - y)
            first_cell = (row - tile.top) * ROW_SAMPLES + (left - tile.left) * 4
            for cell in range(first_cell, first_cell + (right - left) * 4, 8):
                coverage = saturate(rim - np.sqrt(across * across + down * down))
                mask = unhidden(job, tile, cell, coverage > 0, depth, order)
                _deposit(job, tile, cell, depth, mask, order, color, coverage)
                across += 2


def _nearest_point(stroke: Stroke, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The distance to a stroke's middle line, the way there in x and y, and the nearness there."""
    start, end = stroke.start, stroke.end
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = saturate(((x - start[0]) * dx + (y - start[1]) * dy) * (1 / max(dx * dx + dy * dy, 1e-12)))
    # Weighted so as to be exact at both ends: strokes that meet there must agree on the distance.
    back = 1 - along
    to_x, to_y = back * start[0] + along * end[0] - x, back * start[1] + along * end[1] - y
    return np.sqrt(to_x * to_x + to_y * to_y), to_x, to_y, back * start[2] + along * end[2]


def cover_strokes(job: Job, tile: Tile) -> None:
    first, end = bin_range(job, tile, STROKES)
    for entry in range(first, end):
        stroke = job.strokes[job.entries[entry].item]
        left, top, right, bottom = _stroke_box(
            stroke, tile.left, tile.top, tile.left + tile.width, tile.top + tile.height
        )
        dx, dy = stroke.end[0] - stroke.start[0], stroke.end[1] - stroke.start[1]
        for row in range(top, bottom):
            start, stop = left, right
            if abs(dy) > 1:
                middle = stroke.start[0] + (row + 0.5 - stroke.start[1]) * dx / dy
                reach = _stroke_rim(stroke) * math.sqrt(dx * dx + dy * dy) / abs(dy)
                start, stop = _span(middle - reach, middle + reach, left, right)
            for column in range(start - start % 2, stop, 2):
                _cover_stroke_cell(job, tile, stroke, column, row)


def _cover_stroke_cell(job: Job, tile: Tile, stroke: Stroke, column: int, row: int) -> None:
    x, y = floats(_PIXEL_CENTERS) + column, floats(row + 0.5)
    distance, to_x, to_y, nearness = _nearest_point(stroke, x, y)
    coverage = saturate(_stroke_rim(stroke) - distance)
    if job.hard_strokes:
        # The nudge picks one side where the line runs exactly between two pixels.
        coverage = np.where(coverage + (to_x + to_y * 2) * 1e-4 > 0.5, 1.0, 0.0)
    wanted = coverage > 0
    if stroke.previous >= 0:
        wanted &= distance < _nearest_point(job.strokes[stroke.previous], x, y)[0]
    if stroke.next >= 0:
        wanted &= distance <= _nearest_point(job.strokes[stroke.next], x, y)[0]
    if not mask_bits(wanted):
        return
    lift = (distance + 0.5) * (_STROKE_LIFT * job.lens[0].pixel_size)
    lifted = nearness + (lift * nearness if job.lens[0].perspective else lift)
    cell = (row - tile.top) * ROW_SAMPLES + (column - tile.left) * 4
    mask = unhidden(job, tile, cell, wanted, float_bits(lifted), stroke.order)
    hidden = mask_bits(wanted) - mask
    if hidden:
        mask += _lying_on_surface(job, tile, cell, hidden, to_x, to_y, lifted)
    color = _color(job, stroke.color, stroke.additive, x, y, nearness)
    _deposit(
        job, tile, cell, float_bits(lifted), mask, stroke.order, color, coverage * min(2 * stroke.radius, 1.0)
    )


def _lying_on_surface(
    job: Job, tile: Tile, cell: int, hidden: int, to_x: Lanes, to_y: Lanes, nearness: Lanes
) -> int:
    """Those hidden samples whose face, carried on to the stroke's middle line, is not in front of it.

    A stroke on a slanted face thus keeps its whole width, and one behind the face stays hidden.
    """
    pattern, found = job.patterns[tile.pattern], 0
    to_x += floats(_PIXEL_CENTERS) - floats(load(pattern.grid_x, 0)) * (1 / SAMPLE_GRID)
    to_y += 0.5 - floats(load(pattern.grid_y, 0)) * (1 / SAMPLE_GRID)
    while hidden:
        owner = tile.owner[cell + lowest_bit(hidden)]
        own = hidden & mask_bits(load(tile.owner, cell) == owner)
        if owner >= 0:
            face = job.entries[owner]
            at_sample = np.maximum(nearness - to_x * face.slope_x - to_y * face.slope_y, 0)
            found += own & mask_bits(float_bits(at_sample) >= load(tile.depth, cell))
        hidden -= own
    return found
