"""Counters: texts that differ only in their digits share one layout, so that a frame seldom shapes anything.

A text is laid out with 0 for every digit, and the digits of many texts are then put in at once.
"""

from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.numeric.arrays import Floats, Ints
from render3d.typography.font_stack import DIGITS, FontStack
from render3d.typography.layout import Align, Layout, lay_out
from render3d.typography.runs import has_right_to_left
from render3d.typography.wrapping import Bounds

_AS_ZEROS = str.maketrans(DIGITS, "0" * len(DIGITS))
_NOT_DIGITS = bytes(set(range(256)) - set(DIGITS.encode()))
_SAMPLE = "".join(a + b for a in DIGITS for b in DIGITS) + "".join(
    mark.join(f"0{DIGITS}0") for mark in ",.:%$ -+"
)
_MOST_EXTRA = 0.005  # ems; even tabular digits may differ a little


class Figures(NamedTuple):
    """The tabular digits of a font, from 0 to 9."""

    glyphs: Ints
    extra: Floats  # ems by which each is wider than 0


def counter_layout(fonts: FontStack, text: str, align: Align, bounds: Bounds) -> Layout | None:
    """The layout with 0 for every digit. None if others could not take their places in the order written."""
    return _layout_of_zeros(fonts, text.translate(_AS_ZEROS), align, bounds)


def put_digits(fonts: FontStack, text: str, glyphs: Ints, x: Floats, lines: Ints, before: Floats) -> None:
    """Give counters the digits of `text`, which is all their texts end to end, in place.

    For each glyph, `lines` is the rising number of its line, and `before` its share left of the anchor.
    """
    figures = _figures(fonts)
    assert figures is not None
    digits = np.frombuffer(text.encode(errors="ignore").translate(None, _NOT_DIGITS), np.uint8) - ord("0")
    zeros, extra = glyphs == figures.glyphs[0], np.zeros(len(glyphs))
    glyphs[zeros], extra[zeros] = figures.glyphs[digits], figures.extra[digits]
    gained = np.concatenate([[0], np.cumsum(extra)])
    first, last = (gained[np.searchsorted(lines, lines, side)] for side in ("left", "right"))
    x += gained[:-1] - first - before * (last - first)


@bounded_cache(16384, 32 * MEGABYTE, lambda layout: 2 * layout.boxes.nbytes if layout else 0)
def _layout_of_zeros(fonts: FontStack, zeros: str, align: Align, bounds: Bounds) -> Layout | None:
    if (figures := _figures(fonts)) is None or has_right_to_left(zeros):
        return None
    layout = lay_out(fonts, zeros, align, True, bounds)
    return layout if np.count_nonzero(layout.glyphs == figures.glyphs[0]) == zeros.count("0") else None


@bounded_cache(1)
def _figures(fonts: FontStack) -> Figures | None:
    """None if the digits are proportional, or are kerned or changed by their neighbours."""
    alone = [fonts.shape(digit, True)[0] for digit in DIGITS]
    extra = np.array([each.advance - alone[0].advance for each in alone]) / fonts.first.em
    expected = [
        alone[int(_SAMPLE[each.character])]._replace(character=each.character)
        if each.glyph == alone[0].glyph
        else each
        for each in fonts.shape(_SAMPLE.translate(_AS_ZEROS), True)
    ]
    if np.abs(extra).max() > _MOST_EXTRA or fonts.shape(_SAMPLE, True) != expected:
        return None
    return Figures(np.array([each.glyph for each in alone]), extra)
