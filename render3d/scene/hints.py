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
    from difflib import SequenceMatcher

    typed = word[:_LONGEST].lower()
    by_lower_case = {each[:_LONGEST].lower(): each for each in islice(known, _MOST_COMPARED)}
    matcher, likeness = SequenceMatcher(b=typed), {}
    for other in by_lower_case:
        matcher.set_seq1(other)
        if matcher.quick_ratio() >= 0.5 and _is_slip(typed, other):
            likeness[other] = matcher.ratio()
    return by_lower_case[max(likeness, key=likeness.__getitem__)] if likeness else None


def _is_slip(typed: str, other: str) -> bool:
    """Whether two words differ by a few keystrokes, or only in how they end."""
    (stem, _, suffix), (other_stem, _, other_suffix) = typed.rpartition("."), other.rpartition(".")
    if stem and other_stem:  # files: a suffix that they share makes them no more alike
        return stem == other_stem or (suffix == other_suffix and _is_slip(stem, other_stem))
    shorter, longer = sorted(map(len, (typed, other)))
    same_start = next((i for i in range(shorter) if typed[i] != other[i]), shorter)
    if same_start >= 5 or (same_start == shorter >= 3 and longer <= 2 * shorter + 1):
        return True
    allowed = 0 if longer < 3 else 1 if longer < 7 else 2 if longer < 12 else 3
    return longer - shorter <= allowed and _edit_distance(typed, other) <= allowed


def _edit_distance(first: str, second: str) -> int:
    """How many letters must be added, removed, replaced or swapped with a neighbour."""
    rows = [list(range(len(second) + 1))]
    for i, letter in enumerate(first):
        row = [i + 1]
        for j, other in enumerate(second):
            cost = min(rows[-1][j + 1] + 1, row[j] + 1, rows[-1][j] + (letter != other))
            is_swap = i and j and letter == second[j - 1] and other == first[i - 1]
            row.append(min(cost, rows[-2][j - 1] + 1) if is_swap else cost)
        rows.append(row)
    return rows[-1][-1]


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Name the known word that is most like `word`, or else say `otherwise`, or else list them all."""
    words = list(known)
    if (close := closest(word, words)) is not None:
        return f"did you mean {quoted(close)}?"
    return otherwise or f"expected {listed(map(printable, words))}"
