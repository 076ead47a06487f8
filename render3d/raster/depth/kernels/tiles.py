"""Draws tile after tile: find what is visible, shade it, blend what is translucent, resolve."""

import numpy as np

from render3d.raster.depth.kernels.coverage import bin_range
from render3d.raster.depth.kernels.queues import (
    flush_queues,
    queue_fragment,
    queue_whole_pixels,
    reset_queues,
    surface_for,
)
from render3d.raster.depth.kernels.resolve import background_at, put_whole_pixels, resolve, write_background
from render3d.raster.depth.kernels.samples import store_at_samples
from render3d.raster.depth.lanes import (
    ALL,
    LANES,
    Lanes,
    call,
    floats,
    ints,
    load,
    lowest_bit,
    mask_bits,
    shuffle,
    store,
)
from render3d.raster.depth.state import (
    BINS_A_TILE,
    CLEAR,
    DISCS,
    STROKES,
    TILE_HEIGHT,
    TILE_WIDTH,
    TRANSLUCENT,
    Job,
    Tile,
)

_SAMPLE_BITS = (1, 2, 4, 8, 1, 2, 4, 8)


def draw_tiles(job: Job, tile: Tile) -> None:
    while enter_next_tile(job, tile):
        if job.bin_starts[tile.first_bin] == job.bin_starts[tile.first_bin + BINS_A_TILE]:
            write_background(job, tile)
        else:
            for pattern in range(len(job.patterns)):
                tile.pattern = pattern
                if not _draw_tile(job, tile):
                    return
        job.next_tile += 1


def enter_next_tile(job: Job, tile: Tile) -> bool:
    row, column = divmod(job.next_tile, job.columns)
    tile.left, tile.top = column * TILE_WIDTH, (job.first_row + row) * TILE_HEIGHT
    tile.width, tile.height = min(TILE_WIDTH, job.width - tile.left), min(TILE_HEIGHT, job.height - tile.top)
    tile.first_bin, tile.pattern, tile.layered, tile.layer_count = job.next_tile * BINS_A_TILE, 0, False, 0
    reset_queues(tile)
    return job.first_row + row < job.end_row


def has_any(job: Job, tile: Tile, kind: int) -> bool:
    first, end = bin_range(job, tile, kind)
    return end > first


def begin_layers(tile: Tile) -> None:
    tile.layered, tile.layer_count = True, 0
    for at in range(0, len(tile.top_layer), LANES):
        store(tile.top_layer, at, ints(-1))


def _draw_tile(job: Job, tile: Tile) -> bool:
    """False if it ran out of layers."""
    veiled = job.bin_starts[tile.first_bin + TRANSLUCENT] < job.bin_starts[tile.first_bin + BINS_A_TILE]
    tile.layered, tile.plain = False, not (veiled or job.straighten or len(job.patterns) > 1)
    call(job.stages.cover_opaque, job, tile)
    _shade_opaque(job, tile)
    if veiled:
        begin_layers(tile)
        for at in range(0, len(tile.veil), LANES):
            store(tile.veil, at, floats(at >= CLEAR))
        for kind, stage in (
            (TRANSLUCENT, job.stages.cover_translucent),
            (STROKES, job.stages.cover_strokes),
            (DISCS, job.stages.cover_discs),
        ):
            if has_any(job, tile, kind):
                call(stage, job, tile)
            if tile.layer_count > len(job.layers):
                return False
        if tile.layer_count:
            call(job.stages.blend_layers, job, tile)
    resolve(job, tile, veiled)
    return True


def _shade_opaque(job: Job, tile: Tile) -> None:
    """Shade each face once for each pixel in which it owns a sample, and list what is left to resolve."""
    unresolved = 0
    for y in range(tile.height):
        for x in range(0, tile.width, LANES):
            pixel = y * TILE_WIDTH + x
            owner = tile.owner[4 * pixel]
            same = load(tile.owner, 4 * pixel) == owner
            for cell in range(LANES, 4 * LANES, LANES):
                same &= load(tile.owner, 4 * pixel + cell) == owner
            uniform = mask_bits(same) == ALL
            if not (uniform and tile.plain):
                tile.unresolved[unresolved] = pixel
                unresolved += 1
            if not uniform:
                store_at_samples(tile.packed, 4 * pixel, background_at(job, tile, pixel))
                _queue_mixed_pixels(job, tile, pixel)
            elif owner >= 0:
                queue_whole_pixels(job, tile, surface_for(job, tile, owner), pixel)
            else:
                put_whole_pixels(job, tile, pixel, background_at(job, tile, pixel))
    tile.unresolved_count = unresolved
    flush_queues(job, tile)


def _queue_mixed_pixels(job: Job, tile: Tile, first_pixel: int) -> None:
    """Find the fragments of eight pixels without a branch, then visit just those."""
    leaders = 0
    for cell in range(0, 4 * LANES, LANES):
        owners = load(tile.owner, 4 * first_pixel + cell)
        masks = _samples_with_same_owner(owners)
        store(tile.masks, cell, masks)
        leaders |= mask_bits((owners >= 0) & ((masks & (ints(_SAMPLE_BITS) - 1)) == 0)) << cell
    while leaders:
        sample = lowest_bit(leaders)
        pixel = first_pixel + (sample >> 2)
        surface = surface_for(job, tile, tile.owner[4 * first_pixel + sample])
        queue_fragment(job, tile, surface, pixel, tile.masks[sample])
        leaders &= leaders - 1


def _samples_with_same_owner(owners: Lanes) -> Lanes:
    masks = bits = ints(_SAMPLE_BITS)
    others = owners
    for _ in range(3):
        others = shuffle(others, others, (1, 2, 3, 0, 5, 6, 7, 4))
        bits = shuffle(bits, bits, (1, 2, 3, 0, 5, 6, 7, 4))
        masks = masks | np.where(others == owners, bits, 0)
    return masks
