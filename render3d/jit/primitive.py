"""Defines an operation for numba directly in LLVM instructions."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Definition = TypeVar("Definition", bound=Callable[..., Any])

PRIMITIVES: set[object] = set()


def primitive(function: Any, *classes: Any) -> Callable[[Definition], Definition]:
    """Implement `function` for arguments whose numba types are instances of `classes`.

    The definition takes those types and gives a signature and `generate(context, builder, *arguments)`.
    Unlike `numba.extending.overload`, this compiles no Python function for each use.
    """

    def register(definition: Definition) -> Definition:
        class Template(AbstractTemplate):
            def generic(self, arguments: Any, _keywords: Any) -> Any:
                fits = len(arguments) == len(classes) and all(
                    wanted is types.Any or isinstance(argument, wanted)
                    for argument, wanted in zip(arguments, classes, strict=True)
                )
                return definition(*map(types.unliteral, arguments))[0] if fits else None

        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            result = definition(*signature.args)[1](context, builder, *arguments)
            return context.get_dummy_value() if result is None else result

        infer_global(function, types.Function(type("Template", (Template,), {"key": staticmethod(function)})))
        lower_builtin(function, *classes)(lower)
        PRIMITIVES.add(function)
        return definition

    return register
