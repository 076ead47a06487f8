"""Where text may be cut: paragraphs, grapheme clusters (UAX #29) and line break opportunities (UAX #14)."""

from collections.abc import Sequence
from itertools import accumulate

TAB = "    "


def paragraphs(text: str) -> list[str]:
    """The lines that were written."""
    return text.replace("\t", TAB).splitlines()


def graphemes(line: str) -> Sequence[str]:
    if line.isascii():
        return line
    import unicode_segmentation_rs

    ends = list(accumulate(map(len, unicode_segmentation_rs.graphemes(_encodable(line), True))))
    return [line[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def line_breaks(line: str) -> list[int]:
    """The indices before which a line may break, and last its length."""
    import unicode_segmentation_rs

    return list(accumulate(map(len, unicode_segmentation_rs.line_break_units(_encodable(line))))) or [0]


def _encodable(line: str) -> str:
    """With "?" for each lone surrogate."""
    return line.encode(errors="replace").decode()
