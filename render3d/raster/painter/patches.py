"""Small images, by the thousand.

They are Pillow's core images, laid over numpy's memory: wrapping one in an `Image` takes several times as
long as painting it.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from render3d.geometry.arrays import Ints, Pixels

Patch: TypeAlias = Any  # ImagingCore, whose methods have no annotations

# Four plain channels. In RGBA mode Pillow would premultiply and divide again around every step.
MODE = "RGBX"

_core: Any = Image.core  # type: ignore[attr-defined]


def as_image(pixels: Pixels) -> Image.Image:
    """A read-only view of contiguous pixels."""
    return Image.frombuffer(MODE, (pixels.shape[1], pixels.shape[0]), pixels, "raw", MODE, 0, 1)


def as_patch(pixels: Pixels) -> Patch:
    return _core.map_buffer(pixels, (pixels.shape[1], pixels.shape[0]), "raw", 0, (MODE, 0, 1))


def blank(size: tuple[int, int]) -> Patch:
    return _core.fill(MODE, size, 0)


def patches(values: NDArray[np.uint8], sizes: Ints) -> Iterator[Patch]:
    """Writable views of the images of sizes (2, n) that lie in turn in masks (m,) or in colours (m, 4)."""
    lengths = sizes[0] * sizes[1] * values.strides[0]
    starts = (np.cumsum(lengths) - lengths).tolist()
    layout = ("L" if values.ndim == 1 else MODE, 0, 1)
    return map(_core.map_buffer, repeat(values), _pairs(sizes), repeat("raw"), starts, repeat(layout))


def enlarged(values: NDArray[np.uint8], sizes: Ints, scale: int) -> Iterator[Patch]:
    """Like `patches`, from values that each stand for `scale` by `scale` samples."""
    small = zip(patches(values, sizes // scale), _pairs(sizes), strict=True)
    return (patch.resize(size, Image.Resampling.NEAREST) for patch, size in small)


def _pairs(sizes: Ints) -> Iterator[tuple[int, ...]]:
    return zip(*sizes.tolist(), strict=True)
