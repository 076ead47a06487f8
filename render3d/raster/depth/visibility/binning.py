"""Binning: lists, for each tile, the primitives that may touch it."""

from typing import Any

import numpy as np

from render3d.jit.lanes import (
    ALL,
    LANE_NUMBERS,
    LANES,
    Lanes,
    bit_count,
    doubles,
    ints,
    load,
    lowest_bit,
    mask_bits,
    permuted,
    set_lanes,
    store,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    BACK_FACES,
    BATCH,
    BINS_A_TILE,
    FRONT_FACES,
    SUBPIXELS,
    TILE_HEIGHT,
    TILE_HEIGHT_BITS,
    TILE_WIDTH,
    TILE_WIDTH_BITS,
    TRANSLUCENT,
    Tile,
    Waiting,
)
from render3d.raster.depth.visibility.setup import (
    Corners,
    at_corners,
    corners_of,
    doubled_area,
    pixel_range,
    snapped_corners,
)

_CULLED = -1


def row_limits(job: Job) -> tuple[int, int]:
    return job.first_row * TILE_HEIGHT, min(job.end_row * TILE_HEIGHT, job.height)


def bin_of(job: Job, column: Any, row: Any, kind: Any) -> Any:
    """The number of a tile's bin of one kind; for one tile, or for lanes of them."""
    return ((row - job.first_row) * job.columns + column) * BINS_A_TILE + kind


def add_bin_entry(job: Job, count: int, bin_index: int, item: int, run: int) -> int:
    at = min(count, len(job.unsorted_bins) - LANES)
    job.unsorted_bins[at], job.unsorted_items[at], job.unsorted_runs[at] = bin_index, item, run
    return count + 1


def add_bin_entries(job: Job, count: int, lanes: int, bins: Lanes, items: Lanes, runs: Lanes) -> int:
    at, picks = min(count, len(job.unsorted_bins) - LANES), set_lanes(lanes)
    store(job.unsorted_bins, at, permuted(bins, picks))
    store(job.unsorted_items, at, permuted(items, picks))
    store(job.unsorted_runs, at, permuted(runs, picks))
    return count + bit_count(lanes)


def bin_faces(job: Job, tile: Tile) -> None:
    """Bin all faces. Short runs share a batch, so that its lanes are full. `tile` is only scratch memory."""
    waiting, count = tile.waiting, 0
    for index in range(len(job.runs)):
        run = job.runs[index]
        front, back = (TRANSLUCENT, TRANSLUCENT) if run.translucent else (FRONT_FACES, BACK_FACES)
        for first in range(0, run.count, LANES):
            store(waiting.face, count, ints(LANE_NUMBERS) + (run.first + first))
            store(waiting.run, count, ints(index))
            store(waiting.front_kind, count, ints(front))
            store(waiting.back_kind, count, ints(back if run.double_sided else _CULLED))
            count += min(LANES, run.count - first)
            if count >= BATCH - LANES:
                _bin_waiting(job, waiting, count)
                count = 0
    _bin_waiting(job, waiting, count)


def _bin_waiting(job: Job, waiting: Waiting, end: int) -> None:
    """Drops culled back faces, and faces too small to hold a sample."""
    count, margin, (first_y, end_y) = job.entry_count, job.sample_margin, row_limits(job)
    for at in range(0, end, LANES):
        present = ints(LANE_NUMBERS) < end - at
        corners = corners_of(job, np.where(present, load(waiting.face, at), waiting.face[0]))
        xs, ys = snapped_corners(at_corners(job.x, corners)), snapped_corners(at_corners(job.y, corners))
        area = doubled_area(xs, ys)
        kinds = np.where(area < 0, load(waiting.front_kind, at), load(waiting.back_kind, at))
        left, right = pixel_range(xs, margin, 0, job.width)
        top, bottom = pixel_range(ys, margin, first_y, end_y)
        kept = mask_bits(present & (left < right) & (top < bottom) & (area != 0) & (kinds != _CULLED))
        left, right = left >> TILE_WIDTH_BITS, (right - 1) >> TILE_WIDTH_BITS
        top, bottom = top >> TILE_HEIGHT_BITS, (bottom - 1) >> TILE_HEIGHT_BITS
        faces, runs, bins = load(waiting.face, at), load(waiting.run, at), bin_of(job, left, top, kinds)
        # The faces before each one that spans several tiles go in together, which keeps all in their order.
        spanning = kept & mask_bits((left != right) | (top != bottom))
        while spanning:
            lane = lowest_bit(spanning)
            count = add_bin_entries(job, count, kept & ((1 << lane) - 1), bins, faces, runs)
            edges = _edges(xs, ys, area, lane)
            for row in range(top[lane], bottom[lane] + 1):
                for column in range(left[lane], right[lane] + 1):
                    if _touches_tile(edges, column, row):
                        bin_index = bin_of(job, column, row, kinds[lane])
                        count = add_bin_entry(job, count, bin_index, faces[lane], runs[lane])
            kept, spanning = kept & (-2 << lane), spanning & (spanning - 1)
        count = add_bin_entries(job, count, kept, bins, faces, runs)
    job.entry_count = count


def _edges(xs: Corners, ys: Corners, area: Lanes, lane: int) -> tuple[Lanes, Lanes, Lanes]:
    """One face's edge functions a x + b y + c, an edge a lane."""
    x0, x1, x2, y0, y1, y2 = xs[0][lane], xs[1][lane], xs[2][lane], ys[0][lane], ys[1][lane], ys[2][lane]
    x, y = doubles((x0, x1, x2, 0, 0, 0, 0, 0)), doubles((y0, y1, y2, 0, 0, 0, 0, 0))
    sign = 1.0 if area[lane] > 0 else -1.0
    a = (y - doubles((y1, y2, y0, 0, 0, 0, 0, 0))) * sign
    b = (doubles((x1, x2, x0, 0, 0, 0, 0, 0)) - x) * sign
    return a, b, 0 - a * x - b * y


def _touches_tile(edges: tuple[Lanes, Lanes, Lanes], column: int, row: int) -> bool:
    a, b, c = edges
    best = (a * column + np.maximum(a, 0)) * TILE_WIDTH + (b * row + np.maximum(b, 0)) * TILE_HEIGHT
    return mask_bits(best * SUBPIXELS + c < 0) == 0


def sort_bins(job: Job) -> None:
    """A counting sort, which keeps each bin in the order in which it was filled."""
    starts, bins, count = job.bin_starts, job.unsorted_bins, job.entry_count
    for index in range(len(starts)):
        starts[index] = 0
    for first in range(0, count, LANES):
        if _share_a_bin(bins, first, count):
            starts[bins[first]] += LANES
        else:
            for index in range(first, min(first + LANES, count)):
                starts[bins[index]] += 1
    for index in range(1, len(starts)):
        starts[index] += starts[index - 1]
    for first in range(count - 1 & -LANES, -1, -LANES):
        if _share_a_bin(bins, first, count):
            entry = starts[bins[first]] = starts[bins[first]] - LANES
            store(job.items, entry, load(job.unsorted_items, first))
            store(job.item_runs, entry, load(job.unsorted_runs, first))
        else:
            for index in range(min(first + LANES, count) - 1, first - 1, -1):
                entry = starts[bins[index]] = starts[bins[index]] - 1
                job.items[entry], job.item_runs[entry] = job.unsorted_items[index], job.unsorted_runs[index]


def _share_a_bin(bins: Lanes, first: int, count: int) -> bool:
    """Eight entries of a fine mesh mostly do. One by one, each would wait for the last one's count."""
    return first + LANES <= count and mask_bits(load(bins, first) == bins[first]) == ALL
