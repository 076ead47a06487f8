"""The post pass for motion blur: the mean of the scene at moments so close that no steps show.

Where it is the camera that moves fast, fewer moments do, since each is smeared up to the next.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from render3d.image.frame import Frame, Plane
from render3d.image.packing import packed_bytes, straightened
from render3d.jit.lanes import LANES
from render3d.numeric.arrays import Floats
from render3d.pipeline.triangles import varies_in_alpha
from render3d.post.glow import padded, with_glow
from render3d.post.motion.tracing import sharing_paths
from render3d.post.motion.travel import mirrored_travel, screen_travel
from render3d.post.request import Draw, FrameRequest
from render3d.primitives import Discs, Instances, Primitives
from render3d.snapshot import Snapshot
from render3d.world.shutter import Shutter

MOST_MOMENTS = 256  # each then adds at most a level, and their sums fit 16 bits
_FEWEST_SMEARED = 4  # moments; up to these, smearing saves too little
_FARTHEST_SMEARED = 1024  # pixels of travel that still add moments: 32 of them
_STILL = 0.5  # pixels of travel
_STEADY = 1.5  # times the least light beyond white of a pixel; so much is a flicker, and no streak
_POLISHED = 0.1  # a roughness; any more blurs an image enough to hide its steps
_SHORTEST = 1e-9  # of the duration; below it, the moments cannot be told apart


def blur_motion(
    request: FrameRequest,
    draw: Draw,
    duration: float,
    loop: bool,
    may_smear: bool,
    far_background: bool,
    paths: int | None,
) -> Frame:
    if request.snapshot.motion_blur <= _SHORTEST * duration:
        return draw(request)
    shutter = Shutter(request.time, request.snapshot.motion_blur, duration, loop)

    def snapshot_at(share: float) -> Snapshot:
        return request.snapshot_at(shutter.start + share * (shutter.end - shutter.start), shutter=shutter)

    probe_at = cache(snapshot_at)
    travel = screen_travel(probe_at)
    if paths and any(map(_has_mirror, request.snapshot.primitives)):
        travel, may_smear = max(travel, mirrored_travel(probe_at)), False
    if travel < _STILL:
        return draw(request)
    count = all_moments = _moments(travel)
    if may_smear and count > _FEWEST_SMEARED and _depth_tells_motion(request.snapshot):
        camera, background = request.snapshot.camera, request.snapshot.background
        own_travel = screen_travel(
            lambda share: replace(probe_at(share), camera=camera, background=background)
        )
        count = min(max(_moments(own_travel), math.ceil(math.sqrt(min(travel, _FARTHEST_SMEARED)))), count)
    probe_at.cache_clear()
    planes: frozenset[Plane] = (
        request.planes | {"overexposure"} if _is_lit(request.snapshot) else request.planes
    )
    each = replace(request.part(1, 2) if request.straight else request, planes=planes, premultiplied=True)
    moments = (
        replace(each.part(moment, count), snapshot=snapshot_at((moment + 0.5) / count))
        for moment in range(count)
    )
    draw_moment = sharing_paths(each, draw, count, paths) if paths else draw
    frames = (
        _smeared_frames(moments, draw_moment, far_background)
        if count < all_moments
        else map(draw_moment, moments)
    )
    return _mean(frames, count, request.snapshot, draw(request.part(0, 2)) if request.straight else None)


def _moments(travel: float) -> int:
    """A pixel apart, and further in a streak so long that each moment is faint."""
    return min(max(math.ceil(travel / (1 + travel / (2 * MOST_MOMENTS))), 2), MOST_MOMENTS)


def _depth_tells_motion(snapshot: Snapshot) -> bool:
    """Not so where a pixel shows things at two depths, as through glass or in the ground's mirror."""
    mirrors = snapshot.ground is not None and snapshot.ground.reflection > 0
    if snapshot.camera.orthographic or mirrors or snapshot.size[0] < LANES:
        return False
    return not any(map(_is_see_through, snapshot.primitives))


def _has_mirror(batch: Primitives) -> bool:
    """Traced, it shows things that lie at another depth than itself."""
    finishes = [each.pbr for each in batch.materials if each.pbr] if isinstance(batch, Instances) else []
    return any(each.metallic and each.roughness <= _POLISHED for each in finishes)


def _is_see_through(batch: Primitives) -> bool:
    if not isinstance(batch, Instances):
        return isinstance(batch, Discs) and bool((batch.color[:, 3] <= 0.5).any())
    if batch.materials[0].shadow_catcher:
        return False
    is_glass = np.array([bool(each.pbr and each.pbr.transmission) for each in batch.materials])[
        batch.material
    ]
    return bool((is_glass | (batch.color[:, 3] < 1) | varies_in_alpha(batch, np.arange(len(is_glass)))).any())


def _smeared_frames(moments: Iterator[FrameRequest], draw: Draw, far_background: bool) -> Iterator[Frame]:
    from render3d.post.motion.smear import smeared

    def drawn(moment: FrameRequest, neighbour: FrameRequest) -> Frame:
        frame = draw(replace(moment, planes=moment.planes | {"nearest"}))
        return smeared(frame, moment.snapshot, neighbour.snapshot, far_background)

    for earlier, later in pairwise(moments):
        yield drawn(earlier, later)
    yield drawn(later, earlier)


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
    streaks = padded(np.maximum(light - highlights.least * np.float32(_STEADY), 0))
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
