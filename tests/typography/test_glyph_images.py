import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from render3d.errors import AssetError
from render3d.typography import glyph_images as lettering
from render3d.typography.font_files import DEFAULT_FONT, FontFile
from render3d.typography.font_stack import default_stack
from render3d.typography.layout import lay_out
from render3d.typography.outlines import fill


def rectangle(left, top, right, bottom):
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def test_fill_gives_the_covered_area():
    bitmap = fill(rectangle(3.2, -1.5, 5.6, -0.25))
    assert (bitmap.left, bitmap.top) == (3, -2)
    assert bitmap.coverage == pytest.approx(255 * np.outer([0.5, 0.75], [0.8, 1, 0.6]), abs=0.51)


def test_overlaps_fill_and_reversed_contours_cut_holes():
    edges = [rectangle(0, 0, 4, 1), rectangle(0, 0, 1, 1), rectangle(2, 0, 3, 1)[:, ::-1]]
    assert fill(np.concatenate(edges)).coverage[0, :4].tolist() == [255, 255, 0, 255]


@pytest.mark.parametrize("character", "gЖΩ&")
def test_a_glyph_matches_freetype(character):
    font = default_stack()
    (glyph,) = lay_out(font, character, "left").glyphs.tolist()
    bitmap = fill(font.first.outline(glyph) * 64)
    height, width = bitmap.coverage.shape
    large = Image.new("L", (width * 16, height * 16))
    origin = (-16 * bitmap.left, -16 * bitmap.top)
    ImageDraw.Draw(large).text(origin, character, 255, ImageFont.truetype(DEFAULT_FONT, 1024), anchor="ls")
    assert np.abs(np.asarray(large.reduce(16)).astype(int) - bitmap.coverage).mean() < 2


def test_pairs_are_kerned_and_accents_combine():
    font = default_stack()
    kerned, plain = (lay_out(font, text, "left").places[1, 0] for text in ("AV", "AH"))
    assert kerned < plain - 0.04
    assert lay_out(font, "e\u0301", "left").glyphs.tolist() == lay_out(font, "é", "left").glyphs.tolist()


def test_lines_align_about_the_anchor():
    left, center, right = (
        lay_out(default_stack(), "HH\nH", side).origins(1.5) for side in ("left", "center", "right")
    )
    advance = left[1, 0]
    assert left[:, 0] == pytest.approx([0, advance, 0])
    assert center[:, 0] == pytest.approx([-advance, 0, -advance / 2])
    assert right[:, 0] == pytest.approx([-2 * advance, -advance, -advance])
    assert left[2, 1] - left[0, 1] == pytest.approx(1.5)


def test_an_overlay_is_centred_cropped_and_of_one_colour():
    font = default_stack()
    text = lay_out(font, "H", "center")
    (whole,), (cut,), unseen = (
        lettering.overlays(font, text.glyphs, text.origins(1) * 50 + anchor, 50, (1, 0.2, 0, 0.6), (200, 100))
        for anchor in ((100, 50), (0, 0), (-500, 0))
    )
    height, width = whole.pixels.shape[:2]
    assert (whole.left + width / 2, whole.top + height / 2) == pytest.approx((100, 50), abs=0.6)
    assert (whole.pixels[..., :3] == (255, 51, 0)).all()
    assert whole.pixels[..., 3].max() == 153
    assert np.array_equal(cut.pixels, whole.pixels[50 - whole.top :, 100 - whole.left :])
    assert unseen == []


def test_a_missing_character_is_named():
    default_stack().check("Zürich, Αθήνα,\n\tЖЩЯ — 5 €\u200d")
    with pytest.raises(AssetError, match=r"'漢' \(U\+6F22"):
        default_stack().check("a 漢")


def test_a_file_that_is_no_font():
    with pytest.raises(AssetError, match="not a TrueType or OpenType font"):
        FontFile(b"hello", "notes.ttf")
