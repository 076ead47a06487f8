"""A scene's lights at any time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from render3d.geometry.transforms import normalized
from render3d.image.color import to_linear
from render3d.numeric.arrays import Floats
from render3d.scene.schema.lights import AmbientNode, LightNode, PointNode, SpotNode, SunNode
from render3d.snapshot import Camera, Light
from render3d.world.context import Context

_SHORTEST = 1e-30
_WIDTHS = {"position": 3, "direction": 3, "look_at": 3, "range": 1, "size": 1, "angle": 1, "softness": 1}


class LightRig:
    """The lights that a scene lists."""

    def __init__(self, nodes: Sequence[LightNode], context: Context) -> None:
        self._nodes = nodes
        self._color = context.bind_each([node.color for node in nodes], 4)[:, :3]
        self._intensity = context.bind_each([node.intensity for node in nodes], 1)
        self._slots = [
            {
                name: context.bind(value, width)[0]
                for name, width in _WIDTHS.items()
                if (value := getattr(node, name, None)) is not None
            }
            for node in nodes
        ]
        self._casters = _shadow_casters(nodes, context)

    def at(self, values: Floats, camera: Camera) -> list[Light]:
        if not self._nodes:
            return []
        colors = to_linear(np.clip(values[self._color], 0, 1)) * np.maximum(values[self._intensity], 0)
        lights = (
            _light(
                node, color, {name: values[at] for name, at in slots.items()}, node in self._casters, camera
            )
            for node, color, slots in zip(self._nodes, colors, self._slots, strict=True)
        )
        return [
            replace(light, never_shadows=True) if _never_shadows(node) and not light.shadows else light
            for node, light in zip(self._nodes, lights, strict=True)
            if light
        ]


def _never_shadows(node: LightNode) -> bool:
    return getattr(node, "shadows", None) is False


def _shadow_casters(nodes: Sequence[LightNode], context: Context) -> Sequence[LightNode]:
    """Those that say so. Under a ground, if none does: the first sun, else spot, else point light."""
    able = [node for kind in (SunNode, SpotNode, PointNode) for node in nodes if isinstance(node, kind)]
    casters = [node for node in able if getattr(node, "shadows", False)]
    root = context.root
    if root.ground is None:
        return casters
    if not able and root.lights is not None and root.environment is None and root.ground.reflection == 0:
        context.problem(root, "ground", "nothing casts shadows on it; add a sun, spot, point or environment")
    return casters or able[:1]


def _light(
    node: LightNode, color: Floats, keys: dict[str, Floats], shadows: bool, camera: Camera
) -> Light | None:
    """None at a moment when it points nowhere. Expressions may leave a key's bounds, so they are clamped."""
    if isinstance(node, AmbientNode):
        return Light("ambient", color)
    size = max(keys["size"].item(), 0) if "size" in keys else 0.0
    if isinstance(node, SunNode):
        direction = normalized(keys["direction"])
        return Light("sun", color, direction, None, shadows, min(size, 90)) if direction.any() else None
    position = keys.get("position", camera.position)
    light_range = max(keys["range"].item(), _SHORTEST) if "range" in keys else None
    if not isinstance(node, SpotNode):
        return Light("point", color, position, light_range, shadows, size)
    axis = normalized(keys.get("direction", keys.get("look_at", 0) - position))
    angle = keys["angle"].clip(0, 90).item()
    cone = angle * (1 - keys["softness"].clip(0, 1).item()), angle
    return Light("spot", color, position, light_range, shadows, size, axis, cone) if axis.any() else None
