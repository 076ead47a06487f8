"""Numbers in text, parsed a whole file at a time."""

import json
import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.models.checks import ModelError
from render3d.numeric.arrays import Bools, Ints

NEWLINE, SPACE = ord("\n"), ord(" ")


def utf8_text(data: bytes) -> bytes:
    """Text as UTF-8, without a byte-order mark, with LF line ends and with plain spaces for no-break ones."""
    encoding = json.detect_encoding(data)
    text = data if encoding == "utf-8" else data.decode(encoding, "replace").encode()
    if not text.isascii():
        text = text.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def decode_name(name: bytes) -> str:
    # Escaping what is not UTF-8 keeps different names different.
    return name.decode(errors="backslashreplace").strip()


def decode_file_name(name: bytes) -> str:
    """With U+FFFD for what is not UTF-8, which `ModelFiles.locate` matches to any letters but ASCII's."""
    return name.decode(errors="replace").strip()


def word_starts(text: bytes) -> Ints:
    in_word = np.frombuffer(text, np.uint8) > SPACE
    in_word[1:] &= ~in_word[:-1]
    return np.flatnonzero(in_word)


def word_count(text: bytes) -> int:
    in_word = np.frombuffer(text, np.uint8) > SPACE
    return int(np.count_nonzero(in_word[1:] > in_word[:-1]) + np.count_nonzero(in_word[:1]))


def words_a_line(text: bytes, starts: Ints) -> Ints:
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE)
    if len(ends) and len(starts) and len(starts) % len(ends) == 0:  # they may all have as many
        rows = starts.reshape(len(ends), -1)
        if (rows[:, -1] < ends).all() and (rows[1:, 0] > ends[:-1]).all():
            return np.full(len(ends), rows.shape[1])
    return np.diff(np.searchsorted(starts, ends), prepend=0)


def kept_pieces(characters: NDArray[np.uint8], edges: Ints, keep: Bools) -> bytes:
    """Join the chosen pieces. Piece n runs from `edges[n]` to `edges[n + 1]`."""
    changes = edges[np.flatnonzero(np.diff(keep, prepend=False, append=False))]
    if not len(changes):
        return b""
    span = characters[changes[0] : changes[-1]]
    if len(changes) > 2:
        span = span[np.repeat(np.arange(len(changes) - 1) % 2 == 0, np.diff(changes))]
    return span.tobytes()


class BadNumber(ModelError):
    """A word that is not a number. `line` counts from 1 within the text that was parsed."""

    def __init__(self, word: bytes, line: int, whole: bool) -> None:
        cure = "; put spaces between numbers, and nothing between thousands" if b"," in word else ""
        super().__init__(f"{decode_name(word[:40])!r} is not a {'whole ' * whole}number{cure}", line)
        self.word = word


def parse_numbers(text: bytes, count: int, dtype: type[np.number[Any]] = np.float64) -> NDArray[Any]:
    """The values of the `count` words in `text`. Spaces part them, so a comma is a decimal one."""
    written, text = text, text.replace(b",", b".") if dtype is np.float64 else text
    numbers = _try_parsing(text, count, dtype)
    if numbers is not None:
        return numbers
    # Halve the suspects until one word is left.
    edges = np.append(word_starts(text), len(text))
    edges[0] = 0
    low, high = 0, len(edges) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if _try_parsing(text[edges[low] : edges[middle]], middle - low, dtype) is None:
            high = middle
        else:
            low = middle
    rest = written[edges[low] : edges[high]].lstrip()
    line = text.count(b"\n", 0, edges[high] - len(rest)) + 1
    raise BadNumber(b" ".join(rest[:200].split()), line, whole=dtype is not np.float64)


def _try_parsing(text: bytes, count: int, dtype: type[np.number[Any]]) -> NDArray[Any] | None:
    if not count:
        return np.zeros(0, dtype)
    with suppress(ValueError):
        numbers = np.fromstring(text, dtype, sep=" ")
        if len(numbers) == count:
            return numbers
    return None


def without_comments(numbers: bytes) -> bytes:
    if b"#" not in numbers:
        return numbers
    # Microsoft's C library prints NaN and infinity as 1.#IND, 1.#QNAN and 1.#INF.
    return re.sub(rb"#[^\n]*", b"", re.sub(rb"(?i)1[.,]#[A-Z]+[0-9e+]*", b"nan", numbers))
