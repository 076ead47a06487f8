"""Values that may change with time or from copy to copy. Give them to Timeline.bind to read them."""

from typing import NamedTuple, TypeAlias

from render3d.scene.expressions.program import Program
from render3d.scene.schema.kinds import Node, node

EASES = ("linear", "in", "out", "in-out", "step", "spline", "bounce")
REPEATS = ("loop", "ping-pong")


class Color(NamedTuple):
    """sRGB and straight alpha, each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0


Plain: TypeAlias = float | tuple[float, ...]
Ease: TypeAlias = str | tuple[float, float, float, float]


@node
class Tween(Node):
    """`{from, to}`. Without `over` it takes the scene's duration."""

    start: Plain
    end: Plain
    over: float | None = None
    ease: Ease = "linear"
    repeat: str | None = None


@node
class Keys(Node):
    """`{keys}`: (time, value) pairs in order of time."""

    keys: tuple[tuple[float, Plain], ...]
    ease: Ease = "linear"
    repeat: str | None = None


@node
class Expr(Node):
    """`{expr}`, compiled. Expressions that differ only in their numbers have equal programs."""

    program: Program
    constants: tuple[float, ...]


Animation: TypeAlias = Tween | Keys | Expr
Number: TypeAlias = float | Animation
Vector: TypeAlias = tuple[Number, ...] | Animation
Paint: TypeAlias = Color | Animation
Value: TypeAlias = Number | Vector
