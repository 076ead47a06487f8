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
    return np.ascontiguousarray(pixels(lines)) if lines else None


def pixels(lines: Scanlines) -> Pixels:
    """Uses the lines up: their memory, which is still in the cache, may become that of the pixels."""
    residuals = np.frombuffer(lines.data, np.uint8).reshape(lines.shape[0], -1)[:, 1:]
    if lines.palette:
        return as_pixels(np.frombuffer(lines.palette, np.uint32).take(residuals, mode="wrap").data, lines)
    if lines.are_like_our_own:
        _sum_rows(residuals)
        return residuals.reshape(lines.shape)
    from render3d.golden.unfilter import unfilter

    return as_pixels(unfilter(lines), lines)


def as_pixels(rgba: bytearray | memoryview, lines: Scanlines) -> Pixels:
    return np.frombuffer(rgba, np.uint8).reshape(*lines.shape[:2], 4)


def _sum_rows(rows: Pixels) -> None:
    # np.cumsum walks down one column at a time. Adding whole rows is ten times as fast: first to find
    # every `step`-th row, and then to go down from all of those at once.
    step = isqrt(len(rows))
    sums = rows[::step].copy()
    blocks = rows[1 : 1 + (len(sums) - 1) * step].reshape(-1, step, rows.shape[1])
    blocks.sum(axis=1, dtype=np.uint8, out=sums[1:])
    for above, row in pairwise(sums):
        row += above
    rows[::step] = sums
    for offset in range(1, step):
        below = rows[offset::step]
        sums = sums[: len(below)]
        sums += below
        below[:] = sums
