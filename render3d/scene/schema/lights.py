"""Lights."""

from typing import ClassVar

from render3d.scene.schema.fields import COLOR, FLAG, FRACTION, NON_NEGATIVE, POSITIVE, XYZ
from render3d.scene.schema.kinds import Animated, Faults, Node, Num, key, node
from render3d.scene.schema.values import Color, Number, Paint, Vector

_RANGE = "The distance at which the light has fallen to nothing. Without it, the light does not fall off."
_SHADOWS = "Whether objects cast shadows. By default they do in photo quality."
_RADIUS = "Its radius, which softens its shadows with distance."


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
    shadows: bool | None = key(FLAG, _SHADOWS, default=None)
    size: Number = key(
        Animated(Num(0, 90)), "Degrees across, which softens its shadows with distance.", default=0.0
    )

    def faults(self) -> Faults:
        if self.direction == (0, 0, 0):
            yield "direction", "a direction cannot be [0, 0, 0]"


@node
class PointNode(LightNode):
    """Light that spreads from a point."""

    type = "point"
    position: Vector = key(Animated(XYZ), "Where the light is.", default=(0.0, 0.0, 0.0))
    range: Number | None = key(Animated(POSITIVE), _RANGE, default=None)
    shadows: bool | None = key(FLAG, _SHADOWS, default=None)
    size: Number = key(Animated(NON_NEGATIVE), _RADIUS, default=0.0)


@node
class SpotNode(LightNode):
    """A cone of light from a point."""

    type = "spot"
    position: Vector = key(Animated(XYZ), "Where the light is.", default=(0.0, 3.0, 0.0))
    direction: Vector | None = key(Animated(XYZ), "Which way it shines.", default=None)
    look_at: Vector | None = key(Animated(XYZ), "What it shines at; the origin by default.", default=None)
    angle: Number = key(
        Animated(Num(0, 90, exclusive=True)), "Degrees from its axis to the cone's edge.", default=30.0
    )
    softness: Number = key(Animated(FRACTION), "The share of the angle over which it fades.", default=0.25)
    range: Number | None = key(Animated(POSITIVE), _RANGE, default=None)
    shadows: bool | None = key(FLAG, _SHADOWS, default=None)
    size: Number = key(Animated(NON_NEGATIVE), _RADIUS, default=0.0)

    def faults(self) -> Faults:
        if self.direction is None:
            if self.position == (self.look_at or (0, 0, 0)) and isinstance(self.position, tuple):
                yield "position", "the spot is at the point that it looks at; move it, or give a direction"
        elif self.look_at is not None:
            yield "direction", 'cannot be given with "look_at"; remove one of them'
        elif self.direction == (0, 0, 0):
            yield "direction", "a direction cannot be [0, 0, 0]"


@node
class HeadlightNode(LightNode):
    """A point light that rides on the camera."""

    type = "headlight"
    range: Number | None = key(Animated(POSITIVE), _RANGE, default=None)
