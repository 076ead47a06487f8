"""Scaling and sampling images, with the same result on every CPU."""

import math
from typing import TypeAlias

import numpy as np

from render3d.numeric.arrays import Floats, Pixels

_ROWS_AT_ONCE = 256
_Box: TypeAlias = tuple[float, float, float, float]


def cover(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Scale `pixels` until they fill `size`, and crop what is left over evenly from both sides."""
    (width, height), (rows, columns) = size, pixels.shape[:2]
    if (columns, rows) == size:
        return pixels
    step = min(columns / width, rows / height)
    if _is_opaque(pixels):
        left, top = max(columns - width * step, 0) / 2, max(rows - height * step, 0) / 2
        return _resized(pixels, "RGBX", size, (left, top, columns - left, rows - top))
    # Colours are weighted by alpha, so that those of transparent pixels do not leak.
    narrowed = np.concatenate(
        [
            _resample(_premultiplied(pixels[top : top + _ROWS_AT_ONCE]).swapaxes(0, 1), width, step)
            for top in range(0, rows, _ROWS_AT_ONCE)
        ],
        axis=1,
    )
    return _straightened(_resample(narrowed.swapaxes(0, 1), height, step))


def _is_opaque(pixels: Pixels) -> bool:
    return bool(pixels[..., 3].min() == 255)


def _straightened(values: Floats) -> Pixels:
    values[..., :3] *= 255 / np.maximum(values[..., 3:], 1e-6)
    return np.rint(np.minimum(values, 255)).astype(np.uint8)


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


def resized(pixels: Pixels, size: tuple[int, int], box: _Box | None = None) -> Pixels:
    """All of the image, or a box of it, through a tent filter in integers: quick enough for every frame."""
    return _resized(pixels, "RGBX" if _is_opaque(pixels) else "RGBA", size, box)


def _resized(pixels: Pixels, mode: str, size: tuple[int, int], box: _Box | None) -> Pixels:
    """As RGBA, Pillow first makes a premultiplied copy, and rounds faint colours coarsely."""
    from PIL import Image

    image = Image.frombuffer(mode, pixels.shape[1::-1], np.ascontiguousarray(pixels), "raw", mode, 0, 1)
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR, box))


def quick_cover(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Like `cover`, by `resized`."""
    (width, height), (rows, columns) = size, pixels.shape[:2]
    step = min(columns / width, rows / height)
    left, top = max(round((columns - width * step) / 2), 0), max(round((rows - height * step) / 2), 0)
    left, top = min(left, (columns - 1) // 2), min(top, (rows - 1) // 2)
    return resized(pixels, size, (left, top, columns - left, rows - top))


def sample(pixels: Pixels, x: Floats, y: Floats) -> Pixels:
    """Bilinear samples, where the first pixel's centre is at (0.5, 0.5) and all around is transparent."""
    rows, columns = pixels.shape[:2]
    padded = np.pad(_premultiplied(pixels), ((1, 2), (1, 2), (0, 0)))
    (column, right), (row, down) = (
        np.divmod(np.clip(at + 0.5, 0, n + 1), 1) for at, n in ((x, columns), (y, rows))
    )
    column, row, right, down = column.astype(np.intp), row.astype(np.intp), right[..., None], down[..., None]
    above, below = (
        padded[at, column] * (1 - right) + padded[at, column + 1] * right for at in (row, row + 1)
    )
    return _straightened(above * (1 - down) + below * down)
