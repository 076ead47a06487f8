import pytest

from render3d.scene.colors import parse_color


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        (" Tomato ", (255, 99, 71, 255)),
        ("transparent", (0, 0, 0, 0)),
        ("#F80", (255, 136, 0, 255)),
        ("#f808", (255, 136, 0, 136)),
        ("#ff880080", (255, 136, 0, 128)),
        ("rgb(255, 128, 0)", (255, 128, 0, 255)),
        ("RGBA(300,-1,0,.2)", (255, 0, 0, 51)),
        ("rgb(100% 20% 0% / 20%)", (255, 51, 0, 51)),
        ("hsl(120, 100%, 20%)", (0, 102, 0, 255)),
        ("hsl(-0.5turn 100 50 / 0.2)", (0, 255, 255, 51)),
    ],
)
def test_colors(text, levels):
    assert [255 * channel for channel in parse_color(text)] == pytest.approx(levels)


@pytest.mark.parametrize(
    "text", ["", "#12", "#12345", "rgb(1, 2)", "rgb(1deg, 2, 3)", "rgb(nan, 0, 0)", "reed"]
)
def test_not_colors(text):
    with pytest.raises(ValueError, match="is not a colour"):
        parse_color(text)
