"""Pillow's private C interface, which no other file of this rasterizer calls.

A *patch* is one of its core images, laid over numpy's memory: wrapping one in an `Image` takes several times
as long as painting it. Likewise ImageDraw's methods spend longer on parsing a colour than on filling a small
triangle. An *ink* is Pillow's word for a colour packed in one integer.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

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


def patches(values: Inks | Levels, sizes: Ints) -> Iterator[Patch]:
    """Writable views of the images of sizes (2, n) that lie in turn in `values`."""
    lengths = sizes[0] * sizes[1] * values.itemsize
    starts = (np.cumsum(lengths) - lengths).tolist()
    layout = ("L" if values.itemsize == 1 else MODE, 0, 1)
    return map(_core.map_buffer, repeat(values), rows_of(sizes), repeat("raw"), starts, repeat(layout))


class Brushes(NamedTuple):
    """The C functions that paint on one image."""

    polygon: Callable[[tuple[float, ...], int, int], object]  # corners, ink, and 1 to fill
    rectangle: Callable[[tuple[int, ...], int, int], object]  # a box with its far sides, ink, and 1 to fill
    paste: Callable[[Patch, tuple[int, ...], Patch], object]  # a patch or a colour, a box, and a mask

    @staticmethod
    def on(image: Image.Image) -> "Brushes":
        """They write to the array that the image is a view of."""
        image.readonly = False
        draw = ImageDraw.Draw(image).draw
        return Brushes(draw.draw_polygon, draw.draw_rectangle, image.im.paste)


def bitmap_cutter(levels: Levels) -> Callable[[tuple[int, ...]], Patch]:
    """A function that crops a box out of the one-bit image of `levels`."""
    crop: Callable[..., Patch] = Image.fromarray(levels).convert("1", dither=Image.Dither.NONE).im.crop
    return crop


def magnified(patch: Patch, size: tuple[int, ...]) -> Patch:
    return patch.resize(size, Image.Resampling.NEAREST)


def warp(
    target: Patch,
    size: tuple[int, ...],
    source: Patch,
    terms: tuple[float, ...],
    resample: int,
    stretch: bool,
) -> None:
    """Fill `target` by the eight terms of a perspective transform. If it is a mere `stretch`, say so."""
    box = (0, 0, *size)
    if stretch:
        part = terms[2], terms[5], terms[2] + terms[0] * size[0], terms[5] + terms[4] * size[1]
        target.paste(source.resize(size, resample, part), box)
    elif terms[6] or terms[7]:
        target.transform(box, source, Image.Transform.PERSPECTIVE, terms, resample, 1)
    else:
        target.transform(box, source, Image.Transform.AFFINE, terms[:6], resample, 1)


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
