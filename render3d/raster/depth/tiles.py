"""The tile loop of a sort-middle rasterizer with deferred shading.

Primitives are already binned by tile and kind. A tile's samples fit the CPU's cache. There are four steps:

1. visibility/ writes the nearest opaque face at each sample into a visibility buffer. Nothing is shaded yet.
2. shade/ lists each visible face once a pixel, and shades those fragments in queues of one material.
3. composite/ gathers what is translucent into an A-buffer, and blends it in depth order at each sample.
4. resolve.py averages the samples into pixels.

Sixteen samples are four patterns of four, and each pattern goes through the steps. If the A-buffer overflows,
the loop stops at that tile, and its caller resumes it with a larger one.
"""

from render3d.jit.lanes import LANES, call, floats, ints, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    BINS_A_TILE,
    CLEAR,
    DISCS,
    STROKES,
    TILE_HEIGHT,
    TILE_WIDTH,
    TRANSLUCENT,
    Tile,
)
from render3d.raster.depth.resolve import resolve, write_background
from render3d.raster.depth.shade.fragments import shade_opaque
from render3d.raster.depth.shade.queues import reset_queues
from render3d.raster.depth.visibility.coverage import bin_range


def draw_tiles(job: Job, tile: Tile) -> None:
    while enter_next_tile(job, tile):
        if tile.left == 0 and not job.only_new_glass:
            write_background(job, tile)
        if _has_work(job, tile):
            for pattern in range(len(job.patterns)):
                tile.pattern = pattern
                if not _draw_tile(job, tile):
                    return
        job.next_tile += 1


def _has_work(job: Job, tile: Tile) -> bool:
    first, new_glass = job.bin_starts[tile.first_bin], False
    if job.only_new_glass or job.has_later_glass:
        for entry in range(first, job.bin_starts[tile.first_bin + STROKES]):
            run = job.runs[job.item_runs[entry]]
            new_glass |= run.new_glass != 0
            tile.peeled |= run.later_glass
    return new_glass if job.only_new_glass else first < job.bin_starts[tile.first_bin + BINS_A_TILE]


def enter_next_tile(job: Job, tile: Tile) -> bool:
    row, column = divmod(job.next_tile, job.columns)
    tile.left, tile.top = column * TILE_WIDTH, (job.first_row + row) * TILE_HEIGHT
    tile.width, tile.height = min(TILE_WIDTH, job.width - tile.left), min(TILE_HEIGHT, job.height - tile.top)
    tile.first_bin, tile.pattern, tile.layered, tile.layer_count = job.next_tile * BINS_A_TILE, 0, False, 0
    tile.peeled = False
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
    translucent = job.bin_starts[tile.first_bin + TRANSLUCENT] < job.bin_starts[tile.first_bin + BINS_A_TILE]
    tile.layered, tile.plain = False, not (translucent or job.straighten or len(job.patterns) > 1)
    tile.has_grid = False
    tile.only_discs = job.bin_starts[tile.first_bin] == job.bin_starts[tile.first_bin + DISCS]
    tile.only_discs &= not job.has_planes
    if len(job.overexposure_plane):
        for at in range(0, len(tile.overexposure), LANES):
            store(tile.overexposure, at, floats(0))
    if not tile.only_discs:
        call(job.stages.cover_behind_glass if tile.peeled else job.stages.cover_opaque, job, tile)
        shade_opaque(job, tile)
    if translucent:
        begin_layers(tile)
        for at in range(0, CLEAR, LANES):
            store(tile.front_layer, at, floats(0))
        for at in range(CLEAR, len(tile.front_layer), LANES):
            store(tile.front_layer, at, floats(1))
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
    if job.has_planes:
        call(job.stages.write_planes, job, tile)
    resolve(job, tile, translucent)
    return True
