"""Finds how much of each sun a fragment sees, through a tent filter over the sun's shadow maps."""

import operator

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    ints,
    load,
    lowest_bit,
    mask_bits,
    shuffle,
    store,
    store_where,
)
from render3d.raster.depth.composite.samples import per_pixel
from render3d.raster.depth.shade.rows import NORMAL, fragment_position, load_vector
from render3d.raster.depth.shadows.records import ShadowMap
from render3d.raster.depth.state import STRIDE, Job, Queue, Tile
from render3d.shading.vectors import Vector, added, dot, saturate, scaled, unit_vector

_UNKNOWN = 2.0  # as sunlight; what no map holds stays so, and is lit
_RADIUS = LANES / 2  # texels; a row of the filter is one load
_LIFT = 2.0  # texels along the normal, so that a surface never shades itself
_CONE = 0.25  # rise a texel from the filter's middle that is put down to the surface's own curve
_STEEPEST = 0.12  # the cosine below which a surface's slope, seen from the sun, is not believed
# Rows of Tile.extra, each of LANES values: the filter of each of eight fragments.
_LEFT, _NEARNESS, _SLOPE_X, _ROW_RISES, _ROW_WEIGHTS = (row * LANES for row in (0, 1, 2, 3, 3 + LANES))


def sample_shadows(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills a row of `tile.unshadowed` for each sun, from the finest of its maps that holds each fragment."""
    for sun in range(job.shadow_count):
        for at in range(0, queue.count, LANES):
            store(tile.unshadowed, sun * STRIDE + at, floats(_UNKNOWN))
    for index in range(len(job.shadows)):
        for at in range(0, queue.count, LANES):
            _look_up(job, tile, queue, job.shadows[index], at)
    for sun in range(job.shadow_count):
        for at in range(sun * STRIDE, sun * STRIDE + queue.count, LANES):
            store(tile.unshadowed, at, saturate(load(tile.unshadowed, at)))


def _look_up(job: Job, tile: Tile, queue: Queue, shadow: ShadowMap, at: int) -> None:
    wanted = load(tile.unshadowed, shadow.sun * STRIDE + at) == _UNKNOWN
    if not mask_bits(wanted):
        return
    normal = unit_vector(_turned(shadow, load_vector(tile.main, NORMAL + at)))
    x, y, height = added(_turned(shadow, fragment_position(job, tile, queue, at)), scaled(normal, _LIFT))
    x, y, height = x + shadow.transform[3], y + shadow.transform[7], height + shadow.transform[11]
    wanted &= (x > LANES) & (x < shadow.size - LANES) & (y > LANES) & (y < shadow.size - LANES)
    # A surface that faces away from the sun gets none of it anyway.
    lanes, sunlight = mask_bits(wanted & (normal[2] > 0)), floats(1)
    if lanes:
        _place_filters(tile, shadow, (np.where(wanted, x, 0), np.where(wanted, y, 0), height), normal)
        sunlight -= _blocked_share(tile, shadow, lanes)
    store_where(tile.unshadowed, shadow.sun * STRIDE + at, wanted, sunlight)


def _turned(shadow: ShadowMap, vector: Vector) -> Vector:
    matrix = shadow.transform
    return (
        dot(vector, (matrix[0], matrix[1], matrix[2])),
        dot(vector, (matrix[4], matrix[5], matrix[6])),
        dot(vector, (matrix[8], matrix[9], matrix[10])),
    )


def _place_filters(tile: Tile, shadow: ShadowMap, position: Vector, normal: Vector) -> None:
    """Each lies in its fragment's own plane, and rises a little from its middle."""
    (x, y, height), rows, step = position, tile.extra, shadow.nearness_step
    slope_x, slope_y, _ = scaled(normal, -step / np.maximum(normal[2], _STEEPEST))
    left, top = ints(x + (0.5 - _RADIUS)), ints(y + (0.5 - _RADIUS))
    store(tile.taps, 0, top * shadow.size + left)
    store(rows, _LEFT, floats(left) + 0.5 - x)
    store(rows, _NEARNESS, height * step + 2)
    store(rows, _SLOPE_X, slope_x)
    for row in range(LANES):
        down = floats(top + row) + 0.5 - y
        store(rows, _ROW_RISES + row * LANES, down * slope_y + np.abs(down) * (_CONE * step))
        store(rows, _ROW_WEIGHTS + row * LANES, _RADIUS - np.abs(down))


def _blocked_share(tile: Tile, shadow: ShadowMap, lanes: int) -> Lanes:
    for at in range(0, LANES * LANES, LANES):
        store(tile.square, at, floats(0))
    while lanes:
        store(tile.square, lowest_bit(lanes) * LANES, _blocked_columns(tile, shadow, lowest_bit(lanes)))
        lanes &= lanes - 1
    halves = per_pixel(tile.square, 0, operator.add), per_pixel(tile.square, 4 * LANES, operator.add)
    blocked = shuffle(*halves, (0, 2, 4, 6, 8, 10, 12, 14)) + shuffle(*halves, (1, 3, 5, 7, 9, 11, 13, 15))
    share: Lanes = blocked * (1 / _RADIUS**4)
    return share


def _blocked_columns(tile: Tile, shadow: ShadowMap, lane: int) -> Lanes:
    """The weight, in each column of one fragment's filter, of the texels that lie above it."""
    rows, total = tile.extra, floats(0)
    across = floats(LANE_NUMBERS) + rows[_LEFT + lane]
    middle = (
        across * rows[_SLOPE_X + lane]
        + np.abs(across) * (_CONE * shadow.nearness_step)
        + rows[_NEARNESS + lane]
    )
    for row in range(LANES):
        texels, at = load(shadow.nearness, tile.taps[lane] + row * shadow.size), row * LANES + lane
        total += np.where(texels > middle + rows[_ROW_RISES + at], floats(rows[_ROW_WEIGHTS + at]), 0)
    blocked: Lanes = total * (_RADIUS - np.abs(across))
    return blocked
