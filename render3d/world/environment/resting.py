"""The height at which a scene's objects rest.

It is the lowest that they ever reach, but for pieces in the air and for an object's way in from below or out
downwards. Those are told from a jump or a landing by the object's height over time.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from render3d.geometry.transforms import IDENTITY, dot, transform_points
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.primitives import Discs, Lines, Primitives
from render3d.snapshot import Camera
from render3d.world.camera.animated_bounds import AnimatedBounds
from render3d.world.camera.support import SupportFunction
from render3d.world.camera.support_search import SupportSearch
from render3d.world.emitter import SceneState, bounding_spheres
from render3d.world.subsets import subset

CameraAt: TypeAlias = Callable[[SceneState], Camera]

_TRACKED_FRAMES = 60
_FAR = 0.75  # of an object's height: a shorter way is a wobble or a change of size
_NEAR = 0.25  # of the way: an object that comes back this near has jumped
_STILL = 1e-6  # of an object's height, between two frames
_LEVEL = 0.02  # of an object's height


class Airborne(Discs):
    """The extent of pieces that fly, such as confetti. The ground lies under them only if they are alone."""


def airborne(centers: Floats, radii: Floats) -> Airborne:
    return Airborne(**vars(bounding_spheres(centers, radii)))


class _Tracks(NamedTuple):
    """Each object's box at some frames, as (frames, objects); NaN where it is hidden."""

    bottom: Floats
    top: Floats
    in_view: Bools  # its middle is above the frame's lower side


def resting_span(bounds: AnimatedBounds, up: Floats, camera_at: CameraAt) -> tuple[float, float]:
    """The resting height along a world axis, and the top of what rests there."""
    graph, ends = bounds.graph, dot(np.array(bounds.box), up)
    whole = float(ends.min()), float(ends.max())
    fixed, support, directions = _solid(graph.fixed_extent), SupportFunction(), np.array([-up, up])
    search = SupportSearch(support, directions)
    search.add(fixed, IDENTITY[None])
    complete = len(fixed) == len(graph.fixed_extent)
    if graph.changes:
        frames = sorted({*bounds.some_frames(_TRACKED_FRAMES), bounds.frames[-1]})
        tracks, objects, has_airborne = _track(bounds, frames, up, camera_at)
        unmoved = tracks.bottom[0, (tracks.bottom == tracks.bottom[0]).all(axis=0)]
        level = float(unmoved.min(initial=-support.evaluate(fixed, directions[:1])[0]))
        first, last = _counted(tracks, level)
        if complete and not has_airborne and not first.any() and (last == len(frames) - 1).all():
            return whole
        start, end = np.take(frames, first), np.take(frames, last)
        for frame in bounds.frames if len(objects) else ():
            left_out = objects[(frame < start) | (frame > end)]
            batches = _solid(graph.changing_extent(graph.state(frame)))
            kept = [subset(batch, ~np.isin(_objects(batch), left_out)) for batch in batches]
            search.add([batch for batch in kept if len(batch.order)], IDENTITY[None])
    elif complete:
        return whole
    below, above = search.result().tolist()
    return (-below, above) if np.isfinite(below) else whole


def _counted(tracks: _Tracks, level: float) -> tuple[Ints, Ints]:
    """For each object, the first and the last of the frames in which it counts; none if it only flies by."""
    count = len(tracks.bottom)
    first, was_unseen = _end_of_entrance(tracks, level)
    from_end, ends_unseen = _end_of_entrance(_Tracks._make(each[::-1] for each in tracks), level)
    last = count - 1 - from_end
    flies_by = (first == last) & ~was_unseen & ~ends_unseen
    return np.where(flies_by, count - 1, first), np.where(flies_by, 0, last)


def _end_of_entrance(tracks: _Tracks, level: float) -> tuple[Ints, Bools]:
    """The frame at which each object has risen into its place, or 0; and whether it began out of view.

    `level` is the bottom of the objects that never move.
    """
    (bottom, top, in_view), each = tracks, np.arange(tracks.bottom.shape[1])
    height = np.fmax.reduce(top - bottom, axis=0)
    steps = np.diff((bottom + top) / 2, axis=0, append=np.nan)
    rises, falls = steps > _STILL * height, steps < -_STILL * height
    stops = falls | (np.logical_or.accumulate(rises, axis=0) & ~rises)
    start, end = np.argmax(~np.isnan(bottom), axis=0), np.argmax(stops, axis=0)
    way = bottom[end, each] - bottom[start, each]
    later = np.fmin.reduce(np.where(np.arange(len(bottom))[:, None] >= end, bottom, np.nan), axis=0)

    unseen = ~in_view[start, each]
    joins_others = np.abs(bottom[end, each] - level) <= _LEVEL * height
    jumps = (later - bottom[start, each] < _NEAR * way) & falls[end, each]
    enters = (way > _FAR * height) & (unseen | joins_others | (rises[start, each] & ~jumps))
    return np.where(enters, end, 0), enters & unseen


def _track(
    bounds: AnimatedBounds, frames: Sequence[int], up: Floats, camera_at: CameraAt
) -> tuple[_Tracks, Ints, bool]:
    """The tracks of the changing objects that are ever visible, their numbers, and whether any pieces fly."""
    graph, has_airborne = bounds.graph, False
    shape = len(frames), graph.copies + 1
    tracks = _Tracks(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape, bool))
    for frame, bottom, top, in_view in zip(frames, *tracks, strict=True):
        state = graph.state(frame)
        extent, camera = graph.changing_extent(state), camera_at(state)
        has_airborne |= any(isinstance(batch, Airborne) for batch in extent)
        for batch in _solid(extent):
            (middle, half), objects = _boxes(batch, up), _objects(batch)
            np.fmin.at(bottom, objects, dot(middle, up) - half)
            np.fmax.at(top, objects, dot(middle, up) + half)
            raised, depth = dot(middle - camera.position, camera.axes[1:, None])
            lower_side = (camera.shift[1] - graph.context.size[1] / 2) * (1 if camera.orthographic else depth)
            in_view[objects[raised * camera.zoom > lower_side]] = True
    shown = np.flatnonzero(~np.isnan(tracks.bottom).all(axis=0))
    return _Tracks._make(each[:, shown] for each in tracks), shown, has_airborne


def _solid(extent: Sequence[Primitives]) -> list[Primitives]:
    return [batch for batch in extent if not isinstance(batch, Airborne)]


def _objects(batch: Primitives) -> Ints:
    """A number for each item's object. Bounding spheres do not say whose they are, and count as one."""
    return np.zeros(len(batch.order), np.intp) if isinstance(batch, Discs) else batch.order + 1


def _boxes(batch: Primitives, up: Floats) -> tuple[Floats, Floats]:
    """The middle of each item, and at least half of its height."""
    if isinstance(batch, Discs):
        return batch.center, batch.radius
    if isinstance(batch, Lines):
        return (batch.start + batch.end) / 2, np.abs(dot(batch.end - batch.start, up)) / 2
    low, high = (corner[batch.part] for corner in batch.meshes.bounds)
    rise = np.abs(dot(np.swapaxes(batch.matrix[..., :3], 1, 2), up))
    return transform_points(batch.matrix, (low + high) / 2), dot(rise, high - low) / 2
