"""Estimates how far things move on the screen while the shutter is open, by following points on them."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from render3d.geometry.transforms import axis_scales, dot, length, transform_directions, transform_points
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.view import to_view
from render3d.primitives import Discs, Instances, Lines, Primitives
from render3d.snapshot import Camera, Snapshot

_PROBES = (0.0, 0.47, 0.999)  # shares of the open time; uneven, so as not to fall in step with a vibration
_INSTANT = 0.001
_VERTICES, _FEWEST_VERTICES = 2048, 3  # of a batch, and of each of its instances
_LARGE = 32  # instances that may fill the view with no vertex in it
_WINDOW = np.array([(x, y) for x in (-0.49, 0, 0.49) for y in (-0.49, 0, 0.49)])
_DEPTHS = np.array([1, 1.5, 2.5, 5])  # in distances to such an instance


@np.errstate(all="ignore")
def screen_travel(snapshot_at: Callable[[float], Snapshot]) -> float:
    """Pixels, at the speed of the fastest point. `snapshot_at` takes a share of the open time.

    Speeds at an instant catch what spins back to where it was, and distances what moves between instants.
    """
    probes = list(map(snapshot_at, _PROBES))
    pairs = zip(probes, _PROBES, strict=True)
    speed = max(_distance(probe, snapshot_at(share + _INSTANT), True) for probe, share in pairs) / _INSTANT
    return max(speed, sum(_distance(first, second, False) for first, second in pairwise(probes)))


def mirrored_travel(snapshot_at: Callable[[float], Snapshot]) -> float:
    """Of what lies deep in a flat mirror: it moves as the camera turns, even if the mirror keeps still."""
    pairs = pairwise(map(snapshot_at, _PROBES))
    return sum(_turn_distance(first, first.camera.axes, second.camera.axes) for first, second in pairs)


def _distance(first: Snapshot, second: Snapshot, close: bool) -> float:
    """The farthest that a point moves. `close` tells that the two are an instant apart."""
    one, other = first.camera, second.camera
    view_moves = (
        (one.zoom, one.shift, one.stretch) != (other.zoom, other.shift, other.stretch)
        or (one.position != other.position).any()
        or (one.axes != other.axes).any()
    )
    # What passes just outside the frame may throw its reflection or its shadow into it.
    wide = np.array(first.size, np.float64)[:, None]
    window = wide if first.ground and first.ground.reflection else wide / 2
    farthest = max([_backdrop_distance(first, second), *_shadow_distances(first, second)])
    matched = len(first.primitives) == len(second.primitives)
    for before, after in zip(
        first.primitives, second.primitives if matched else first.primitives, strict=True
    ):
        if not _same_items(before, after, close):
            after = before
        if view_moves or after is not before:
            start, end, item = _points(before, after, first)
            ways = _on_screen(one, start, other, end, window)
            if first.ground or _shadows(first):  # the camera's own motion moves no shadow
                ways = np.fmax(ways, _on_screen(one, start, one, end, wide))
            # What is faint shows no steps, such as a star that fades as it passes the eye.
            ways = ways * np.minimum(2 * before.color[item, 3], 1)
            farthest = max(farthest, float(np.fmax.reduce(ways, initial=0)))
    return farthest


def _same_items(before: Primitives, after: Primitives, close: bool) -> bool:
    """Stars and particles come and go, and fade as they do."""
    if type(before) is not type(after) or not np.array_equal(before.order, after.order):
        return False
    if isinstance(before, Instances) and isinstance(after, Instances):
        alike = np.array_equal(before.meshes.vertex_starts, after.meshes.vertex_starts)
        if not (alike and np.array_equal(before.part, after.part)):
            return False
    return close or np.array_equal(before.color, after.color)


def _backdrop_distance(first: Snapshot, second: Snapshot) -> float:
    """How far an environment turns, where it is the background."""
    if first.background is second.background or first.environment is None or second.environment is None:
        return 0.0
    before = dot(first.environment.axes[:, None], first.camera.axes)
    return _turn_distance(first, before, dot(second.environment.axes[:, None], second.camera.axes))


def _turn_distance(snapshot: Snapshot, before: Floats, after: Floats) -> float:
    """How far what is distant moves between two sets of axes."""
    zoom = 2 * snapshot.size[1] if snapshot.camera.orthographic else snapshot.camera.zoom
    return zoom * float(length(after - before).max())


def _shadows(snapshot: Snapshot) -> bool:
    return any(light.shadows for light in snapshot.lights)


def _shadow_distances(first: Snapshot, second: Snapshot) -> Iterator[float]:
    """As if each moving light's shadows were half a frame long."""
    for before, after in zip(first.lights, second.lights, strict=False):
        if before.vector is None or after.vector is None:
            continue
        reach = first.size[1] / 2
        if before.shadows:
            distance = 1 if before.kind == "sun" else length(before.vector - first.camera.position)
            yield reach * float(np.fmin(length(after.vector - before.vector) / max(distance, 1e-30), 1))
        if before.axis is not None and after.axis is not None:
            yield reach * float(length(after.axis - before.axis))


