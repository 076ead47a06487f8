"""Shows light that a lens has spread: linear light, laid over a finished picture.

A glow is a translucent layer, as opaque as its strongest channel. It is thus the same on every background,
and a transparent picture can hold it.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from render3d.image.color import to_srgb
from render3d.image.packing import packed_bytes, straightened, unpacked
from render3d.jit.lanes import LANES, Lanes, load, mask_bits, store_where
from render3d.jit.loader import run
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Floats, Pixels
from render3d.shading.tone import compress_highlights
from render3d.shading.vectors import Vector, largest, mixed, saturate, splat

_FAINTEST = 0.25 / 255 / 12.92  # a quarter of a level
_WARM = 0.25  # light that starts to turn white


class Glow(Record):
    pixels: Lanes = pointer(np.int32)
    light: Lanes = pointer(np.float32)  # three planes
    straight: bool
    neutral: bool
    hot: bool


def padded(planes: NDArray[Any]) -> NDArray[Any]:
    """A copy of (..., height, width) with each plane flat, and room after it for a kernel's last lanes."""
    *others, height, width = planes.shape
    flat = np.zeros((*others, height * width + LANES), planes.dtype)
    unpadded(flat, (height, width))[...] = planes
    return flat


def unpadded(flat: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The inverse of `padded`, as a view."""
    return flat[..., :-LANES].reshape(*flat.shape[:-1], *shape)


def with_glow(
    color: Pixels, light: Floats, straight: bool, curve: Literal["none", "neutral", "hot"]
) -> Pixels:
    """`light` is `padded`. The curve is the scene's tone, or one that turns strong light white early."""
    words = padded(color.view(np.int32)[..., 0])
    curves = {"neutral": curve == "neutral", "hot": curve == "hot"}
    run(add_glow, Glow.row({"pixels": words, "light": light, "straight": straight, **curves}))
    return unpadded(words, color.shape[:2])[..., None].view(np.uint8)


def _heated(light: Vector) -> Vector:
    """Paler as it grows, as on film, which gives a neon tube its white core."""
    peak = largest(light)
    heat = np.maximum(peak - _WARM, 0)
    return mixed(light, splat(peak), heat * heat / (heat * heat + 1.5))


def add_glow(glow: Glow) -> None:
    plane = len(glow.pixels)
    for at in range(0, plane - LANES, LANES):
        light = load(glow.light, at), load(glow.light, plane + at), load(glow.light, 2 * plane + at)
        shows = largest(light) > _FAINTEST
        if not mask_bits(shows):
            continue
        if glow.hot:
            light = _heated(light)
        if glow.neutral or glow.hot:
            light = compress_highlights(light)
        red, green, blue = (
            to_srgb(saturate(light[0])),
            to_srgb(saturate(light[1])),
            to_srgb(saturate(light[2])),
        )
        cover, under = saturate(largest((red, green, blue))), unpacked(load(glow.pixels, at))
        kept = (1 - cover) * under[3] * (1 / 255) if glow.straight else 1 - cover
        color = (
            np.minimum(red * 255 + under[0] * kept, 255),
            np.minimum(green * 255 + under[1] * kept, 255),
            np.minimum(blue * 255 + under[2] * kept, 255),
            cover * 255 + under[3] * (1 - cover),
        )
        store_where(glow.pixels, at, shows, packed_bytes(straightened(color) if glow.straight else color))
