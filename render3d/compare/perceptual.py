"""The measure of pixelmatch 7: distance in YIQ, forgiving pixels that look like antialiasing.

The distance is from Kotsarenko and Ramos, "Measuring perceived color difference using YIQ NTSC transmission
color space in mobile applications", and the detector from Vysniauskas, "Anti-aliased pixel and intensity
slope detector". Sums keep pixelmatch's order, in float64, so that the counts agree to the pixel.
"""

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints, Samples

_Y = (0.29889531, 0.58662247, 0.11448223)
_I = (0.59597799, -0.27417610, -0.32180189)
_Q = (0.21147017, -0.52261711, 0.31114694)
_LARGEST_DISTANCE = 35215
_GOLDEN_RATIO = 1.618033988749895
# Column by column: the first of two equally dark neighbours is the one that counts.
_AROUND = np.array([(dy, dx) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy])
_PIXELS_AT_ONCE = 1 << 14


def noticeable(expected: Samples, actual: Samples, places: Ints, threshold: float) -> Bools:
    """For RGBA pixels numbered row by row, whether each differs visibly and not by antialiasing."""
    first, second = _Picture(expected), _Picture(actual)
    result = np.zeros(len(places), bool)
    for start in range(0, len(places), _PIXELS_AT_ONCE):
        some = places[start : start + _PIXELS_AT_ONCE]
        change = _color_change(first.colors(some), second.colors(some), some)
        y, i, q = (_weigh(change, weights) for weights in (_Y, _I, _Q))
        distance = 0.5053 * y * y + 0.299 * i * i + 0.1957 * q * q
        kept = np.flatnonzero(distance > _LARGEST_DISTANCE * threshold * threshold)
        kept = kept[~_antialiased(first, second, some[kept])]
        kept = kept[~_antialiased(second, first, some[kept])]
        result[start + kept] = True
    return result


def unnoticeable_levels(threshold: float, full: int) -> int:
    """An opaque pixel whose channels all change by no more than this is within the threshold."""
    return int(threshold * full)  # the largest distance is that of a change by `full` in every channel


class _Picture:
    def __init__(self, samples: Samples) -> None:
        self.height, self.width = samples.shape[:2]
        self._type = samples.dtype
        self._words = np.ascontiguousarray(samples).view(f"u{4 * samples.itemsize}").ravel()

    def colors(self, places: Ints) -> Floats:
        """Red, green, blue and alpha along a new first axis, from 0 to 255."""
        samples = self._words[places][..., None].view(self._type)
        return np.divide(np.moveaxis(samples, -1, 0), np.iinfo(self._type).max // 255, order="C")

    def neighbors(self, places: Ints) -> tuple[Ints, Bools]:
        """The eight around each place, and which of them exist. The place itself stands in for the rest."""
        rows, columns = places // self.width + _AROUND[:, :1], places % self.width + _AROUND[:, 1:]
        inside = (rows >= 0) & (rows < self.height) & (columns >= 0) & (columns < self.width)
        return np.where(inside, rows * self.width + columns, places), inside

    def is_flat_at(self, places: Ints) -> Bools:
        around, inside = self.neighbors(places)
        return _many(self._words[around] == self._words[places], inside)


def _antialiased(picture: _Picture, other: _Picture, places: Ints) -> Bools:
    """Whether each pixel is on a slope of brightness with an end that is flat in both pictures."""
    around, inside = picture.neighbors(places)
    steps = _weigh(_color_change(picture.colors(places[None]), picture.colors(around), places), _Y)
    slopes = np.flatnonzero(~_many(steps == 0, inside) & (steps.min(axis=0) < 0) & (steps.max(axis=0) > 0))
    result = np.zeros(len(places), bool)
    for end in (steps[:, slopes].argmin(axis=0), steps[:, slopes].argmax(axis=0)):
        result[slopes] |= picture.is_flat_at(around[end, slopes]) & other.is_flat_at(around[end, slopes])
    return result


def _many(alike: Bools, inside: Bools) -> Bools:
    """Whether three or more neighbours are alike, where the picture's border counts as one."""
    return np.asarray((alike & inside).sum(axis=0) + ~inside.all(axis=0) >= 3)


def _color_change(first: Floats, second: Floats, places: Ints) -> Floats:
    if (first[3] == 255).all() and (second[3] == 255).all():
        return first[:3] - second[:3]
    # Translucent pixels lie on a speckled backdrop, so that no colour can pass for transparency.
    periods = (1, _GOLDEN_RATIO, _GOLDEN_RATIO + 1)
    backdrop = [48 + 159 * (np.floor(4 * places / period) % 2) for period in periods]
    fade = first[3] - second[3]
    return np.stack(
        [(first[c] * first[3] - second[c] * second[3] - backdrop[c] * fade) / 255 for c in range(3)]
    )


def _weigh(color: Floats, weights: tuple[float, float, float]) -> Floats:
    return np.asarray(color[0] * weights[0] + color[1] * weights[1] + color[2] * weights[2])
