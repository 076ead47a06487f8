"""The post pass for motion blur: the mean of the scene at moments so close that no steps show."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from render3d.image.frame import Frame, Plane
from render3d.image.packing import packed_bytes, straightened
from render3d.numeric.arrays import Floats
from render3d.post.glow import padded, with_glow
from render3d.post.motion.travel import screen_travel
from render3d.post.request import Draw, FrameRequest
from render3d.primitives import Instances
from render3d.snapshot import Snapshot
from render3d.world.shutter import Shutter

MOST_MOMENTS = 256  # each then adds at most a level, and their sums fit 16 bits
_STILL = 0.5  # pixels of travel
_SHORTEST = 1e-9  # of the duration; below it, the moments cannot be told apart


def blur_motion(request: FrameRequest, draw: Draw, duration: float, loop: bool) -> Frame:
    if request.snapshot.motion_blur <= _SHORTEST * duration:
        return draw(request)
    shutter = Shutter(request.time, request.snapshot.motion_blur, duration, loop)

    def snapshot_at(share: float) -> Snapshot:
        return request.snapshot_at(shutter.start + share * (shutter.end - shutter.start), shutter=shutter)

    travel = screen_travel(snapshot_at)
    if travel < _STILL:
        return draw(request)
    # A pixel apart, and further in a streak so long that each moment is faint.
    count = min(max(math.ceil(travel / (1 + travel / (2 * MOST_MOMENTS))), 2), MOST_MOMENTS)
    planes: frozenset[Plane] = (
        request.planes | {"overexposure"} if _is_lit(request.snapshot) else request.planes
    )
    frames = (
        draw(
            replace(request, snapshot=snapshot_at((moment + 0.5) / count), planes=planes, premultiplied=True)
        )
        for moment in range(count)
    )
    return _mean(frames, count, request.snapshot, draw(request) if request.straight else None)


def _is_lit(snapshot: Snapshot) -> bool:
    meshes = (batch for batch in snapshot.primitives if isinstance(batch, Instances))
    return any(material.shading != "unlit" for batch in meshes for material in batch.materials)


def _mean(frames: Iterator[Frame], count: int, snapshot: Snapshot, straight: Frame | None) -> Frame:
    """For straight alpha, give the frame without blur: it holds finer colours than premultiplied ones."""
    first = next(frames)
    total = first.color.astype(np.uint16)
    highlights = None if first.overexposure is None else _Highlights(first.overexposure)
    for frame in frames:
        total += frame.color
        if highlights and frame.overexposure is not None:
            highlights.add(frame.overexposure)
    if straight is None:
        color = ((total + count // 2) // count).astype(np.uint8)
    else:
        color = straight.color
        moved = (total != first.color * np.uint16(count)).view(np.int32)[..., 0] != 0
        red, green, blue, alpha = total[moved].T / np.float32(count)
        with np.errstate(all="ignore"):
            color.view(np.int32)[moved, 0] = packed_bytes(straightened((red, green, blue, alpha)))
    if highlights is None or not highlights.found:
        return replace(first, color=color)
    light = highlights.total / np.float32(count)
    streaks = padded(np.maximum(light - highlights.least, 0))
    color = with_glow(color, streaks, straight is not None, snapshot.tone)
    return replace(first, color=color, overexposure=light)


class _Highlights:
    """The sum of frames' light beyond white, and the part that all have, which their colours show already."""

    def __init__(self, light: Floats) -> None:
        self.total, self.least = light, light.copy()
        self._first_rows = _lit_rows(light)
        self.found = self._first_rows.stop > 0

    def add(self, light: Floats) -> None:
        rows, least = _lit_rows(light), self.least[:, self._first_rows]
        self.found |= rows.stop > 0
        self.total[:, rows] += light[:, rows]
        np.minimum(least, light[:, self._first_rows], out=least)


def _lit_rows(light: Floats) -> slice:
    rows = np.flatnonzero(light.view(np.int32).max(axis=(0, 2)) > 0)
    return slice(rows[0], rows[-1] + 1) if len(rows) else slice(0, 0)
