"""Strokes: segments with round ends, as layers."""

import math

import numpy as np

from render3d.image.packing import faded
from render3d.jit.lanes import Lanes, float_bits, floats, gather, load, mask_bits
from render3d.pipeline.drawlist import Stroke
from render3d.raster.depth.composite.layers import rank_of, unhidden
from render3d.raster.depth.composite.screen_shapes import add_colored_layer, premultiplied, span
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    ROW_SAMPLES,
    SAMPLE_GRID,
    STROKES,
    TILE_HEIGHT,
    TILE_WIDTH,
    Tile,
)
from render3d.raster.depth.samples import layer_color
from render3d.raster.depth.visibility.binning import add_bin_entry, bin_of, row_limits
from render3d.raster.depth.visibility.coverage import bin_range
from render3d.shading.vectors import saturate

_PIXEL_CENTERS = (0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5)
_TILE_RADIUS = math.sqrt(TILE_WIDTH**2 + TILE_HEIGHT**2) / 2
_LIFT = 0.75  # pixels toward the eye for each pixel from a stroke's middle, to clear curved surfaces
_ON_GLASS = (
    12  # times that: a stroke so close behind glass may lie on a slanted face of it, not in its backdrop
)


def _rim(stroke: Stroke) -> float:
    return max(stroke.radius, 0.5) + 0.5


def _box(stroke: Stroke, left: int, top: int, right: int, bottom: int) -> tuple[int, int, int, int]:
    start, end, rim = stroke.start, stroke.end, _rim(stroke)
    left, right = span(min(start[0], end[0]) - rim, max(start[0], end[0]) + rim, left, right)
    top, bottom = span(min(start[1], end[1]) - rim, max(start[1], end[1]) + rim, top, bottom)
    return left, top, right, bottom


def bin_strokes(job: Job, _tile: Tile) -> None:
    count, (first_y, end_y) = job.entry_count, row_limits(job)
    for index in range(len(job.strokes)):
        stroke = job.strokes[index]
        left, top, right, bottom = _box(stroke, 0, first_y, job.width, end_y)
        if left < right and top < bottom:
            for row in range(top // TILE_HEIGHT, (bottom - 1) // TILE_HEIGHT + 1):
                for column in range(left // TILE_WIDTH, (right - 1) // TILE_WIDTH + 1):
                    x, y = floats((column + 0.5) * TILE_WIDTH), floats((row + 0.5) * TILE_HEIGHT)
                    if nearest_point(stroke, x, y)[0][0] < _TILE_RADIUS + _rim(stroke):
                        count = add_bin_entry(job, count, bin_of(job, column, row, STROKES), index, 0)
    job.entry_count = count


def nearest_point(stroke: Stroke, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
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
        stroke = job.strokes[job.items[entry]]
        left, top, right, bottom = _box(
            stroke, tile.left, tile.top, tile.left + tile.width, tile.top + tile.height
        )
        dx, dy = stroke.end[0] - stroke.start[0], stroke.end[1] - stroke.start[1]
        for row in range(top, bottom):
            start, stop = left, right
            if abs(dy) > 1:
                middle = stroke.start[0] + (row + 0.5 - stroke.start[1]) * dx / dy
                reach = _rim(stroke) * math.sqrt(dx * dx + dy * dy) / abs(dy)
                start, stop = span(middle - reach, middle + reach, left, right)
            for column in range(start - start % 2, stop, 2):
                _cover_cell(job, tile, stroke, rank_of(stroke.order, entry), column, row)


def _cover_cell(job: Job, tile: Tile, stroke: Stroke, rank: int, column: int, row: int) -> None:
    x, y = floats(_PIXEL_CENTERS) + column, floats(row + 0.5)
    distance, to_x, to_y, nearness = nearest_point(stroke, x, y)
    coverage = saturate(_rim(stroke) - distance)
    if job.hard_edges:
        # The nudge picks one side where the line runs exactly between two pixels.
        coverage = np.where(coverage + (to_x + to_y * 2) * 1e-4 > 0.5, 1.0, 0.0)
    wanted = coverage > 0
    if stroke.previous >= 0:
        wanted &= distance < nearest_point(job.strokes[stroke.previous], x, y)[0]
    if stroke.next >= 0:
        wanted &= distance <= nearest_point(job.strokes[stroke.next], x, y)[0]
    lift = (distance + 0.5) * (_LIFT * job.lens[0].pixel_size)
    if job.lens[0].perspective:
        lift *= nearness
    cell = (row - tile.top) * ROW_SAMPLES + (column - tile.left) * 4
    if tile.peeled:
        wanted &= float_bits(nearness + lift * _ON_GLASS) < load(tile.glass_depth, cell)
    if not mask_bits(wanted):
        return
    lifted = nearness + lift
    depth = float_bits(lifted)
    mask = unhidden(job, tile, cell, wanted, depth, rank)
    if mask != mask_bits(wanted):
        mask |= mask_bits(wanted & _lies_on_surface(job, tile, cell, to_x, to_y, lifted))
    color = premultiplied(job, stroke.color, stroke.additive, x, y, nearness)
    color = faded(color, coverage * min(2 * stroke.radius, 1.0))
    if stroke.color[3] < 1 and not stroke.additive:
        mask = _claim_samples(job, tile, stroke, cell, mask, depth, color[3])
    add_colored_layer(job, tile, cell, depth, mask, rank, color)


def _claim_samples(
    job: Job, tile: Tile, stroke: Stroke, cell: int, mask: int, depth: Lanes, alpha: Lanes
) -> int:
    """Of one object's translucent strokes of one colour, a sample shows one: the densest, else the nearest.

    Takes the samples that this stroke wins from the cell's earlier layers, and gives its own mask.
    """
    (first, end), index = bin_range(job, tile, STROKES), tile.top_layer[cell >> 3]
    while index >= 0 and mask:
        layer = job.layers[index]
        entry = layer.rank & 0xFFFFFFFF
        if layer.rank >> 32 != stroke.order or not first <= entry < end:
            break
        if layer.mask & mask and _have_one_color(stroke, job.strokes[job.items[entry]]):
            other = layer_color(layer)[3]
            won = mask & mask_bits((alpha > other) | ((alpha == other) & (depth > load(layer.depth, 0))))
            mask &= won | ~layer.mask
            layer.mask &= ~won
        index = min(layer.below, index - 1)  # a layer that found no room may lie below itself
    return mask


def _have_one_color(stroke: Stroke, other: Stroke) -> bool:
    a, b = stroke.color, other.color
    return bool(a[0] == b[0] and a[1] == b[1] and a[2] == b[2] and a[3] == b[3])


def _lies_on_surface(job: Job, tile: Tile, cell: int, to_x: Lanes, to_y: Lanes, nearness: Lanes) -> Lanes:
    """Whether each sample's face, carried on to the stroke's middle line, is not in front of it there.

    A stroke on a slanted face thus keeps its whole width, and one behind the face stays hidden.
    """
    pattern, face_ids = job.patterns[tile.pattern], np.maximum(load(tile.face_id, cell), 0)
    to_x += floats(_PIXEL_CENTERS) - floats(load(pattern.grid_x, 0)) * (1 / SAMPLE_GRID)
    to_y += 0.5 - floats(load(pattern.grid_y, 0)) * (1 / SAMPLE_GRID)
    at_sample = nearness - to_x * gather(job.slopes_x, face_ids) - to_y * gather(job.slopes_y, face_ids)
    return float_bits(np.maximum(at_sample, 0)) >= load(tile.depth, cell)
