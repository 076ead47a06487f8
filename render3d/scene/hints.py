"""Pieces of error messages."""

import json
from collections.abc import Iterable

_LONGEST = 60


def quoted(text: str) -> str:
    """The user's text, cut short and with nothing in it that a terminal would act on."""
    short = text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
    return json.dumps(short, ensure_ascii=not short.isprintable())


def listed(words: Iterable[str], last: str = "or") -> str:
    *rest, final = words
    return f"{', '.join(rest)} {last} {final}" if rest else final


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Name the known word that is most like `word`, or else say `otherwise`, or else list them all."""
    import difflib

    by_lower_case = {each.lower(): each for each in known}
    for close in difflib.get_close_matches(word[:_LONGEST].lower(), by_lower_case, n=1, cutoff=0.65):
        return f"did you mean {quoted(by_lower_case[close])}?"
    return otherwise or f"expected {listed(by_lower_case.values())}"
