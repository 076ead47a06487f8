"""Two plain PNG files, decoded only as far as it takes to prove them equal.

Importing numpy or LLVM takes as long as ten pairs of frames, so each stage imports only what it needs.
"""

from __future__ import annotations

from itertools import pairwise
from math import isqrt
from pathlib import Path
from typing import TYPE_CHECKING

from render3d.golden.files import read_file
from render3d.golden.result import Comparison
from render3d.golden.scanlines import Filter, Scanlines, inflate, parse
from render3d.golden.tolerance import Tolerance

if TYPE_CHECKING:
    from render3d.geometry.arrays import Pixels


def compare_plain_pngs(expected: Path, actual: Path, tolerance: Tolerance) -> Comparison | None:
    """None if a file is not plain."""
    files = read_file(expected), read_file(actual)
    first_png = parse(files[0])
    if first_png is None:
        return None
    equal = Comparison(total_pixels=tolerance.pixels_compared(*first_png.shape[:2]))
    if files[0] == files[1]:
        return equal
    second_png = parse(files[1])
    if second_png is None:
        return None
    first, second = inflate(first_png), inflate(second_png)
    if first is None or second is None:
        return None
    if first == second:
        return equal
    # render3d's own frames have only the Up filter, which numpy can undo.
    if first.filters | second.filters != {Filter.UP}:
        from render3d.golden.unfilter import unfilter

        lead, other = (second, first) if second.filters == {Filter.UP} else (first, second)
        unfilter(lead)
        unfilter(other, guess=lead)
        if first == second:
            return equal
    from render3d.golden.measure import measure

    pictures = []
    for lines in (first, second):
        pictures.append(pixels(lines))
        lines.data.clear()  # its memory, still in the cache, serves the next step
    return measure(pictures[0], pictures[1], tolerance)[0]


def pixels(lines: Scanlines) -> Pixels:
    """RGB or RGBA, from lines that all have no filter, or all have the Up filter."""
    import numpy as np

    residuals = np.frombuffer(lines.data, np.uint8).reshape(lines.shape[0], -1)[:, 1:]
    if lines.filters == {Filter.NONE}:
        return residuals.copy().reshape(lines.shape)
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
    return rows.reshape(lines.shape)
