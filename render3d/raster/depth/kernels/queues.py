"""Collects fragments by material, so that shading runs in long, straight loops."""

import numpy as np

from render3d.raster.depth.lanes import LANE_NUMBERS, LANES, call, floats, ints, store
from render3d.raster.depth.state import (
    QUEUE_LENGTH,
    QUEUES,
    SURFACES,
    TILE_WIDTH,
    TILE_WIDTH_BITS,
    Job,
    Queue,
    Tile,
)


def reset_queues(tile: Tile) -> None:
    tile.surface_count = 0
    for index in range(QUEUES):
        tile.queues[index].count = 0


def flush_queues(job: Job, tile: Tile) -> None:
    for index in range(QUEUES):
        if tile.queues[index].count:
            call(job.stages.shade_queue, job, tile, tile.queues[index])
    tile.surface_count = 0


def surface_for(job: Job, tile: Tile, entry: int) -> int:
    """A face is set up only once it turns out to be visible."""
    slot = entry & (2 * SURFACES - 1)
    index: int = tile.surface_of[slot] & (SURFACES - 1)
    if index < tile.surface_count and tile.surfaces[index].entry == entry:
        return index
    if tile.surface_count == SURFACES:
        flush_queues(job, tile)
    index = tile.surface_count
    tile.surface_count += 1
    tile.surface_of[slot], tile.surfaces[index].entry = index, entry
    call(job.stages.set_up_surface, job, tile, tile.surfaces[index])
    return index


def _queue_for(job: Job, tile: Tile, surface: int, whole: bool) -> Queue:
    """Rows of whole pixels queue apart from the rest, so that each fills the lanes with one surface."""
    material = tile.surfaces[surface].material
    queue = tile.queues[(2 * material + whole) & (QUEUES - 1)]
    if queue.count >= QUEUE_LENGTH or (queue.material != material and queue.count):
        call(job.stages.shade_queue, job, tile, queue)
    queue.material, queue.whole = material, whole
    return queue


def queue_fragment(job: Job, tile: Tile, surface: int, pixel: int, mask: int) -> None:
    _append(job, tile, _queue_for(job, tile, surface, False), surface, pixel, mask, 4 * pixel)


def queue_cell(job: Job, tile: Tile, surface: int, cell: int, mask: int, layer: int) -> None:
    """A layer's two fragments, also if one of them is empty."""
    queue = _queue_for(job, tile, surface, False)
    _append(job, tile, queue, surface, cell >> 2, mask & 15, layer)
    _append(job, tile, queue, surface, (cell >> 2) + 1, mask >> 4, layer)


def _append(job: Job, tile: Tile, queue: Queue, surface: int, pixel: int, mask: int, target: int) -> None:
    at, pattern = queue.count, job.patterns[tile.pattern]
    where = mask * tile.surfaces[surface].small  # the centroid of no samples is the pixel's centre
    queue.x[at] = np.float32(pixel & (TILE_WIDTH - 1)) + pattern.centroid_x[where]
    queue.y[at] = np.float32(pixel >> TILE_WIDTH_BITS) + pattern.centroid_y[where]
    queue.surface[at], queue.mask[at], queue.target[at] = surface, mask, target
    queue.count = at + 1


def queue_whole_pixels(job: Job, tile: Tile, surface: int, pixel: int) -> None:
    """Eight opaque fragments in a row."""
    queue = _queue_for(job, tile, surface, True)
    at = queue.count
    store(queue.x, at, floats(ints(LANE_NUMBERS) + (pixel & (TILE_WIDTH - 1))) + 0.5)
    store(queue.y, at, floats(ints(pixel >> TILE_WIDTH_BITS)) + 0.5)
    store(queue.surface, at, ints(surface))
    queue.target[at] = 4 * pixel
    queue.count = at + LANES
