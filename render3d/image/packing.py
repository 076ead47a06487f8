"""RGBA8 pixels as 32-bit words, and as channels of floats, for numpy arrays and a kernel's lanes alike."""

from typing import TypeAlias

import numpy as np

from render3d.image.texture import Texture
from render3d.jit.lanes import Lanes, floats, ints

Color: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]

# A little over a half, so that an exact half rounds up whichever way its last bit fell.
_ROUNDING = 0.5 + 2.0**-9


def unpacked(packed: Lanes) -> Color:
    return (
        floats(packed & 255),
        floats((packed >> 8) & 255),
        floats((packed >> 16) & 255),
        floats((packed >> 24) & 255),
    )


def packed_bytes(color: Color) -> Lanes:
    """Takes levels from 0 to 255."""
    red, green, blue, alpha = color
    return (
        ints(red + _ROUNDING)
        | ints(green + _ROUNDING) << 8
        | ints(blue + _ROUNDING) << 16
        | ints(alpha + _ROUNDING) << 24
    )


def straightened(color: Color) -> Color:
    """Undo premultiplication. Added light needs some alpha to show in."""
    red, green, blue, alpha = color
    alpha = np.maximum(np.maximum(red, green), np.maximum(blue, alpha))
    scale = np.where(alpha >= 1 - _ROUNDING, 255 / alpha, 0)
    return red * scale, green * scale, blue * scale, alpha


def faded(color: Color, share: Lanes) -> Color:
    return color[0] * share, color[1] * share, color[2] * share, color[3] * share


def premultiplied_words(texture: Texture) -> Lanes:
    """A word for each pixel, as (height, width)."""
    pixels = np.array(texture.pixels, order="C")
    if not texture.opaque:
        pixels[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255
    return pixels.view(np.int32)[..., 0]
