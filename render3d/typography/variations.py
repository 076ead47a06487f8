"""The outlines of a variable font away from its default.

HarfBuzz blends them in single precision, whose last bit depends on the CPU. fontTools does so in double
precision, and rounding then hides that bit.
"""

import io
import threading
from collections.abc import Callable, Sequence

import uharfbuzz as hb
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont

from render3d.typography.outlines import Pen, Point

_STEPS = 64  # to a font unit


class _RoundingPen(BasePen):  # type: ignore[misc]
    """Passes on plain lines and curves, with components and implied points resolved."""

    def __init__(self, glyphs: object, pen: Pen) -> None:
        super().__init__(glyphs)
        self._moveTo, self._lineTo = _rounding(pen.moveTo), _rounding(pen.lineTo)
        self._curveToOne = self._qCurveToOne = _rounding(pen.curveTo)
        self._closePath = self._endPath = pen.closePath


def _rounding(draw: Callable[..., None]) -> Callable[..., None]:
    def rounded(*points: Point) -> None:
        draw(*((round(x * _STEPS) / _STEPS, round(y * _STEPS) / _STEPS) for x, y in points))

    return rounded


class Variations:
    def __init__(self, face: hb.Face) -> None:
        self._axes = [axis.tag for axis in face.axis_infos]
        self._font = TTFont(io.BytesIO(face.blob.data), fontNumber=face.index, lazy=True)
        self._lock = threading.Lock()  # fontTools unpacks its tables as they are read
        self.tracer([1.0] * len(self._axes))  # so that damaged tables are found now

    def tracer(self, coordinates: Sequence[float]) -> Callable[[int, Pen], None]:
        """A function that draws a glyph with a pen, at these normalized coordinates."""
        with self._lock:
            location = dict(zip(self._axes, coordinates, strict=True))
            glyphs = self._font.getGlyphSet(location=location, normalized=True)

        def trace(glyph: int, pen: Pen) -> None:
            with self._lock:
                try:
                    glyphs[self._font.getGlyphName(glyph)].draw(_RoundingPen(glyphs, pen))
                except Exception:  # damaged: with no outline, the font counts as lacking the character
                    pen.clear()

        return trace
