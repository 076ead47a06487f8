"""Small images, by the thousand.

They are Pillow's core images, laid over numpy's memory: wrapping one in an `Image` takes several times as
long as painting it.
"""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from render3d.numeric.arrays import Ints, Pixels

Patch: TypeAlias = Any  # ImagingCore, whose methods have no annotations
Inks: TypeAlias = NDArray[np.int32]  # each the four bytes of a colour
Levels: TypeAlias = NDArray[np.uint8]

# Four plain channels. In RGBA mode Pillow would premultiply and divide again around every step.
MODE = "RGBX"

_core: Any = Image.core  # type: ignore[attr-defined]


def as_inks(pixels: Pixels) -> Inks:
    return pixels.view(np.int32)[..., 0]


def channels(inks: Inks) -> Pixels:
    return inks[..., None].view(np.uint8)


def as_image(pixels: Pixels) -> Image.Image:
    """A view of contiguous pixels."""
    return Image.frombuffer(MODE, (pixels.shape[1], pixels.shape[0]), pixels, "raw", MODE, 0, 1)


def as_patch(inks: Inks) -> Patch:
    return _core.map_buffer(inks, inks.shape[::-1], "raw", 0, (MODE, 0, 1))


def patch_of(image: Image.Image) -> Patch:
    return image.im


def patches(values: Inks | Levels, sizes: Ints) -> Iterator[Patch]:
    """Writable views of the images of sizes (2, n) that lie in turn in `values`."""
    lengths = sizes[0] * sizes[1] * values.itemsize
    starts = (np.cumsum(lengths) - lengths).tolist()
    layout = ("L" if values.itemsize == 1 else MODE, 0, 1)
    return map(_core.map_buffer, repeat(values), rows_of(sizes), repeat("raw"), starts, repeat(layout))


def parts(values: NDArray[Any], sizes: Ints) -> Iterator[NDArray[Any]]:
    """Like `patches`, as flat arrays."""
    return (values[start:end] for start, end in pairwise([0, *np.cumsum(sizes[0] * sizes[1]).tolist()]))


def widened(values: NDArray[Any], scale: int) -> NDArray[Any]:
    """Each column `scale` times: faster than np.repeat."""
    wide = np.empty((*values.shape[:-1], values.shape[-1] * scale), values.dtype)
    for column in range(scale):
        wide[..., column::scale] = values
    return wide


def enlarged(pixels: Inks, scale: int) -> Inks:
    return widened(pixels, scale).repeat(scale, axis=0)


def rows_of(columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """n tuples, from (k, n)."""
    return zip(*columns.tolist(), strict=True)
