"""A sprite on the screen: its picture scaled, turned and tinted for laying over the frame."""

import math
from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.image.color import linear_rgba, to_srgb
from render3d.image.resampling import resized, sample
from render3d.image.texture import Texture, VaryingTexture
from render3d.numeric.portable import sincos
from render3d.snapshot import Overlay


class Placement(NamedTuple):
    anchor: tuple[float, float]  # fractions of the frame, from its top left
    size: tuple[float, float]  # pixels; a negative side is mirrored
    roll: float  # degrees, counter-clockwise
    stands: bool  # the anchor is the middle of its lower side, and not its centre
    snaps: bool  # to whole pixels, which keeps it sharp if it never moves
    tint: tuple[float, ...]  # linear RGB and alpha
    frame: tuple[int, int]


def sprite_overlay(texture: Texture, time: float, placement: Placement) -> Overlay | None:
    if min(map(abs, placement.size)) < 0.5 or placement.tint[3] <= 0:
        return None
    if isinstance(texture, VaryingTexture):
        width = abs(placement.size[0])
        texture = texture.pick(time, round(width) if placement.snaps else math.ldexp(1, math.frexp(width)[1]))
    return _overlay(texture, placement)


@bounded_cache(16, 16 * MEGABYTE, lambda overlay: overlay.pixels.nbytes if overlay else 0)
def _overlay(texture: Texture, placement: Placement) -> Overlay | None:
    anchor, size, frame = np.array(placement.anchor), np.array(placement.size), np.array(placement.frame)
    if placement.snaps:
        size = np.sign(size) * np.maximum(np.rint(np.abs(size)), 1)
    (sine, cosine), sides = sincos(placement.roll), np.abs(size)
    reach = (sides * abs(cosine) + sides[::-1] * abs(sine)) / 2
    # An anchor within the frame keeps the picture there, whatever the frame's shape. One beyond takes it out.
    inside = anchor.clip(0, 1)
    center = inside * frame - placement.stands * sides[1] / 2 * np.array([sine, cosine])
    center = (
        np.where(2 * reach < frame, np.clip(center, reach, frame - reach), center) + (anchor - inside) * frame
    )
    if placement.snaps:
        center = np.rint(center - reach) + reach
    (left, top), (right, bottom) = (
        np.clip(corner, 0, frame).astype(int).tolist() for corner in (center - reach - 1, center + reach + 2)
    )
    if left == right or top == bottom:
        return None
    columns, rows = np.ceil(np.minimum(sides, 2 * frame.max())).astype(int).tolist()
    x, y = np.arange(left, right) + 0.5 - center[0], np.arange(top, bottom)[:, None] + 0.5 - center[1]
    across, down = (x * cosine - y * sine) / size[0] + 0.5, (x * sine + y * cosine) / size[1] + 0.5
    pixels = sample(resized(texture.pixels, (columns, rows)), across * columns, down * rows)
    levels = linear_rgba(np.repeat(np.arange(256)[:, None] / 255, 4, axis=1)) * placement.tint
    levels[:, :3] = to_srgb(levels[:, :3])
    return Overlay(np.rint(levels * 255).astype(np.uint8)[pixels, np.arange(4)], left, top)
