"""Percentage-closer filtering (PCF) of a shadow map, and the search for blockers that makes it PCSS.

Both read every texel of 8 x 8 windows, at the level of the pyramid where their radius fits it, so neither
has noise or bands. Coordinates and radii are in texels of level 0.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from render3d.jit.lanes import (
    ALL,
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    from_bits,
    gather,
    gather_pairs,
    ints,
    load,
    lowest_bit,
    mask_bits,
    permuted,
    shuffle,
    store,
)
from render3d.raster.depth.records.shadows import (
    BOUNDS_LEVEL,
    CONCAVITY_AROUND,
    FARTHEST,
    FARTHEST_AROUND,
    LEVELS,
    MARGIN,
    NEAREST_AROUND,
    PENUMBRA_TOP,
    SHARE,
    ShadowMap,
)
from render3d.raster.depth.records.tile import Tile
from render3d.shading.vectors import saturate

Pair: TypeAlias = tuple[Lanes, Lanes]
# Eight fragments in a map: x and y, nearness, its slopes in x and y, the nearness of a texel's length, and
# the share of its radius by which a filter moves off a surface that the light grazes.
Receivers: TypeAlias = tuple[Pair, Lanes, Pair, Lanes, Pair]
# For one fragment's window: a weighted sum in each column, and the sum of the weights.
Window: TypeAlias = Callable[[Tile, ShadowMap, int], Pair]

_CONE = 0.25  # rise a texel from the filter's middle that is put down to the surface's own curve
_COARSE_LEEWAY = 0.15  # of that, in a coarse level; more would let light under casters that are close
_BLEND_FROM = 3.7  # the radius, in a level's own texels, from which it gives way to the next; it ends at 4
_QUARTERED_FROM = 4  # the level whose texels are large enough to show as scallops in a penumbra
_REACH = 1.3  # radii to the far side of a filter's last texel
_SHALLOW_CREASE = 1.6  # texels that a surface may rise from its own plane within a filter
_SEARCH_SPARE = 2.0  # squared texels of a level by which a blocker's place is uncertain
# Keeps a penumbra's width continuous where blockers run out. More would sharpen a far speck into a spot.
_FEW_BLOCKERS = 1e-4
# Lagrange's weights, by which lanes 0, 3 and 7 give the rest.
_SPARSE_LANES = 0b10001001
_FIRST = tuple((lane - 3) * (lane - 7) / 21 for lane in LANE_NUMBERS)
_MIDDLE = tuple(lane * (lane - 7) / -12 for lane in LANE_NUMBERS)
_LAST = tuple(lane * (lane - 3) / 28 for lane in LANE_NUMBERS)
# Rows of Tile.extra, each with a value for each of the eight fragments, in their levels' own texels.
_LEFT, _TOP, _NEARNESS, _BIAS, _SLOPE_X, _SLOPE_Y, _STEP, _RAMP = range(0, 8 * LANES, LANES)
_SIDE, _SHAPE_X, _SHAPE_Y, _SUMS, _WEIGHTS = range(8 * LANES, 13 * LANES, LANES)
# Rows of Tile.taps.
_START, _WIDTH, _PLANE = range(0, 3 * LANES, LANES)


def certain(shadow: ShadowMap, receivers: Receivers, radius: Lanes) -> Pair:
    """Where a filter of up to this radius would find nothing, and where nothing but blockers."""
    (x, y), nearness, (slope_x, slope_y), step, _ = receivers
    reach = np.where(radius > _BLEND_FROM, radius * _REACH, radius)
    needed = np.maximum(np.frexp(reach)[1], BOUNDS_LEVEL)
    level = np.minimum(needed, LEVELS - 1)
    start, width, height = _of_levels(shadow, level)
    scale = _power_of_two(0 - level)
    at = start + _index(y * scale + MARGIN, height - 1) * width + _index(x * scale + MARGIN, width - 1)
    plane, slope = width * height, np.abs(slope_x) + np.abs(slope_y)
    lit = gather(shadow.texels, at + NEAREST_AROUND * plane) <= nearness
    if mask_bits(lit) == ALL:
        return needed == level, needed < level
    dark = gather(shadow.texels, at + FARTHEST_AROUND * plane) > nearness + (slope + step) * reach
    # A fragment that is itself in the map, on a surface with no edge or crease near, is lit at any slope.
    own = _index(y, ints(shadow.heights[0] - 1)) * shadow.widths[0] + _index(x, ints(shadow.widths[0] - 1))
    smooth = gather(shadow.texels, at + CONCAVITY_AROUND * plane) * reach < step * _SHALLOW_CREASE
    lit |= smooth & (gather(shadow.texels, own) <= nearness + 0.5 * slope)
    return lit & (needed == level), dark & (needed == level)


def penumbra_depth(shadow: ShadowMap, receivers: Receivers) -> Lanes:
    """About how far inside any blocker's penumbra each fragment lies, and rather more than less."""
    (x, y), nearness, _, _, _ = receivers
    width, height, scale = shadow.widths[BOUNDS_LEVEL], shadow.heights[BOUNDS_LEVEL], 1 / (1 << BOUNDS_LEVEL)
    x, y = x * scale + (MARGIN - 0.5), y * scale + (MARGIN - 0.5)
    column, row = _index(x, ints(width - 2)), _index(y, ints(height - 2))
    at = row * width + column + (shadow.starts[BOUNDS_LEVEL] + PENUMBRA_TOP * width * height)
    (a, b), (c, d) = gather_pairs(shadow.texels, at), gather_pairs(shadow.texels, at + width)
    right, lower = saturate(x - floats(column)), saturate(y - floats(row))
    above, below = a + (b - a) * right, c + (d - c) * right
    top = above + (below - above) * lower
    depth: Lanes = (top - nearness) * shadow.widest_spread
    return depth


