"""Fonts, and text laid out in them. Lengths are in ems, with Y down.

HarfBuzz shapes in whole font units and is the same library everywhere, so layout never depends on the system.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import uharfbuzz as hb

from render3d.caching import MEGABYTE, bounded_cache
from render3d.errors import AssetError
from render3d.numeric.arrays import Floats, Ints
from render3d.typography.outlines import Pen
from render3d.typography.runs import TextRun, runs_of

Align: TypeAlias = Literal["left", "center", "right"]

DEFAULT_FONT = Path(__file__).parent / "fonts" / "Inter-SemiBold.otf"
SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}  # of a line's width, left of the anchor
TAB = "    "
LARGEST_GLYPH = 8  # ems from its origin


@dataclass(frozen=True, eq=False)
class Layout:
    """The visible glyphs of a text, around an anchor midway from the capitals' top to the last baseline."""

    glyphs: Ints  # (n,)
    x: Floats  # (n,): each glyph's origin, from the anchor
    y: Floats  # (n,): as if all lines lay on one another
    line: Floats  # (n,): lines below the middle of the text

    @staticmethod
    def joined(layouts: Sequence["Layout"]) -> "Layout":
        empty = (np.zeros(0, np.intp), *np.zeros((3, 0)))
        return Layout(
            *map(np.concatenate, zip(empty, *(vars(each).values() for each in layouts), strict=True))
        )

    def origins(self, line_height: Floats | float) -> Floats:
        """(n, 2): each glyph's origin, from the anchor."""
        return np.column_stack([self.x, self.y + self.line * line_height])


class Font:
    def __init__(self, data: bytes, name: str) -> None:
        face = hb.Face(hb.Blob(data))
        if not {"glyf", "CFF ", "CFF2"} & set(face.table_tags) or not face.glyph_count:
            raise AssetError(f"{name} is not a TrueType or OpenType font with outlines")
        self.name = name
        self._font, self._em = hb.Font(face), face.upem
        self._capital = self._font.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT) / face.upem
        self.outline = cache(self._outline)

    def check(self, text: str) -> None:
        """Raise unless every character of `text` can be drawn."""
        missing = dict.fromkeys(
            run.text[glyph.cluster]
            for line in _lines(text)
            for run in runs_of(line)
            for glyph in self._shaped(run).glyph_infos
            if not glyph.codepoint or not self._can_draw(glyph.codepoint)
        )
        if missing:
            names = [f"{c!r} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})" for c in list(missing)[:5]]
            more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
            raise AssetError(f"{self.name} has no {', '.join(names)}{more}; set font to one that does")

    def _can_draw(self, glyph: int) -> bool:
        """Whether a character has an outline or, like a space, no size. A colour emoji fails both."""
        extents = self._font.get_glyph_extents(glyph)
        return len(self.outline(glyph)) > 0 or not (extents and extents.width and extents.height)

    def _outline(self, glyph: int) -> Floats:
        pen = Pen()
        self._font.draw_glyph_with_pen(glyph, pen)
        edges: Floats = np.clip(pen.edges() * (1, -1) / self._em, -LARGEST_GLYPH, LARGEST_GLYPH)
        return edges

    @bounded_cache(4096, 16 * MEGABYTE, lambda layout: 4 * layout.x.nbytes)
    def layout(self, text: str, align: Align, tabular: bool = False, /) -> Layout:
        """Shape and align a text. `tabular` digits have equal widths, so a counter does not jitter."""
        lines = _lines(text)
        glyphs, origins = [], []
        for number, line in enumerate(lines):
            shaped = [self._shaped(run, tabular) for run in runs_of(line)]
            infos = [glyph for run in shaped for glyph in run.glyph_infos]
            places = [place for run in shaped for place in run.glyph_positions or ()]
            x = -SHARE_BEFORE[align] * sum(place.x_advance for place in places)
            for glyph, place in zip(infos, places, strict=True):
                if len(self.outline(glyph.codepoint)):
                    glyphs.append(glyph.codepoint)
                    origins.append((x + place.x_offset, place.y_offset, number - (len(lines) - 1) / 2))
                x += place.x_advance
        across, up, down = np.array(origins, dtype=np.float64).reshape(-1, 3).T
        return Layout(np.array(glyphs, np.intp), across / self._em, self._capital / 2 - up / self._em, down)

    def _shaped(self, run: TextRun, tabular: bool = False) -> hb.Buffer:
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(character) for character in run.text])
        buffer.direction = "rtl" if run.level % 2 else "ltr"
        buffer.cluster_level = hb.BufferClusterLevel.CHARACTERS
        buffer.language = "und"  # or the guess below would read the locale
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer, {"tnum": tabular})
        return buffer


def _lines(text: str) -> list[str]:
    return text.replace("\t", TAB).splitlines()


def read_font(path: Path) -> Font:
    try:
        return Font(path.read_bytes(), path.name)
    except OSError as error:
        raise AssetError(f"cannot read {path}: {error.strerror}") from error


@cache
def default_font() -> Font:
    return Font(DEFAULT_FONT.read_bytes(), "the default font")
