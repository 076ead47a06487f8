"""Sets up eight faces at a time for coverage: their pixel boxes, edge functions and planes of nearness.

Vertices snap to subpixels, and the products of such coordinates are exact in float64. So two faces that share
an edge get functions that are exact opposites, and each sample on it belongs to just one of them.
"""

from typing import TypeAlias, TypeVar

import numpy as np

from render3d.jit.lanes import LANES, Lanes, doubles, floats, gather, ints, load, store
from render3d.numeric.corners import highest, lowest
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    BATCH,
    SAMPLE_GRID,
    SUBPIXEL_BITS,
    SUBPIXELS,
    Tile,
    TriangleBatch,
)

Value = TypeVar("Value", float, Lanes)
Three: TypeAlias = tuple[Value, Value, Value]
Corners: TypeAlias = Three[Lanes]

_FARTHEST = float(2**24)  # subpixels, beyond the guard band
_FAR_FROM_EDGE = float(2**30)  # the steps across a tile add up to less, so the sign survives


def snapped(pixels: Lanes) -> Lanes:
    """In subpixels, and in range whatever comes in."""
    return np.floor(np.minimum(np.maximum(pixels * SUBPIXELS, -_FARTHEST), _FARTHEST) + 0.5)


def corners_of(job: Job, faces: Lanes) -> Corners:
    first = faces * 3
    return (
        _gather_after(job.faces, first, 0),
        _gather_after(job.faces, first, 1),
        _gather_after(job.faces, first, 2),
    )


def _gather_after(values: Lanes, index: Lanes, step: int) -> Lanes:
    """The step is added lane by lane, so that gathers with several steps unpack the index only once."""
    a, b, c, d = (
        values[index[0] + step],
        values[index[1] + step],
        values[index[2] + step],
        values[index[3] + step],
    )
    e, f, g, h = (
        values[index[4] + step],
        values[index[5] + step],
        values[index[6] + step],
        values[index[7] + step],
    )
    return ints((a, b, c, d, e, f, g, h))


def at_corners(values: Lanes, corners: Corners) -> Corners:
    return gather(values, corners[0]), gather(values, corners[1]), gather(values, corners[2])


def doubled_area(xs: Three[Value], ys: Three[Value]) -> Value:
    """Negative for a front face."""
    return (xs[1] - xs[0]) * (ys[2] - ys[0]) - (xs[2] - xs[0]) * (ys[1] - ys[0])


def pixel_range(values: Corners, margin: int, first: int, end: int) -> tuple[Lanes, Lanes]:
    """The pixels, among those from `first` to before `end`, with a sample between the snapped values."""
    low, high = ints(lowest(values)) + (margin - 1), ints(highest(values)) + (SUBPIXELS - margin)
    return np.maximum(low >> SUBPIXEL_BITS, first), np.minimum(high >> SUBPIXEL_BITS, end)


def snapped_corners(values: Corners) -> Corners:
    return snapped(values[0]), snapped(values[1]), snapped(values[2])


def slopes(xs: Three[Value], ys: Three[Value], values: Three[Value]) -> tuple[Value, Value]:
    """How a value that is linear across the screen changes in x and in y."""
    area = doubled_area(xs, ys)
    scale = area / (area * area + 1e-30)
    second, third = (values[1] - values[0]) * scale, (values[2] - values[0]) * scale
    return (
        second * (ys[2] - ys[0]) - third * (ys[1] - ys[0]),
        third * (xs[1] - xs[0]) - second * (xs[2] - xs[0]),
    )


def set_up_batch(job: Job, tile: Tile) -> None:
    """Triangle setup for a batch. It has no branches, so the cache misses of many faces overlap."""
    batch = tile.batch
    store(batch.entry, batch.count, ints(batch.entry[0]))
    for at in range(0, batch.count, LANES):
        corners = corners_of(job, gather(job.items, load(batch.entry, at)))
        x, y, nearness = (
            at_corners(job.x, corners),
            at_corners(job.y, corners),
            at_corners(job.nearness, corners),
        )
        xs, ys = snapped_corners(x), snapped_corners(y)
        left, right = pixel_range(xs, job.sample_margin, tile.left, tile.left + tile.width)
        top, bottom = pixel_range(ys, job.sample_margin, tile.top, tile.top + tile.height)
        left &= -2
        store(batch.left, at, left - tile.left)
        store(batch.top, at, top - tile.top)
        store(batch.width, at, right - left)
        store(batch.height, at, bottom - top)

        # From the corners before snapping, so that faces in one plane agree about it.
        slope_x, slope_y = slopes(x, y, nearness)
        store(batch.slope_x, at, slope_x)
        store(batch.slope_y, at, slope_y)
        store(
            batch.nearness,
            at,
            nearness[0] + slope_x * (doubles(left) - x[0]) + slope_y * (doubles(top) - y[0]),
        )
        store(batch.farthest, at, floats(lowest(nearness)))
        store(batch.nearest, at, floats(highest(nearness)))

        sign = np.where(doubled_area(xs, ys) > 0, doubles(1), -1)
        x0, y0 = doubles(left << SUBPIXEL_BITS), doubles(top << SUBPIXEL_BITS)
        _store_edge(batch, at, xs[0] - x0, ys[0] - y0, xs[1] - x0, ys[1] - y0, sign)
        _store_edge(batch, BATCH + at, xs[1] - x0, ys[1] - y0, xs[2] - x0, ys[2] - y0, sign)
        _store_edge(batch, 2 * BATCH + at, xs[2] - x0, ys[2] - y0, xs[0] - x0, ys[0] - y0, sign)


def _store_edge(
    batch: TriangleBatch, at: int, x0: Lanes, y0: Lanes, x1: Lanes, y1: Lanes, sign: Lanes
) -> None:
    """Inside is a x + b y + c >= 0. Dividing by SUBPIXELS, rounded down, keeps the sign and fits 32 bits."""
    a, b = (y0 - y1) * sign, (x1 - x0) * sign
    # A sample exactly on an edge belongs to the face whose top or left edge it is.
    c = (np.where(a * 2.0**32 + b > 0, doubles(0), -1) - a * x0 - b * y0) * (1 / SUBPIXELS)
    whole = np.floor(c)
    store(batch.step_x, at, ints(a))
    store(batch.step_y, at, ints(b))
    store(batch.whole, at, ints(np.minimum(np.maximum(whole, -_FAR_FROM_EDGE), _FAR_FROM_EDGE)))
    store(batch.fraction, at, ints((c - whole) * SAMPLE_GRID))