def penumbra_radius(
    tile: Tile, shadow: ShadowMap, receivers: Receivers, spread: Lanes, reach: Lanes, lanes: int, in_row: bool
) -> Lanes:
    """The mean radius of the penumbras of the blockers within `reach`, by how much light each hides."""
    sparse = in_row and _lie_within(receivers, 0.5 * reach)
    found = _filtered(tile, shadow, receivers, reach, (spread, spread), lanes, sparse, _search_window, LEVELS)
    return np.minimum(np.maximum(found, 0), reach)


def blocked_share(
    tile: Tile, shadow: ShadowMap, receivers: Receivers, radii: Pair, lanes: int, in_row: bool
) -> Lanes:
    """How much of a light is hidden, through a biweight kernel with a radius in x and in y."""
    sparse = in_row and _lie_within(receivers, 0.7 * np.minimum(radii[0], radii[1]))
    radius = np.maximum(radii[0], radii[1])
    return saturate(
        _filtered(tile, shadow, receivers, radius, radii, lanes, sparse, _pcf_window, _QUARTERED_FROM)
    )


def _lie_within(receivers: Receivers, distance: Lanes) -> bool:
    (x, y), nearness, _, step, _ = receivers
    span = np.maximum(np.abs(x - x[0]), np.abs(y - y[0]))[LANES - 1]
    return mask_bits((distance > span) & (np.abs(nearness - nearness[0]) < 2 * distance * step)) == ALL


