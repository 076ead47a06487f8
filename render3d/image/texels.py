"""The forms in which a texel is kept in 32 bits, and weighted sums of texels in linear light."""

import numpy as np

from render3d.image.color import to_linear, to_srgb
from render3d.image.packing import Color, packed_bytes
from render3d.jit.lanes import Lanes, floats, ints

# A form is DATA or ROOTS alone, or a sum of the others.
DATA = 0  # three bytes, taken as they are
SRGB = 1  # three bytes of sRGB
COVERAGE = 2  # a byte of alpha that weighs the colour, so that the colour of what is invisible never shows
ALPHA_DATA = 4  # a byte of alpha that is a channel like the others
# Ten bits each for the square roots of linear RGB. They keep sRGB's bytes apart, and one product undoes them.
ROOTS = 8

_ROOT_STEPS = 1023


def empty_sum() -> Color:
    return floats(0), floats(0), floats(0), floats(0)


def with_texel(total: Color, texel: Lanes, weight: Lanes, form: int) -> Color:
    """A sum with one more texel. Where it can, a channel stays where it lies in the word until `mean_of`."""
    alpha = total[3]
    if form & (COVERAGE | ALPHA_DATA):
        share = floats((texel >> 24) & 255) * weight
        alpha += share
        if form & COVERAGE:
            weight = share
    if form == ROOTS:
        red, green, blue = floats(texel & 0x3FF), floats(texel & 0xFFC00), floats(texel & 0x3FF00000)
        red, green, blue = red * red, green * green, blue * blue
    else:
        red, green, blue = floats(texel & 0xFF), floats(texel & 0xFF00), floats(texel & 0xFF0000)
        if form & SRGB:
            red, green = to_linear(red * (1 / 255)), to_linear(green * (1 / 0xFF00))
            blue = to_linear(blue * (1 / 0xFF0000))
    return total[0] + red * weight, total[1] + green * weight, total[2] + blue * weight, alpha


def mean_of(total: Color, form: int) -> Color:
    """Straight RGBA from 0 to 1, from a sum whose weights add up to 1."""
    red, green, blue, alpha = total
    if form == ROOTS:
        unit = 1 / _ROOT_STEPS**2
        red, green, blue = red * unit, green * (unit / 2**20), blue * (unit / 2**40)
    elif not form & SRGB:
        red, green, blue = red * (1 / 255), green * (1 / 0xFF00), blue * (1 / 0xFF0000)
    if form & COVERAGE:
        scale = 1 / np.maximum(alpha, 1e-6)
        red, green, blue = red * scale, green * scale, blue * scale
    return red, green, blue, alpha * (1 / 255) if form & (COVERAGE | ALPHA_DATA) else floats(1)


def as_texel(color: Color, form: int) -> Lanes:
    red, green, blue, alpha = color
    if form == ROOTS:
        roots: Lanes = _root(red) | _root(green) << 10 | _root(blue) << 20
        return roots
    if form & SRGB:
        red, green, blue = to_srgb(red), to_srgb(green), to_srgb(blue)
    return packed_bytes((red * 255, green * 255, blue * 255, alpha * 255))


def _root(linear: Lanes) -> Lanes:
    return ints(np.sqrt(linear) * _ROOT_STEPS + 0.5)
