"""Builds a texture's mipmap levels, in the layout that the kernels read. Colours are averaged as light."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.image.texels import ROOTS, SRGB, as_texel, empty_sum, mean_of, with_texel
from render3d.image.texture import Wrap
from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, gather, ints, load, shuffle, store
from render3d.jit.records import Record, pointer
from render3d.numeric.arrays import Ints, Pixels
from render3d.workers import core_count

_BAND_TEXELS = 2**18  # a thread's share at a time
# From this size, as of an 8k map, memory counts for more than the time that it takes to read bare pixels.
_LEAST_BARE_PIXELS = 2**25
BARE_START = -(2**31)  # of a first level that is read from the pixels, whose texels so have negative indices
_EVEN, _ODD = (0, 2, 4, 6, 8, 10, 12, 14), (1, 3, 5, 7, 9, 11, 13, 15)


@frozen()
class Mipmap:
    """Levels end to end, each with a border of one texel that is filled in as the texture wraps.

    A very large texture's first level is not among them. It is read from `bare_pixels`, the texture's own.
    """

    texels: NDArray[np.int32]
    level_starts: Ints
    bare_pixels: NDArray[np.int32]


class Level(Record):
    """The rows of a level, without its border."""

    texels: Lanes = pointer(np.int32)
    first: int
    stride: int
    width: int
    height: int
    form: int


def build_mipmap(pixels: Pixels, wrap: tuple[Wrap, Wrap], form: int, all_levels: bool) -> Mipmap:
    from render3d.jit.loader import run

    shapes = [pixels.shape[:2]]
    while all_levels and max(shapes[-1]) > 1:
        shapes.append((max(shapes[-1][0] // 2, 1), max(shapes[-1][1] // 2, 1)))
    words = np.ascontiguousarray(pixels).view(np.int32)[..., 0]
    if bare := words.size >= _LEAST_BARE_PIXELS:
        del shapes[0]
    starts = np.cumsum([0, *((height + 2) * (width + 2) for height, width in shapes)])
    texels = np.empty(starts[-1] + LANES, np.int32)
    source = _level(words.reshape(-1), 0, words.shape[1], words.shape, SRGB if form == ROOTS else form)
    with ThreadPoolExecutor(core_count()) as pool:
        for (height, width), start, end in zip(shapes, starts, starts[1:], strict=False):
            bordered = texels[start:end].reshape(height + 2, width + 2)
            target = _level(texels, start + width + 3, width + 2, (height, width), form)
            if start == 0 and form != ROOTS and not bare:
                _by_bands(partial(_copy_rows, words, bordered[1:-1, 1:-1]), height, width, pool)
            else:
                _by_bands(partial(run, reduce_rows, source, target), height, width, pool)
            for sides, mode in ((bordered.T, wrap[0]), (bordered, wrap[1])):
                sides[[0, -1]] = sides[[-2, 1] if mode == "repeat" else [1, -2]]
            source = target
    if bare:
        return Mipmap(texels, np.append(BARE_START, starts[:-1]), words.reshape(-1))
    return Mipmap(texels, starts[:-1], np.empty(0, np.int32))


def _level(texels: Lanes, first: int, stride: int, shape: tuple[int, ...], form: int) -> NDArray[Any]:
    height, width = shape
    return Level.row(
        {"texels": texels, "first": first, "stride": stride, "width": width, "height": height, "form": form}
    )


def _by_bands(fill: Callable[[int, int], None], height: int, width: int, pool: Executor) -> None:
    # Rows narrower than the lanes spill into the next row, but so narrow a level is a single band.
    band = _BAND_TEXELS // width
    spread = map if height <= band else pool.map
    list(spread(lambda top: fill(top, min(top + band, height)), range(0, height, band)))


def _copy_rows(source: Lanes, target: Lanes, top: int, bottom: int) -> None:
    target[top:bottom] = source[top:bottom]


def reduce_rows(source: Level, target: Level, top: int, bottom: int) -> None:
    """Fill rows with means of a source whose sides are as long or about twice as long."""
    across, down = _taps(source.width, target.width), _taps(source.height, target.height)
    same_size = across == 1 and down == 1
    for y in range(top, bottom):
        for start in range(0, target.width, LANES):
            left = max(min(start, target.width - LANES), 0)
            x = np.minimum(ints(LANE_NUMBERS) + left, target.width - 1)
            total = empty_sum()
            if same_size and target.width >= LANES:
                texel = load(source.texels, source.first + y * source.stride + left)
                total = with_texel(total, texel, floats(1), source.form)
            elif across == 2 and down == 2 and target.width >= LANES:
                for row in range(2):
                    first = source.first + (2 * y + row) * source.stride + 2 * left
                    low, high = load(source.texels, first), load(source.texels, first + LANES)
                    total = with_texel(total, shuffle(low, high, _EVEN), floats(0.25), source.form)
                    total = with_texel(total, shuffle(low, high, _ODD), floats(0.25), source.form)
            else:
                for row in range(down):
                    first = source.first + (y * min(down, 2) + row) * source.stride
                    share = _weight(floats(y), row, down, source.height)
                    for column in range(across):
                        texel = gather(source.texels, x * min(across, 2) + (first + column))
                        weight = share * _weight(floats(x), column, across, source.width)
                        total = with_texel(total, texel, weight, source.form)
            texel = as_texel(mean_of(total, source.form), target.form)
            store(target.texels, target.first + y * target.stride + left, texel)


def _taps(size: int, reduced: int) -> int:
    """How many texels of an axis lie under each one of the result."""
    return 1 if size == reduced else 2 + size % 2


def _weight(place: Lanes, tap: int, taps: int, size: int) -> Lanes:
    if taps < 3:
        return floats(1 if taps == 1 else 0.5)
    half = floats(size // 2)
    area: Lanes = half - place if tap == 0 else half if tap == 1 else place + 1
    return area * floats(1 / size)
