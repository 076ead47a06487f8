"""Reads the floor's grid at fragments, and tests those for which it is too steep."""

import numpy as np

from render3d.jit.lanes import (
    ALL,
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    ints,
    load,
    mask_bits,
    store,
)
from render3d.raster.depth.occlusion.floor import floor_nearness
from render3d.raster.depth.occlusion.probes import (
    add_probes,
    are_close,
    point_pairs,
    queued_lanes,
    run_probes,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import FloorGrid
from render3d.raster.depth.records.tile import (
    PROBES,
    STRIDE,
    Queue,
    Tile,
)
from render3d.raster.depth.shade.rows import NEARNESS, NORMAL, SPARE, VISIBILITY, load_vector
from render3d.shading.vectors import Vector, dot

_STEEPNESS, _KEPT = SPARE, SPARE + STRIDE  # rows of Tile.shading; the share of the light that smoothing left


def floor_likeness(job: Job, x: Lanes, y: Lanes, nearness: Lanes, normal: Vector) -> Lanes:
    """At least 1 on the floor."""
    grid = job.occlusion.floor
    gap = np.abs(floor_nearness(grid, x, y) - nearness)
    facing = dot(normal, (grid.normal[0], grid.normal[1], grid.normal[2]))
    return np.where(gap < (nearness if job.lens[0].perspective else floats(1)) * 1e-3, facing * 1.001, 0)


def read_floor(job: Job, tile: Tile, queue: Queue) -> bool:
    """True if all the fragments lie on the floor. Those that do are marked in Tile.on_floor."""
    grid, probes, everywhere = job.occlusion.floor, tile.probes, ALL
    probes.count, probes.stride = 0, 1
    for at in range(0, queue.count, LANES):
        x, y = load(queue.x, at) + tile.left, load(queue.y, at) + tile.top
        nearness, normal = load(tile.main, NEARNESS + at), load_vector(tile.main, NORMAL + at)
        on_floor = mask_bits(floor_likeness(job, x, y, nearness, normal) >= 1)
        tile.on_floor[at // LANES] = on_floor
        everywhere &= on_floor
        if not on_floor:
            continue
        across, down = x / grid.spacing, y / grid.spacing
        column, row = ints(across), ints(down)
        point = row * grid.columns + column
        cell = point, across - floats(column), down - floats(row), are_close(point)
        for plane in range(4):
            store(tile.shading, VISIBILITY + plane * STRIDE + at, _on_floor_grid(grid, plane, cell))
        store(tile.shading, _STEEPNESS + at, _on_floor_grid(grid, 4, cell))
        steep = on_floor & mask_bits(load(tile.shading, _STEEPNESS + at) > 0) & queued_lanes(queue, at)
        if steep:
            # As a ratio, in which the black points under an object count for nothing.
            smoothed = load(tile.shading, VISIBILITY + STRIDE + at) + 1e-6
            store(tile.shading, _KEPT + at, smoothed / (smoothed - _on_floor_grid(grid, 5, cell)))
            add_probes(probes, steep, ints(LANE_NUMBERS) + at, (x, y, nearness), normal)
    run_probes(job, probes, True)
    _blend_own_tests(tile)
    return everywhere == ALL


def _on_floor_grid(grid: FloorGrid, plane: int, cell: tuple[Lanes, Lanes, Lanes, bool]) -> Lanes:
    point, right, lower, close = cell
    a, b = point_pairs(grid.visibility, plane * grid.rows * grid.columns, point, close)
    c, d = point_pairs(grid.visibility, (plane * grid.rows + 1) * grid.columns, point, close)
    above, below = a + (b - a) * right, c + (d - c) * right
    value: Lanes = above + (below - above) * lower
    return value


def _blend_own_tests(tile: Tile) -> None:
    """Where the floor's grid is steep. They are darkened as smoothing darkened the grid, to leave no seam."""
    probes, rows = tile.probes, tile.shading
    for index in range(probes.count):
        fragment = probes.target[index]
        for plane in range(4):
            at = VISIBILITY + plane * STRIDE + fragment
            own = probes.visibility[plane * PROBES + index] * rows[_KEPT + fragment]
            rows[at] += (own - rows[at]) * rows[_STEEPNESS + fragment]
