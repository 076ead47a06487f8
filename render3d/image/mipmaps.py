"""A texture's mipmap levels, in the layout that the kernels read."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.image.texture import Wrap
from render3d.numeric.arrays import Floats, Ints, Pixels

_BAND_TEXELS = 2**16  # halved at a time, to keep the float copies small


@dataclass(frozen=True)
class Mipmap:
    texels: NDArray[np.int32]
    level_starts: Ints


def build_mipmap(pixels: Pixels, wrap: tuple[Wrap, Wrap], weigh_by_alpha: bool, all_levels: bool) -> Mipmap:
    levels = [np.ascontiguousarray(pixels)]
    while all_levels and max(levels[-1].shape[:2]) > 1:
        levels.append(_halved(levels[-1], weigh_by_alpha))
    starts = np.cumsum([0, *((level.shape[0] + 2) * (level.shape[1] + 2) for level in levels)])
    texels = np.empty(starts[-1], np.int32)
    for level, start, end in zip(levels, starts, starts[1:], strict=False):
        bordered = texels[start:end].reshape(level.shape[0] + 2, -1)
        bordered[1:-1, 1:-1] = level.view(np.int32)[..., 0]
        for sides, mode in ((bordered.T, wrap[0]), (bordered, wrap[1])):
            sides[[0, -1]] = sides[[-2, 1] if mode == "repeat" else [1, -2]]
    return Mipmap(texels, starts[:-1])


def _halved(level: Pixels, weigh_by_alpha: bool) -> Pixels:
    height, width = level.shape[:2]
    half = np.empty((max(height // 2, 1), max(width // 2, 1), 4), np.uint8)
    band = max(_BAND_TEXELS // width, 1)
    for top in range(0, len(half), band):
        values = level[2 * top : 2 * (top + band) + height % 2].astype(np.float32)
        if weigh_by_alpha:
            values[..., :3] *= values[..., 3:]
        values = _halve_first_axis(values, top, height)
        # A texel's four floats move as one 16-byte item, which is several times faster.
        columns = np.ascontiguousarray(values.view(np.complex128)[..., 0].T)[..., None].view(np.float32)
        values = _halve_first_axis(columns, 0, width)
        if weigh_by_alpha:
            values[..., :3] /= np.maximum(values[..., 3:], np.float32(1e-6))
        rounded = (values + np.float32(0.5)).astype(np.uint8)
        half[top : top + band].view(np.int32)[..., 0] = rounded.view(np.int32)[..., 0].T
    return half


def _halve_first_axis(values: Floats, first: int, size: int) -> NDArray[Any]:
    """Area-weighted means, for results from number `first` on, of an axis whose whole length is `size`."""
    if size == 1:
        return values
    if size % 2 == 0:
        return (values[::2] + values[1::2]) * np.float32(0.5)
    half = size // 2
    index = np.arange(first, first + len(values) // 2, dtype=np.float32)[:, None, None]
    sums: Floats = (
        values[:-1:2] * (half - index) + values[1::2] * np.float32(half) + values[2::2] * (index + 1)
    )
    return sums / np.float32(size)
