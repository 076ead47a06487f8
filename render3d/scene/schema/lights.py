"""Lights."""

from typing import ClassVar

from render3d.scene.schema.fields import COLOR, FLAG, NON_NEGATIVE, POSITIVE, XYZ
from render3d.scene.schema.kinds import Animated, Faults, Node, key, node
from render3d.scene.schema.values import Color, Number, Paint, Vector

_RANGE = "The distance at which the light has fallen to nothing. Without it, the light does not fall off."


@node
class LightNode(Node):
    """The keys of every light."""

    type: ClassVar[str]
    color: Paint = key(Animated(COLOR), "Colour of the light.", default=Color(1, 1, 1))
    intensity: Number = key(Animated(NON_NEGATIVE), "1, head on, shows a colour as written.", default=1.0)


@node
class AmbientNode(LightNode):
    """Light that reaches every surface equally."""

    type = "ambient"


@node
class SunNode(LightNode):
    """Parallel light from far away."""

    type = "sun"
    direction: Vector = key(Animated(XYZ), "Which way the light travels.", default=(-1.0, -2.0, -1.0))
    shadows: bool = key(FLAG, "Whether objects cast shadows.", default=False)

    def faults(self) -> Faults:
        if self.direction == (0, 0, 0):
            yield "direction", "a direction cannot be [0, 0, 0]"


@node
class PointNode(LightNode):
    """Light that spreads from a point."""

    type = "point"
    position: Vector = key(Animated(XYZ), "Where the light is.", default=(0.0, 0.0, 0.0))
    range: Number | None = key(Animated(POSITIVE), _RANGE, default=None)


@node
class HeadlightNode(LightNode):
    """A point light that rides on the camera."""

    type = "headlight"
    range: Number | None = key(Animated(POSITIVE), _RANGE, default=None)
