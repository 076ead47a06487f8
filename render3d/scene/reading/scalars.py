"""Scalars as YAML 1.2 reads them, keeping how each was written in case it is wanted as text."""

import math
import re
from dataclasses import dataclass
from typing import Any

NO_VALUE = "has no value; give it one, or remove it"

_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~"), None),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,100})"
    r"|(?P<prefixed>0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)


@dataclass(slots=True)
class SpelledValue:
    """A value whose text cannot be told from the value: `010`, `1.10`, `True`, `~`."""

    value: bool | int | float | None
    text: str


@dataclass(slots=True)
class Unreadable:
    """A placeholder for a mistake that a reader met, so that validation reports it with the others."""

    message: str


def resolve(text: str) -> Any:
    """The value of a scalar that has no quotes."""
    value: Any
    if match := _NUMBER.fullmatch(text):
        form = match.lastgroup
        value = float(text) if form is None else int(text, 10 if form == "decimal" else 0)
    elif text in _WORDS:
        value = _WORDS[text]
    else:
        return text
    return value if value is not None and spelling(value) == text else SpelledValue(value, text)


def meaning(value: Any) -> Any:
    return value.value if type(value) is SpelledValue else value


def spelling(value: Any) -> str:
    """A scalar as it was written."""
    if type(value) is SpelledValue:
        return value.text
    return str(value).lower() if type(value) is bool else str(value)


def as_map(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A dict in which a key that was given twice holds an Unreadable."""
    result = dict(pairs)
    if len(result) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                result[key] = Unreadable("duplicate key; keep only one")
            seen.add(key)
    return result
