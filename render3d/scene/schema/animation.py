"""The three ways to write an animated value."""

from dataclasses import MISSING
from itertools import pairwise
from typing import Any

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
from render3d.scene.schema.values import EASES, REPEATS, Expr, Keys, Tween

_BEZIER = Row((FRACTION, NUMBER, FRACTION, NUMBER), "[x1, y1, x2, y2]")
_TIMING = {
    "ease": Key(Either((Choice(EASES), _BEZIER)), "How each key leads to the next.", "linear"),
    "repeat": Key(Choice(REPEATS), "Starts again, or runs back, after the last key.", None),
}


def animation_forms(plain: Kind) -> dict[type[Node], dict[str, Key]]:
    """The keys of each form, for values of this kind."""
    keyframes = Converted(ListOf(Row((NUMBER, plain), "[time, value]"), 1), _in_order)
    return {
        Tween: {
            "from": Key(plain, "The value at the start.", MISSING),
            "to": Key(plain, "The value at the end.", MISSING),
            "over": Key(POSITIVE, "Seconds; the scene's duration by default.", None),
            **_TIMING,
        },
        Keys: {"keys": Key(keyframes, "[time, value] pairs, in order of time.", MISSING), **_TIMING},
        Expr: {"expr": Key(Text(), "Arithmetic on t, duration, i, count and the params.", MISSING)},
    }


def with_animated_components(kind: Kind) -> Kind:
    if isinstance(kind, Row):
        return Row(tuple(map(Animated, kind.items)), kind.form)
    if isinstance(kind, Either):
        return Either(tuple(map(with_animated_components, kind.options)))
    return kind


def _in_order(keys: tuple[tuple[float, Any], ...]) -> tuple[tuple[float, Any], ...]:
    for (earlier, _), (later, _) in pairwise(keys):
        if later < earlier:
            raise ValueError(f"keys go in order of time, but {later:g} comes after {earlier:g}")
    return keys
