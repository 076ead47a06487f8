"""Operations on frames that several formats need."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Bools, Pixels

MATTE_NAME = "black"


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def crop(self, image: NDArray[Any]) -> NDArray[Any]:
        return image[self.top : self.top + self.height, self.left : self.left + self.width]


def unchanged(frame: Pixels) -> Pixels:
    return frame


def words(frame: Pixels) -> NDArray[np.uint32]:
    """A view with one number a pixel: red is the low byte, and alpha the high one."""
    return frame.view("<u4")[..., 0]


def over_matte(frame: Pixels) -> Pixels:
    """The frame laid over black, for formats without alpha."""
    pixels = words(frame)
    alpha = pixels >> 24
    result = np.empty_like(frame)
    # Red and blue are scaled together, 16 bits apart. (x + (x >> 8)) >> 8 divides by 255.
    red_blue = (pixels & 0xFF00FF) * alpha + 0x800080
    green = (pixels & 0xFF00) * alpha + 0x8000
    red_blue = (red_blue + (red_blue >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF
    green = (green + (green >> 8 & 0xFF00)) >> 8 & 0xFF00
    words(result)[:] = red_blue | green | 0xFF000000
    return result


def padded_to_even(frame: Pixels) -> Pixels:
    """An odd side gains a copy of its last row or column."""
    height, width = frame.shape[:2]
    if height % 2 == width % 2 == 0:
        return frame
    return np.pad(words(frame), ((0, height % 2), (0, width % 2)), mode="edge")[..., None].view(np.uint8)


def bounding_box(mask: Bools) -> Box:
    """The smallest box around what is true. If nothing is, one pixel: no format has empty frames."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        return Box(0, 0, 1, 1)
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    columns = np.flatnonzero(mask[top:bottom].view(np.uint8).max(axis=0))
    return Box(int(columns[0]), top, int(columns[-1] + 1 - columns[0]), bottom - top)
