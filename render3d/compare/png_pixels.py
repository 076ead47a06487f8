"""The pixels of plain PNG files, three times as fast as by Pillow."""

import numpy as np

from render3d.compare.scanlines import Scanlines, inflate, parse
from render3d.numeric.arrays import Pixels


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
    from render3d.compare.unfilter import unfilter

    return as_pixels(unfilter(lines), lines)


def as_pixels(rgba: bytearray | memoryview, lines: Scanlines) -> Pixels:
    return np.frombuffer(rgba, np.uint8).reshape(*lines.shape[:2], 4)


def _sum_rows(rows: Pixels) -> None:
    # np.cumsum walks down one column at a time. Adding whole rows is ten times as fast, and halving
    # their number at each step takes few calls, each of which must win the GIL back.
    if len(rows) > 1:
        rows[1::2] += rows[:-1:2]
        _sum_rows(rows[1::2])
        rows[2::2] += rows[1:-1:2]
