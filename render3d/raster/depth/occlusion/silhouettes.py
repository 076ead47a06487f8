"""Builds the maps that a floor reads: how much of each texel the things above it cover, from each direction.

A texel of a height map is all or nothing, so a shadow read from one shimmers as its object moves. A floor
needs no heights, which leaves room for a bit for each of 4 x 4 cells of a texel. Each point sets one, a
morphological closing fills the gaps between them, and the bits are counted.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import dot
from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, ints, load, store
from render3d.jit.loader import run
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Floats
from render3d.raster.depth.occlusion.height_maps import CHUNK, HeightMaps, clamped, in_map
from render3d.raster.depth.records.occlusion import CELLS, HeightMap
from render3d.workers import in_parallel

_WORD = 32 // CELLS  # texels
# In voxels: points fade in between these heights, or the foot of a wall would shade the floor from all sides.
_LOW, _HIGH = 0.1, 0.6


class Silhouettes(NamedTuple):
    maps: NDArray[Any]  # of HeightMap, in which every height is 0
    coverage: NDArray[np.uint8]  # each texel's covered cells


class SilhouetteJob(Record):
    points: Lanes = pointer(np.float32)  # rows of x, y, z and solidity
    maps: Sequence[HeightMap] = pointer(HeightMap)
    coverage: Lanes = pointer(np.uint8)
    # Two bitmaps, each with room for the largest map and for `border` words before and after it.
    cells: Lanes = pointer(np.int32)
    spare: Lanes = pointer(np.int32)
    border: int
    pending: Lanes = inline(np.int32, CHUNK)


def build_silhouettes(height_maps: HeightMaps, floor: Floats, threads: int) -> Silhouettes:
    """`floor` is a plane (4,) in voxels."""
    points, maps = height_maps.points.copy(), height_maps.maps.copy()
    heights = dot(points[:3].T, floor[:3]) + floor[3]
    points[3] *= np.clip((heights - _LOW) / (_HIGH - _LOW), 0, 1)
    upward = dot(maps["transform"][:, 8:11], floor[:3]) > 0
    maps["transform"][:, 8:] = 0
    maps["width"] += -maps["width"] % _WORD
    sizes = maps["width"] * maps["height"] * upward
    maps["start"] = np.cumsum(sizes) - sizes
    coverage = np.empty(int(sizes.sum()), np.uint8)
    border = 2 * int(maps["width"].max()) // _WORD + LANES

    def draw(some: NDArray[Any]) -> None:
        cells, spare = np.zeros((2, CELLS * int(sizes.max()) // _WORD + 2 * border), np.int32)
        arrays = {"points": points, "maps": some, "coverage": coverage, "cells": cells, "spare": spare}
        run(draw_silhouettes, SilhouetteJob.row(arrays | {"border": border}))

    in_parallel(draw, np.array_split(maps[upward], threads))
    return Silhouettes(maps, coverage)


def draw_silhouettes(job: SilhouetteJob) -> None:
    for index in range(len(job.maps)):
        each = job.maps[index]
        words = each.width // _WORD
        end = job.border + CELLS * each.height * words
        for at in range(0, end + job.border - LANES, LANES):
            store(job.cells, at, ints(0))
            store(job.spare, at, ints(0))
        _set_cells(job, each)
        _close_gaps(job.cells, job.spare, job.border, end, words)
        _count_cells(job, each, words)


def _set_cells(job: SilhouetteJob, each: HeightMap) -> None:
    points, cells, count = job.points, job.cells, len(job.points) // 4
    width, height, border = CELLS * each.width, CELLS * each.height, job.border
    for first in range(0, count, CHUNK):
        for lane in range(0, CHUNK, LANES):
            at = first + lane
            x, y, _ = in_map(each, (load(points, at), load(points, count + at), load(points, 2 * count + at)))
            column = ints(clamped(x * CELLS, 2 * CELLS, width - 2 * CELLS))
            cell = ints(clamped(y * CELLS, 2 * CELLS, height - 2 * CELLS)) * width + column + 32 * border
            # What is left out goes to the first word, which nothing reads.
            store(job.pending, lane, np.where(load(points, 3 * count + at) > each.threshold, cell, 0))
        for at in range(CHUNK):
            cells[job.pending[at] >> 5] |= 1 << (job.pending[at] & 31)


def _close_gaps(cells: Lanes, spare: Lanes, start: int, end: int, row: int) -> None:
    """Dilates by two cells and erodes by one, which leaves a lone point as wide as a voxel."""
    for at in range(start, end, LANES):
        near = load(cells, at - row) | load(cells, at) | load(cells, at + row)
        store(spare, at, near | load(cells, at - 2 * row) | load(cells, at + 2 * row))
    for at in range(start, end, LANES):
        (left, right), (far_left, far_right) = _beside(spare, at, 1), _beside(spare, at, 2)
        store(cells, at, load(spare, at) | left | right | far_left | far_right)
    for at in range(start, end, LANES):
        store(spare, at, load(cells, at - row) & load(cells, at) & load(cells, at + row))
    for at in range(start, end, LANES):
        left, right = _beside(spare, at, 1)
        bits = load(spare, at) & left & right
        pairs = (bits & 0x55555555) + (bits >> 1 & 0x55555555)
        store(cells, at, (pairs & 0x33333333) + (pairs >> 2 & 0x33333333))


def _beside(words: Lanes, at: int, shift: int) -> tuple[Lanes, Lanes]:
    """The bits that lie `shift` to the left and to the right."""
    own, rest = load(words, at), 32 - shift
    return (
        own << shift | load(words, at - 1) >> rest & (1 << shift) - 1,
        own >> shift & (1 << rest) - 1 | load(words, at + 1) << rest,
    )


def _count_cells(job: SilhouetteJob, each: HeightMap, words: int) -> None:
    """Adds up the four rows of each texel, whose cells hold their count by now."""
    cells, coverage, shifts = job.cells, job.coverage, ints(LANE_NUMBERS) * CELLS
    for row in range(each.height):
        first, target = job.border + CELLS * row * words, each.start + row * each.width
        for word in range(words):
            at = first + word
            upper = ints(cells[at] + cells[at + words]) >> shifts & 15
            lower = ints(cells[at + 2 * words] + cells[at + 3 * words]) >> shifts & 15
            store(coverage, target + word * _WORD, upper + lower)