def _filtered(
    tile: Tile,
    shadow: ShadowMap,
    receivers: Receivers,
    radius: Lanes,
    shape: Pair,
    lanes: int,
    sparse: bool,
    window: Window,
    quartered_from: int,
) -> Lanes:
    """Blends two levels where a radius nears the next. If `sparse`, three fragments stand for all eight.

    `shape` is for the window: the radii of PCF, or the spread of a search. From the level
    `quartered_from` on, four windows of the level below take the place of one.
    """
    level = np.minimum(np.maximum(np.frexp(radius)[1] - 2, 0), LEVELS - 1)
    coarser = saturate((radius * _power_of_two(0 - level) - _BLEND_FROM) * (1 / (4 - _BLEND_FROM)))
    share, total, rows = 1 - coarser, floats(0), tile.extra
    for _ in range(2):
        wanted = (_SPARSE_LANES if sparse else lanes) & mask_bits(share > 0)
        if wanted:
            quartered = level >= quartered_from
            own_level, sums, weights = np.where(quartered, level - 1, level), floats(0), floats(0)
            for quarter in range(4 if wanted & mask_bits(quartered) else 1):
                reach = np.where(quartered, LANES / 2, 0.0)
                middle = reach * (2 * (quarter & 1) - 1), reach * ((quarter & 2) - 1)
                _place_windows(tile, shadow, receivers, radius, shape, own_level, middle)
                left = wanted & mask_bits(quartered) if quarter else wanted
                while left:
                    lane = lowest_bit(left)
                    rows[_SUMS + lane], rows[_WEIGHTS + lane] = _totals(window(tile, shadow, lane))
                    left &= left - 1
                sums, weights = sums + load(rows, _SUMS), weights + load(rows, _WEIGHTS)
            total += share * sums / np.maximum(weights, 1e-30)
        share, level = coarser, np.minimum(level + 1, LEVELS - 1)
    if sparse:
        total = floats(_FIRST) * total[0] + floats(_MIDDLE) * total[3] + floats(_LAST) * total[7]
    return total


def _totals(columns: Pair) -> tuple[float, float]:
    first, second = columns
    both = shuffle(first, second, (0, 1, 2, 3, 8, 9, 10, 11)) + shuffle(
        first, second, (4, 5, 6, 7, 12, 13, 14, 15)
    )
    both += shuffle(both, both, (2, 3, 0, 1, 6, 7, 4, 5))
    both += shuffle(both, both, (1, 0, 3, 2, 5, 4, 7, 6))
    return both[0], both[4]


