"""Walks the cells of a tile that a face covers, with its depth at each sample."""

from collections.abc import Callable

import numpy as np

from render3d.raster.depth.kernels.edges import (
    Edge,
    clamp,
    corners_of,
    doubled_area,
    edges_of,
    nearness_slopes,
    pixel_range,
    snapped_corners,
)
from render3d.raster.depth.lanes import LANES, Lanes, float_bits, floats, ints, load, store
from render3d.raster.depth.state import (
    DEPTH_TIE,
    OPAQUE,
    ROW_SAMPLES,
    SAMPLE_GRID,
    SUBPIXELS,
    TILE_SAMPLES,
    Job,
    Tile,
)

_WIDE = 12  # pixels; from this width it pays to solve for each row's ends
_FAR_FROM_EDGE = 2**30  # the steps across a tile add up to less, so the sign survives


def bin_range(job: Job, tile: Tile, kind: int) -> tuple[int, int]:
    return job.bin_starts[tile.first_bin + kind], job.bin_starts[tile.first_bin + kind + 1]


def cover_opaque(job: Job, tile: Tile) -> None:
    """Leave the nearest face at each sample in `tile.owner`. Nothing is shaded yet."""
    for cell in range(0, TILE_SAMPLES, LANES):
        store(tile.depth, cell, ints(0))
        store(tile.owner, cell, ints(-1))
    first, end = bin_range(job, tile, OPAQUE)
    for entry in range(first, end):
        cover_face(job, tile, entry, _keep_nearest)


def _keep_nearest(_job: Job, tile: Tile, entry: int, cell: int, inside: Lanes, depth: Lanes) -> None:
    before = load(tile.depth, cell)
    wins = inside & (depth + DEPTH_TIE >= before)
    store(tile.depth, cell, np.where(wins, depth, before))
    store(tile.owner, cell, np.where(wins, entry, load(tile.owner, cell)))


def cover_face(
    job: Job, tile: Tile, entry: int, visit: Callable[[Job, Tile, int, int, Lanes, Lanes], None]
) -> None:
    """Call `visit(job, tile, entry, cell, inside, depth)` for each cell that the face may touch."""
    corners = corners_of(job, job.entries[entry].item)
    xs, ys = snapped_corners(job, corners)
    left, right = pixel_range(xs, job.sample_margin, tile.left, tile.left + tile.width)
    top, bottom = pixel_range(ys, job.sample_margin, tile.top, tile.top + tile.height)
    left -= left % 2
    width = right - left
    pattern = job.patterns[tile.pattern]
    grid_x, grid_y = load(pattern.grid_x, 0), load(pattern.grid_y, 0)
    one, two, three = edges_of(xs, ys, doubled_area(xs, ys))
    first = _at_samples(one, left, top, grid_x, grid_y)
    second = _at_samples(two, left, top, grid_x, grid_y)
    third = _at_samples(three, left, top, grid_x, grid_y)

    slope_x, slope_y = nearness_slopes(job, corners)
    job.entries[entry].slope_x, job.entries[entry].slope_y = slope_x, slope_y
    a, b, c = job.nearness[corners[0]], job.nearness[corners[1]], job.nearness[corners[2]]
    # A sliver's plane is steep, and snapping lets it cover samples just outside of it.
    lowest, highest = floats(_lesser(a, _lesser(b, c))), floats(-_lesser(-a, _lesser(-b, -c)))
    row_nearness = a + slope_x * (left - job.x[corners[0]]) + slope_y * (top - job.y[corners[0]])
    sample_offsets = (floats(grid_x) * slope_x + floats(grid_y) * slope_y) * (1 / SAMPLE_GRID)

    row_cell = (top - tile.top) * ROW_SAMPLES + (left - tile.left) * 4
    for y in range(top, bottom):
        x, end = 0, width
        if width >= _WIDE:
            x, end = _narrowed(three, left, y, _narrowed(two, left, y, _narrowed(one, left, y, (x, end))))
            x -= x % 2
        e0, e1, e2 = first + one[0] * x, second + two[0] * x, third + three[0] * x
        nearness = row_nearness + slope_x * x
        while x < end:
            depth = np.minimum(np.maximum(sample_offsets + nearness, lowest), highest)
            visit(job, tile, entry, row_cell + 4 * x, (e0 | e1 | e2) >= 0, float_bits(depth))
            e0, e1, e2 = e0 + 2 * one[0], e1 + 2 * two[0], e2 + 2 * three[0]
            nearness += 2 * slope_x
            x += 2
        first, second, third = first + one[1], second + two[1], third + three[1]
        row_nearness += slope_y
        row_cell += ROW_SAMPLES


def _lesser(a: float, b: float) -> float:
    return a if a < b else b


def _at_samples(edge: Edge, x: int, y: int, grid_x: Lanes, grid_y: Lanes) -> Lanes:
    """The edge function at a cell's samples, floor-divided by SUBPIXELS.

    That keeps its sign exact, makes a step of one pixel add `a` or `b`, and fits it into 32 bits.
    """
    a, b, c = edge
    in_grid_steps = a * x * SAMPLE_GRID + b * y * SAMPLE_GRID + (c >> 4)
    whole = min(max(in_grid_steps >> 4, -_FAR_FROM_EDGE), _FAR_FROM_EDGE)
    return ((grid_x * a + grid_y * b + (in_grid_steps & 15)) >> 4) + whole


def _narrowed(edge: Edge, left: int, y: int, span: tuple[int, int]) -> tuple[int, int]:
    """Cut a span of row `y`, counted from `left`, to the pixels that may reach inside the edge."""
    a, b, c = edge
    start, end = span
    if a == 0:
        return span
    best = a * left + b * y + max(a, 0) + max(b, 0) + c // SUBPIXELS + 1
    crossing = int(clamp(best * (-1 / a), 0.0, 1e6))
    return (max(start, crossing), end) if a > 0 else (start, min(end, crossing + 1))
