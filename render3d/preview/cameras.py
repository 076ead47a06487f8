"""Between a scene's camera, the view that a user steers, and the keys that give that view."""

import math
from dataclasses import fields
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from render3d.geometry.transforms import cross, dot, length, normalized
from render3d.numeric.arrays import Floats
from render3d.pipeline.view import view_axes
from render3d.scene.schema.camera import CameraNode
from render3d.scene.schema.values import Color
from render3d.snapshot import Camera
from render3d.world.camera.framing import BOX_DIRECTIONS
from render3d.world.scene import Scene

# The significant digits of keys. A steered view is drawn from its rounded keys, so few will do.
_STEERED_DIGITS, _OWN_DIGITS = 4, 13
_MEASURED_FRAMES = 5
_NEAREST_TARGET = 1 / 8  # of the objects' size, for a camera among them
_LEVEL = 2e-3  # a roll of fewer radians comes from a rounded matrix

_boxes: WeakKeyDictionary[Scene, tuple[Floats, Floats]] = WeakKeyDictionary()


class View(NamedTuple):
    """What a user steers. The rest of the lens stays the scene's."""

    position: Floats
    look_at: Floats  # the point that it orbits
    up: Floats  # the axis that it orbits
    right: Floats  # which tells how it is turned when it looks along `up`
    ortho: float | None = None

    @staticmethod
    def parse(data: Any) -> "View":
        vectors = (np.array(data[name], np.float64).reshape(3) for name in View._fields[:4])
        position, look_at, up, right = vectors
        return View(position, look_at, up, right, None if data["ortho"] is None else float(data["ortho"]))

    def as_data(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in self._asdict().items()}


class OwnCamera:
    """The camera that a shot has at one time."""

    def __init__(self, shot: Scene, time: float) -> None:
        self._shot, self._context = shot, shot.graph.context
        self._node = self._context.root.camera or CameraNode()
        self.camera, self._pole = shot.camera_at(time)
        if self._node.aperture:  # its focus may depend on what is drawn
            self.camera = shot.snapshot(time).camera
        camera = self.camera
        target = camera.position + camera.axes[2] * self._target_depth(time)
        ortho = self._context.view_height / camera.zoom if camera.orthographic else None
        self._view = View(
            camera.position, target, _orbit_axis(camera, self._node, self._pole), camera.axes[0], ortho
        )

    @property
    def view(self) -> View:
        """Where steering starts."""
        camera, view = self.camera, self._view
        view = view._replace(right=normalized(view.right - view.up * dot(view.up, view.right)))
        if not camera.orthographic or camera.near or camera.far or self._shot.foggy:
            return view
        # A parallel view looks the same from farther back, where turning cannot take the eye into an object.
        low, high = _box(self._shot)
        reach = float(length(np.maximum(np.abs(low - view.look_at), np.abs(high - view.look_at))))
        distance = max(float(length(view.position - view.look_at)), 2 * reach)
        return view._replace(position=view.look_at - camera.axes[2] * distance)

    def has_view(self, steered: View) -> bool:
        """As it has once a copy of that view has been pasted into the file."""
        return self.keys(steered) == self.keys(self._view)

    def keys(self, steered: View | None) -> dict[str, Any]:
        """A whole `camera` of constants: this one, or else this lens at a steered view."""
        view, camera = steered or self._view, self.camera
        if (view.ortho is None) == camera.orthographic:  # an edit has changed the kind of lens since
            view = view._replace(ortho=self._view.ortho)
        digits = _OWN_DIGITS if steered is None else _STEERED_DIGITS
        keys: dict[str, Any] = self._lens(view, digits)
        distance = float(length(view.look_at - view.position))
        span = view.ortho or distance * self._shot.size[1] / camera.zoom
        places, up, focus = _places(min(span, distance), digits), _usable_up(view), self._node.focus
        placing: dict[str, Any]
        if steered is None and dot(up, self._pole) < np.abs(up).max():
            # Another axis would be up for the ground and the studio. Only a matrix rolls the camera alone.
            matrix = np.vstack([np.column_stack([view_axes(camera).T, camera.position]), [0, 0, 0, 1]])
            placing = {"pose": [_rounded(row, max(places, digits)) for row in matrix]}
            up, focus = self._pole, focus or camera.focus
        else:
            placing = {name: _rounded(getattr(view, name), places) for name in ("position", "look_at")}
        if (direction := _rounded(up, digits + 1)) != [0, 1, 0]:
            placing["up"] = direction
        for name, value in (("near", camera.near), ("far", camera.far), ("aperture", camera.aperture)):
            if value:
                keys[name] = _significant(value, digits + 2)
        if camera.aperture and focus is not None:
            keys["focus"] = focus if isinstance(focus, str) else _significant(camera.focus, digits + 2)
        return placing | keys

    def _lens(self, view: View, digits: int) -> dict[str, Any]:
        camera, context = self.camera, self._context
        if view.ortho is not None:
            return {"ortho": _significant(view.ortho, digits + 1)}
        if self._node.intrinsics is None:
            angle = 2 * math.degrees(math.atan(context.view_height / 2 / camera.zoom))
            return {"fov": _significant(angle, digits + 1)}
        focal = np.array([camera.stretch, 1]) * camera.zoom / context.pixel_scale
        centre = np.array(camera.shift) / context.pixel_scale + np.array(context.root.size) / 2 - 0.5
        values = _rounded(np.append(focal, centre), min(digits, 10))
        return {"intrinsics": dict(zip(("fx", "fy", "cx", "cy"), values, strict=True))}

    def _target_depth(self, time: float) -> float:
        """That of what the camera looks at, or else of the objects' middle."""
        camera, node = self.camera, self._node
        if camera.aperture and node.focus is None:
            return camera.focus  # which then stays where it is
        is_aimed = node.look_at is not None or (node.position is not None and node.direction is None)
        if is_aimed and self._context.options.view is None:
            timeline = self._context.new_timeline()
            slots = timeline.bind((0.0, 0.0, 0.0) if node.look_at is None else node.look_at, 3)[0]
            if (depth := float(dot(timeline.at(time)[slots] - camera.position, camera.axes[2]))) > 0:
                return depth
        low, high = _box(self._shot)
        size, depth = (
            float(length(high - low)),
            float(dot((low + high) / 2 - camera.position, camera.axes[2])),
        )
        if ((low < camera.position) & (camera.position < high)).all():
            return min(size * _NEAREST_TARGET, 2 * float((high - low).min()))
        return max(depth, size * _NEAREST_TARGET) or 1.0


