"""The three ways to write an animated value."""

from dataclasses import MISSING
from itertools import pairwise

from render3d.scene.schema.fields import FRACTION, NUMBER, POSITIVE
from render3d.scene.schema.kinds import (
    Animated,
    Choice,
    Converted,
    Either,
    Key,
    Kind,
    ListOf,
    Node,
    Row,
    Text,
)
from render3d.scene.schema.values import EASES, REPEATS, Expr, Keyframe, Keys, Tween

_BEZIER = Row((FRACTION, NUMBER, FRACTION, NUMBER), "[x1, y1, x2, y2]")
_EASE = Either((Choice(EASES), _BEZIER))
_SECONDS = Animated(NUMBER, timed=False)
_TIMING = {
    "delay": Key(_SECONDS, "Seconds for which the first value is held before it starts.", None),
    "ease": Key(_EASE, "How each key leads to the next.", "linear"),
    "repeat": Key(Choice(REPEATS), "Starts again, or runs back, after the last key.", None),
}


def animation_forms(kind: Animated) -> dict[type[Node], dict[str, Key]]:
    """The keys of each form that a value of this kind may take."""
    if not kind.timed:
        return {Expr: {"expr": Key(Text(), "Arithmetic on duration, i, count, params and columns.", MISSING)}}
    value = Animated(kind.plain, timed=False)
    keyframe = Row((_SECONDS, value, _EASE), "[time, value] or [time, value, ease]", last_optional=True)
    keyframes = Converted(ListOf(keyframe, 1), _in_order)
    return {
        Tween: {
            "from": Key(value, "The value at the start.", MISSING),
            "to": Key(value, "The value at the end.", MISSING),
            "over": Key(Animated(POSITIVE, timed=False), "Seconds; the rest of the scene by default.", None),
            **_TIMING,
        },
        Keys: {"keys": Key(keyframes, "[time, value] or [time, value, ease], by time.", MISSING), **_TIMING},
        Expr: {"expr": Key(Text(), "Arithmetic on t, duration, i, count, params and columns.", MISSING)},
    }


def with_animated_components(kind: Kind, timed: bool) -> Kind:
    if isinstance(kind, Row):
        return Row(tuple(Animated(item, timed) for item in kind.items), kind.form)
    if isinstance(kind, Either):
        return Either(tuple(with_animated_components(option, timed) for option in kind.options))
    return kind


def disorder_message(earlier: float, later: float) -> str:
    return f"keys go in order of time, but {later:g} comes after {earlier:g}"


def _in_order(keys: tuple[Keyframe, ...]) -> tuple[Keyframe, ...]:
    """Times that expressions give are checked by the timeline."""
    for earlier, later in pairwise(key[0] for key in keys if not isinstance(key[0], Expr)):
        if later < earlier:
            raise ValueError(disorder_message(earlier, later))
    return keys
