"""The pixel-by-pixel comparison of two pictures, each RGB or RGBA, in 8 or 16 bits."""

from typing import NamedTuple

import numpy as np

from render3d.compare.perceptual import noticeable, unnoticeable_levels
from render3d.compare.result import Comparison
from render3d.compare.tolerance import Rectangle, Tolerance
from render3d.errors import Render3dError
from render3d.limits import MAX_IMAGE_PIXELS
from render3d.numeric.arrays import Bools, Samples
from render3d.output.pixels import Box, bounding_box

_PIECE = 1 << 17


class DiffMasks(NamedTuple):
    """Which pixels differ, within a box outside which none does."""

    box: Box
    changed: Bools
    counted: Bools  # changed by more than the tolerance

    def spread(self, height: int, width: int) -> "DiffMasks":
        """The same masks at the size of the whole picture."""
        whole = DiffMasks(Box(0, 0, width, height), *np.zeros((2, height, width), bool))
        self.box.crop(whole.changed)[:] = self.changed
        self.box.crop(whole.counted)[:] = self.counted
        return whole


def measure(expected: Samples, actual: Samples, tolerance: Tolerance) -> tuple[Comparison, DiffMasks]:
    sizes = [f"{picture.shape[1]}x{picture.shape[0]}" for picture in (expected, actual)]
    reasons = () if sizes[0] == sizes[1] else (f"the size is {sizes[1]}, not {sizes[0]}",)
    shape = max(len(expected), len(actual)), max(expected.shape[1], actual.shape[1])
    if reasons and shape[0] * shape[1] > MAX_IMAGE_PIXELS:
        raise Render3dError(f"{reasons[0]}, and together they span more than {MAX_IMAGE_PIXELS:,} pixels")
    height, width = min(len(expected), len(actual)), min(expected.shape[1], actual.shape[1])
    first, second = _alike(expected[:height, :width], actual[:height, :width])
    masks, largest, squared_error = _changes(first, second, tolerance)
    if reasons:
        unshared = np.zeros(shape, bool)
        for picture in (expected, actual):
            unshared[: len(picture), : picture.shape[1]] = True
        unshared[:height, :width] = False
        _clear(unshared, tolerance.ignore)
        masks = masks.spread(*shape)
        masks.changed[unshared] = masks.counted[unshared] = True

    count = int(np.count_nonzero(masks.counted))
    left, top, across, down = bounding_box(masks.counted)
    result = Comparison(
        match=count <= tolerance.max_pixels and not reasons,
        differing_pixels=count,
        total_pixels=tolerance.pixels_compared(*shape),
        max_difference=largest,
        bits=8 * expected.itemsize,
        squared_error=squared_error,
        bounding_box=(masks.box.left + left, masks.box.top + top, across, down) if count else None,
        reasons=reasons,
    )
    return result, masks


def with_channels(picture: Samples, count: int) -> Samples:
    """Add an opaque alpha to make four channels, or drop alpha to make three."""
    if picture.shape[2] == count:
        return picture
    result = np.full((*picture.shape[:2], count), np.iinfo(picture.dtype).max, picture.dtype)
    for channel in range(3):  # several times as fast as copying three values at a time
        result[..., channel] = picture[..., channel]
    return result


def _alike(first: Samples, second: Samples) -> tuple[Samples, Samples]:
    """Two pictures as RGBA of one depth."""
    first, second = with_channels(first, 4), with_channels(second, 4)
    if first.dtype != second.dtype:
        first, second = (p if p.dtype == np.uint16 else p * np.uint16(257) for p in (first, second))
    return first, second


def _words(rgba: Samples) -> Samples:
    """One number a pixel, with alpha on top. Passes over these vectorize, and those over a channel do not."""
    return rgba.view(f"<u{4 * rgba.itemsize}")[..., 0]


def _changes(expected: Samples, actual: Samples, tolerance: Tolerance) -> tuple[DiffMasks, int, float]:
    """The masks, the largest difference and the squared error."""
    unequal = _words(expected) != _words(actual)
    # Most changes are small, so everything else is worked out only in the box that holds them.
    left, top, _, _ = box = bounding_box(unequal)
    if not unequal[top].any():
        return DiffMasks(box, box.crop(unequal), box.crop(unequal)), 0, 0.0
    first, second = box.crop(expected), box.crop(actual)
    delta = np.maximum(first, second)
    delta -= np.minimum(first, second)
    _clear(delta, tolerance.ignore, left, top)

    full, color_bits = np.iinfo(delta.dtype).max, 24 * delta.itemsize
    least_alpha = int(min(_words(expected).min(), _words(second).min())) >> color_bits
    if least_alpha == 0:
        hidden = np.minimum(_words(first), _words(second)) < 1 << color_bits
        np.bitwise_and(_words(delta), full << color_bits, out=_words(delta), where=hidden)
    counted = changed = _words(delta) != 0
    levels = min(tolerance.levels, full)
    if tolerance.perceptual is not None and least_alpha == full:
        levels = max(levels, unnoticeable_levels(tolerance.perceptual, full))
    if levels:
        counted = (delta > levels).view(np.uint32)[..., 0] != 0
    if tolerance.perceptual is not None:
        rows, columns = np.nonzero(counted)
        counted = np.zeros_like(changed)
        places = (rows + top) * expected.shape[1] + columns + left
        counted[rows, columns] = noticeable(expected, actual, places, tolerance.perceptual)
    # Alpha joins the mean only where it is in use, so that RGB and opaque RGBA give one PSNR.
    channels = 3 if least_alpha == full else 4
    return DiffMasks(box, changed, counted), int(delta.max()), _sum_of_squares(delta) / (channels * full**2)


def _sum_of_squares(delta: Samples) -> float:
    # Only the PSNR needs this, so single precision will do, in pieces that stay in the cache.
    values = delta.ravel()
    pieces = (values[start : start + _PIECE].astype(np.float32) for start in range(0, len(values), _PIECE))
    return sum(float(np.vdot(piece, piece)) for piece in pieces)


def _clear(values: Samples | Bools, boxes: tuple[Rectangle, ...], left: int = 0, top: int = 0) -> None:
    for x, y, width, height in boxes:
        values[max(y - top, 0) : max(y + height - top, 0), max(x - left, 0) : max(x + width - left, 0)] = 0
