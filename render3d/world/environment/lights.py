"""A scene's lights at any time, and the studio lights that a scene with none gets."""

from collections.abc import Sequence

import numpy as np

from render3d.geometry.transforms import UP, cross, normalized
from render3d.image.color import to_linear
from render3d.numeric.arrays import Floats, Ints
from render3d.scene.schema.lights import AmbientNode, LightNode, SunNode
from render3d.snapshot import Camera, Light
from render3d.world.camera.framing import to_world
from render3d.world.context import Context

_ENVIRONMENT = Light("environment", np.array([0.27, 0.28, 0.3]))
# Key, fill and rim: the way that each one's light travels, in the camera's right, up and forward.
_STUDIO_DIRECTIONS = normalized(np.array([(0.6, -0.58, 0.62), (-0.85, 0.05, 0.55), (-0.7, -0.3, -0.7)]))
_STUDIO_COLORS = np.array([(0.8, 0.78, 0.73), (0.11, 0.12, 0.14), (0.3, 0.31, 0.34)])
_SHORTEST = 1e-30


def studio_sun(axes: Floats) -> Floats:
    """The direction in which the key light travels when it casts shadows, for a camera with these axes."""
    # Its height is set above the ground, not the camera, which keeps shadows short in any view.
    right = axes[..., 0, :]
    return normalized(0.45 * right + 0.6 * cross(UP, right) - UP)


class Studio:
    """Three-point lighting that moves with the camera, so that every view is lit alike."""

    def __init__(self, shadows: bool) -> None:
        self._shadows = shadows

    def at(self, values: Floats, camera: Camera) -> list[Light]:
        directions = to_world(camera.axes, _STUDIO_DIRECTIONS)
        if self._shadows:
            directions[0] = studio_sun(camera.axes)
        key, *others = zip(_STUDIO_COLORS, directions, strict=True)
        return [
            _ENVIRONMENT,
            Light("sun", *key, shadows=self._shadows),
            *(Light("sun", *sun) for sun in others),
        ]


class LightRig:
    """The lights that a scene lists."""

    def __init__(self, nodes: Sequence[LightNode], context: Context) -> None:
        self._nodes = nodes
        self._color = context.bind_each([node.color for node in nodes], 4)[:, :3]
        self._intensity = context.bind_each([node.intensity for node in nodes], 1)
        vectors = [getattr(node, "direction", getattr(node, "position", 0.0)) for node in nodes]
        self._vector = context.bind_each(vectors, 3)
        self._range: list[Ints | None] = [
            None if (light_range := getattr(node, "range", None)) is None else context.bind(light_range, 1)
            for node in nodes
        ]
        suns = [node for node in nodes if isinstance(node, SunNode)]
        self._casters = [sun for sun in suns if sun.shadows]
        if context.root.ground is not None:
            self._casters = self._casters or suns[:1]
            if not suns and context.root.lights is not None:
                context.problem(
                    context.root, "ground", "only a sun casts shadows on it; add one to the lights"
                )

    def at(self, values: Floats, camera: Camera) -> list[Light]:
        colors = to_linear(np.clip(values[self._color], 0, 1)) * np.maximum(values[self._intensity], 0)
        vectors = values[self._vector]
        lights = []
        for node, color, vector, slot in zip(self._nodes, colors, vectors, self._range, strict=True):
            if isinstance(node, AmbientNode):
                lights.append(Light("ambient", color))
            elif isinstance(node, SunNode):
                if (direction := normalized(vector)).any():
                    lights.append(Light("sun", color, direction, shadows=node in self._casters))
            else:
                light_range = None if slot is None else max(values[slot].item(), _SHORTEST)
                lights.append(
                    Light(
                        "point", color, camera.position if node.type == "headlight" else vector, light_range
                    )
                )
        return lights
