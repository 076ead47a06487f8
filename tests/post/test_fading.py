import numpy as np
import pytest
from PIL import Image

from render3d import Renderer
from render3d.render.rasterizing import Rasterizer

CAMERA = {"position": [0, 0, 9], "direction": [0, 0, -1], "ortho": 2}
both_rasterizers = pytest.mark.parametrize("raster", ["depth", "pillow"])


def card(color, x=0.0, z=0.0, width=1.0):
    material = {"color": color, "shading": "unlit"}
    return {"type": "plane", "size": [width, 4], "position": [x, 0, z], "material": material}


def group(opacity, *children, **keys):
    return {"type": "group", "opacity": opacity, "children": list(children), **keys}


def draw(*objects, time=0, **keys):
    scene = {"size": [80, 20], "background": "black", "camera": CAMERA, "objects": list(objects), **keys}
    return Renderer(scene).render(time).color.astype(int)


def at(picture, *xs):
    return [picture[10, round(40 + 10 * x), :3].tolist() for x in xs]


@pytest.fixture
def drawings(monkeypatch):
    calls, original = [], Rasterizer.draw
    monkeypatch.setattr(Rasterizer, "draw", lambda *a, **k: calls.append(1) or original(*a, **k))
    return calls


@both_rasterizers
def test_the_inside_stays_hidden_and_depth_holds(raster):
    faded = group(0.5, card("white", width=6), card("red", z=-1))
    picture = draw(card("blue", 2, -2), faded, card("lime", -2, 1), raster=raster)
    assert at(picture, 0, 2, -2, 3.5) == [[128] * 3, [128, 128, 255], [0, 255, 0], [0] * 3]


@both_rasterizers
def test_groups_nest_and_overlap_as_in_a_browser(raster):
    nested = group(0.5, card("red", -2, width=3), group(0.5, card("lime", -2, 1)))
    picture = draw(nested, group(0.5, card("red", 2)), group(0.25, card("blue", 2, 1)), raster=raster)
    assert at(picture, -3, -2, 2) == [[128, 0, 0], [64, 64, 0], [96, 0, 64]]


def test_shadows_fade_with_their_group():
    keys = {
        "size": [64, 48],
        "camera": {"position": [2, 3, 4]},
        "background": "white",
        "ground": {"height": -0.5},
    }
    keys["lights"] = [{"type": "sun", "direction": [1, -1, 0], "shadows": True}]
    none, part, whole = (draw(group(each, {"type": "box"}), **keys) for each in (0, 0.3, 1))
    assert (none == 255).all()
    assert np.abs(part - (0.3 * whole + 0.7 * none)).max() <= 0.51


def test_a_transparent_frame_keeps_the_color():
    assert draw(group(0.25, card("#336699")), background="transparent")[10, 40].tolist() == [51, 102, 153, 64]


def test_many_copies_each_have_their_own_opacity_in_few_drawings(drawings):
    cards = card("white", width=0.2), card("red", z=-1, width=0.2)
    copies = group({"expr": "i / 39"}, *cards, count=40, position=[{"expr": "0.2 * i - 3.9"}, 0, 0])
    row = draw(copies)[10, ::2, :3]
    assert np.abs(row - np.arange(40)[:, None] * 255 / 39).max() <= 0.51
    assert len(drawings) == 12


def test_many_groups_multiply_with_those_around_them(drawings):
    groups = [group(n / 10, card("white", n - 4, width=0.8)) for n in range(1, 8)]
    row = np.array(at(draw(group(0.5, *groups)), *range(-3, 4)))
    assert np.abs(row[:, 0] - np.arange(1, 8) * 12.75).max() <= 0.51
    assert len(drawings) <= 12


@pytest.mark.parametrize(("time", "level", "count"), [(0, 0, 1), (0.5, 128, 2), (1, 255, 1)])
def test_only_a_fade_under_way_costs_a_drawing(drawings, time, level, count):
    fading = group({"from": 0, "to": 1, "over": 1}, card("white"), count=200)
    assert at(draw(fading, duration=2, time=time), 0) == [[level] * 3]
    assert len(drawings) == count


def test_overlays_fade_with_their_group():
    label = {"type": "text", "text": "I", "overlay": [0.5, 0.5], "size": 40}
    assert [draw(group(each, label))[..., 0].max() for each in (0, 0.5, 1)] == [0, 128, 255]


def test_a_corner_logo_fades_with_its_group(tmp_path):
    Image.new("RGB", (4, 4), "white").save(tmp_path / "logo.png")
    logo = {"type": "sprite", "image": str(tmp_path / "logo.png"), "overlay": [0.5, 0.5], "size": 10}
    assert [draw(group(each, logo))[..., 0].max() for each in (0, 0.5, 1)] == [0, 128, 255]


def test_a_streak_fades_with_its_group():
    glowing = {"type": "box", "position": [{"from": -3, "to": 3}, 0, 0]}
    glowing["material"] = {"emissive": "red", "emissive_strength": 4}
    keys = {"duration": 1, "fps": 10, "motion_blur": 1, "time": 0.5}
    rising = {"from": 0, "to": 1, "delay": 0.5, "over": 0.01}
    none, half, whole = (draw(group(each, glowing), **keys) for each in (rising, 0.5, 1))
    assert not none[..., :3].any()
    assert np.abs(half - (whole + none) / 2).max() <= 0.51