def _of_levels(shadow: ShadowMap, level: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    starts, widths, heights = load(shadow.starts, 0), load(shadow.widths, 0), load(shadow.heights, 0)
    return permuted(starts, level), permuted(widths, level), permuted(heights, level)


def _power_of_two(exponent: Lanes) -> Lanes:
    return from_bits((exponent + 127) << 23)


def _index(place: Lanes, last: Lanes) -> Lanes:
    """In range whatever comes in."""
    return ints(np.minimum(np.maximum(place, 0), floats(last)))


def _place_windows(
    tile: Tile,
    shadow: ShadowMap,
    receivers: Receivers,
    radius: Lanes,
    shape: Pair,
    level: Lanes,
    middle: Pair,
) -> None:
    """Each lies in its fragment's own plane, and rises a little from its middle."""
    (x, y), nearness, (slope_x, slope_y), step, (off_x, off_y) = receivers
    rows, side, scale = tile.extra, _power_of_two(level), _power_of_two(0 - level)
    start, width, height = _of_levels(shadow, level)
    margin = floats(np.where(level > 0, MARGIN, 0))
    x, y = (x + off_x * radius) * scale + margin, (y + off_y * radius) * scale + margin
    left, top = np.floor(x + (0.5 - LANES / 2)) + middle[0], np.floor(y + (0.5 - LANES / 2)) + middle[1]
    store(tile.taps, _START, start + _index(top, height - LANES) * width + _index(left, width - LANES))
    store(tile.taps, _WIDTH, width)
    store(tile.taps, _PLANE, np.where(level > 0, width * height, 0))
    store(rows, _LEFT, left + 0.5 - x)
    store(rows, _TOP, top + 0.5 - y)
    store(rows, _NEARNESS, nearness)
    # The receiver's own surface reaches this far above the middle of a coarse texel.
    store(rows, _BIAS, (np.abs(slope_x) + np.abs(slope_y)) * (side - 1) * 0.5)
    store(rows, _SLOPE_X, slope_x * side)
    store(rows, _SLOPE_Y, slope_y * side)
    store(rows, _STEP, step * (1 + (side - 1) * _COARSE_LEEWAY) * _CONE)
    store(rows, _RAMP, 2 * scale / step)  # a texel blocks wholly at half its side above the plane
    store(rows, _SIDE, side)
    store(rows, _SHAPE_X, shape[0] * scale)
    store(rows, _SHAPE_Y, shape[1] * scale)
    store(rows, _SUMS, floats(0))
    store(rows, _WEIGHTS, floats(0))


def _window_plane(tile: Tile, lane: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """A window's offsets in x and in y, and the parts of its plane that go with each."""
    rows = tile.extra
    across, down = floats(LANE_NUMBERS) + rows[_LEFT + lane], floats(LANE_NUMBERS) + rows[_TOP + lane]
    columns = across * rows[_SLOPE_X + lane] + np.abs(across) * rows[_STEP + lane] + rows[_BIAS + lane]
    return across, down, columns, down * rows[_SLOPE_Y + lane] + np.abs(down) * rows[_STEP + lane]


def _blockers(tile: Tile, shadow: ShadowMap, lane: int, row: int, plane: Lanes) -> Pair:
    """In a row of a window: the share of each texel above the plane, and its top above the fragment.

    What is farther from the light than the fragment never counts, or a floor would shade the foot of a wall.
    """
    at, size = tile.taps[_START + lane] + row * tile.taps[_WIDTH + lane], tile.taps[_PLANE + lane]
    nearness, ramp = tile.extra[_NEARNESS + lane], tile.extra[_RAMP + lane]
    top, plane = load(shadow.texels, at) - nearness, np.maximum(plane, 0)
    blocked = saturate((top - plane) * ramp)
    if size:
        wholly = saturate((load(shadow.texels, at + FARTHEST * size) - nearness - plane) * ramp)
        blocked = wholly + (blocked - wholly) * load(shadow.texels, at + SHARE * size)
    return blocked, top


def _biweight(square: Lanes) -> Lanes:
    inside = np.maximum(1 - square, 0)
    weight: Lanes = inside * inside
    return weight


def _pcf_window(tile: Tile, shadow: ShadowMap, lane: int) -> Pair:
    across, down, columns, rises = _window_plane(tile, lane)
    # A narrower kernel would show the texels.
    across /= np.maximum(floats(tile.extra[_SHAPE_X + lane]), _BLEND_FROM / 2)
    down /= np.maximum(floats(tile.extra[_SHAPE_Y + lane]), _BLEND_FROM / 2)
    column_weights, row_weights = _biweight(across * across), _biweight(down * down)
    total = weights = floats(0)
    for row in range(LANES):
        total += _blockers(tile, shadow, lane, row, columns + rises[row])[0] * row_weights[row]
        weights += row_weights[row]
    return total * column_weights, weights * column_weights


def _search_window(tile: Tile, shadow: ShadowMap, lane: int) -> Pair:
    """A blocker counts as far as its own penumbra reaches, and the more the narrower that is."""
    across, down, columns, rises = _window_plane(tile, lane)
    across, down = across * across, down * down
    total, weights = floats(0), floats(_FEW_BLOCKERS / LANES)
    for row in range(LANES):
        blocked, top = _blockers(tile, shadow, lane, row, columns + rises[row])
        radius = np.minimum(np.maximum(top, 0) * tile.extra[_SHAPE_X + lane], 4)
        narrowness = 1 / np.minimum(radius * radius + _SEARCH_SPARE, 16)
        weight = _biweight((across + down[row]) * narrowness) * narrowness * blocked
        total, weights = total + weight * radius, weights + weight
    return total * tile.extra[_SIDE + lane], weights
