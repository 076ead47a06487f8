"""Undoes the filters of a PNG's rows, in a kernel."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, ints, load, store
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Pixels

SUB, UP, AVERAGE, PAETH = 1, 2, 3, 4


class FilterJob(Record):
    rows: Lanes = pointer(np.uint8)
    pixels: Lanes = pointer(np.uint8)
    width: int
    height: int
    channels: int


def unfiltered(rows: bytes, width: int, height: int, channels: int) -> Pixels:
    """RGBA from rows of 8-bit RGB or RGBA, each after its filter's number, and LANES bytes to spare."""
    from render3d.jit.loader import run

    # A row of zeros lies above the first. Spare lanes spill onto the next pixel, which is written next.
    pixels = np.empty((height + 1) * width * 4 + LANES, np.uint8)
    pixels[: width * 4 + LANES] = 0
    fields = {"rows": np.frombuffer(rows, np.uint8), "pixels": pixels}
    run(unfilter_rows, FilterJob.row(fields | {"width": width, "height": height, "channels": channels}))
    return pixels[width * 4 : -LANES].reshape(height, width, 4)


def unfilter_rows(job: FilterJob) -> None:
    stride = job.width * 4
    for y in range(job.height):
        source = y * (job.width * job.channels + 1) + 1
        kind = job.rows[source - 1]
        if kind == PAETH:
            _undo_paeth(job, source, y * stride, stride)
        else:
            _undo_simple(job, kind, source, y * stride, stride)


def _undo_simple(job: FilterJob, kind: int, source: int, start: int, stride: int) -> None:
    """A pixel a step, with its channels in lanes. `start` is that of the row above."""
    rows, pixels, channels = job.rows, job.pixels, job.channels
    left, opaque = ints(0), ints((0, 0, 0, 255 * (4 - channels), 0, 0, 0, 0))
    for at in range(start, start + stride, 4):
        value = load(rows, source)
        if kind == SUB:
            value += left
        elif kind == UP:
            value += load(pixels, at)
        elif kind == AVERAGE:
            value += ((left & 255) + load(pixels, at)) >> 1
        store(pixels, at + stride, value | opaque)
        left, source = value, source + channels


def _undo_paeth(job: FilterJob, source: int, start: int, stride: int) -> None:
    """Without lanes: each pixel waits for the one before, and plain integers answer sooner."""
    rows, pixels, channels = job.rows, job.pixels, job.channels
    red = green = blue = alpha = (0, 0)
    for at in range(start, start + stride, 4):
        red = _paeth(rows[source], pixels, at, stride, red)
        green = _paeth(rows[source + 1], pixels, at + 1, stride, green)
        blue = _paeth(rows[source + 2], pixels, at + 2, stride, blue)
        if channels == 4:
            alpha = _paeth(rows[source + 3], pixels, at + 3, stride, alpha)
        else:
            pixels[at + 3 + stride] = 255
        source += channels


def _paeth(difference: int, pixels: Lanes, at: int, stride: int, before: tuple[int, int]) -> tuple[int, int]:
    """Write the value below `at`. Gives it and the one above it, as `before` has those to their left."""
    (left, corner), above = before, pixels[at]
    low, high, pivot = min(left, above), max(left, above), 3 * corner - above - left
    # Whichever of the three is nearest to left + above - corner.
    value = (difference + (high if pivot <= low else low if high <= pivot else corner)) & 255
    pixels[at + stride] = value
    return value, above
