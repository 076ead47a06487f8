"""Helpers for error messages: safe quoting, and "did you mean" suggestions."""

from collections.abc import Iterable
from itertools import islice

_LONGEST = 80
_MOST_COMPARED = 1000


def printable(text: str) -> str:
    """The user's text, cut short and with nothing in it that a terminal would act on."""
    short = text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in short)


def quoted(text: str) -> str:
    return f'"{printable(text)}"'


def listed(words: Iterable[str], last: str = "or") -> str:
    *rest, final = words
    return f"{', '.join(rest)} {last} {final}" if rest else final


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is probably a slip for."""
    import difflib

    by_lower_case = {each[:_LONGEST].lower(): each for each in islice(known, _MOST_COMPARED)}
    close = difflib.get_close_matches(word[:_LONGEST].lower(), by_lower_case, n=1, cutoff=0.65)
    return by_lower_case[close[0]] if close else None


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Name the known word that is most like `word`, or else say `otherwise`, or else list them all."""
    words = list(known)
    if (close := closest(word, words)) is not None:
        return f"did you mean {quoted(close)}?"
    return otherwise or f"expected {listed(map(printable, words))}"
