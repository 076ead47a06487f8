"""Collects fragments by material, so that shading runs in long, straight loops."""

from render3d.jit.lanes import (
    ALL,
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    call,
    floats,
    gather,
    ints,
    lowest_bit,
    mask_bits,
    permuted,
    set_lanes,
    store,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import QUEUE_LENGTH, QUEUES, TILE_WIDTH, TILE_WIDTH_BITS, Queue, Tile
from render3d.raster.depth.samples import looked_up


def reset_queues(tile: Tile) -> None:
    for index in range(QUEUES):
        tile.queues[index].count = 0


def flush_queues(job: Job, tile: Tile) -> None:
    for index in range(QUEUES):
        if tile.queues[index].count:
            call(job.stages.shade_queue, job, tile, tile.queues[index])


def _queue_for(job: Job, tile: Tile, material: int, whole: bool) -> Queue:
    """Spans of whole pixels queue apart from the rest, so that each fills the lanes with one surface."""
    queue = tile.queues[(2 * material + whole) & (QUEUES - 1)]
    if queue.count >= QUEUE_LENGTH or (queue.material != material and queue.count):
        call(job.stages.shade_queue, job, tile, queue)
    queue.material, queue.whole = material, whole
    return queue


def queue_fragments(
    job: Job, tile: Tile, count: int, surface: Lanes, pixel: Lanes, mask: Lanes, target: Lanes
) -> None:
    """Queue the fragments of the first `count` lanes. The other lanes must name a surface too."""
    pattern, traits = job.patterns[tile.pattern], gather(tile.surfaces.traits, surface)
    subset = mask & (0 - (traits & 1))  # the centroid of no samples is the pixel's centre
    x = floats(pixel & (TILE_WIDTH - 1)) + looked_up(pattern.centroid_x, subset)
    y = floats(pixel >> TILE_WIDTH_BITS) + looked_up(pattern.centroid_y, subset)
    materials, left = traits >> 1, ALL >> max(LANES - count, 0)
    while left:
        material = permuted(materials, ints(lowest_bit(left)))[0]
        queue, alike = _queue_for(job, tile, material, False), mask_bits(materials == material) & left
        if alike == ALL:  # the usual case, in which no store need wait for the picks
            _append(queue, (x, y), (surface, mask, target), ints(LANE_NUMBERS), LANES)
            return
        _append(queue, (x, y), (surface, mask, target), set_lanes(alike), bit_count(alike))
        left -= alike


def _append(
    queue: Queue, place: tuple[Lanes, Lanes], rest: tuple[Lanes, Lanes, Lanes], picks: Lanes, count: int
) -> None:
    at, (x, y), (surface, mask, target) = queue.count, place, rest
    store(queue.x, at, permuted(x, picks))
    store(queue.y, at, permuted(y, picks))
    store(queue.surface, at, permuted(surface, picks))
    store(queue.mask, at, permuted(mask, picks))
    store(queue.target, at, permuted(target, picks))
    queue.count = at + count


def queue_span(job: Job, tile: Tile, surface: int, pixel: int) -> None:
    """Eight pixels in a row that one opaque face wholly covers."""
    queue = _queue_for(job, tile, tile.surfaces.traits[surface] >> 1, True)
    at, pixels = queue.count, ints(LANE_NUMBERS) + pixel
    store(queue.x, at, floats(pixels & (TILE_WIDTH - 1)) + 0.5)
    store(queue.y, at, floats(pixels >> TILE_WIDTH_BITS) + 0.5)
    store(queue.surface, at, ints(surface))
    queue.target[at] = 4 * pixel
    queue.count = at + LANES
