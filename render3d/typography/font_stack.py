"""Font fallback: a list of fonts, of which each grapheme cluster takes the first that has it."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from render3d.caching import bounded_cache
from render3d.errors import AssetError
from render3d.typography.emoji import asks_for_emoji, fully_qualified
from render3d.typography.font import Font
from render3d.typography.font_files import FontFile, default_font, emoji_font
from render3d.typography.runs import TextRun, runs_of
from render3d.typography.segmentation import graphemes, paragraphs

DIGITS = "0123456789"

_GLYPH_BITS = 16  # a glyph's number in a stack is its number in its font, below the number of that font
_MOST_NAMED = 5


class ShapedGlyph(NamedTuple):
    """A glyph of a stack. Lengths are in the units of the stack's first font, with Y up."""

    glyph: int
    character: int  # the index in its line of the first that it stands for
    advance: float
    x: float  # from the pen
    y: float


class FontStack:
    """The user's fonts, then the default font, then the emoji font. A file of None is the default font."""

    def __init__(self, files: Sequence[FontFile | None] = (), weight: int | None = None) -> None:
        self._files, self._weight = tuple(files) or (None,), weight
        self._own = [default_font(weight) if file is None else file.at(weight) for file in self._files]
        self.first = self._own[0]

    def font(self, number: int) -> Font:
        if number < len(self._own):
            return self._own[number]
        if number == len(self._own):
            return default_font(self._weight or round(self.first.weight))
        return emoji_font()

    def source(self, glyph: int) -> tuple[Font, int]:
        """The font that a glyph of the stack comes from, and its number there."""
        return self.font(glyph >> _GLYPH_BITS), glyph & ((1 << _GLYPH_BITS) - 1)

    def box(self, glyph: int) -> tuple[float, ...] | None:
        font, glyph = self.source(glyph)
        return font.box(glyph)

    def check(self, text: str) -> None:
        """Raise unless every character of `text` can be drawn."""
        clusters = dict.fromkeys(cluster for line in paragraphs(text) for cluster in graphemes(line))
        parts = (part for cluster in clusters for part, number in self._assign(cluster) if number is None)
        if missing := list(dict.fromkeys(parts)):
            names = [
                f"{c!r} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})" for c in missing[:_MOST_NAMED]
            ]
            more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
            fonts = ", ".join("the default font" if file is None else file.name for file in self._files)
            advice = "set font to one that does" if self._files == (None,) else "add one that does to font"
            verb = "has" if len(self._files) == 1 else "have"
            raise AssetError(f"{fonts} {verb} no {', '.join(names)}{more}; {advice}")

    def shape(self, line: str, tabular: bool = False) -> list[ShapedGlyph]:
        """A line's glyphs, from left to right."""
        shaped = []
        for whole in runs_of(line):
            for run, number in list(self._by_font(whole))[:: -1 if whole.level % 2 else 1]:
                font = self.font(number)
                text, sources = self._spelling(run.text, number)
                buffer, scale = font.shape(run._replace(text=text), tabular), self.first.em / font.em
                shaped += [
                    ShapedGlyph(
                        number << _GLYPH_BITS | info.codepoint,
                        run.start + sources[info.cluster],
                        place.x_advance * scale,
                        place.x_offset * scale,
                        place.y_offset * scale,
                    )
                    for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
                ]
        return shaped

    def _spelling(self, text: str, font: int) -> tuple[str, Sequence[int]]:
        """A text as a font needs it, and the index that each character came from."""
        return fully_qualified(text) if font > len(self._own) else (text, range(len(text)))

    def _by_font(self, run: TextRun) -> Iterator[tuple[TextRun, int]]:
        """The parts of a run in the order of reading, each with the number of its font."""
        if run.text.isascii() and all(map(self.first.covers, set(run.text))):
            yield run, 0
            return
        start = run.start
        parts = (part for cluster in graphemes(run.text) for part in self._assign(cluster))
        for number, members in groupby(parts, lambda part: part[1] or 0):
            text = "".join(part for part, _ in members)
            yield TextRun(text, run.level, start), number
            start += len(text)

    @bounded_cache(16384)
    def _assign(self, cluster: str) -> list[tuple[str, int | None]]:
        """A cluster with its font's number or, if no one font has it all, each character with its own."""
        numbers = list(range(len(self._own) + 2))
        if asks_for_emoji(cluster):
            colored = [number for number, font in enumerate(self._own) if font.has_color]
            numbers = [*colored, numbers[-1], *numbers]
        found = next((n for n in numbers if self.font(n).covers(self._spelling(cluster, n)[0])), None)
        if found is not None or len(cluster) == 1:
            return [(cluster, found)]
        return [part for character in cluster for part in self._assign(character)]


@cache
def default_stack() -> FontStack:
    """Shared by all scenes, with the layouts that it has cached."""
    return FontStack()
