"""A font at one weight: its shaping and its glyphs. Lengths are in ems, with Y down.

HarfBuzz shapes in whole font units and is the same library everywhere, so layout never depends on the system.
"""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import uharfbuzz as hb

from render3d.caching import bounded_cache
from render3d.numeric.arrays import Floats
from render3d.typography.outlines import Pen
from render3d.typography.runs import TextRun

if TYPE_CHECKING:
    from render3d.typography.color_glyphs import ColorGlyph
    from render3d.typography.variations import Variations

LARGEST_GLYPH = 8  # ems from its origin
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0\ufffc"  # letters and symbols that are meant to have no ink
_TOLERANCE = 1 / 2500  # ems by which `contours` may stray from a curve


class Font:
    def __init__(self, face: hb.Face, variations: "Variations | None" = None, weight: float = 0) -> None:
        """`weight` is a place on the weight axis of a font that has `variations`."""
        self._font, self.em = hb.Font(face), int(face.upem)
        self._trace = self._font.draw_glyph_with_pen
        if variations is not None:
            self._font.set_variations({"wght": weight})
            if any(coordinates := self._font.get_var_coords_normalized()):
                self._trace = variations.tracer(coordinates)
        self.weight = float(self._font.get_style_value(hb.StyleTag.WEIGHT))
        self.slanted = bool(self._font.get_style_value(hb.StyleTag.ITALIC))
        self.has_color = bool(face.has_color_layers or face.has_color_paint or face.has_color_png)
        self.capital = self._font.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT) / self.em
        self.outline, self.box = cache(self._outline), cache(self._box)
        self.color_glyph = cache(self._color_glyph)

    def shape(self, run: TextRun, tabular: bool = False) -> hb.Buffer:
        """`tabular` digits have equal widths, so a counter does not jitter."""
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(character) for character in run.text])
        buffer.direction = "rtl" if run.level % 2 else "ltr"
        buffer.cluster_level = hb.BufferClusterLevel.CHARACTERS
        buffer.language = "und"  # or the guess below would read the locale
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer, {"tnum": tabular})
        return buffer

    @bounded_cache(16384)
    def covers(self, cluster: str) -> bool:
        glyphs = [glyph.codepoint for glyph in self.shape(TextRun(cluster, 0)).glyph_infos]
        # Emoji fonts have empty glyphs for the digits that keycaps start with.
        visible = unicodedata.category(cluster[0])[0] in "LNPS" and cluster[0] not in _BLANKS
        return all(map(self._can_draw, glyphs)) and (not visible or any(map(self.box, glyphs)))

    def contours(self, glyph: int) -> list[Floats]:
        """The glyph's closed (n, 2) contours, with few points. They may overlap."""
        pen = Pen(_TOLERANCE * self.em)
        self._trace(glyph, pen)
        return [self._in_ems(contour) for contour in pen.contours()]

    def _can_draw(self, glyph: int) -> bool:
        """Whether a glyph has ink that we can draw or, like a space, no size."""
        if not glyph or self.box(glyph):
            return bool(glyph)
        extents = self._font.get_glyph_extents(glyph)
        return not (extents and extents.width and extents.height)

    def _outline(self, glyph: int) -> Floats:
        """(n, 2, 2): the edges to fill."""
        pen = Pen()
        self._trace(glyph, pen)
        return self._in_ems(pen.edges())

    def _color_glyph(self, glyph: int) -> "ColorGlyph | None":
        if not self.has_color:
            return None
        from render3d.typography.color_glyphs import color_glyph

        return color_glyph(self._font, glyph, self.outline)

    def _box(self, glyph: int) -> tuple[float, ...] | None:
        """The left, top, right and bottom of the glyph's ink, if it has any."""
        colored = self.color_glyph(glyph)
        points = (colored.bounds if colored else self.outline(glyph)).reshape(-1, 2)
        return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist()) if len(points) else None

    def _in_ems(self, points: Floats) -> Floats:
        scaled: Floats = np.clip(points * (1, -1) / self.em, -LARGEST_GLYPH, LARGEST_GLYPH)
        return scaled
