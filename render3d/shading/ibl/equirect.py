"""The equirectangular projection, and images in it as planes of shape (channels, height, width)."""

import functools
import math

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import atan2
from render3d.numeric.portable import sincos
from render3d.shading.vectors import Vector

HEIGHT = 256  # of the copy of a panorama that lighting works on


def direction_at(across: Floats, down: Floats) -> Floats:
    """Unit vectors (3, ...) at places from 0 to 1. The top is +Y, the middle +X, and then comes +Z."""
    (east, front), (radius, height) = sincos(360 * across - 180), sincos(180 * down)
    return np.array(np.broadcast_arrays(radius * front, height, radius * east), np.float32)


@functools.cache
def texel_directions(height: int) -> Floats:
    """(3, height, 2 height)"""
    down = (np.arange(height) + 0.5) / height
    return direction_at((np.arange(2 * height) + 0.5) / (2 * height), down[:, None])


@functools.cache
def texel_shares(height: int) -> Floats:
    """(height, 1): each texel's share of the sphere."""
    edges = sincos(np.arange(height + 1) * (180 / height))[1]
    return ((edges[:-1] - edges[1:]) / (4 * height)).astype(np.float32)[:, None]


def luminance(color: Floats | Vector) -> Floats:
    return 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]


def block_sums(planes: Floats, side: int) -> Floats:
    """Over squares of texels, added in a fixed order."""
    rows = functools.reduce(np.add, (planes[..., at::side, :] for at in range(side)))
    return functools.reduce(np.add, (rows[..., at::side] for at in range(side)))


def reduced(planes: Floats, height: int) -> Floats:
    """At a height that divides its own, with the same light."""
    own = planes.shape[-2]
    return (
        planes
        if own == height
        else block_sums(planes * texel_shares(own), own // height) / texel_shares(height)
    )


def resized(image: Floats, height: int) -> Floats:
    """An image (rows, columns, 3) of any size as planes. Each texel is the mean of its area."""
    if image.shape[:2] == (height, 2 * height):
        return np.array(np.moveaxis(image, 2, 0), order="C")
    for axis, size in ((0, height), (1, 2 * height)):
        own = image.shape[axis]
        moved = np.moveaxis(image, axis, 0)
        # In units of 1 / size of a source texel, where every edge is a whole number.
        starts = np.arange(size) * own
        total = np.zeros((size, *moved.shape[1:]), np.float32)
        for step in range(-(-own // size) + (own % size > 0)):
            source = starts // size + step
            overlap = np.minimum(starts + own, (source + 1) * size) - np.maximum(starts, source * size)
            share = (np.maximum(overlap, 0) / own).astype(np.float32)[:, None, None]
            total += moved.take(source, axis=0, mode="clip") * share
        image = np.moveaxis(total, 0, axis)
    return np.ascontiguousarray(np.moveaxis(image, 2, 0))


def look_up(planes: Floats, direction: Vector) -> Floats:
    """Bilinear, for unit vectors."""
    (x, y, z), (height, width) = direction, planes.shape[1:]
    across = atan2(z, x) * (width / (2 * math.pi)) + (width / 2 - 0.5)
    down = np.clip(atan2(np.sqrt(x * x + z * z), y) * (height / math.pi) - 0.5, 0, height - 1)
    left, top = np.floor(across), np.minimum(np.floor(down), height - 2)
    right_share, lower_share = across - left, down - top
    row, columns = top.astype(np.intp) * width, [(left.astype(np.intp) + side) % width for side in (0, 1)]
    flat = planes.reshape(len(planes), -1)
    upper, lower = (
        flat.take(start + columns[0], axis=1) * (1 - right_share)
        + flat.take(start + columns[1], axis=1) * right_share
        for start in (row, row + width)
    )
    return upper + (lower - upper) * lower_share
