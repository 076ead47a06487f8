import io

import numpy as np
import pytest
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.otTables import PaintFormat
from fontTools.ttLib.tables.sbixGlyph import Glyph
from fontTools.ttLib.tables.sbixStrike import Strike
from PIL import Image

from render3d.errors import AssetError
from render3d.typography.font_files import read_font
from render3d.typography.font_stack import FontStack
from tests.typography.fonts import SQUARE, builder, saved

RED, BLUE = ((PaintFormat.PaintSolid, index) for index in range(2))
RAMP = {"ColorStop": [(0, 0), (1, 1)]}
X, Y = np.meshgrid(np.arange(50, 1000, 100), np.arange(950, 0, -100))  # of each pixel, in font units


def filled(shape, paint):
    return (PaintFormat.PaintGlyph, paint, shape)


def stack_of(tmp_path, paint):
    font = builder({"漢": [], "whole": [SQUARE], "left": [(0, 0, 500, 1000)]})
    font.setupCOLR({"u06F22": paint})
    font.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
    saved(font, tmp_path / "font.ttf")
    return FontStack([read_font(tmp_path / "font.ttf")])


def painted(stack):
    font, glyph = stack.source(stack.shape("漢")[0].glyph)
    pixels, left, top = font.color_glyph(glyph).image(10, margin=10)
    return pixels[-10 - top : -top, -left : 10 - left].astype(int)


def red_to_blue(share):
    return np.clip(share, 0, 1)[..., None] * (-255, 0, 255, 0) + (255, 0, 0, 255)


def test_layers_are_painted_in_order(tmp_path):
    assert (painted(stack_of(tmp_path, [("whole", 1), ("left", 0)])) == red_to_blue(X > 500)).all()


@pytest.mark.parametrize(
    ("paint", "share"),
    [
        ((PaintFormat.PaintLinearGradient, RAMP, 0, 0, 0, 800, 100, 0), Y / 800),
        ((PaintFormat.PaintLinearGradient, RAMP | {"Extend": "repeat"}, 0, 0, 400, 0, 0, 9), X % 400 / 400),
        ((PaintFormat.PaintRadialGradient, RAMP, 200, 0, 0, 200, 0, 900), np.hypot(X - 200, Y) / 900),
        ((PaintFormat.PaintSweepGradient, RAMP, 0, 0, 0, 90), np.arctan2(Y, X) / (np.pi / 2)),
    ],
)
def test_gradients(tmp_path, paint, share):
    assert painted(stack_of(tmp_path, filled("whole", paint))) == pytest.approx(red_to_blue(share), abs=1)


def test_transforms_and_compositing(tmp_path):
    lower = (PaintFormat.PaintRotateAroundCenter, filled("left", RED), 90, 500, 500)
    pixels = painted(stack_of(tmp_path, (PaintFormat.PaintComposite, lower, "src_in", filled("left", BLUE))))
    inside = (X < 500) & (Y < 500)
    assert (pixels[inside] == (255, 0, 0, 255)).all()
    assert not pixels[~inside, 3].any()


def test_a_glyph_that_cannot_be_painted_is_reported(tmp_path):
    paint = (PaintFormat.PaintComposite, filled("left", RED), "hsl_hue", filled("whole", BLUE))
    with pytest.raises(AssetError, match="has no '漢'"):
        stack_of(tmp_path, paint).check("漢")


def test_a_bitmap_glyph(tmp_path):
    font, png, strike = builder({"漢": []}), io.BytesIO(), Strike(ppem=20)
    Image.new("RGBA", (10, 20), "red").save(png, "png")
    strike.glyphs["u06F22"] = Glyph("u06F22", graphicType="png ", imageData=png.getvalue())
    font.font["sbix"] = newTable("sbix")
    font.font["sbix"].strikes[20] = strike
    saved(font, tmp_path / "font.ttf")
    pixels = painted(FontStack([read_font(tmp_path / "font.ttf")]))
    assert (pixels == (X < 500)[..., None] * (255, 0, 0, 255)).all()
