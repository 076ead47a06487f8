"""Warps textures onto boxes of pixels with Pillow's transform."""

from functools import lru_cache

import numpy as np
from PIL import Image

from render3d.geometry.welding import distinct, row_keys
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.numeric.portable import round_to_32_bits
from render3d.raster.pillow.core import Inks, Patch, patches, rows_of, warp
from render3d.raster.pillow.spans import PixelRuns
from render3d.raster.pillow.texture.mapping import TexelMapping
from render3d.raster.pillow.texture.ripmap import BORDER

_FILTERS = {"linear": Image.Resampling.BILINEAR, "nearest": Image.Resampling.NEAREST}
_PERIODS = {"clamp": 0, "repeat": 1, "mirror": 2}
_MARGIN_TEXELS = 6  # a covered sample's pixel may have its centre outside the piece
_KEPT_WINDOWS = 32
_CELL = 128, 32  # pixels across and down: the pieces of a face share one warp within such a cell
_LEAST_STRETCHED = 512  # pixels


def at_centers(mapping: TexelMapping, index: Ints) -> Inks:
    """One texel for each piece."""
    texels, level = np.empty(len(index), np.int32), mapping.level[index]
    in_order = np.argsort(level, kind="stable")
    for own in np.split(in_order, np.flatnonzero(np.diff(level[in_order])) + 1):
        texels[own] = mapping.levels[level[own[0]]].at(*mapping.center.take(index[own], axis=1))
    return texels


def along_runs(mapping: TexelMapping, index: Ints, face: Ints, runs: PixelRuns, scale: int) -> Inks:
    """The texels of each run in turn. `index` and `face` are the runs' own."""
    cell = [runs.left // _CELL[0], runs.row // _CELL[1]]
    firsts, group = distinct(row_keys([face, mapping.level.take(index), *cell]))
    boxes = _around([runs.left, runs.row, runs.left + runs.length, runs.row + 1], firsts, group)
    bounds = _around(list(mapping.bounds.take(index, axis=1)), firsts, group)
    texels = in_boxes(mapping, index[firsts], boxes, scale, bounds)
    width, height = boxes[2:] - boxes[:2]
    origin = np.cumsum(width * height) - width * (height + boxes[1]) - boxes[0]
    return texels.take(
        joined_ranges(origin.take(group) + runs.row * width.take(group) + runs.left, runs.length)
    )


def _around(boxes: list[Ints], firsts: Ints, group: Ints) -> Ints:
    """The box around each group's boxes."""
    around, places = np.array([side.take(firsts) for side in boxes]), group.astype(np.intp)
    for side, values, outermost in zip(around, boxes, [np.minimum] * 2 + [np.maximum] * 2, strict=True):
        outermost.at(side, places, values)
    return around


def in_boxes(mapping: TexelMapping, index: Ints, boxes: Ints, scale: int, bounds: Ints | None = None) -> Inks:
    """The texels of each box in turn, by its piece's map. They hold within `bounds`, or else the piece."""
    bounds = mapping.bounds.take(index, axis=1) if bounds is None else bounds
    low, high = bounds[:2] - _MARGIN_TEXELS, bounds[2:] + _MARGIN_TEXELS
    firsts, number = distinct(row_keys([mapping.level[index]]))
    used = [mapping.levels[each] for each in mapping.level[index[firsts]].tolist()]
    size = np.array([each.size for each in used]).T.take(number, axis=1)
    period = size * np.array([[_PERIODS[wrap] for wrap in each.source.wrap] for each in used]).T[:, number]
    # Most pieces lie within one bordered copy of the level. The others get a window of their own.
    origin = (low + BORDER) // np.maximum(period, 1) * period - BORDER
    inside = ((low >= origin) & (high <= origin + size + 2 * BORDER)).all(axis=0)
    maps = _maps(mapping.planes.take(index, axis=2), boxes, scale, np.where(inside, origin, low))

    @lru_cache(_KEPT_WINDOWS)
    def source_of(number: int, *window: int) -> Patch:
        return used[number].window(*window) if any(window) else used[number].bordered()

    sizes = boxes[2:] - boxes[:2]
    texels = np.empty((sizes[0] * sizes[1]).sum(), np.int32)
    sources = map(source_of, number.tolist(), *np.where(inside, 0, [*low, *high]).tolist())
    filters = np.array([_FILTERS[each.source.filter] for each in used])[number]
    stretches = _only_stretches(maps, sizes, np.where(inside, size + 2 * BORDER, high - low))
    stretches &= filters == Image.Resampling.BILINEAR
    columns = patches(texels, sizes), rows_of(sizes), sources, rows_of(maps), filters.tolist()
    for arguments in zip(*columns, stretches.tolist(), strict=True):
        warp(*arguments)
    return texels


def _maps(planes: Floats, boxes: Ints, scale: int, origin: Ints) -> Floats:
    """Pillow's eight coefficients (8, n), from a box's pixels to texels counted from `origin`."""
    planes = planes * [[[scale], [scale], [1]]]
    planes[:, 2] += planes[:, 0] * boxes[0] + planes[:, 1] * boxes[1]
    planes[:2] -= origin[:, None] * planes[2]
    planes[2, 2, planes[2, 2] == 0] = 1e-30
    # At 32 bits their products with pixel centres are exact, whether or not the CPU fuses them with sums.
    return np.nan_to_num(round_to_32_bits(planes / planes[2, 2])).reshape(9, -1)[:8]


def _only_stretches(maps: Floats, sizes: Ints, source_sizes: Ints) -> Bools:
    """Which maps enlarge without turning, as a sprite's does. `resize` does those four times as fast."""
    step, start = maps[[0, 4]], maps[[2, 5]]
    # How far the terms that are left out would move a texel.
    drift = np.abs(maps[[3, 1]]) * sizes + np.abs(maps[6:]) * sizes * source_sizes.max(axis=0)
    fits = (
        (step > 0)
        & (step <= 1)
        & (drift < 1 / 512)
        & (start >= 0)
        & (start + step * sizes < source_sizes - 1)
    )
    stretches: Bools = fits.all(axis=0) & (sizes[0] * sizes[1] >= _LEAST_STRETCHED)
    return stretches
