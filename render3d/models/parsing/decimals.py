"""Decimals such as -0.125, which is how most model files have their numbers, eight digits at a time.

The values are exactly those of a general parser, which takes several times as long.
"""

import numpy as np

from render3d.numeric.arrays import Floats, Ints

_BYTES_IN_CACHE = 1 << 17
_MOST_DIGITS = 8
_MOST_WHOLE_DIGITS = 7  # before a point: all the digits together then fit a float64 exactly
_POWERS_OF_TEN = np.array([10**digits for digits in range(_MOST_DIGITS + 1)], np.float64)
# By a run's length: the bits of its digits' values, in the eight bytes that end with it.
_DIGIT_BITS = np.array([int.from_bytes(bytes(8 - n) + b"\x0f" * n, "little") for n in range(9)], np.uint64)
# Each step joins neighbouring groups of digits: a factor, a shift, and the bits to keep.
_JOINS = (
    (10 << 8 | 1, 8, 0x00FF00FF00FF00FF),
    (100 << 16 | 1, 16, 0x0000FFFF0000FFFF),
    (10_000 << 32 | 1, 32, 0xFFFFFFFF),
)


def plain_decimals(text: bytes, count: int) -> Floats | None:
    """The `count` numbers in `text`, or None unless each has a few digits on both sides of a point."""
    numbers = np.empty(count)
    start = done = 0
    while start < len(text):
        limit = start + _BYTES_IN_CACHE
        end = len(text) if limit >= len(text) else text.rfind(b" ", start, limit) + 1
        values = _parse(b" " * _MOST_DIGITS + text[start:end] + b" ") if end else None
        if values is None or done + len(values) > count:
            return None
        numbers[done : done + len(values)] = values
        start, done = end, done + len(values)
    return numbers if done == count else None


def _parse(text: bytes) -> Floats | None:
    characters = np.frombuffer(text, np.uint8)
    is_digit = characters - ord("0") < 10
    is_space = (characters == ord(" ")) | (characters == ord("\n"))
    edges = np.flatnonzero(is_digit[1:] != is_digit[:-1])
    if len(edges) % 4:
        return None
    before, last = edges[::2], edges[1::2]  # of each run of digits; a number has two
    lengths, openings, points = last - before, before[::2], before[1::2]
    negative = characters.take(openings) == ord("-")
    is_plain = (
        np.count_nonzero(is_digit | is_space) + len(points) + np.count_nonzero(negative) == len(text)
        and is_space.take(openings - negative).all()
        and ((points == last[::2] + 1) & (characters.take(points) == ord("."))).all()
        and lengths[::2].max(initial=0) <= _MOST_WHOLE_DIGITS
        and lengths.max(initial=0) <= _MOST_DIGITS
    )
    if not is_plain:
        return None
    runs, scales = _run_values(text, last, lengths), _POWERS_OF_TEN.take(lengths[1::2])
    values: Floats = (runs[::2] * scales + runs[1::2]) / scales  # only the division rounds
    values *= 1 - 2 * negative.view(np.int8)
    return values


def _run_values(text: bytes, last: Ints, lengths: Ints) -> Ints:
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,)).take(last - 7)
    words &= _DIGIT_BITS.take(lengths)
    for factor, shift, kept in _JOINS:
        words *= factor
        words >>= shift
        words &= kept
    return words.astype(np.int64)
