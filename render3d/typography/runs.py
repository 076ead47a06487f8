"""Itemization: cutting a line into runs that HarfBuzz can shape, each with one direction and one script."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import uharfbuzz as hb

_RIGHT_TO_LEFT_CLASSES = frozenset({"R", "AL", "AN", "RLE", "RLO", "RLI"})


class TextRun(NamedTuple):
    text: str  # in the order of reading
    level: int  # of nesting, in the Unicode bidirectional algorithm: odd ones run from right to left
    start: int = 0  # its index in the line


def runs_of(line: str) -> list[TextRun]:
    """A line's runs, from left to right. Its first letter sets the direction of the whole line."""
    if line.isascii():
        return [TextRun(line, 0)] if line else []
    kinds = groupby(zip(line, _levels(line), _scripts(line), strict=True), lambda each: each[1:])
    runs, start = [], 0
    for (level, _), members in kinds:
        runs.append(TextRun("".join(each[0] for each in members), level, start))
        start += len(runs[-1].text)
    for depth in range(max(run.level for run in runs), 0, -1):
        runs = _reversed_from(depth, runs)
    return runs


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and not _RIGHT_TO_LEFT_CLASSES.isdisjoint(
        map(unicodedata.bidirectional, set(text))
    )


def direction_mark(paragraph: str) -> str:
    """What to start a part of a paragraph with, so that it runs the same way as the whole."""
    if not has_right_to_left(paragraph):
        return ""
    strong = (kind for kind in map(unicodedata.bidirectional, paragraph) if kind in ("L", "R", "AL"))
    return "\u200e" if next(strong, "L") == "L" else "\u200f"


def _reversed_from(depth: int, runs: list[TextRun]) -> list[TextRun]:
    stretches = groupby(runs, lambda run: run.level >= depth)
    return [run for nested, stretch in stretches for run in list(stretch)[:: -1 if nested else 1]]


def _levels(line: str) -> list[int]:
    if not has_right_to_left(line):
        return [0] * len(line)
    from bidi import get_display

    # Its usual result is reordered text, in which letters would no longer join. This has a level a byte.
    line = line.encode(errors="replace").decode()
    report = get_display(line, debug=True).rpartition(" levels: [")[2]
    levels = re.findall(r"Level\(\s*(\d+)", report)
    return [int(levels[end - 1]) for end in accumulate(len(character.encode()) for character in line)]


def _scripts(line: str) -> list[str]:
    """Each character's script. Spaces, digits and marks take that of the letter before, or of the first."""
    own = list(map(_script, line))
    first = next(filter(None, own), "")
    return list(accumulate(own, lambda before, script: script or before, initial=first))[1:]


@lru_cache(4096)
def _script(character: str) -> str:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    return buffer.script or ""
