"""A frozen dataclass that is quick to define, for the classes that every run imports."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Instance = TypeVar("Instance")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(eq: bool = True, kw_only: bool = False) -> Callable[[type[Instance]], type[Instance]]:
    """Like `dataclass(frozen=True)`, but it is mypy that refuses assignments: not for what users hold.

    `dataclass` compiles up to six methods for each class, which came to a seventh of a still. Here it
    compiles only `__init__`.
    """

    def decorate(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works out a signature for it
        dataclass(cls, repr=False, eq=False, kw_only=kw_only)
        methods: dict[str, Callable[..., Any]] = {"__repr__": _show}
        if eq:
            values = attrgetter("__class__", *(each.name for each in fields(cls) if each.compare))
            methods["__eq__"] = lambda self, other: (
                type(other) is type(self) and values(self) == values(other)
            )
            methods["__hash__"] = lambda self: hash(values(self))
        for name in methods.keys() - vars(cls).keys():
            setattr(cls, name, methods[name])
        return cls

    return decorate


def _show(instance: Any) -> str:
    shown = (f"{each.name}={getattr(instance, each.name)!r}" for each in fields(instance) if each.repr)
    return f"{type(instance).__qualname__}({', '.join(shown)})"
