"""The picture of a difference."""

import numpy as np

from render3d.compare.measure import measure
from render3d.compare.tolerance import Tolerance
from render3d.numeric.arrays import Bools, Pixels, Samples
from render3d.output.pixels import words

COUNTED = (230, 0, 40)
FORGIVEN = (255, 190, 0)
OUTLINE = (0, 90, 255)
_IGNORED_TINT = (0.8, 0.9, 0.8)
_CELLS_ACROSS = 48


def draw_diff(expected: Samples, actual: Samples, tolerance: Tolerance) -> Pixels:
    """A pale copy of `expected`, with changes in colour and a line around those that count.

    The line's size follows the picture's, so that a lone pixel shows in a thumbnail too.
    """
    shape = max(len(expected), len(actual)), max(expected.shape[1], actual.shape[1])
    masks = measure(expected, actual, tolerance)[1].spread(*shape)
    picture = np.full((*shape, 4), 255, np.uint8)
    colors = words(picture)
    colors[: len(expected), : expected.shape[1]] = _pale(expected)
    for x, y, width, height in tolerance.ignore:
        area = picture[y : y + height, x : x + width, :3]
        area[:] = area * np.array(_IGNORED_TINT)
    for mask, color in (
        (_outline(masks.counted), OUTLINE),
        (masks.changed, FORGIVEN),
        (masks.counted, COUNTED),
    ):
        np.copyto(colors, int.from_bytes((*color, 255), "little"), where=mask)
    return picture


def _pale(picture: Samples) -> Samples:
    """Opaque greys from 192 to 255, one number a pixel."""
    levels = picture if picture.itemsize == 1 else picture >> 8
    red, green, blue, *alpha = np.moveaxis(levels, 2, 0).astype(np.uint16, order="C")
    darkness = 255 - ((77 * red + 151 * green + 28 * blue) >> 8)
    grey = 255 - ((darkness * (alpha[0] if alpha else 255)) >> 10)
    colors: Samples = grey.astype(np.uint32) * 0x010101 | 0xFF000000
    return colors


def _outline(mask: Bools) -> Bools:
    height, width = mask.shape
    cell = max(3, max(height, width) // _CELLS_ACROSS)
    cells = np.logical_or.reduceat(mask, range(0, height, cell), axis=0)
    cells = np.logical_or.reduceat(cells, range(0, width, cell), axis=1)
    near = _grow(cells, 1).repeat(cell, axis=0).repeat(cell, axis=1)
    return (near & _grow(~near, max(1, cell // 6)))[:height, :width]


def _grow(mask: Bools, reach: int) -> Bools:
    """For a mask made of squares that are at least `reach` across."""
    grown = mask.copy()
    for view in (grown, grown.T):
        view[reach:] |= view[:-reach]
        view[:-reach] |= view[reach:]
    return grown
