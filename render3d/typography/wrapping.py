"""Line breaking: greedy, at the largest font size at which a text keeps within its bounds."""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from render3d.typography.font_stack import FontStack
from render3d.typography.runs import direction_mark
from render3d.typography.segmentation import graphemes, line_breaks

SMALLEST_UNBROKEN = 0.5  # words are broken between letters only where that at least doubles the size

_SOFT_HYPHEN = "\u00ad"
_HANGING = " \u3000\u200b"  # spaces that are dropped at a break
_SEARCH_STEPS = 32
_SLACK = 1 + 1e-9


class Bounds(NamedTuple):
    """The room for a text, in ems of its own size."""

    width: float = math.inf
    lines: float = math.inf
    height: float = math.inf  # in lines of its own size, so a shrunken text may have more


class _Paragraph:
    def __init__(self, fonts: FontStack, text: str, tabular: bool) -> None:
        self._text = text
        advances = [0.0] * len(text)
        for each in fonts.shape(text, tabular):
            advances[each.character] += max(each.advance, 0) / fonts.first.em
        self._pen = [0.0, *accumulate(advances)]  # before each character
        self._hyphen = fonts.shape("-")[0].advance / fonts.first.em if _SOFT_HYPHEN in text else 0.0
        self._set_breaks(line_breaks(text))

    def _set_breaks(self, breaks: list[int]) -> None:
        self._words = list(zip([0, *breaks], breaks, strict=False))
        # Where the pen is if the line ends after each word.
        self._reach = [
            self._pen[start + len(self._text[start:end].rstrip(_HANGING))]
            + self._hyphen * self._text.endswith(_SOFT_HYPHEN, start, end)
            for start, end in self._words
        ]

    def word_widths(self) -> list[float]:
        return [reach - self._pen[start] for reach, (start, _) in zip(self._reach, self._words, strict=True)]

    def break_words_wider_than(self, width: float) -> None:
        breaks = []
        for (start, end), wide in zip(self._words, self.word_widths(), strict=True):
            if wide > width:
                letters = graphemes(self._text[start:end].rstrip(_HANGING))
                breaks += list(accumulate(map(len, letters), initial=start))[1:-1]
            breaks.append(end)
        self._set_breaks(breaks)

    def spans(self, width: float) -> list[tuple[int, int]]:
        """Where each line starts and ends. It has at least one word."""
        spans, word = [], 0
        while word < len(self._words):
            start = self._words[word][0]
            word = max(bisect_right(self._reach, self._pen[start] + width * _SLACK, word), word + 1)
            spans.append((start, self._words[word - 1][1]))
        return spans

    def lines(self, width: float) -> list[str]:
        lines = [self._text[start:end] for start, end in self.spans(width)]
        if len(lines) == 1:
            return lines
        broken = [line[:-1] + "-" if line.endswith(_SOFT_HYPHEN) else line for line in lines[:-1]]
        mark = direction_mark(self._text)  # each line runs the way that its paragraph does
        return [mark + line.rstrip(_HANGING) for line in [*broken, lines[-1]]]


def wrap(fonts: FontStack, written: list[str], bounds: Bounds, tabular: bool) -> tuple[list[str], float]:
    """The lines, and the factor on the font size. Written line breaks stay, even past `bounds.lines`."""
    paragraphs = [_Paragraph(fonts, text, tabular) for text in written]
    lines, scale = _largest_fit(paragraphs, bounds)
    if scale < SMALLEST_UNBROKEN:
        for paragraph in paragraphs:
            paragraph.break_words_wider_than(bounds.width)
        broken, larger = _largest_fit(paragraphs, bounds)
        if scale < SMALLEST_UNBROKEN * larger:
            return broken, larger
    return lines, scale


def _largest_fit(paragraphs: list[_Paragraph], bounds: Bounds) -> tuple[list[str], float]:
    widest = max(width for paragraph in paragraphs for width in paragraph.word_widths())
    most = max(bounds.lines, len(paragraphs))
    height = min(bounds.height, bounds.lines)

    def fits(scale: float) -> bool:
        count = sum(len(paragraph.spans(bounds.width / scale)) for paragraph in paragraphs)
        return count <= most and count * scale <= height * _SLACK

    scale = bounds.width / widest if widest > bounds.width else 1.0
    if not fits(scale):
        low, high = scale / 2**_SEARCH_STEPS, scale
        for _ in range(_SEARCH_STEPS):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if fits(middle) else (low, middle)
        scale = low
    return [line for paragraph in paragraphs for line in paragraph.lines(bounds.width / scale)], scale
