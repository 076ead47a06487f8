"""Walks the cells of a tile that a batch of faces covers, with each face's depth at each sample."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    call,
    float_bits,
    floats,
    ints,
    load,
    prefetch,
    store,
)
from render3d.pipeline.drawlist import NORMAL, UV
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import BATCH, ROW_SAMPLES, SAMPLE_GRID, STROKES, Tile, TriangleBatch
from render3d.raster.depth.visibility.hierarchical_z import is_hidden

# Once a face: (job, tile, its place in the batch), giving whatever `Visit` needs to know of it.
Begin: TypeAlias = Callable[[Job, Tile, int], Any]
# For each cell that it may touch: (job, tile, what `Begin` gave, cell, inside, depth).
Visit: TypeAlias = Callable[[Job, Tile, Any, int, Lanes, Lanes], None]

_WIDE = 15  # pixels; from this width it pays to solve for each row's ends


def bin_range(job: Job, tile: Tile, kind: int) -> tuple[int, int]:
    return job.bin_starts[tile.first_bin + kind], job.bin_starts[tile.first_bin + kind + 1]


def cover_batch(job: Job, tile: Tile, begin: Begin, visit: Visit) -> None:
    batch = tile.batch
    call(job.stages.set_up_batch, job, tile)
    last = job.bin_starts[tile.first_bin + STROKES] - 1
    for face in range(batch.count):
        _prefetch_ahead(job, batch.entry[face], last)
        if not is_hidden(tile, face):
            tile.cells_walked += batch.width[face] * batch.height[face] >> 1
            _walk(job, tile, face, begin(job, tile, face), visit)


def _prefetch_ahead(job: Job, entry: int, last: int) -> None:
    """Fetches the next batch while this one is walked. Faces share corners, so one of each is enough."""
    prefetch(job.faces, 3 * job.items[min(entry + BATCH + BATCH // 2, last)])
    vertex = job.faces[3 * job.items[min(entry + BATCH, last)] + (entry & 1) + (entry >> 1 & 1)]
    prefetch(job.x, vertex)
    prefetch(job.y, vertex)
    prefetch(job.nearness, vertex)
    if job.shades_light:
        prefetch(job.runs, job.item_runs[entry])
        for row in range(NORMAL, UV):
            prefetch(job.attributes, row * len(job.x) + vertex)


def _walk(job: Job, tile: Tile, face: int, context: Any, visit: Visit) -> None:
    batch, pattern = tile.batch, job.patterns[tile.pattern]
    grid_x, grid_y = load(pattern.grid_x, 0), load(pattern.grid_y, 0)
    e0, a0, b0 = _edge(batch, face, grid_x, grid_y)
    e1, a1, b1 = _edge(batch, BATCH + face, grid_x, grid_y)
    e2, a2, b2 = _edge(batch, 2 * BATCH + face, grid_x, grid_y)
    # Stepped in float64: float32 would drift by more than coplanar faces may differ.
    corner_nearness, slope_x, slope_y = batch.nearness[face], batch.slope_x[face], batch.slope_y[face]
    offsets = (floats(grid_x) * slope_x + floats(grid_y) * slope_y) * (1 / SAMPLE_GRID)
    plane = offsets, floats(batch.farthest[face]), floats(batch.nearest[face])
    width, height = batch.width[face], batch.height[face]
    corner = batch.top[face] * ROW_SAMPLES + batch.left[face] * 4

    if width < _WIDE:
        end = corner + 4 * width
        while corner < end:
            f0, f1, f2, nearness = e0, e1, e2, corner_nearness
            cell, last = corner, corner + height * ROW_SAMPLES
            while cell < last:
                visit(job, tile, context, cell, (f0 | f1 | f2) >= 0, _depth(plane, nearness))
                f0, f1, f2, nearness, cell = f0 + b0, f1 + b1, f2 + b2, nearness + slope_y, cell + ROW_SAMPLES
            e0, e1, e2 = e0 + 2 * a0, e1 + 2 * a1, e2 + 2 * a2
            corner_nearness, corner = corner_nearness + 2 * slope_x, corner + LANES
        return
    _find_row_ends(tile, face)
    for row in range(height):
        x = tile.row_starts[row]
        f0, f1, f2, nearness = e0 + a0 * x, e1 + a1 * x, e2 + a2 * x, corner_nearness + slope_x * x
        cell, last = corner + 4 * x, corner + 4 * tile.row_ends[row]
        while cell < last:
            visit(job, tile, context, cell, (f0 | f1 | f2) >= 0, _depth(plane, nearness))
            f0, f1, f2, nearness, cell = (
                f0 + 2 * a0,
                f1 + 2 * a1,
                f2 + 2 * a2,
                nearness + 2 * slope_x,
                cell + LANES,
            )
        e0, e1, e2 = e0 + b0, e1 + b1, e2 + b2
        corner_nearness, corner = corner_nearness + slope_y, corner + ROW_SAMPLES


def _edge(batch: TriangleBatch, at: int, grid_x: Lanes, grid_y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """An edge's function at the first cell's samples, and its steps a pixel."""
    a, b = ints(batch.step_x[at]), ints(batch.step_y[at])
    return ((grid_x * a + grid_y * b + batch.fraction[at]) >> 4) + batch.whole[at], a, b


def _depth(plane: tuple[Lanes, Lanes, Lanes], nearness: float) -> Lanes:
    """A face's depth, clamped: a sliver's plane is steep, and snapping lets it cover samples outside it."""
    offsets, farthest, nearest = plane
    return float_bits(np.minimum(np.maximum(offsets + nearness, farthest), nearest))


def _find_row_ends(tile: Tile, face: int) -> None:
    """For each row of the face's box, a span that holds every pixel reaching inside all three edges."""
    batch = tile.batch
    width = floats(batch.width[face])
    for top in range(0, batch.height[face], LANES):
        rows, start, end = floats(LANE_NUMBERS) + top, floats(0), width
        for at in range(face, 3 * BATCH, BATCH):
            a, b = floats(batch.step_x[at]), floats(batch.step_y[at])
            # At each pixel's best corner, with a margin for float32's rounding.
            best = b * rows + batch.whole[at] + (np.maximum(a, 0) + np.maximum(b, 0))
            crossing = (best + ((np.abs(a) + np.abs(b)) * 1e-3 + 1)) / (0 - a)
            start = np.where(a > 0, np.maximum(crossing + 1, start), start)
            end = np.where(a < 0, np.minimum(crossing + 1, end), end)
        store(tile.row_starts, top, ints(np.minimum(start, width)) & -2)
        store(tile.row_ends, top, ints(np.maximum(end, 0)))
