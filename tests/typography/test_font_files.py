import pytest
from fontTools.ttLib import TTCollection

from render3d.errors import AssetError
from render3d.typography.font_files import FontFile, default_font, read_font
from render3d.typography.runs import TextRun
from tests.typography.fonts import builder, saved, variable


def width(font, character="I"):
    (glyph,) = font.shape(TextRun(character, 0)).glyph_infos
    left, _, right, _ = font.box(glyph.codepoint)
    return right - left


@pytest.mark.parametrize("flavor", [None, "woff", "woff2"])
def test_a_variable_font_is_regular_unless_it_has_a_weight(tmp_path, flavor):
    saved(variable(), tmp_path / "font", flavor)
    file = read_font(tmp_path / "font")
    assert [width(file.at(weight)) for weight in (None, 100, 650, 900)] == pytest.approx(
        [0.4, 0.1, 0.65, 0.9]
    )


def test_a_collection_gives_its_first_face_or_the_nearest_in_weight(tmp_path):
    collection = TTCollection()
    collection.fonts = [builder({"I": [(0, 0, weight, 1000)]}, weight).font for weight in (300, 400, 700)]
    collection.save(tmp_path / "fonts.ttc")
    file = read_font(tmp_path / "fonts.ttc")
    assert [width(file.at(weight)) for weight in (None, 450, 900)] == pytest.approx([0.3, 0.4, 0.7])


def test_the_default_font_has_every_weight():
    widths = [width(default_font(weight)) for weight in (100, 400, 599, None, 601, 900)]
    assert widths == sorted(set(widths))
    assert widths[2] == pytest.approx(widths[4], abs=0.002)


def test_damaged_and_oversized_files_are_refused(tmp_path):
    saved(variable(), tmp_path / "font", "woff2")
    data = (tmp_path / "font").read_bytes()
    with pytest.raises(AssetError, match=r"cut\.woff2 is a damaged font"):
        FontFile(data[:-40], "cut.woff2")
    with pytest.raises(AssetError, match="limit of 256 MiB"):
        FontFile(data[:16] + b"\xff" * 4 + data[20:], "huge.woff2")
    with pytest.raises(AssetError, match="not a TrueType"):
        FontFile(b"", "empty.ttf")
