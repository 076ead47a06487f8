"""What photo quality shares with fast, and what it shows that the camera cannot see."""

import numpy as np
import pytest

import render3d
from tests.trace.photos import FLOOR, GLASS, MIRROR, SUN, draw, from_front, linear, scene, unlit

WALL = {"type": "plane", "size": 9}
HEADLIGHT = [{"type": "sun", "direction": [0, 0, -1]}]
BALL = {"type": "sphere", "material": {"color": "tomato", "roughness": 0.3}}
MIDDLE = np.s_[12:20, 12:20, :3]


@pytest.mark.parametrize("keys", [{}, {"tone": "neutral", "exposure": 2}], ids=str)
def test_unlit_colours_are_exact_also_through_glass(keys):
    wall, color = WALL | {"position": [0, 0, -2], "material": unlit("#3c8fd2")}, [0x3C, 0x8F, 0xD2]
    assert (draw(scene(wall, BALL, camera=from_front(4), **keys))[:8, :, :3] == color).all()
    airy = {"type": "box", "size": 2, "material": GLASS | {"ior": 1}}
    for behind, background in (([wall], "black"), ([], "#3c8fd2")):
        source = scene(airy, *behind, camera=from_front(1), background=background, lights=[], **keys)
        assert np.abs(draw(source)[..., :3] - color).max() <= 1


@pytest.mark.parametrize("count", [1, 2, 4])
def test_opacity_composites_as_in_a_browser(count):
    material = {"color": "white", "opacity": 0.5}
    panes = [WALL | {"position": [0, 0, -each], "material": material} for each in range(count)]
    pixels = draw(
        scene(*panes, camera=from_front(1), lights=[HEADLIGHT[0] | {"shadows": False, "intensity": 2}])
    )
    assert np.abs(pixels[..., :3] - 255 * (1 - 0.5**count)).max() <= 1


def test_a_translucent_surface_and_the_one_behind_it_each_have_their_own_light():
    veil = WALL | {"size": 0.2, "rotation": [0, 60, 0], "material": {"color": "red", "opacity": 0.5}}
    wall = WALL | {"size": 0.2, "position": [0, 0, -9], "material": {"color": "blue"}}
    pixels = draw(scene(veil, wall, camera=from_front(0.05), lights=HEADLIGHT))
    assert (
        np.abs(pixels[..., :3].mean(axis=(0, 1)) - [188 / 2, 0, 188 / 2]).max() <= 2
    )  # 188 is half the light


@pytest.mark.parametrize(
    ("material", "keys", "level"),
    [
        ({"color": "tomato"}, {"ground": True}, 150),
        ({"color": "tomato", "opacity": 0.5}, {"ground": {"reflection": 0.5}}, 150),
        (GLASS, {}, 255),
        (GLASS, {"ground": True}, 255),
        (GLASS, {"ground": True}, 0),
    ],
    ids=str,
)
def test_a_transparent_render_laid_over_a_colour_matches_a_render_on_it(material, keys, level):
    source = scene(BALL | {"material": material}, tone="neutral", **keys)
    clear, solid = (
        draw(source | {"background": "transparent"}),
        draw(source | {"background": f"rgb({level} {level} {level})"}),
    )
    alpha = clear[..., 3:] / 255
    assert ((alpha > 0.05) & (alpha < 0.95)).mean() > 0.05
    assert np.abs(clear[..., :3] * alpha + (1 - alpha) * level - solid[..., :3]).mean() < 1.5


CAMERAS = {
    "fitted": None,
    "ortho": {"position": [2, 1, 3], "ortho": 2.5},
    "intrinsics": {"position": [2, 1, 3], "intrinsics": {"fx": 70, "fy": 45, "cx": 18, "cy": 21}},
    "rolled": {"position": [1, 1, 2], "up": [1, 1, 0], "fov": 80},
    "near and far": {"position": [2, 1, 3], "near": 2, "far": 3.7},
}


@pytest.mark.parametrize("name", CAMERAS)
def test_framing_passes_and_direct_light_are_those_of_fast(name):
    box = {"type": "box", "rotation": [10, 20, 0], "material": {"color": "white"}}
    source = scene(
        box, size=[48, 36], camera=CAMERAS[name], lights=[SUN | {"direction": [-1, -3, -2]}], samples=16
    )
    renderer = render3d.Renderer(source | {"background": "transparent"}, jobs=1)
    fast, photo = (
        renderer.render(passes=["depth", "normal", "id"], quality=each) for each in ("fast", "photo")
    )
    for plane in ("depth", "normal", "id"):
        np.testing.assert_array_equal(getattr(photo, plane), getattr(fast, plane))
    np.testing.assert_array_equal(photo.color[..., 3], fast.color[..., 3])
    assert np.abs(photo.color.astype(int) - fast.color)[fast.color[..., 3] == 255].mean() < 2


BEHIND = {
    "box": {"type": "box", "material": unlit("red")},
    "lit box": {"type": "box", "material": {"color": "red"}},
    "text": {"type": "text", "text": "H", "size": 3, "material": {"color": "red"}},
    "particles": {"type": "particles", "radius": 0.2, "colors": ["red"]},
    "points": {"type": "points", "positions": [[0, 0, 0]], "size": 20, "material": {"color": "red"}},
    "lines": {"type": "lines", "points": [[-3, 0, 0], [3, 0, 0]], "width": 8, "material": {"color": "red"}},
    "confetti": {"type": "confetti", "colors": ["red"], "position": [0, -2, 16]},
    "starfield": {"type": "starfield", "colors": ["red"], "count": 20000},
    "maze": {"type": "maze", "position": [0, -0.5, 30], "material": {"color": "red"}},
}


@pytest.mark.parametrize("name", BEHIND)
def test_what_is_behind_the_camera_shows_in_a_mirror(name):
    camera, lights = (
        {"position": [0, 0, 1], "look_at": [0, 0, 0], "fov": 20},
        [{"type": "point", "position": [0, 0, 0.5], "shadows": False}],
    )
    source = scene(
        WALL | {"material": MIRROR},
        {"position": [0, 0, 6]} | BEHIND[name],
        camera=camera,
        lights=[lights[0] | {"position": [2, 0, 0.5]}],
        duration=2,
    )
    pixels = draw(source, 30)
    assert (pixels[..., 0] - pixels[..., 2] > 30).sum() > 3
    switched = render3d.Renderer(source | {"quality": "fast"}, jobs=1).render(1, quality="photo").color
    np.testing.assert_array_equal(switched, pixels)


def test_a_maze_behind_the_camera_casts_a_shadow():
    camera = {"position": [0, 0.5, -60], "direction": [0, -1, -1], "fov": 5}
    source = scene(FLOOR, camera=camera, lights=[SUN | {"direction": [0, -0.003, -1]}], exposure=7)
    assert linear(draw(source)).min() > 0.3
    source["objects"].append({"type": "maze", "position": [-3, 0, 0], "material": {"color": "black"}})
    assert linear(draw(source)).max() < 0.01
