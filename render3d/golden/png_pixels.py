"""The pixels of plain PNG files, three times as fast as by Pillow."""

from itertools import pairwise
from math import isqrt

import numpy as np

from render3d.geometry.arrays import Pixels
from render3d.golden.scanlines import Scanlines, inflate, parse


def read_plain_png(data: bytes) -> Pixels | None:
    """None if the file is not plain."""
    png = parse(data)
    lines = inflate(png) if png else None
    return pixels(lines) if lines else None


def pixels(lines: Scanlines) -> Pixels:
    residuals = np.frombuffer(lines.data, np.uint8).reshape(lines.shape[0], -1)[:, 1:]
    if lines.palette:
        return as_pixels(np.frombuffer(lines.palette, np.uint32).take(residuals, mode="wrap").data, lines)
    if lines.are_like_our_own:
        return _sum_rows(residuals).reshape(lines.shape)
    from render3d.golden.unfilter import unfilter

    return as_pixels(unfilter(lines), lines)


def as_pixels(rgba: bytearray | memoryview, lines: Scanlines) -> Pixels:
    return np.frombuffer(rgba, np.uint8).reshape(*lines.shape[:2], 4)


def _sum_rows(residuals: Pixels) -> Pixels:
    # np.cumsum walks down one column at a time. Adding whole rows is ten times as fast: first to find
    # every `step`-th row, and then to go down from all of those at once.
    rows = np.empty(residuals.shape, np.uint8)
    step = isqrt(len(rows))
    starts = rows[::step]
    starts[0] = residuals[0]
    blocks = residuals[1 : 1 + (len(starts) - 1) * step].reshape(-1, step, residuals.shape[1])
    blocks.sum(axis=1, dtype=np.uint8, out=starts[1:])
    for above, row in pairwise(starts):
        row += above
    for offset in range(1, step):
        below = residuals[offset::step]
        np.add(rows[offset - 1 :: step][: len(below)], below, out=rows[offset::step])
    return rows
