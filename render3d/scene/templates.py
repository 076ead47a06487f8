"""Templates: what a `text` says, with a place for its `value` in one of Python's number formats."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from render3d.limits import MAX_FORMAT_DIGITS
from render3d.scene.hints import quoted

# "${:.2f}" names no param: it is a price, as is "$${:.2f}".
_FIELD = re.compile(r"(?P<dollar>\$?\$)?(?P<field>\{(?::[^{}]*)?\})")
_SPECIFICATION = re.compile(
    r"(?P<head>(?:.?[<>=^])?[-+ ]?)z?(?P<body>#?0?(?P<width>[0-9]*)[,_]?)"
    r"(?:\.(?P<precision>[0-9]+))?(?P<type>[bdeEfFgGnoxX%]?)"
)
_WHOLE_TYPES = frozenset("bdoxX")


class Template(NamedTuple):
    """A text, cut at its first field before params are filled in, so that their braces are never a field."""

    before: str
    field: str = ""  # "{}" or such as "{:,.1f}", if the text has one
    after: str = ""

    @staticmethod
    def parse(written: str, fill: Callable[[str], str]) -> "Template":
        if not (match := _FIELD.search(written)):
            return Template(fill(written))
        before = written[: match.start()] + "$" * bool(match["dollar"])
        return Template(fill(before), match["field"], fill(written[match.end() :]))

    @property
    def length(self) -> int:
        return sum(map(len, self))

    def showing(self, number: str | None) -> str:
        """The whole text. With no number, the field is plain text."""
        return self.before + (self.field if number is None else number) + self.after


class NumberFormat(NamedTuple):
    """A format for any finite number. Halves round away from zero, and zero has no minus sign."""

    specification: str
    whole: bool
    half: float  # a number lies halfway between two that can be shown if this times it is odd

    @staticmethod
    def parse(field: str, decimals: int) -> "NumberFormat":
        """`decimals` holds where the field has no precision and no type. Raises a ValueError."""
        mistake = ValueError(
            f"{quoted(field)} is not a number format such as {{:,.1f}}, {{:03d}} or {{:.0%}}"
        )
        if not (parts := _SPECIFICATION.fullmatch(field[2:-1])):
            raise mistake
        width, precision, kind = parts["width"], parts["precision"], parts["type"]
        if any(len(digits) > 9 or int(digits) > MAX_FORMAT_DIGITS for digits in (width, precision) if digits):
            raise ValueError(f"{quoted(field)} passes the limit of {MAX_FORMAT_DIGITS} digits")
        if kind in ("", "n"):  # "n" would read the locale
            kind, precision = ("g", precision) if precision else ("f", str(decimals))
        whole = kind in _WHOLE_TYPES
        tail = f".{precision}{kind}" if precision else kind
        specification = parts["head"] + "z" * (not whole) + parts["body"] + tail
        try:
            format(0, specification)
        except ValueError:
            raise mistake from None
        places = 0 if whole else int(precision or 6) + 2 * (kind == "%")
        return NumberFormat(specification, whole, 0.0 if kind in "eEgG" else math.ldexp(2, places))

    def show(self, number: float) -> str:
        if number * self.half % 2 == 1:  # Python would show both 1.5 and 2.5 as 2
            number = math.nextafter(math.nextafter(number, 2 * number), 2 * number)
        return format(round(number) if self.whole else number, self.specification)
