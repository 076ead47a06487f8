"""Two pictures, pixel by pixel. They are RGB or RGBA, in 8 or 16 bits, and need not agree in either."""

from dataclasses import dataclass

import numpy as np

from render3d.errors import Render3dError
from render3d.geometry.arrays import Bools
from render3d.geometry.images import MAX_IMAGE_PIXELS, Samples
from render3d.golden.perceptual import noticeable
from render3d.golden.result import Comparison
from render3d.golden.tolerance import Rectangle, Tolerance


@dataclass(frozen=True)
class Marks:
    """Masks of the size that holds both pictures."""

    changed: Bools
    counted: Bools  # changed by more than the tolerance


def measure(expected: Samples, actual: Samples, tolerance: Tolerance) -> tuple[Comparison, Marks]:
    sizes = [f"{picture.shape[1]}x{picture.shape[0]}" for picture in (expected, actual)]
    reasons = () if sizes[0] == sizes[1] else (f"the size is {sizes[1]}, not {sizes[0]}",)
    shape = max(len(expected), len(actual)), max(expected.shape[1], actual.shape[1])
    if reasons and shape[0] * shape[1] > MAX_IMAGE_PIXELS:
        raise Render3dError(f"{reasons[0]}, and together they span more than {MAX_IMAGE_PIXELS:,} pixels")
    marks = Marks(np.zeros(shape, bool), np.zeros(shape, bool))
    height, width = min(len(expected), len(actual)), min(expected.shape[1], actual.shape[1])
    if reasons:
        for picture in (expected, actual):
            marks.changed[: len(picture), : picture.shape[1]] = True
        marks.changed[:height, :width] = False
        _clear(marks.changed, tolerance.ignore)
        marks.counted[:] = marks.changed

    expected, actual = _alike(expected[:height, :width], actual[:height, :width])
    largest, squared_error = _mark_changes(expected, actual, tolerance, marks)
    count = int(np.count_nonzero(marks.counted))
    result = Comparison(
        match=count <= tolerance.max_pixels and not reasons,
        differing_pixels=count,
        total_pixels=pixels_compared(shape, tolerance),
        max_difference=largest,
        bits=8 * expected.itemsize,
        squared_error=squared_error,
        bounding_box=_bounds(marks.counted) if count else None,
        reasons=reasons,
    )
    return result, marks


def pixels_compared(shape: tuple[int, ...], tolerance: Tolerance) -> int:
    if not tolerance.ignore:
        return shape[0] * shape[1]
    compared = np.ones(shape[:2], bool)
    _clear(compared, tolerance.ignore)
    return int(np.count_nonzero(compared))


def with_channels(picture: Samples, count: int) -> Samples:
    """Add an opaque alpha to make four channels, or drop alpha to make three."""
    if picture.shape[2] == count:
        return picture
    result = np.full((*picture.shape[:2], count), np.iinfo(picture.dtype).max, picture.dtype)
    for channel in range(3):  # several times as fast as copying three values at a time
        result[..., channel] = picture[..., channel]
    return result


def _alike(first: Samples, second: Samples) -> tuple[Samples, Samples]:
    if first.shape != second.shape:
        first, second = with_channels(first, 4), with_channels(second, 4)
    if first.dtype != second.dtype:
        first, second = (p if p.dtype == np.uint16 else p * np.uint16(257) for p in (first, second))
    return first, second


def _mark_changes(
    expected: Samples, actual: Samples, tolerance: Tolerance, marks: Marks
) -> tuple[int, float]:
    """Fill in the marks, and give the largest difference and the squared error."""
    height, width, channels = expected.shape
    unequal = _bounds((expected != actual).reshape(height, -1))
    if unequal is None:
        return 0, 0.0
    # Most changes are small, so everything else is worked out only in the box that holds them.
    left, top, right = unequal[0] // channels, unequal[1], -(-(unequal[0] + unequal[2]) // channels)
    window = np.s_[top : top + unequal[3], left:right]
    first, second = expected[window], actual[window]
    delta = np.maximum(first, second)
    delta -= np.minimum(first, second)
    _clear(delta, tolerance.ignore, left, top)

    full = np.iinfo(delta.dtype).max
    if channels == 4:
        least_alpha = np.minimum(first[..., 3], second[..., 3])
        if not least_alpha.all():
            for channel in range(3):
                delta[..., channel] *= least_alpha != 0
        # Alpha joins the mean only where it is in use, so that RGB and opaque RGBA give one PSNR.
        if min(expected[..., 3].min(), actual[..., 3].min()) == full:
            channels = 3
    strongest = _strongest_channel(delta)
    marks.changed[window] = strongest > 0
    counted = strongest > min(tolerance.levels, full)
    if tolerance.perceptual is not None:
        rows, columns = np.nonzero(counted)
        places = (rows + top) * width + columns + left
        counted[rows, columns] = noticeable(
            with_channels(expected, 4), with_channels(actual, 4), places, tolerance.perceptual
        )
    marks.counted[window] = counted
    return int(strongest.max()), _sum_of_squares(delta) / (channels * full**2)


def _strongest_channel(delta: Samples) -> Samples:
    # Shifted passes over all the values vectorize; a maximum along the short last axis does not.
    values, channels = delta.ravel(), delta.shape[2]
    pairs = np.maximum(values[:-1], values[1:])
    whole: Samples = np.maximum(pairs[: 2 - channels], pairs[channels - 2 :])
    return np.ascontiguousarray(whole[::channels]).reshape(delta.shape[:2])


def _sum_of_squares(delta: Samples) -> int:
    # Columns are summed in the narrowest type that cannot overflow.
    rows = delta.reshape(len(delta), -1)
    squares = np.square(rows, dtype=f"u{2 * delta.itemsize}")
    ceiling = len(rows) * int(np.iinfo(squares.dtype).max)
    return int(squares.sum(axis=0, dtype=np.min_scalar_type(ceiling)).sum(dtype=np.uint64))


def _clear(values: Samples | Bools, boxes: tuple[Rectangle, ...], left: int = 0, top: int = 0) -> None:
    for x, y, width, height in boxes:
        values[max(y - top, 0) : max(y + height - top, 0), max(x - left, 0) : max(x + width - left, 0)] = 0


def _bounds(mask: Bools) -> Rectangle | None:
    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        return None
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].view(np.uint8).max(axis=0))
    return int(columns[0]), int(rows[0]), int(columns[-1] - columns[0] + 1), int(rows[-1] - rows[0] + 1)
