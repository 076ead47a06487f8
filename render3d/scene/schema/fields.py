"""Kinds that many keys share. Wrap one in Animated to let it change with time."""

from render3d.scene.schema.kinds import CssColor, Either, File, Flag, ListOf, Num, Row, Text

NUMBER = Num()
POSITIVE = Num(0, exclusive=True)
NON_NEGATIVE = Num(0)
FRACTION = Num(0, 1)
INDEX = Num(0, 2**31 - 1, whole=True)
FLAG = Flag()
NAME = Text()
NAME_OR_INDEX = Either((INDEX, NAME))
FILE = File()
COLOR = CssColor()


def whole(low: int, high: int) -> Num:
    return Num(low, high, whole=True)


def vector(names: str, component: Num = NUMBER) -> Row:
    """A tuple with a component for each name: `vector("width, height", POSITIVE)`."""
    return Row((component,) * len(names.split(",")), f"[{names}]")


def one_or(row: Row) -> Either:
    """A vector, or one number for all its components. The number stays a number; Timeline.bind spreads it."""
    return Either((row.items[0], row))


XYZ = vector("x, y, z")

# What a param, or a cell of a table that is written in the scene, may hold.
_SCALARS = (NUMBER, FLAG, Text())
DATUM = Either((*_SCALARS, ListOf(Either((*_SCALARS, ListOf(NUMBER, 1, 4))), 1)))
