"""The expected, actual and diff images that a report shows for one frame."""

from typing import Any

import numpy as np

from render3d.compare.diff import draw_diff
from render3d.compare.measure import measure
from render3d.compare.tolerance import EXACT, Rectangle, Tolerance
from render3d.golden.baseline import small_png
from render3d.golden.outcome import ReportImages
from render3d.golden.previews import encode_preview, shrink
from render3d.image.reading import read_image
from render3d.numeric.arrays import Bools, Ints, Pixels

# Levels past the encoder's own error. On gallery scenes it wrongly marks a pixel in five frames at most.
_NOISE_MARGIN = 11
_CELLS_ACROSS = 48
_MERGE_CELLS = 3


def full_size_images(expected: Pixels | None, actual: Pixels, tolerance: Tolerance) -> ReportImages:
    if expected is None:
        return ReportImages(small_png(actual))
    diff, regions = _diff(expected, actual, tolerance)
    return ReportImages(small_png(actual), small_png(expected), small_png(diff), regions)


def compare_previews(expected: bytes, pixels: Pixels, with_diff: bool) -> tuple[ReportImages, float | None]:
    """The previews of a changed frame, and their mean difference in levels unless their sizes differ.

    The encoder's error shifts all over a picture when any part changes. So a pixel counts only where the old
    preview is further from the new frame than the new preview is anywhere near.
    """
    small = shrink(pixels)
    actual, before = encode_preview(small), read_image(expected)
    if before.shape != small.shape:
        return ReportImages(actual, expected), None
    old_error, new_error = (
        _filtered(np.abs(_premultiplied(preview) - _premultiplied(small)).max(axis=2), np.add, 1) / 9
        for preview in (before, read_image(actual))
    )
    changed = old_error > _filtered(new_error, np.maximum, 2) + _NOISE_MARGIN
    change = float((old_error * changed).mean())
    if not with_diff:
        return ReportImages(actual, expected), change
    diff, regions = _diff(before, np.where(changed[..., None], ~before, before), EXACT)
    return ReportImages(actual, expected, encode_preview(diff, quality=60), regions), change


def changed_regions(changed: Bools) -> tuple[Rectangle, ...]:
    """The bounding box of each connected component of a mask, from the top. Small gaps are bridged."""
    height, width = changed.shape
    cell = max(3, max(height, width) // _CELLS_ACROSS)
    cells = np.logical_or.reduceat(changed, range(0, height, cell), axis=0)
    cells = np.logical_or.reduceat(cells, range(0, width, cell), axis=1)
    regions = []
    while cells.any():
        component = np.zeros_like(cells)
        component.flat[cells.argmax()] = True
        while (grown := _filtered(component, np.logical_or, _MERGE_CELLS) & cells).sum() > component.sum():
            component = grown
        cells &= ~component
        inside = changed & component.repeat(cell, axis=0).repeat(cell, axis=1)[:height, :width]
        columns, rows = (np.flatnonzero(inside.any(axis=axis)).tolist() for axis in (0, 1))
        regions.append((columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1))
    return tuple(regions)


def _filtered(values: Any, combine: np.ufunc, radius: int) -> Any:
    """A separable filter: each value combined with those in the square around it."""
    values = np.pad(values, radius, mode="edge")
    for _ in range(2):
        length = len(values) - 2 * radius
        values = combine.reduce([values[start : start + length] for start in range(2 * radius + 1)]).T
    return values


def _diff(expected: Pixels, actual: Pixels, tolerance: Tolerance) -> tuple[Pixels, tuple[Rectangle, ...]]:
    diff = draw_diff(expected, actual, tolerance)
    marks = measure(expected, actual, tolerance)[1].spread(*diff.shape[:2])
    return diff, changed_regions(marks.counted)


def _premultiplied(pixels: Pixels) -> Ints:
    values = pixels.astype(np.int32)
    values[..., :3] = values[..., :3] * values[..., 3:] // 255
    return values
