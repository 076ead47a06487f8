"""An OBJ file's lines, sorted by keyword and parsed a keyword at a time."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.models.checks import ModelError
from render3d.models.parsing.text import (
    NEWLINE,
    SPACE,
    BadNumber,
    decode_name,
    kept_pieces,
    parse_numbers,
    without_comments,
    word_starts,
    words_a_line,
)
from render3d.numeric.arrays import Bools, Floats, Ints

# A comment that ends in a backslash, as a Windows folder does, is not continued.
_CONTINUED = re.compile(rb"^[vflp](?:[^\n#]*\\[ \t]*\n)+[^\n]*", re.MULTILINE)


class Rows(NamedTuple):
    """The statements that have one keyword."""

    lines: Ints  # counted from 0
    counts: Ints  # words in each
    values: NDArray[Any]  # one number, or one row of indices, a word

    def require(self, valid: Bools, message: str) -> None:
        if not valid.all():
            raise ModelError(message, int(self.lines[valid.argmin()]) + 1)

    def columns(self, first: int, count: int) -> Floats:
        """Some of each statement's numbers, with 0 for those that it lacks."""
        if len(self.counts) and first + count <= self.counts.min() == self.counts.max():
            return self.values.reshape(len(self.counts), -1)[:, first : first + count]
        wanted = first + np.arange(count)
        places = (np.cumsum(self.counts) - self.counts)[:, None] + wanted
        return np.append(self.values, 0).take(np.where(wanted < self.counts[:, None], places, -1))


class Statements:
    """The lines of an OBJ file, indexed by their first letters."""

    def __init__(self, text: bytes) -> None:
        self._split(text)
        if (self._initials == SPACE).any() or (self._initials == ord("\t")).any() or b"\\" in text:
            text = re.sub(rb"\n[ \t]+", b"\n", text.lstrip(b" \t"))
            self._split(_CONTINUED.sub(_joined, text) if re.search(rb"\\[ \t]*\n", text) else text)

    def _split(self, text: bytes) -> None:
        # The padding lets any keyword be compared at the last line.
        self._characters = np.frombuffer(bytearray().join([text, b"\n", bytes(8)]), np.uint8)
        self._edges = np.append(0, np.flatnonzero(self._characters == NEWLINE) + 1)
        self._initials = self._characters.take(self._edges[:-1])

    def lines(self, keyword: str) -> Ints:
        """The lines that start with a keyword, in either letter case."""
        lines = np.flatnonzero(self._initials | 32 == ord(keyword[0]))
        if not len(lines):
            return lines
        for place, letter in enumerate(keyword[1:], 1):
            lines = lines[self._characters.take(self._edges.take(lines) + place) | 32 == ord(letter)]
        return np.compress(self._characters.take(self._edges.take(lines) + len(keyword)) <= SPACE, lines)

    def names(self, keyword: str, decode: Callable[[bytes], str] = decode_name) -> tuple[Ints, list[str]]:
        """The lines that have a keyword, and the rest of each."""
        lines = self.lines(keyword)
        spans = zip(self._edges[lines].tolist(), self._edges[lines + 1].tolist(), strict=True)
        return lines, [decode(self._characters[a + len(keyword) : b].tobytes()) for a, b in spans]

    def numbers(self, keyword: str) -> Rows:
        lines, text = self._arguments(keyword)
        starts = word_starts(text)
        return Rows(lines, words_a_line(text, starts), _parse(text, len(starts), np.float64, lines))

    def references(self, keyword: str) -> Rows:
        """Words of the form v/vt/vn as rows of up to three indices, with 0 for one that is left out."""
        lines, text = self._arguments(keyword)
        if b"/" in text:
            text = text.replace(b"//", b"/0/")
            characters = np.frombuffer(text, np.uint8)
            slashes = np.flatnonzero(characters == ord("/"))
            if (characters.take(slashes + 1) <= SPACE).any():
                text = re.sub(rb"/(?=\s)", b"/0", text)
                slashes = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("/"))
            starts = word_starts(text)
            widths = np.diff(np.searchsorted(slashes, starts), append=len(slashes)) + 1
            numbers = _parse(text.replace(b"/", b" "), len(starts) + len(slashes), np.int64, lines)
            values = Rows(lines, widths, numbers).columns(0, min(int(widths.max()), 3))
        else:
            starts = word_starts(text)
            values = _parse(text, len(starts), np.int64, lines)[:, None]
        return Rows(lines, words_a_line(text, starts), values)

    def _arguments(self, keyword: str) -> tuple[Ints, bytes]:
        """The lines that have a keyword, and their text without it. This uses them up."""
        lines = self.lines(keyword)
        if not len(lines):
            return lines, b""
        for place in range(len(keyword)):
            self._characters[self._edges.take(lines) + place] = SPACE
        keep = np.zeros(len(self._initials), bool)
        keep[lines] = True
        return lines, without_comments(kept_pieces(self._characters, self._edges, keep))


def _joined(match: re.Match[bytes]) -> bytes:
    """One line, and then as many empty ones as keep the later lines' numbers."""
    return re.sub(rb"\\[ \t]*\n", b" ", match[0]) + b"\n" * match[0].count(b"\n")


def _parse(text: bytes, count: int, dtype: type[np.number[Any]], lines: Ints) -> NDArray[Any]:
    try:
        return parse_numbers(text, count, dtype)
    except BadNumber as fault:
        fault.line = int(lines[min(fault.line, len(lines)) - 1]) + 1
        raise
