"""Run-length encoding of frames. Counting and mapping colours then costs little where a picture is flat."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Bools, Ints, Pixels
from render3d.output.pixels import words

Runs: TypeAlias = NDArray[np.uint32]
"""Each is a colour, shifted up by LENGTH_BITS, plus its length less one."""

LENGTH_BITS = 7
LONGEST_RUN = 1 << LENGTH_BITS
CLEAR = 1 << 24  # the colour of a transparent pixel; other colours are 0xBBGGRR

# Ordered dithering: each pixel of a tile has a rank, and neighbouring ranks lie far apart.
BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_EDGE_CONTRAST = 48  # a larger step in alpha is an object's outline


class CountedFrame(NamedTuple):
    runs: Runs
    colors: Ints  # each once
    areas: Ints  # the pixels that each covers


def run_lengths(runs: Runs) -> Runs:
    return (runs & (LONGEST_RUN - 1)) + 1


def count_frame(frame: Pixels, transparent: bool) -> CountedFrame:
    pixels = words(frame).ravel()
    if transparent:
        pixels = np.where(_shown(frame).ravel(), pixels & 0xFFFFFF, np.uint32(CLEAR))
    is_start = np.empty(len(pixels) + 1, np.bool_)
    np.not_equal(pixels[1:], pixels[:-1], out=is_start[1:-1])
    is_start[::LONGEST_RUN] = is_start[-1] = True
    bounds = np.flatnonzero(is_start)
    runs = pixels.take(bounds[:-1])
    if not transparent:
        runs &= 0xFFFFFF
    runs <<= LENGTH_BITS
    runs += np.diff(bounds).astype(np.uint32) - 1

    ordered = np.sort(runs)
    colors = ordered >> LENGTH_BITS
    lasts = np.flatnonzero(np.append(colors[1:] != colors[:-1], True))
    covered = np.cumsum(run_lengths(ordered), dtype=np.uint32).take(lasts)
    return CountedFrame(runs, colors.take(lasts), np.diff(covered, prepend=np.uint32(0)))


def _shown(frame: Pixels) -> Bools:
    """GIF has no partial alpha. Outlines are cut at one half; shadows, glass and fades are dithered."""
    alpha = np.ascontiguousarray(frame[..., 3])
    shown: Bools = alpha >= 128
    rows, columns = np.divmod(np.flatnonzero(alpha + np.uint8(1) > 1), alpha.shape[1])
    around = np.pad(alpha, 1, mode="edge")
    beside = np.stack(
        [around[rows + down, columns + right] for down, right in ((0, 1), (2, 1), (1, 0), (1, 2))]
    )
    soft = np.ptp(beside, axis=0) <= _EDGE_CONTRAST
    rows, columns = rows[soft], columns[soft]
    shown[rows, columns] = alpha[rows, columns] > BAYER[rows % 4, columns % 4] * 16 + 8
    return shown
