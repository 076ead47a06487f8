"""The paints of OpenType's COLR table: colours, gradients and compositing, in premultiplied sRGB."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import uharfbuzz as hb

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import atan2

Shader: TypeAlias = Callable[[Floats, Floats], Floats]
"""The colours at arrays of x and y."""

_TINY = 1e-9


def premultiplied(color: hb.Color) -> Floats:
    scaled: Floats = np.array([color.red, color.green, color.blue, 255]) / 255 * (color.alpha / 255)
    return scaled


class Ramp(NamedTuple):
    """A gradient's colours along its length."""

    offsets: Floats
    colors: Floats
    extend: str

    @staticmethod
    def of(line: hb.ColorLine) -> "Ramp":
        stops = sorted(line.color_stops, key=lambda stop: stop.offset)
        offsets, colors = [stop.offset for stop in stops], [premultiplied(stop.color) for stop in stops]
        return Ramp(np.array(offsets or [0.0]), np.array(colors or [np.zeros(4)]), line.extend.name)

    def at(self, along: Floats) -> Floats:
        first, span = self.offsets[0], max(self.offsets[-1] - self.offsets[0], _TINY)
        if self.extend != "PAD":
            laps = (along - first) / span
            along = first + span * (laps % 1 if self.extend == "REPEAT" else 1 - np.abs(laps % 2 - 1))
        after = np.searchsorted(self.offsets, along)
        before, after = np.maximum(after - 1, 0), np.minimum(after, len(self.offsets) - 1)
        gap = np.maximum(self.offsets[after] - self.offsets[before], _TINY)
        share = np.clip((along - self.offsets[before]) / gap, 0, 1)[..., None]
        mixed: Floats = self.colors[before] * (1 - share) + self.colors[after] * share
        return mixed


def solid(color: Floats, _x: Floats, _y: Floats) -> Floats:
    return color


def linear(ramp: Ramp, geometry: Sequence[float], x: Floats, y: Floats) -> Floats:
    """From the first point to the second, and constant in the direction of the third."""
    x0, y0, x1, y1, x2, y2 = geometry
    across, up = y2 - y0, x0 - x2
    return ramp.at(((x - x0) * across + (y - y0) * up) / ((x1 - x0) * across + (y1 - y0) * up or _TINY))


def radial(ramp: Ramp, geometry: Sequence[float], x: Floats, y: Floats) -> Floats:
    """A two-point conical gradient: each point takes the last circle that passes through it."""
    x0, y0, r0, x1, y1, r1 = geometry
    x, y, dx, dy, dr = x - x0, y - y0, x1 - x0, y1 - y0, r1 - r0
    a, b, c = dx * dx + dy * dy - dr * dr, x * dx + y * dy + r0 * dr, x * x + y * y - r0 * r0
    square = b * b - a * c
    if a:
        spread = np.sqrt(np.maximum(square, 0)) / abs(a)
        along = np.where(r0 + (b / a + spread) * dr >= 0, b / a + spread, b / a - spread)
    else:
        along = c / np.where(b == 0, _TINY, 2 * b)
    colors: Floats = ramp.at(along) * ((square >= 0) & (r0 + along * dr >= 0))[..., None]
    return colors


def sweep(ramp: Ramp, geometry: Sequence[float], x: Floats, y: Floats) -> Floats:
    x0, y0, start, end = geometry
    return ramp.at((atan2(y - y0, x - x0) % (2 * np.pi) - start) / (end - start or _TINY))


def _hard_light(above: Floats, below: Floats) -> Floats:
    return np.where(above <= 0.5, 2 * above * below, 1 - 2 * (1 - above) * (1 - below))


def _soft_light(above: Floats, below: Floats) -> Floats:
    lifted = np.where(below <= 0.25, ((16 * below - 12) * below + 4) * below, np.sqrt(below))
    return np.where(above <= 0.5, below * (1 - below), lifted - below) * (2 * above - 1) + below


# The shares of the source and of the backdrop: (k, m) is k plus m times the other's alpha.
_PORTER_DUFF = {
    "CLEAR": ((0, 0), (0, 0)),
    "SRC": ((1, 0), (0, 0)),
    "DEST": ((0, 0), (1, 0)),
    "SRC_OVER": ((1, 0), (1, -1)),
    "DEST_OVER": ((1, -1), (1, 0)),
    "SRC_IN": ((0, 1), (0, 0)),
    "DEST_IN": ((0, 0), (0, 1)),
    "SRC_OUT": ((1, -1), (0, 0)),
    "DEST_OUT": ((0, 0), (1, -1)),
    "SRC_ATOP": ((0, 1), (1, -1)),
    "DEST_ATOP": ((1, -1), (0, 1)),
    "XOR": ((1, -1), (1, -1)),
    "PLUS": ((1, 0), (1, 0)),
}
_BLENDS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "MULTIPLY": np.multiply,
    "SCREEN": lambda above, below: above + below - above * below,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "OVERLAY": lambda above, below: _hard_light(below, above),
    "HARD_LIGHT": _hard_light,
    "SOFT_LIGHT": _soft_light,
}
MODES = frozenset(_PORTER_DUFF | _BLENDS)


def composite(source: Floats, backdrop: Floats, mode: str) -> Floats:
    above, below = source[..., 3:], backdrop[..., 3:]
    (k, m), (j, n) = _PORTER_DUFF.get(mode, _PORTER_DUFF["XOR"])
    result: Floats = source * (k + m * below) + backdrop * (j + n * above)
    if mode in _BLENDS:
        blend = _BLENDS[mode](source / np.maximum(above, _TINY), backdrop / np.maximum(below, _TINY))
        blend[..., 3] = 1
        result += blend * above * below
    return np.clip(result, 0, 1)
