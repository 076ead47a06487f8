"""Sun shadows: drawing a shadow map, and finding how much of the sun each fragment sees."""

import operator

import numpy as np

from render3d.pipeline.lighting import Vector, added, dot, saturate, scaled, unit_vector
from render3d.raster.depth.kernels.rows import NORMAL, fragment_position, load_vector, store_vector
from render3d.raster.depth.kernels.samples import lanes_of_mask, per_pixel
from render3d.raster.depth.kernels.tiles import begin_layers, enter_next_tile, has_any
from render3d.raster.depth.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    call,
    floats,
    load,
    mask_bits,
    shuffle,
    store,
    store_where,
)
from render3d.raster.depth.state import (
    ROW_SAMPLES,
    STRIDE,
    TILE_SAMPLES,
    TRANSLUCENT,
    Job,
    Queue,
    ShadowMap,
    Tile,
)

_UNKNOWN = 2.0  # as sunlight; what no map holds stays so, and is lit
_RADIUS = LANES / 2  # texels; a row of the filter is one load
_LIFT = 2.0  # texels along the normal, so that a surface never shades itself
_CONE = 0.25  # rise a texel from the filter's middle that is put down to the surface's own curve
_STEEPEST = 0.12  # the cosine below which a surface's slope, seen from the sun, is not believed
# Opacity above which a layer blocks a texel of a cell. The filter averages the pattern to a part shadow.
_DITHER = (1 / 16, 9 / 16, 13 / 16, 5 / 16, 3 / 16, 11 / 16, 15 / 16, 7 / 16)


def draw_shadow_tiles(job: Job, tile: Tile) -> None:
    """Like `draw_tiles`, but `job.pixels` gets the nearness at each sample."""
    while enter_next_tile(job, tile):
        call(job.stages.cover_opaque, job, tile)
        if has_any(job, tile, TRANSLUCENT):
            begin_layers(tile)
            call(job.stages.cover_translucent, job, tile)
            if tile.layer_count > len(job.layers):
                return
            _harden_layers(job, tile)
        for y in range(tile.height):
            for x in range(0, 2 * tile.width, LANES):
                sample = y * ROW_SAMPLES + 2 * x
                left, right = load(tile.depth, sample), load(tile.depth, sample + LANES)
                at = 4 * (tile.top + y) * job.width + 2 * tile.left + x
                store(job.pixels, at, shuffle(left, right, (0, 1, 4, 5, 8, 9, 12, 13)))
                store(job.pixels, at + 2 * job.width, shuffle(left, right, (2, 3, 6, 7, 10, 11, 14, 15)))
        job.next_tile += 1


def _harden_layers(job: Job, tile: Tile) -> None:
    for cell in range(0, TILE_SAMPLES, LANES):
        index, nearest = tile.top_layer[cell // LANES], load(tile.depth, cell)
        while index >= 0:
            layer = job.layers[index]
            both = load(layer.color, 0)
            blocks = lanes_of_mask(layer.mask) & (
                shuffle(both, both, (3, 3, 3, 3, 7, 7, 7, 7)) > floats(_DITHER)
            )
            nearest = np.where(blocks, np.maximum(nearest, load(layer.depth, 0)), nearest)
            index = layer.below
        store(tile.depth, cell, nearest)


def find_sunlight(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills a row of `tile.sunlit` for each sun, from the finest of its maps that holds each fragment."""
    for sun in range(job.sun_count):
        for at in range(0, queue.count, LANES):
            store(tile.sunlit, sun * STRIDE + at, floats(_UNKNOWN))
    for index in range(len(job.shadows)):
        for at in range(0, queue.count, LANES):
            _look_up(job, tile, queue, job.shadows[index], at)
    for sun in range(job.sun_count):
        for at in range(sun * STRIDE, sun * STRIDE + queue.count, LANES):
            store(tile.sunlit, at, saturate(load(tile.sunlit, at)))


def _look_up(job: Job, tile: Tile, queue: Queue, shadow: ShadowMap, at: int) -> None:
    normal = unit_vector(_turned(shadow, load_vector(tile.main, NORMAL + at)))
    x, y, height = added(_turned(shadow, fragment_position(job, tile, queue, at)), scaled(normal, _LIFT))
    x, y, height = x + shadow.transform[3], y + shadow.transform[7], height + shadow.transform[11]
    wanted = (x > LANES) & (x < shadow.size - LANES) & (y > LANES) & (y < shadow.size - LANES)
    wanted &= load(tile.sunlit, shadow.sun * STRIDE + at) == _UNKNOWN
    # A surface that faces away from the sun gets none of it anyway.
    lanes = mask_bits(wanted & (normal[2] > 0))
    if not lanes:
        store_where(tile.sunlit, shadow.sun * STRIDE + at, wanted, floats(1))
        return
    store_vector(tile.extra, 0, (x, y, height))
    store_vector(tile.extra, 3 * STRIDE, scaled(normal, -1 / np.maximum(normal[2], _STEEPEST)))
    for lane in range(LANES):
        store(
            tile.square, lane * LANES, _blocked(shadow, tile.extra, lane) if lanes >> lane & 1 else floats(0)
        )
    halves = per_pixel(tile.square, 0, operator.add), per_pixel(tile.square, 4 * LANES, operator.add)
    blocked = shuffle(*halves, (0, 2, 4, 6, 8, 10, 12, 14)) + shuffle(*halves, (1, 3, 5, 7, 9, 11, 13, 15))
    store_where(tile.sunlit, shadow.sun * STRIDE + at, wanted, 1 - blocked * (1 / _RADIUS**4))


def _turned(shadow: ShadowMap, vector: Vector) -> Vector:
    matrix = shadow.transform
    return (
        dot(vector, (matrix[0], matrix[1], matrix[2])),
        dot(vector, (matrix[4], matrix[5], matrix[6])),
        dot(vector, (matrix[8], matrix[9], matrix[10])),
    )


def _blocked(shadow: ShadowMap, rows: Lanes, at: int) -> Lanes:
    """The weight, in each column of a tent filter, of the texels that lie above the fragment's own plane."""
    x, y, size = rows[at], rows[STRIDE + at], shadow.size
    total = floats(0)
    left, top = int(x + (0.5 - _RADIUS)), int(y + (0.5 - _RADIUS))
    across, down = floats(LANE_NUMBERS) + (left + 0.5 - x), floats(top + 0.5 - y)
    heights = across * rows[3 * STRIDE + at] + np.abs(across) * _CONE + rows[2 * STRIDE + at]
    for row in range(LANES):
        own = (heights + down * rows[4 * STRIDE + at] + np.abs(down) * _CONE) * shadow.nearness_step + 2
        # An empty texel holds 0, and all that was drawn lies between 1 and 2.
        total += np.where(
            load(shadow.nearness, (top + row) * size + left) > np.maximum(own, 0.5), _RADIUS - np.abs(down), 0
        )
        down += 1
    blocked: Lanes = total * (_RADIUS - np.abs(across))
    return blocked