def replacing(keys: dict[str, Any]) -> dict[str, Any]:
    """As `Renderer.render` takes them. Its `intrinsics` are in other pixels, so the scene's own stay."""
    cleared = dict.fromkeys(("direction", "up", "near", "far", "aperture", "focus"))
    return cleared | {name: value for name, value in keys.items() if name != "intrinsics"}


def with_lighting(shot: Scene, keys: dict[str, Any]) -> dict[str, Any]:
    """A `camera`, and what the shot would lose with its own: the lights and background of a maze's walk."""
    hints, root = shot.hints, shot.graph.context.root
    pasted: dict[str, Any] = {"camera": keys}
    if not hints.lights or root.ground:  # which needs other lights, to cast its shadows
        return pasted
    if root.lights is None:
        pasted["lights"] = [{"type": light.type, **_changed_keys(light)} for light in hints.lights]
    if root.background is None and isinstance(hints.background, Color):
        pasted["background"] = "#" + bytes(round(255 * level) for level in hints.background[:3]).hex()
    return pasted


def _changed_keys(node: Any) -> dict[str, Any]:
    values = {each: getattr(node, each.name) for each in fields(node)}
    return {each.name: value for each, value in values.items() if value != each.default}


def _box(shot: Scene) -> tuple[Floats, Floats]:
    if shot not in _boxes:
        support = shot.bounds.support(BOX_DIRECTIONS, shot.bounds.some_frames(_MEASURED_FRAMES))
        _boxes[shot] = -support[3:], support[:3]
    return _boxes[shot]


def _orbit_axis(camera: Camera, node: CameraNode, pole: Floats) -> Floats:
    """The likeliest direction that is up in the picture, so that steering starts without a roll."""
    right, own_up, _ = camera.axes
    is_constant = isinstance(node.up, tuple) and all(isinstance(each, float) for each in node.up)
    written = [np.array(node.up, np.float64)] if is_constant else []
    upward = dot(BOX_DIRECTIONS, own_up)
    nearest = BOX_DIRECTIONS[np.argsort(-upward)[: np.count_nonzero(upward > _LEVEL)]]
    # A matrix does not say which axis is up, and often comes from a world where Z is.
    for axis in (*written, *([pole] if node.pose is None else []), *nearest):
        unit: Floats = axis / length(axis)
        if abs(dot(unit, right)) < _LEVEL and dot(unit, own_up) > -_LEVEL:
            return unit
    return np.asarray(own_up)


def _usable_up(view: View) -> Floats:
    """Looking along the axis, `up` leans toward the top of the picture, and stays nearest to that axis."""
    forward = (view.look_at - view.position) / length(view.look_at - view.position)
    if length(cross(forward, view.up)) > 0.02:
        return view.up - view.right * dot(view.up, view.right)
    return view.up + cross(view.right, forward) / 2


def _places(size: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(size))


def _significant(value: float, digits: int) -> float:
    return _rounded(np.array([value]), _places(value, digits))[0]


def _rounded(vector: Floats, places: int) -> list[float]:
    numbers = (round(each, places) for each in vector.tolist())
    return [int(each) if each.is_integer() and abs(each) < 1e15 else each for each in numbers]
