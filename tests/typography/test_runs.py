import pytest

from render3d.typography.font_stack import default_stack
from render3d.typography.layout import lay_out
from render3d.typography.runs import runs_of

PEACE, WORLD, HELLO, HINDI = "שלום", "עולם", "مرحبا", "हिन्दी"


@pytest.mark.parametrize(
    ("line", "from_the_left"),
    [
        (f"{PEACE} 2024 {WORLD}", [(f" {WORLD}", 1), ("2024", 2), (f"{PEACE} ", 1)]),
        (f"Say {PEACE} 12 now", [("Say ", 0), ("12", 2), (f"{PEACE} ", 1), (" ", 0), ("now", 0)]),
        (f"{HELLO} (3D)", [(")", 1), ("3", 2), ("D", 2), (f"{HELLO} (", 1)]),
        (f"{PEACE} {HELLO}", [(HELLO, 1), (f"{PEACE} ", 1)]),
        (f"In {HINDI}!", [("In ", 0), (f"{HINDI}!", 0)]),
        ("1. Zoë", [("1. Zoë", 0)]),
        (f"\ud800 levels: [Level(7 {PEACE}", [("\ud800 levels: [Level(7 ", 0), (PEACE, 1)]),
        ("", []),
    ],
)
def test_runs_have_one_direction_and_one_script(line, from_the_left):
    assert [run[:2] for run in runs_of(line)] == from_the_left


def glyphs(text):
    layout = lay_out(default_stack(), text, "left")
    assert (layout.places[1:, 0] > layout.places[:-1, 0]).all()
    return layout.glyphs.tolist()


def test_latin_and_digits_read_forwards_in_a_right_to_left_line():
    lacking = [0] * len(PEACE)  # the default font's box for a letter that it lacks
    assert glyphs(f"{PEACE} [a 12 b]") == glyphs("[a 12 b]") + lacking
