"""Merges the fragments of a pixel that would be lit alike, as most are on a finely divided surface."""

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    floats,
    ints,
    load,
    mask_bits,
    permuted,
    set_lanes,
    store,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import COLOR, NEARNESS, NORMAL, load_vector
from render3d.shading.vectors import Vector, added, dot, scaled, splat, subtracted

_SAMPLES = STRIDE  # the row of Tile.taps with each fragment's number of samples
_TURN = 0.02  # radians between two normals
_TINT = 0.002  # between two linear colours
_DEPTH = 2  # in pixels' widths


def merge_fragments(job: Job, tile: Tile, queue: Queue) -> None:
    """Of an opaque material without maps, once they are interpolated. Those of one pixel are adjacent."""
    repeats, kept = tile.taps, 0
    repeats[0] = 0
    for at in range(1, queue.count, LANES):
        queued = ints(LANE_NUMBERS) + at < queue.count
        store(repeats, at, np.where(queued & _is_like_previous(job, tile, queue, at), -1, 0))
    store(repeats, queue.count, ints(0))
    for at in range(0, queue.count, LANES):
        store(tile.taps, _SAMPLES + at, _sample_count(load(queue.mask, at)))
    for at in range(0, queue.count, LANES):
        mask, (x, y, nearness) = _joined(tile, queue, at)
        store(tile.main, NEARNESS + at, nearness)
        firsts = mask_bits((load(repeats, at) == 0) & (ints(LANE_NUMBERS) + at < queue.count))
        picks = set_lanes(firsts)
        store(queue.mask, kept, permuted(mask, picks))
        store(queue.x, kept, permuted(x, picks))
        store(queue.y, kept, permuted(y, picks))
        store(queue.surface, kept, permuted(load(queue.surface, at), picks))
        store(queue.target, kept, permuted(load(queue.target, at), picks))
        for row in range(0, LANES * STRIDE, STRIDE):
            store(tile.main, row + kept, permuted(load(tile.main, row + at), picks))
        kept += bit_count(firsts)
    queue.count = kept
    for row in range(0, LANES * STRIDE, STRIDE):
        store(tile.main, row + kept, floats(tile.main[row + kept - 1]))


def _joined(tile: Tile, queue: Queue, at: int) -> tuple[Lanes, Vector]:
    """The samples of eight fragments and of those that repeat them, and the mean place of those samples."""
    mask, own, follows = load(queue.mask, at), _place(tile, queue, at), ints(-1)
    shift, count = splat(floats(0)), load(tile.taps, _SAMPLES + at)
    for later in range(at + 1, at + 4):
        follows &= load(tile.taps, later)
        if later > at + 1 and not mask_bits(follows != 0):
            break
        more = load(tile.taps, _SAMPLES + later) & follows
        step = scaled(subtracted(_place(tile, queue, later), own), floats(more))
        shift = added(shift, (_only(follows, step[0]), _only(follows, step[1]), _only(follows, step[2])))
        mask, count = mask | load(queue.mask, later) & follows, count + more
    return mask, added(own, scaled(shift, 1 / np.maximum(floats(count), 1)))


def _only(follows: Lanes, values: Lanes) -> Lanes:
    """Past the queue's end they may be NaN, which a weight of 0 would keep."""
    return np.where(follows != 0, values, 0)


def _place(tile: Tile, queue: Queue, at: int) -> Vector:
    return load(queue.x, at), load(queue.y, at), load(tile.main, NEARNESS + at)


def _sample_count(mask: Lanes) -> Lanes:
    return mask - (mask >> 1) - (mask >> 2) - (mask >> 3)


def _is_like_previous(job: Job, tile: Tile, queue: Queue, at: int) -> Lanes:
    lens, rows = job.lens[0], tile.main
    turn = subtracted(load_vector(rows, NORMAL + at), load_vector(rows, NORMAL + at - 1))
    tint = subtracted(load_vector(rows, COLOR + at), load_vector(rows, COLOR + at - 1))
    nearness = load(rows, NEARNESS + at)
    tolerance = (nearness if lens.perspective else floats(1)) * (_DEPTH * lens.pixel_size)
    alike: Lanes = (
        (load(queue.target, at) == load(queue.target, at - 1))
        & (dot(turn, turn) < _TURN * _TURN)
        & (dot(tint, tint) < _TINT * _TINT)
        & (np.abs(nearness - load(rows, NEARNESS + at - 1)) < tolerance)
    )
    return alike
