import random

import pytest

from render3d.typography.font_files import read_font
from render3d.typography.font_stack import FontStack, default_stack
from render3d.typography.layout import lay_out
from render3d.typography.wrapping import Bounds, wrap
from tests.typography.fonts import SQUARE, builder, saved


@pytest.fixture(scope="module")
def monospaced(tmp_path_factory):
    path = tmp_path_factory.mktemp("fonts") / "font.ttf"
    saved(builder(dict.fromkeys("abcdef-漢字。\u00a0אב", (SQUARE,))), path)
    return FontStack([read_font(path)])


@pytest.mark.parametrize(
    ("text", "bounds", "lines", "scale"),
    [
        ("aa bb cc", Bounds(5), ["aa bb", "cc"], 1),
        ("aa   bb", Bounds(2), ["aa", "bb"], 1),
        ("aa-bb", Bounds(4), ["aa-", "bb"], 1),
        ("aa\u00adbb\u00adcc", Bounds(4), ["aa-", "bb\u00adcc"], 1),
        ("a b\u00a0c", Bounds(3), ["a", "b\u00a0c"], 1),
        ("漢字漢字。漢", Bounds(4), ["漢字漢", "字。漢"], 1),
        ("abcdef a", Bounds(4), ["abcdef", "a"], 4 / 6),
        ("abcdefabcdef", Bounds(4), ["abcd", "efab", "cdef"], 1),
        ("abcdefabcdef", Bounds(4, 2), ["abcdefabcdef"], 1 / 3),
        ("abcdef" * 3, Bounds(4, 3), ["abcdef"] * 3, 4 / 6),
        ("aa bb cc dd", Bounds(2, 2), ["aa bb", "cc dd"], 2 / 5),
        ("aa bb", Bounds(4, 1), ["aa bb"], 4 / 5),
        ("a\n\nb\nc", Bounds(lines=2), ["a", "", "b", "c"], 1 / 2),
        ("אב ab", Bounds(2), ["\u200fאב", "\u200fab"], 1),
    ],
)
def test_lines_and_size(monospaced, text, bounds, lines, scale):
    assert wrap(monospaced, text.split("\n"), bounds, False) == (lines, pytest.approx(scale, rel=1e-6))


def test_any_text_keeps_all_its_glyphs_within_its_bounds():
    chance, fonts = random.Random(1), default_stack()
    for _ in range(150):
        text = "".join(chance.choices([*"jWAVé.-  ", "👩🏾‍💻", "W" * 12], k=chance.randint(1, 40)))
        bounds = Bounds(chance.uniform(0.1, 12), chance.randint(1, 4))
        layout = lay_out(fonts, text, chance.choice(["left", "center", "right"]), False, bounds)
        assert len(layout.glyphs) == len(lay_out(fonts, text, "left").glyphs)
        assert len(set(layout.places[:, 2])) <= bounds.lines
        left, right = layout.ink(1)[:, 0] * layout.scale
        assert right - left <= bounds.width + 1e-9
