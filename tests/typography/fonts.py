"""Small fonts of rectangles, whose every measure is known. An em is 1,000 units."""

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables.TupleVariation import TupleVariation

SQUARE = (0, 0, 1000, 1000)


def builder(glyphs, weight=400):
    """`glyphs` gives each character or name its (left, bottom, right, top) rectangles. All are an em wide."""
    glyphs = {".notdef": [SQUARE], " ": [], **glyphs}
    names = {key: f"u{ord(key):05X}" if len(key) == 1 else key for key in glyphs}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(names.values()))
    font.setupCharacterMap({ord(key): name for key, name in names.items() if len(key) == 1})
    font.setupGlyf({names[key]: _glyph(boxes) for key, boxes in glyphs.items()})
    font.setupHorizontalMetrics(
        {names[key]: (1000, min((box[0] for box in boxes), default=0)) for key, boxes in glyphs.items()}
    )
    font.setupHorizontalHeader(ascent=1000, descent=0)
    font.setupNameTable({"familyName": "Test", "styleName": "Regular"})
    font.setupOS2(sCapHeight=1000, usWeightClass=weight)
    font.setupPost()
    return font


def _glyph(boxes):
    pen = TTGlyphPen(None)
    for left, bottom, right, top in boxes:
        pen.moveTo((left, bottom))
        for corner in ((left, top), (right, top), (right, bottom)):
            pen.lineTo(corner)
        pen.closePath()
    return pen.glyph()


def variable():
    """Its "I" is as many units wide as its weight, whose default is 100."""
    font = builder({"I": [(0, 0, 100, 1000)]})
    font.setupFvar([("wght", 100, 100, 900, "Weight")], [])
    deltas = [(0, 0), (0, 0), (800, 0), (800, 0)] + [(0, 0)] * 4
    font.setupGvar({"u00049": [TupleVariation({"wght": (0, 1, 1)}, deltas)]})
    return font


def saved(font, path, flavor=None):
    font.font.flavor = flavor
    font.save(path)
    return str(path)
