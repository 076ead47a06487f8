"""Builds the min/max pyramid of a shadow map, by which a filter of any width reads 8 x 8 texels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.jit.lanes import LANES, Lanes, floats, load, shuffle, store
from render3d.raster.depth.records.shadows import (
    BOUNDS_LEVEL,
    CONCAVITY,
    CONCAVITY_AROUND,
    EMPTY,
    FARTHEST,
    FARTHEST_AROUND,
    LEVELS,
    MARGIN,
    NEAREST_AROUND,
    PENUMBRA_TOP,
    SHARE,
    ShadowMap,
)
from render3d.shading.vectors import saturate

_EVEN, _ODD = (0, 2, 4, 6, 8, 10, 12, 14), (1, 3, 5, 7, 9, 11, 13, 15)


def pyramid_layout(width: int, height: int) -> tuple[dict[str, NDArray[Any]], int]:
    """A ShadowMap's fields for its levels, and the count of all their texels. Sides are multiples of 16."""
    cells = 1 << np.arange(LEVELS)
    widths, heights = -(-width // (16 * cells)) * 16 + 2 * MARGIN, -(-height // cells) + 2 * MARGIN
    widths[0], heights[0] = width, height
    planes = np.where(np.arange(LEVELS) < BOUNDS_LEVEL, CONCAVITY, CONCAVITY_AROUND) + 1
    planes[0], planes[BOUNDS_LEVEL] = 1, PENUMBRA_TOP + 1
    ends = np.cumsum(widths * heights * planes)
    return {"starts": np.append(0, ends[:-1]), "widths": widths, "heights": heights}, int(ends[-1])


def build_pyramid(shadow: ShadowMap) -> None:
    """The levels above the first must be EMPTY beforehand."""
    for level in range(1, LEVELS):
        _halve(shadow, level)
        if level >= BOUNDS_LEVEL:
            _bound_neighbours(shadow, level)
    if shadow.spread > 0:
        _spread_penumbras(shadow)
    start = shadow.starts[LEVELS - 1]
    shadow.nearest = 0
    for at in range(start, start + shadow.widths[LEVELS - 1] * shadow.heights[LEVELS - 1]):
        shadow.nearest = max(shadow.nearest, shadow.texels[at])


def _halve(shadow: ShadowMap, level: int) -> None:
    texels, width, finer_width = shadow.texels, shadow.widths[level], shadow.widths[level - 1]
    plane, finer_plane = width * shadow.heights[level], finer_width * shadow.heights[level - 1] * (level > 1)
    margin = MARGIN * (level > 1)
    for y in range(shadow.heights[level] - 2 * MARGIN):
        for x in range(0, (finer_width - 2 * margin) // 2, LANES):
            source = shadow.starts[level - 1] + (2 * y + margin) * finer_width + 2 * x + margin
            tops = _quarters(texels, source, finer_width)
            bottoms = _quarters(texels, source + FARTHEST * finer_plane, finer_width)
            shares = _quarters(texels, source + SHARE * finer_plane, finer_width)
            top = _largest(tops)
            bottom = np.minimum(np.minimum(bottoms[0], bottoms[1]), np.minimum(bottoms[2], bottoms[3]))
            scale, total = 1 / np.maximum(top - bottom, 1e-30), floats(0)
            for child in range(4):
                upper, lower = (
                    _upper((tops[child] - bottom) * scale),
                    _upper((bottoms[child] - bottom) * scale),
                )
                total += lower + (upper - lower) * shares[child]
            at = shadow.starts[level] + (y + MARGIN) * width + x + MARGIN
            store(texels, at, top)
            store(texels, at + FARTHEST * plane, bottom)
            store(texels, at + SHARE * plane, total * 0.25)
            if level > 1:
                concavity = _largest(_quarters(texels, source + CONCAVITY * finer_plane, finer_width))
            else:
                a, b = (
                    _concavity(texels, source, finer_width),
                    _concavity(texels, source + LANES, finer_width),
                )
                concavity = np.maximum(shuffle(a, b, _EVEN), shuffle(a, b, _ODD))
            store(texels, at + CONCAVITY * plane, concavity)


def _upper(height: Lanes) -> Lanes:
    """How far something counts with a texel's top, by its height from 0 to 1."""
    # The flank of a round caster must, and a sloping floor must not.
    return saturate(4 * height - 0.5)


def _largest(four: tuple[Lanes, Lanes, Lanes, Lanes]) -> Lanes:
    return np.maximum(np.maximum(four[0], four[1]), np.maximum(four[2], four[3]))


def _concavity(texels: Lanes, start: int, width: int) -> Lanes:
    """Of eight columns of level 0, over two rows."""
    most = floats(0)
    for row in range(2):
        at = start + row * width
        across = load(texels, max(at - 1, 0)) + load(texels, at + 1)
        down = load(texels, max(at - width, 0)) + load(texels, at + width)
        most = np.maximum(np.maximum(across, down) - 2 * load(texels, at), most)
    return most


def _quarters(texels: Lanes, at: int, width: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The four children of eight texels in a row."""
    a, b = load(texels, at), load(texels, at + LANES)
    c, d = load(texels, at + width), load(texels, at + width + LANES)
    return shuffle(a, b, _EVEN), shuffle(a, b, _ODD), shuffle(c, d, _EVEN), shuffle(c, d, _ODD)


def _bound_neighbours(shadow: ShadowMap, level: int) -> None:
    texels, width, height = shadow.texels, shadow.widths[level], shadow.heights[level]
    plane, start = width * height, shadow.starts[level]
    for at in range(start + (MARGIN - 1) * width, start + (height - MARGIN + 1) * width, LANES):
        store(texels, at + NEAREST_AROUND * plane, _of_nine(texels, at, width, np.maximum))
        store(
            texels, at + FARTHEST_AROUND * plane, _of_nine(texels, at + FARTHEST * plane, width, np.minimum)
        )
        concavity = _of_nine(texels, at + CONCAVITY * plane, width, np.maximum)
        store(texels, at + CONCAVITY_AROUND * plane, concavity)


def _of_nine(texels: Lanes, middle: int, width: int, extreme: Callable[[Lanes, Lanes], Lanes]) -> Lanes:
    result = load(texels, middle)
    for row in range(-1, 2):
        for column in range(-1, 2):
            result = extreme(result, load(texels, middle + row * width + column))
    return result


def _spread_penumbras(shadow: ShadowMap) -> None:
    """Each blocker's penumbra is a pyramid below it. Sweeps along rows, down and up find their union."""
    texels, width, height = shadow.texels, shadow.widths[BOUNDS_LEVEL], shadow.heights[BOUNDS_LEVEL]
    start = shadow.starts[BOUNDS_LEVEL] + PENUMBRA_TOP * width * height
    source, drop = (
        (NEAREST_AROUND - PENUMBRA_TOP) * width * height,
        (1 << BOUNDS_LEVEL) / shadow.widest_spread,
    )
    for row in range(start + (MARGIN - 1) * width, start + (height - MARGIN + 1) * width, width):
        from_left = from_right = float(EMPTY)
        for at in range(row, row + width):
            texels[at] = from_left = max(from_left - drop, texels[at + source])
        for at in range(row + width - 1, row - 1, -1):
            texels[at] = from_right = max(from_right - drop, texels[at])
    for y in range(1, height):
        _lower_from_row(texels, start + y * width, start + (y - 1) * width, width, drop)
    for y in range(height - 2, -1, -1):
        _lower_from_row(texels, start + y * width, start + (y + 1) * width, width, drop)


def _lower_from_row(texels: Lanes, row: int, other: int, width: int, drop: float) -> None:
    for x in range(0, width, LANES):
        middle = load(texels, other + x)
        left = shuffle(load(texels, other + max(x - LANES, 0)), middle, (7, 8, 9, 10, 11, 12, 13, 14))
        right = shuffle(middle, load(texels, other + min(x + LANES, width - LANES)), (1, 2, 3, 4, 5, 6, 7, 8))
        highest = np.maximum(np.maximum(left, middle), right)
        store(texels, row + x, np.maximum(highest - drop, load(texels, row + x)))
