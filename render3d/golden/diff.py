"""The picture of a difference."""

import numpy as np

from render3d.geometry.arrays import Bools, Pixels
from render3d.geometry.images import Samples
from render3d.golden.measure import measure, with_channels
from render3d.golden.tolerance import Tolerance

COUNTED = (230, 0, 40)
FORGIVEN = (255, 190, 0)
OUTLINE = (0, 90, 255)
_IGNORED_TINT = (0.8, 0.9, 0.8)
_CELLS_ACROSS = 48


def draw_diff(expected: Samples, actual: Samples, tolerance: Tolerance) -> Pixels:
    """RGB: a pale copy of `expected`, with changes in colour and a line around those that count.

    The line's size follows the picture's, so that a lone pixel shows in a thumbnail too.
    """
    shape = max(len(expected), len(actual)), max(expected.shape[1], actual.shape[1])
    marks = measure(expected, actual, tolerance)[1].spread(*shape)
    red, green, blue, alpha = np.moveaxis(with_channels(expected, 4), 2, 0) / np.float32(
        np.iinfo(expected.dtype).max
    )
    darkness = (1 - (0.3 * red + 0.59 * green + 0.11 * blue)) * alpha
    picture = np.full((*marks.counted.shape, 3), 255, np.uint8)
    picture[: len(expected), : expected.shape[1]] = (255 - 64 * darkness).astype(np.uint8)[..., None]
    for x, y, width, height in tolerance.ignore:
        area = picture[y : y + height, x : x + width]
        area[:] = area * np.array(_IGNORED_TINT)
    picture[_outline(marks.counted)] = OUTLINE
    picture[marks.changed] = FORGIVEN
    picture[marks.counted] = COUNTED
    return picture


def _outline(mask: Bools) -> Bools:
    height, width = mask.shape
    cell = max(3, max(height, width) // _CELLS_ACROSS)
    cells = np.logical_or.reduceat(mask, range(0, height, cell), axis=0)
    cells = np.logical_or.reduceat(cells, range(0, width, cell), axis=1)
    near = _grow(cells, 1).repeat(cell, axis=0).repeat(cell, axis=1)[:height, :width]
    return near & _grow(~near, max(1, cell // 6))


def _grow(mask: Bools, reach: int) -> Bools:
    grown = mask.copy()
    for view in (grown, grown.T):
        for _ in range(reach):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return grown
