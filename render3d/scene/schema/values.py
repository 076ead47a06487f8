"""Values that may change with time or from copy to copy. Give them to Timeline.bind to read them."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from render3d.scene.expressions.program import Program
from render3d.scene.schema.kinds import Node, node

EASES = ("linear", "in", "out", "in-out", "step", "spline", "bounce", "spring")
REPEATS = ("loop", "ping-pong")


class Color(NamedTuple):
    """sRGB and straight alpha, each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0


@node
class Expr(Node):
    """`{expr}`, compiled. Expressions that differ only in their numbers have equal programs."""

    program: Program
    constants: tuple[float, ...]
    is_color: bool = False


# These are the same at every time: their expressions do not read `t`.
FixedNumber: TypeAlias = float | Expr
Fixed: TypeAlias = FixedNumber | tuple[FixedNumber, ...]
Ease: TypeAlias = str | tuple[float, float, float, float]
Keyframe: TypeAlias = tuple[FixedNumber, Fixed] | tuple[FixedNumber, Fixed, Ease]


@node
class Tween(Node):
    """`{from, to}`. Without `over` it takes what is left of the scene's duration."""

    start: Fixed
    end: Fixed
    over: FixedNumber | None = None
    delay: FixedNumber | None = None
    ease: Ease = "linear"
    repeat: str | None = None

    @property
    def values(self) -> list[Fixed]:
        return [self.start, self.end]


@node
class Keys(Node):
    """`{keys}`: a time, a value and perhaps an ease each, in order of time."""

    keys: tuple[Keyframe, ...]
    delay: FixedNumber | None = None
    ease: Ease = "linear"
    repeat: str | None = None

    @property
    def values(self) -> list[Fixed]:
        return [key[1] for key in self.keys]


Animation: TypeAlias = Tween | Keys | Expr
Number: TypeAlias = float | Animation
Vector: TypeAlias = tuple[Number, ...] | Animation
Paint: TypeAlias = Color | Animation
Value: TypeAlias = Number | Vector


def expressions_in(value: Any) -> Iterator[Expr]:
    """Every expression of a value or a tuple of values, those inside `from`, `to` and `keys` included."""
    if isinstance(value, Expr):
        yield value
    elif isinstance(value, tuple | Tween | Keys):
        for part in value if isinstance(value, tuple) else vars(value).values():
            if type(part) is not float:
                yield from expressions_in(part)


def differs_by_copy(value: Any) -> bool:
    return any(
        any(program.depends_on("i", "count")) for program in {e.program for e in expressions_in(value)}
    )