def _points(before: Primitives, after: Primitives, snapshot: Snapshot) -> tuple[Floats, Floats, Ints]:
    """The same points of a batch at both times, each (n, 3) in the world, and the item that each is on."""
    items = np.arange(len(before.order))
    if isinstance(before, Instances) and isinstance(after, Instances):
        vertices, (large, inside) = _some_vertices(before), _points_in_view(before, snapshot)
        start, end = (
            np.concatenate(
                [
                    transform_points(batch.matrix[:, None], batch.meshes.positions.T[vertices]).reshape(
                        -1, 3
                    ),
                    transform_points(batch.matrix[large, None], inside).reshape(-1, 3),
                ]
            )
            for batch in (before, after)
        )
        return start, end, np.concatenate([items.repeat(vertices.shape[1]), large.repeat(inside.shape[1])])
    start, end = _marks(before, snapshot.camera), _marks(after, snapshot.camera)
    return start, end, np.resize(items, len(start))


def _marks(batch: Primitives, camera: Camera) -> Floats:
    if isinstance(batch, Lines):
        along = np.linspace(0, 1, min(max(_VERTICES // len(batch.order), 2), 64))[:, None, None]
        return (batch.start + (batch.end - batch.start) * along).reshape(-1, 3)
    assert isinstance(batch, Discs)
    return batch.center if batch.in_pixels else batch.center + batch.radius[:, None] * camera.axes[0]


def _some_vertices(batch: Instances) -> Ints:
    """(instances, some) numbers of vertices. Steps of the golden ratio do not fall on one seam of a mesh."""
    starts = batch.meshes.vertex_starts
    first, count = starts[batch.part, None], np.diff(starts)[batch.part, None]
    some = min(max(_VERTICES // len(first), _FEWEST_VERTICES), 3 * int(count.max()))
    vertices: Ints = first + (np.arange(some) * 0.6180339887 % 1 * count).astype(np.intp)
    return vertices


def _points_in_view(batch: Instances, snapshot: Snapshot) -> tuple[Ints, Floats]:
    """The instances that look largest, and the points of their boxes nearest to some in the view."""
    camera, (low, high) = snapshot.camera, (each[batch.part] for each in batch.meshes.bounds)
    scales = axis_scales(batch.matrix)
    halves = (high - low) / 2 * scales
    looks = length(halves) * camera.zoom
    if not camera.orthographic:
        looks /= length(transform_points(batch.matrix, (low + high) / 2) - camera.position)
    large = np.flatnonzero(looks > min(snapshot.size) / 2)
    large = large[np.argsort(-looks[large], kind="stable")[:_LARGE]]
    matrix, low, high, scales = (each[large, None] for each in (batch.matrix, low, high, scales))
    if not len(large):
        return large, low

    def nearest(points: Floats) -> Floats:
        along = dot((points - matrix[..., 3])[..., None, :], matrix[..., :3].swapaxes(-1, -2))
        return np.fmin(np.fmax(along / (scales * scales), low), high)

    gap = length(transform_points(matrix, nearest(camera.position)) - camera.position)
    depths = np.repeat(
        np.maximum(gap, halves[large].min(axis=1)[:, None] / 2) * _DEPTHS, len(_WINDOW), axis=1
    )
    across = np.tile(_WINDOW * camera.window(snapshot.size) / camera.zoom, (len(_DEPTHS), 1))
    across = across * (np.ones_like(depths) if camera.orthographic else depths)[..., None]
    ahead = transform_directions(camera.axes.T, np.concatenate([across, depths[..., None]], axis=-1))
    return large, nearest(camera.position + ahead)


def _on_screen(one: Camera, start: Floats, other: Camera, end: Floats, window: Floats) -> Floats:
    """The length of each way, within a window around the frame's centre, between two views of points."""
    (before, ahead), (after, still_ahead) = _projected(one, start), _projected(other, end)
    meets = ((np.minimum(before, after) <= window) & (np.maximum(before, after) >= -window)).all(axis=0)
    across, down = np.clip(after, -window, window) - np.clip(before, -window, window)
    return np.where(meets & ahead & still_ahead, np.sqrt(across * across + down * down), 0)


def _projected(camera: Camera, points: Floats) -> tuple[Floats, Bools]:
    """Pixels from the frame's centre as (2, n), and whether each point is in front of the camera."""
    view = to_view(camera, points)
    pixels = view[:2] * (camera.zoom if camera.orthographic else camera.zoom / view[2])
    return pixels * [[camera.stretch], [1]] + np.array(camera.shift)[:, None], view[2] > 0
