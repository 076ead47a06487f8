"""Ordered dither, which hides the steps between 8-bit levels. For arrays and a kernel's lanes alike."""

from render3d.image.packing import Color
from render3d.jit.lanes import LANES, Lanes, floats

PERIOD = 32  # pixels, across and down
_FLAT, _STEEP = 0.003, 0.75  # levels a pixel, over three channels: bands from 1,000 to 4 pixels wide


def threshold(x: Lanes, y: Lanes | int) -> Lanes:
    """From 0 to 1, to add to a level before it is truncated. A whole level thus stays as it is.

    Every row and every column of a tile has each value once, and neighbours have distant ones.
    """
    return (floats((x * 23 + y * 19) & (PERIOD - 1)) + 0.5) * (1 / PERIOD)


def is_gentle(levels: Lanes, nearby: float) -> bool:
    """Whether eight pixels in a row lie on a gradient so slow that it would show bands.

    `levels` are the sums of their channels, and `nearby` is that of a pixel above or below the first.
    """
    change: float = max(abs(levels[LANES - 1] - levels[0]) * (1 / (LANES - 1)), abs(nearby - levels[0]))
    return _FLAT < change < _STEEP


def dithered(color: Color, y: Lanes, strength: Lanes) -> Color:
    """Pixels in levels, ready to be rounded. What is all but a whole level stays that. `strength` is 0 or 1.

    Whole rows get one of four thresholds. That keeps runs of equal pixels, which PNG and GIF pack well.
    """
    offset = (floats((y & 1) << 2 | y & 2) - 3) * 0.125 * strength
    return color[0] + offset, color[1] + offset, color[2] + offset, color[3] + offset
