"""A scene's environment light, exposure and tone mapping at any time."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from render3d.geometry.transforms import cross, dot, length, normalized, placement, transform_directions
from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import power
from render3d.numeric.portable import sincos
from render3d.scene.schema.root import EnvironmentNode
from render3d.shading.ibl.builtin import built_in_panorama
from render3d.snapshot import Camera, Environment, Light
from render3d.world.context import Context

_LOWEST_VIEW = sincos(30)  # seen from further below than this, the studio tilts along
_BRIGHTEST = 1e12


class EnvironmentRig:
    """The environment that a scene names, else the studio. Beside listed lights that is only reflected."""

    def __init__(self, context: Context, has_lights: bool) -> None:
        root = context.root
        node = root.environment or EnvironmentNode()
        self._only_reflected = has_lights and root.environment is None
        self._follows_camera = node.image == "studio"
        if isinstance(node.image, str):
            self._panorama = built_in_panorama(node.image)
        elif panorama := context.panorama(node, "image", node.image):
            self._panorama = panorama
        self._slots = context.bind_each([node.intensity, node.rotation, root.exposure], 1)[:, 0]
        self.tone: Literal["neutral", "none"] = root.tone or ("none" if self._only_reflected else "neutral")

    def exposure(self, values: Floats) -> float:
        stops = np.clip(values[self._slots[2]], -40, 40)
        return float(np.float32(power(np.array(2.0), stops))) if stops else 1.0

    def at(self, values: Floats, camera: Camera, up: Floats, lights: Sequence[Light]) -> Environment:
        intensity, rotation, _ = values[self._slots].tolist()
        axes = _studio_axes(camera, up) if self._follows_camera else np.eye(3)
        if rotation:
            axes = transform_directions(axes.T, placement(rotation=(0, rotation, 0))[:, :3].T)
        color = np.full(3, max(intensity, 0.0))
        if self._only_reflected:
            color = sum((light.color for light in lights if light.kind == "ambient"), np.zeros(3))
        color = np.minimum(color, _BRIGHTEST)
        return Environment(self._panorama, axes, color, self._follows_camera, self._only_reflected)


def _studio_axes(camera: Camera, up: Floats) -> Floats:
    """Upright, with the camera on its +Z side, so that every view is lit alike."""
    right, _, forward = camera.axes
    level = right - up * dot(right, up)
    right = normalized(level if length(level) > 1e-6 else cross(forward, up))
    if dot(forward, up) > _LOWEST_VIEW[0]:
        tilted = _LOWEST_VIEW[0] * forward + _LOWEST_VIEW[1] * normalized(cross(right, forward))
        up = normalized(tilted - right * dot(tilted, right))
    return np.array([right, up, cross(right, up)])
