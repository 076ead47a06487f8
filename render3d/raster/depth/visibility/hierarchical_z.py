"""Hierarchical Z: skips faces that are wholly hidden, by the farthest depth in each block of pixels."""

import numpy as np

from render3d.jit.lanes import (
    LANES,
    float_bits,
    floats,
    load,
    mask_bits,
    store,
)
from render3d.raster.depth.records.tile import (
    BLOCK_BITS,
    BLOCKS_A_ROW,
    DEPTH_TIE,
    ROW_SAMPLES,
    TILE_HEIGHT,
    Tile,
)
from render3d.raster.depth.samples import across_lanes

_BLOCK = 1 << BLOCK_BITS


def measure_blocks(tile: Tile) -> None:
    for row in range(TILE_HEIGHT // _BLOCK):
        for first in range(0, BLOCKS_A_ROW, LANES):
            for block in range(LANES):
                at = row * _BLOCK * ROW_SAMPLES + (first + block) * _BLOCK * 4
                farthest = load(tile.depth, at)
                for y in range(_BLOCK):
                    for cell in range(0, _BLOCK * 4, LANES):
                        farthest = np.minimum(farthest, load(tile.depth, at + y * ROW_SAMPLES + cell))
                farthest = across_lanes(farthest, np.minimum)
                store(tile.block_depth, row * BLOCKS_A_ROW + first + block, farthest)
    tile.blocks_measured, tile.cells_walked = True, 0


def is_hidden(tile: Tile, face: int) -> bool:
    if not tile.blocks_measured:
        return False
    batch = tile.batch
    left, top = batch.left[face], batch.top[face]
    first, last = left >> BLOCK_BITS, (left + batch.width[face] - 1) >> BLOCK_BITS
    nearest, open_blocks = float_bits(floats(batch.nearest[face])) + DEPTH_TIE, 0
    for row in range(top >> BLOCK_BITS, ((top + batch.height[face] - 1) >> BLOCK_BITS) + 1):
        for start in range(0, BLOCKS_A_ROW, LANES):
            open_blocks |= mask_bits(load(tile.block_depth, row * BLOCKS_A_ROW + start) <= nearest) << start
    return (open_blocks & ((2 << last) - 1)) >> first == 0
