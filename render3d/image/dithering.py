"""Ordered dither, which hides the steps between 8-bit levels. For arrays and a kernel's lanes alike."""

from render3d.jit.lanes import Lanes, floats

PERIOD = 32  # pixels, across and down


def threshold(x: Lanes, y: Lanes | int) -> Lanes:
    """From 0 to 1, to add to a level before it is truncated. A whole level thus stays as it is.

    Every row and every column of a tile has each value once, and neighbours have distant ones.
    """
    return (floats((x * 23 + y * 19) & (PERIOD - 1)) + 0.5) * (1 / PERIOD)
