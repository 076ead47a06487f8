"""The camera at any state: where the scene puts it, or where it must be to see everything."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from render3d.geometry.transforms import (
    IDENTITY,
    UP,
    cross,
    dot,
    length,
    normalized,
    placement,
    transform_directions,
)
from render3d.numeric.arrays import Floats
from render3d.scene.schema.camera import CameraNode, OrbitNode
from render3d.snapshot import Camera
from render3d.world.camera.animated_bounds import AnimatedBounds
from render3d.world.camera.focus import Focus
from render3d.world.camera.framing import (
    BOX_DIRECTIONS,
    CLEARANCE,
    fit,
    orbit_axes,
    probes,
    side_zoom,
    three_quarter_view,
    to_world,
)
from render3d.world.camera.lens import LensRig
from render3d.world.context import Context
from render3d.world.emitter import SceneState, Viewpoint
from render3d.world.shutter import values_at

_AHEAD = np.array([0.0, 0.0, -1.0])
_TURNTABLE_VIEWS = 40  # between two of them, a body that stands still bulges by only 0.3%
# Over a ground the objects are fitted this much smaller, and stay in the middle.
_SHARE_OVER_SHADOW, _SHARE_OVER_REFLECTION = 0.88, 0.72
_VIEW_FRAMES = 5  # frames that choose the default view
# The rotations that take Y to each of BOX_DIRECTIONS. With Z up, the front is at -Y, as in CAD.
_POLES = ((0, 0, -90), (0, 0, 0), (90, 0, 0), (0, 0, 90), (0, 0, 180), (-90, 0, 0))


class CameraRig:
    def __init__(
        self, node: CameraNode, viewpoint: Viewpoint | None, focus: Focus, context: Context, is_side: bool
    ) -> None:
        """A camera that `is_side` is orthographic, at the scale that holds the objects from all six sides."""
        self.focus, self._is_side = focus, is_side
        self._context, self._viewpoint = context, viewpoint
        self._share = 1.0
        if (ground := context.root.ground) is not None:
            self._share = _SHARE_OVER_SHADOW if ground.reflection == 0 else _SHARE_OVER_REFLECTION
        orbit = node.orbit or OrbitNode()
        fitted = all(each is None for each in (viewpoint, node.position, node.pose, orbit.distance))
        self._lens = LensRig(node, context, fitted)
        vectors = {name: getattr(node, name) for name in ("position", "look_at", "direction", "up")}
        self._written = {
            name: (value, 3 if name in vectors else 1)
            for name, value in (vectors | vars(orbit)).items()
            if value is not None
        }
        self._slots = {name: context.bind(*written)[0] for name, written in self._written.items()}
        self._pose = None if node.pose is None else context.bind_each(node.pose[:3], 4)
        self._placed = viewpoint is not None or "position" in self._slots or node.pose is not None
        # What `prepare` finds, for the keys that the scene leaves out.
        self._view = (0.0, 0.0)
        self._pivot: Floats = np.zeros(3)
        self._pole: Floats = IDENTITY[:, :3]  # takes Y to the axis that orbits and turntables circle
        self._offset: Floats = np.zeros(3)  # from the pivot to the eye, in the camera's axes
        self._fixed: Camera | None = None
        self._own_timeline = False  # a camera given after loading has its values apart from the scene's

    def prepare(self, bounds: AnimatedBounds) -> None:
        context, given = self._context, self._slots.keys()
        self._own_timeline = context is not bounds.graph.context
        self.focus.prepare(bounds)
        moves = context.varies(*self._slots.values(), *([] if self._pose is None else [self._pose]))
        turns = moves or context.options.turntable is not None
        if "up" in given:
            up = context.timeline.at(0)[self._slots["up"]]
            nearest = np.argmax(dot(BOX_DIRECTIONS, up if up.any() else UP))
            self._pole = placement(rotation=_POLES[nearest])[:, :3]
        has_target = "look_at" in given or ("position" in given and "direction" not in given)
        if not has_target and (context.options.turntable if self._placed else turns or "distance" in given):
            self._pivot = bounds.middle
        if self._is_side:
            low, high = bounds.box
            zoom = side_zoom(high - low, context.size, context.options.turntable is not None)
            self._lens.parallel_zoom = zoom * self._share
        if not self._placed:
            if "direction" not in given and not {"azimuth", "elevation"} <= given:
                frames = bounds.some_frames(_VIEW_FRAMES)
                self._view = three_quarter_view(
                    lambda axes: bounds.support(transform_directions(self._pole, axes), frames)
                )
            if "distance" not in given:
                self._fit(bounds, moves)
        if not (turns or self._viewpoint or context.varies(*self._lens.slots.values())):
            self._fixed = self.at(bounds.graph.state(0))

    @property
    def up(self) -> Floats:
        """The world axis that is nearest to the camera's `up`."""
        return self._pole[:, 1]

    def at(self, state: SceneState) -> Camera:
        if self._fixed is not None:
            return self._fixed
        values = state.values
        if self._own_timeline:
            values = values_at(self._context.timeline, state.time, state.shutter)
        keys, time = {name: values[slots] for name, slots in self._slots.items()}, state.time
        pose = self._viewpoint(state) if self._viewpoint else None
        pivot = keys.get("look_at", self._pivot)
        if self._placed:
            if self._pose is not None:
                _, down, forward, position = values[self._pose].T
                axes = look_axes(forward, -down)
            elif pose is None:
                position = keys["position"]
                axes = look_axes(keys.get("direction", keys.get("look_at", 0) - position), keys.get("up"))
            else:
                position, axes = pose.position, look_axes(pose.direction, keys.get("up", pose.up))
            if self._context.options.turntable is not None:
                position, axes = pivot + self._turned(position - pivot, time), self._turned(axes, time)
        else:
            axes = self._orbit_axes(keys, time)
            offset = _AHEAD * keys["distance"] if "distance" in keys else self._offset
            position = pivot + to_world(axes, offset)
        return Camera(position, axes, **self._lens.at(values, pose)._asdict())

    def _orbit_axes(self, keys: dict[str, Floats], time: float) -> Floats:
        if "direction" in keys:
            return self._turned(look_axes(keys["direction"], keys.get("up")), time)
        azimuth, elevation = map(float, self._angles(keys))
        if "up" in keys:
            _, own_up, forward = transform_directions(self._pole, _last_orbit_axes(azimuth, elevation))
            return self._turned(look_axes(forward, keys["up"], own_up), time)
        return _last_orbit_axes(azimuth + self._turn(time), elevation)

    def _angles(self, keys: dict[str, Floats]) -> list[Floats | float]:
        defaults = zip(("azimuth", "elevation"), self._view, strict=True)
        return [keys[name][..., 0] if name in keys else default for name, default in defaults]

    def _turn(self, time: float) -> float:
        """Degrees about the pole. The camera goes clockwise, so the objects seem to turn the positive way."""
        context = self._context
        if context.options.turntable is None or context.frame_count == 1:
            return 0.0
        return -360 * time / context.time_of(context.frame_count)

    def _turned(self, vectors: Floats, time: float) -> Floats:
        if turn := self._turn(time):
            for matrix in (self._pole.T, placement(rotation=(0, turn, 0)), self._pole):
                vectors = transform_directions(matrix, vectors)
        return vectors

    def _fit(self, bounds: AnimatedBounds, moves: bool) -> None:
        context = self._context
        # The narrowest view that the lens ever has must hold everything.
        zooming = bounds.frames if context.varies(*self._lens.slots.values()) else [0]
        optics = [self._lens.at(context.timeline.at(context.time_of(frame))) for frame in zooming]
        zoom = np.inf if optics[0].orthographic else max(each.zoom for each in optics)
        zoom /= self._share
        # Of the part of the frame that lies evenly around the axis.
        width, height = (
            max(side - 2 * max(abs(each.shift[axis]) for each in optics), side / 8)
            for axis, side in enumerate(context.size)
        )
        slopes = (width / max(each.stretch for each in optics) / 2 / zoom, height / 2 / zoom)
        frames: Sequence[int] = bounds.frames
        if not (moves or bounds.graph.changes):
            count = _TURNTABLE_VIEWS if context.options.turntable else 1
            frames = range(0, context.frame_count, -(-context.frame_count // count))
        views = self._views(frames if moves or context.options.turntable else [0])
        support = bounds.support(probes(slopes), frames, views[:, None])
        near = max(each.near or 0.0 for each in optics)
        # An orthographic eye cuts off the ground behind it, and the shadows there, and is a harsh headlight.
        clearance = 1.0 if self._is_side or (optics[0].orthographic and context.root.ground) else CLEARANCE
        self._offset = fit(support, slopes, near, "look_at" not in self._slots, clearance)

    def _views(self, frames: Sequence[int]) -> Floats:
        """For each frame, the transform from the world to the camera's axes, with the pivot at 0."""
        timeline, times = self._context.new_timeline(), list(map(self._context.time_of, frames))
        slots = {name: timeline.bind(*written)[0] for name, written in self._written.items()}
        values = timeline.over(np.array(times))
        keys = {name: values[:, own] for name, own in slots.items()}
        if keys.keys() & {"direction", "up"}:
            rows = ({name: row[own] for name, own in slots.items()} for row in values)
            axes = np.array(list(map(self._orbit_axes, rows, times)))
        else:
            azimuth, elevation = self._angles(keys)
            axes = orbit_axes(azimuth + np.array(list(map(self._turn, times))), elevation)
        shift = -transform_directions(axes, keys.get("look_at", self._pivot))
        return np.concatenate([axes, shift[..., None]], axis=-1)


def look_axes(direction: Floats, up: Floats | None = None, second_up: Floats = UP) -> Floats:
    """Right, up and forward. Looking along both ups is as if the camera had tilted there from +Z."""
    forward = _unit(direction) if direction.any() else _AHEAD
    for wanted in (UP if up is None else _unit(up), second_up, _AHEAD * -forward[1]):
        right = cross(forward, wanted)
        if length(right) > 1e-9:
            break
    right = normalized(right)
    return np.array([right, cross(right, forward), forward])


def _unit(vector: Floats) -> Floats:
    """Also for a vector so short that its square is 0."""
    return normalized(vector / (np.abs(vector).max() or 1))


_last_orbit_axes = lru_cache(maxsize=1)(orbit_axes)
