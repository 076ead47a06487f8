"""Kinds that many keys share. Wrap one in Animated to let it change with time."""

from render3d.scene.schema.kinds import Converted, CssColor, Either, File, Flag, ListOf, Num, Row, Text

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
COLORS = ListOf(COLOR, shortest=1)


def whole(low: int, high: int) -> Num:
    return Num(low, high, whole=True)


def vector(names: str, component: Num = NUMBER) -> Row:
    """A tuple with a component for each name: `vector("width, height", POSITIVE)`."""
    return Row((component,) * len(names.split(",")), f"[{names}]")


def one_or(row: Row) -> Either:
    """A vector, or one number for all its components. The number stays a number; Timeline.bind spreads it."""
    return Either((row.items[0], row))


def span(bound: Num = NUMBER) -> Converted:
    """A range `[low, high]` or one number, always held as a (low, high) tuple."""
    return Converted(one_or(vector("low, high", bound)), _as_span)


def _as_span(value: float | tuple[float, float]) -> tuple[float, float]:
    low, high = value if isinstance(value, tuple) else (value, value)
    if low > high:
        raise ValueError(f"a range goes from low to high; write [{high:g}, {low:g}]")
    return low, high


XYZ = vector("x, y, z")
