"""Scaling an image to cover a frame, with the same result on every CPU."""

import math

import numpy as np

from render3d.numeric.arrays import Floats, Pixels

_ROWS_AT_ONCE = 256


def cover(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Scale `pixels` until they fill `size`, and crop what is left over evenly from both sides."""
    (width, height), (rows, columns) = size, pixels.shape[:2]
    if (columns, rows) == size:
        return pixels
    step = min(columns / width, rows / height)
    # Colours are weighted by alpha, so that those of transparent pixels do not leak.
    narrowed = np.concatenate(
        [
            _resample(_premultiplied(pixels[top : top + _ROWS_AT_ONCE]).swapaxes(0, 1), width, step)
            for top in range(0, rows, _ROWS_AT_ONCE)
        ],
        axis=1,
    )
    scaled = _resample(narrowed.swapaxes(0, 1), height, step)
    scaled[..., :3] *= 255 / np.maximum(scaled[..., 3:], 1e-6)
    return np.rint(np.minimum(scaled, 255)).astype(np.uint8)


def _premultiplied(pixels: Pixels) -> Floats:
    values = pixels.astype(np.float32)
    values[..., :3] *= values[..., 3:] / 255
    return values


def _resample(values: Floats, count: int, step: float) -> Floats:
    """Take `count` samples along the first axis, `step` apart, through a tent filter."""
    values = np.ascontiguousarray(values)
    centers = len(values) / 2 + (np.arange(count) + 0.5 - count / 2) * step - 0.5
    radius = max(step, 1.0)
    first = np.floor(centers - radius).astype(np.intp) + 1
    total = np.zeros((count, *values.shape[1:]), np.float32)
    weights = np.zeros((count, 1, 1), np.float32)
    for tap in range(math.ceil(2 * radius)):
        weight = np.maximum(0, 1 - np.abs(first + tap - centers) / radius).astype(np.float32)[:, None, None]
        total += values.take(first + tap, axis=0, mode="clip") * weight
        weights += weight
    return total / weights
