"""The prefiltered environment map that shading reads, for arrays and lanes alike.

It has a level for each of eight evenly spaced roughnesses, each an octahedral map: a square in which the
upper half of the sphere is the inner diamond and the lower half is folded out into the corners. Texels lie on
the corners of the grid, so those on a seam are stored on both sides of it and no lookup wraps. A texel is
one word of RGB9E5: nine bits a channel and a shared exponent.
"""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, from_bits, gather_pairs, ints, load, permuted
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Floats, Ints
from render3d.shading.vectors import Vector, added, saturate, unit_vector

LEVEL_SIDES = (256, 96, 64, 32, 32, 32, 32, 32)  # in cells
ROUGHEST = len(LEVEL_SIDES) - 1  # GGX of roughness 1 is the cosine lobe, so this level is the irradiance
_EXPONENT_BIAS = 24


class EnvironmentMap(Record):
    texels: Lanes = pointer(np.int32)
    level_starts: Lanes = inline(np.int32, LANES)
    level_sides: Lanes = inline(np.int32, LANES)
    rotation: Lanes = inline(np.float32, 9)  # from view space to the panorama's axes
    color: Lanes = inline(np.float32, 3)  # multiplies the texels


def grid_directions(side: int) -> Vector:
    """The unit vectors of a level's texels, row by row."""
    steps = np.arange(side + 1, dtype=np.float32) * np.float32(2 / side) - 1
    x, z = np.tile(steps, side + 1), np.repeat(steps, side + 1)
    y = 1 - np.abs(x) - np.abs(z)
    x, z = _folded(x, z, y)
    return unit_vector((x, y, z))


def pack_texels(color: Floats) -> Ints:
    """Of (3, n) values, which are good from about 2^-15 to 2^16."""
    exponent = np.clip(np.frexp(color.max(axis=0) * np.float32(1.002))[1] + (_EXPONENT_BIAS - 9), 0, 31)
    red, green, blue = np.minimum(np.rint(np.ldexp(color, _EXPONENT_BIAS - exponent)), 511).astype(np.int32)
    return red | green << 9 | blue << 18 | exponent << 27


def irradiance(environment: EnvironmentMap, normal: Vector) -> Vector:
    """What a white matte surface shows. `normal` is in the panorama's axes."""
    u, v = _coordinates(normal)
    texels, side = environment.texels, ints(LEVEL_SIDES[ROUGHEST])
    index, right, lower = _cell(ints(environment.level_starts[ROUGHEST]), side, u, v)
    above, below = (
        texel_pair(texels, index, right, 1 - lower),
        texel_pair(texels, index + side + 1, right, lower),
    )
    return _colored(environment, added(above, below))


def radiance(environment: EnvironmentMap, direction: Vector, roughness: Floats) -> Vector:
    """The light around a direction in the panorama's axes, blurred by the GGX lobe of a roughness."""
    u, v = _coordinates(direction)
    place = saturate(roughness) * ROUGHEST
    level = np.minimum(ints(place), ROUGHEST - 1)
    share = place - floats(level)
    sharper, rougher = (
        _level(environment, level, u, v, 1 - share),
        _level(environment, level + 1, u, v, share),
    )
    return _colored(environment, added(sharper, rougher))


def _colored(environment: EnvironmentMap, light: Vector) -> Vector:
    color = environment.color
    return light[0] * color[0], light[1] * color[1], light[2] * color[2]


def _folded(x: Floats, z: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Mirror the points of the lower half in the sides of the diamond."""
    far_x, far_z = 1 - np.abs(z), 1 - np.abs(x)
    return (
        np.where(y < 0, np.where(x < 0, 0 - far_x, far_x), x),
        np.where(y < 0, np.where(z < 0, 0 - far_z, far_z), z),
    )


def _coordinates(direction: Vector) -> tuple[Floats, Floats]:
    """Always from 0 to 1, whatever comes in."""
    x, y, z = direction
    scale = 1 / (np.abs(x) + np.abs(y) + np.abs(z))
    x, z = _folded(x * scale, z * scale, y)
    return saturate(x * 0.5 + 0.5), saturate(z * 0.5 + 0.5)


def _level(environment: EnvironmentMap, level: Lanes, u: Floats, v: Floats, weight: Floats) -> Vector:
    """Edge-directed interpolation: the horizon runs along diagonals, where bilinear would give it teeth."""
    start, side = (
        permuted(load(environment.level_starts, 0), level),
        permuted(load(environment.level_sides, 0), level),
    )
    index, right, lower = _cell(start, side, u, v)
    above, below = gather_pairs(environment.texels, index), gather_pairs(environment.texels, index + side + 1)
    falling, rising = np.abs(_green(above[0]) - _green(below[1])), np.abs(_green(above[1]) - _green(below[0]))
    lean = (rising - falling) / (rising + falling + 1e-20)
    # The last corner's weight decides the others'. At its bounds, the cell is two flat triangles.
    bound = np.where(lean > 0, np.minimum(right, lower), np.maximum(right + lower - 1, 0))
    last = (right * lower + (bound - right * lower) * np.abs(lean)) * weight
    right, lower = right * weight - last, lower * weight - last
    return added(
        added(_unpacked(above[0], weight - right - lower - last), _unpacked(above[1], right)),
        added(_unpacked(below[0], lower), _unpacked(below[1], last)),
    )


def _cell(start: Lanes, side: Lanes, u: Floats, v: Floats) -> tuple[Lanes, Floats, Floats]:
    """The index of the first of the four nearest texels, and the place among them."""
    x, y = u * floats(side), v * floats(side)
    column, row = np.minimum(ints(x), side - 1), np.minimum(ints(y), side - 1)
    return start + row * (side + 1) + column, x - floats(column), y - floats(row)


def texel_pair(texels: Lanes, index: Lanes, right_share: Floats, weight: Floats) -> Vector:
    """A blend of two texels side by side."""
    left, right = gather_pairs(texels, index)
    return added(_unpacked(left, weight - weight * right_share), _unpacked(right, weight * right_share))


def _unpacked(texel: Lanes, weight: Floats) -> Vector:
    scale = _unit(texel) * weight
    return floats(texel & 511) * scale, floats(texel >> 9 & 511) * scale, floats(texel >> 18 & 511) * scale


def _green(texel: Lanes) -> Floats:
    return floats(texel >> 9 & 511) * _unit(texel)


def _unit(texel: Lanes) -> Floats:
    return from_bits((texel >> 27 & 31) + (127 - _EXPONENT_BIAS) << 23)
