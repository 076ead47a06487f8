"""Visibility on the floor or the ground, found on a grid over the whole frame before any tile is drawn.

A grid that no tile's side cuts can be smoothed, and a plane without end needs no rasterizing.
"""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, call, floats, ints, load, mask_bits, store
from render3d.raster.depth.occlusion.smoothing import blurring
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import FloorGrid
from render3d.raster.depth.records.tile import PROBES, Probes
from render3d.shading.vectors import saturate

_AT_ONCE = 160  # probes
_BEND, _FALL = 0.08, 0.14  # the most that the grid can follow: of what a blur changes, and over two cells


def fill_floor_grid(job: Job, probes: Probes) -> None:
    """Rows `first_row` to `end_row` of it."""
    grid = job.occlusion.floor
    probes.stride, probes.on_floor = 1, True
    for row in range(job.first_row, job.end_row):
        y = floats(row * grid.spacing)
        for first in range(0, grid.columns, _AT_ONCE):
            probes.count, seen = min(grid.columns - first, _AT_ONCE), 0
            for at in range(0, probes.count, LANES):
                x = (floats(LANE_NUMBERS) + (first + at)) * grid.spacing
                nearness = floor_nearness(grid, x, y)
                seen |= mask_bits(nearness > 0)
                for axis in range(3):
                    store(probes.place, axis * PROBES + at, (x, y, np.maximum(nearness, 1e-9))[axis])
                    store(probes.normal, axis * PROBES + at, floats(grid.normal[axis]))
            if seen:
                call(job.stages.find_visibility, job, probes)
            for channel in range(4):
                start = (channel * grid.rows + row) * grid.columns + first
                for at in range(0, probes.count, LANES):
                    found = load(probes.visibility, channel * PROBES + at) if seen else floats(1)
                    store(grid.visibility, start + at, found)


def floor_nearness(grid: FloorGrid, x: Lanes, y: Lanes) -> Lanes:
    return x * grid.nearness[0] + y * grid.nearness[1] + grid.nearness[2]


def finish_floor_grid(grid: FloorGrid) -> None:
    """Once it is smoothed. The sixth plane holds the second as it was before."""
    planes, size = grid.visibility, grid.rows * grid.columns
    for at in range(size, 2 * size, LANES):
        store(planes, 4 * size + at, np.minimum(load(planes, at) - load(planes, 4 * size + at), 0))
    _mark_steep(grid)


def _mark_steep(grid: FloorGrid) -> None:
    """Fills the fifth plane with how much a fragment needs a test of its own, as at a box's foot."""
    planes, size = grid.visibility, grid.rows * grid.columns
    for at in range(size, 2 * size, LANES):
        # At the grid's sides, the neighbours are those of another row or plane.
        column, need = ints(LANE_NUMBERS) + at % grid.columns, floats(0)
        inside = (column > 0) & (column < grid.columns - 1)
        down = grid.columns if size + grid.columns <= at < 2 * size - grid.columns else 0
        for step in (1, down - 1, down + 1):
            need = np.maximum(need, _steepness(planes, at, step))
        store(planes, 3 * size + at, np.maximum(np.where(inside, need, 0), _steepness(planes, at, down)))


def _steepness(visibility: Lanes, at: int, offset: int) -> Lanes:
    """A sharp bend, or a fall to the dark under an object. An even slope is smoother when interpolated."""
    before, after = load(visibility, at - offset), load(visibility, at + offset)
    fall = (np.abs(before - after) - 3 * np.minimum(before, after)) * (1 / _FALL)
    return saturate(np.maximum(np.abs(blurring(visibility, at, offset)) * (1 / _BEND), fall) - 1)
