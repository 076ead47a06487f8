"""Smooths a grid of visibility over planes, where the edge of each direction's shadow shows as a streak."""

import numpy as np

from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, ints, load, store
from render3d.jit.records import Record, pointer
from render3d.shading.vectors import saturate

_STREAK = 0.27  # a detail that is taken for a real edge in full light


class Smoothing(Record):
    visibility: Lanes = pointer(np.float32)  # (4 or more, rows, columns), of which four are smoothed
    rows: int
    columns: int  # whole lanes
    # (2, rows, columns): the distance to the plane's rim along a row and a column. Empty for a floor.
    clearance: Lanes = pointer(np.float32)
    blurred: Lanes = pointer(np.float32)  # as large as those four, and lanes more
    half_blurred: Lanes = pointer(np.float32)
    widest_step: int


def smooth_visibility(job: Smoothing) -> None:
    """Wavelet shrinkage: blurs à trous, along rows and columns in turn, and takes out only small details."""
    size = job.rows * job.columns
    for at in range(0, 4 * size, LANES):
        store(job.blurred, at, load(job.visibility, at))
    step = 1
    while step <= job.widest_step:
        for start in range(0, 4 * size, job.columns):
            for column in range(0, job.columns, LANES):
                at, columns = start + column, ints(LANE_NUMBERS) + column
                reach = step if step <= at <= len(job.blurred) - LANES - step else 0
                inside = (columns >= step) & (columns < job.columns - step)
                share = np.where(inside, _share(job, start % size + column, step), 0)
                _blur(job, job.blurred, job.half_blurred, at, reach, share)
        for row in range(4 * job.rows):
            start, own_row = row * job.columns, row % job.rows
            reach = min(step, own_row, job.rows - 1 - own_row) * job.columns
            for column in range(0, job.columns, LANES):
                share = _share(job, size + own_row * job.columns + column, step)
                _blur(job, job.half_blurred, job.blurred, start + column, reach, share)
        step *= 2


def blurring(values: Lanes, at: int, offset: int) -> Lanes:
    """What a blur of three taps adds to each value."""
    return (load(values, at - offset) + load(values, at + offset)) * 0.25 - load(values, at) * 0.5


def _share(job: Smoothing, at: int, step: int) -> Lanes:
    """A blur fades out before it would reach past the rim."""
    if not len(job.clearance):
        return floats(1)
    return saturate((load(job.clearance, at) + (1 - step)) * (1 / step))


def _blur(job: Smoothing, source: Lanes, target: Lanes, at: int, offset: int, share: Lanes) -> None:
    change = blurring(source, at, offset) * share
    store(target, at, load(source, at) + change)
    store(job.visibility, at, _shrunk(load(job.visibility, at), change))


def _shrunk(visibility: Lanes, change: Lanes) -> Lanes:
    """Large details stay, above all in the dark.

    Lightening fades out toward a real edge, and slowly, or a small shadow would pulse as it crosses the grid.
    Darkening levels off instead, or it would leave a pale rim there.
    """
    largest = _STREAK * (0.2 + visibility * visibility)
    change = np.maximum(change, largest * -0.17)
    share = np.maximum(1 - np.abs(change) / largest, 0)
    return saturate(visibility + change * share * share)
