"""From the validated keys of an animation to its node."""

from typing import Any

from render3d.scene.schema.kinds import Animated, Flag, Node
from render3d.scene.schema.values import Expr, Keys, Tween
from render3d.scene.validation.context import ValidationContext
from render3d.scene.validation.messages import ValidationFailure


def form_of(values: dict[str, Any]) -> type[Node] | None:
    if "expr" in values:
        return Expr
    if "keys" in values:
        return Keys
    return Tween if "from" in values or "to" in values else None


def build(form: type[Node], kind: Animated, values: dict[str, Any], info: Any) -> Node:
    if form is Expr:
        return _expression(values["expr"], kind, info.context)
    if isinstance(kind.plain, Flag):  # it has no values in between
        values["ease"] = "step"
        if form is Keys:
            values["keys"] = tuple(key[:2] for key in values["keys"])
    return Keys(**values) if form is Keys else Tween(start=values.pop("from"), end=values.pop("to"), **values)


def _expression(text: str, kind: Animated, context: ValidationContext) -> Expr:
    try:
        expression = context.expression(text, kind.plain)
    except ValueError as error:
        raise ValidationFailure([(("expr",), str(error))]) from None
    if not kind.timed and any(expression.program.depends_on("t")):
        message = "cannot use t inside from, to, keys, over or delay; write the whole value as one expr"
        raise ValidationFailure([(("expr",), message)])
    return expression
