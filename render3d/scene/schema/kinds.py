"""Kinds: the types with which nodes declare their keys. Validation and the JSON Schema are made from them.

    @node
    class SphereNode(ObjectNode):
        '''A ball.'''

        type = "sphere"
        radius: Number = key(Animated(POSITIVE), "In world units.", default=0.5)

A kind says what a file may hold and what the node then gets. fields.py has the usual combinations.
"""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, field, fields
from typing import Any, NamedTuple, TypeAlias, TypeVar, dataclass_transform

from render3d.frozen import frozen
from render3d.limits import MAX_MAGNITUDE

KeyPath: TypeAlias = tuple[str | int, ...]
Faults: TypeAlias = Iterator[tuple[str | KeyPath, str]]


class Node:
    """A map of a scene file. Nodes are frozen, take keywords only, and compare by identity."""

    def faults(self) -> Faults:
        """(key or path below this node, message) for keys that are each valid but do not go together."""
        return iter(())


class Num(NamedTuple):
    """A finite float, or an int if `whole`. With `exclusive`, `low` itself is refused."""

    low: float = -MAX_MAGNITUDE
    high: float = MAX_MAGNITUDE
    exclusive: bool = False
    whole: bool = False


class Flag(NamedTuple):
    """A bool."""


class Text(NamedTuple):
    """A str, exactly as written even if it looks like a number. With `fill`, each `${param}` is filled in."""

    fill: bool = False
    template: bool = False  # the node gets a Template, whose parts are filled in
    gives: Any = None  # the plain kind that the text is an expression for; the node gets an Expr


class Choice(NamedTuple):
    """One of some strings, or of some ints."""

    values: tuple[str, ...] | tuple[int, ...]


class CssColor(NamedTuple):
    """A Color."""

    words: tuple[str, ...] = ()  # that stand for no colour, and stay a str


class File(NamedTuple):
    """The Path of a file that exists, joined to the scene's folder, with each `${param}` filled in."""

    built_in: tuple[str, ...] = ()  # names that stand for no file, and stay a str


class Row(NamedTuple):
    """A tuple with one value of each kind. `form` shows it in messages: "[x, y, z]"."""

    items: tuple["Kind", ...]
    form: str
    last_optional: bool = False


class ListOf(NamedTuple):
    """A tuple of any length between the two bounds."""

    item: "Kind"
    shortest: int = 0
    longest: int | None = None


class MapOf(NamedTuple):
    """A dict whose keys the user chooses."""

    value: "Kind"


class Nested(NamedTuple):
    """A node of this class."""

    node: type[Node]


class TaggedUnion(NamedTuple):
    """A node of whichever subclass of `base` has the `type` that the map names."""

    base: type[Node]


class Either(NamedTuple):
    """The first option that takes the value's shape: number, flag, text, list or map.

    Options must differ in shape. To tell two kinds of text apart, use Converted.
    """

    options: tuple["Kind", ...]


class Animated(NamedTuple):
    """A plain value, or a Tween, Keys or Expr. Each component of a Row may be animated too.

    The plain kind is a Num, Flag, CssColor, Row of Nums, or Either a Num or such a Row. Its bounds hold for
    written values only: an expression or a spline may leave them, so clamp what the timeline gives.
    """

    plain: "Kind"
    timed: bool = True  # if not, the only form is an Expr that does not read `t`


class Converted(NamedTuple):
    """A value passed through `convert`, which may refuse it with a ValueError that says why."""

    source: "Kind"
    convert: Callable[[Any], Any]


Kind: TypeAlias = (
    Num
    | Flag
    | Text
    | Choice
    | CssColor
    | File
    | Row
    | ListOf
    | MapOf
    | Nested
    | TaggedUnion
    | Either
    | Animated
) | Converted


class Key(NamedTuple):
    kind: Kind
    description: str
    default: Any  # dataclasses.MISSING if the key is required


def key(kind: Kind, description: str, *, default: Any = MISSING) -> Any:
    """Declare a key. It is required unless it has a default, which is given as the node holds it."""
    return field(default=default, metadata={"key": (kind, description, default)})


N = TypeVar("N", bound=Node)


@dataclass_transform(kw_only_default=True, eq_default=False, frozen_default=True, field_specifiers=(key,))
def node(cls: type[N]) -> type[N]:
    """Make a subclass of Node a dataclass. Its docstring describes it in the JSON Schema."""
    return frozen(eq=False, kw_only=True)(cls)


def keys_of(cls: Any) -> dict[str, Key]:
    return {each.name: Key(*each.metadata["key"]) for each in fields(cls) if each.metadata}


def members(base: type[Node]) -> dict[str, type[Node]]:
    """The subclasses of `base` that set a `type`, by that type."""
    found: dict[str, type[Node]] = {}
    for subclass in base.__subclasses__():
        if "type" in vars(subclass):
            found[vars(subclass)["type"]] = subclass
        found |= members(subclass)
    return found
