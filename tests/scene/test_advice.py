"""An error's advice works when it is followed, and its guesses are plausible."""

import pytest
from PIL import Image

from render3d import SceneError, load_scene
from render3d.scene.hints import closest

# A mistake, the advice, and the change that follows it.
FOLLOWED = [
    ("fov: 30", "in the camera: {fov", "camera: {fov: 30}"),
    ("camera: {fog: {end: 5}}", "at the top level", "fog: {end: 5}"),
    ("camera: {azimuth: 3}", "in the orbit: {azimuth", "camera: {orbit: {azimuth: 3}}"),
    ("objects: [{type: box, ior: 2}]", "in the material: {ior", "objects: [{type: box, material: {ior: 2}}]"),
    ("objects: [{type: sprite, texture: a.png}]", 'mean "image"', "objects: [{type: sprite, image: a.png}]"),
    (
        "objects: [{type: text, text: a, font_size: 2}]",
        'mean "size"',
        "objects: [{type: text, text: a, size: 2}]",
    ),
    (
        "objects: [{type: surface, point: '[x, y, 0]'}]",
        "u and v",
        "objects: [{type: surface, point: '[u, v, 0]'}]",
    ),
    ("objects: [{type: sun}]", "list of lights", "lights: [{type: sun}]"),
    ("background: a.png", "{image: FILE}", "background: {image: a.png}"),
    ('exposure: "${a}"', '{expr: "name"}', 'exposure: {expr: "a"}'),
    ('duration: "${a}"', "takes no param", "duration: 1"),
    ('duration: "1"', "remove the quotes", "duration: 1"),
    (
        "ground: true\nlights: [{type: ambient}]",
        "add a sun",
        "ground: true\nlights: [{type: ambient}, {type: sun}]",
    ),
    ("shots: [{duration: 1, fps: 9}]", "to the top level", "fps: 9\nshots: [{duration: 1}]"),
]


@pytest.mark.parametrize(("mistake", "advice", "mended"), FOLLOWED)
def test_following_the_advice_mends_the_scene(tmp_path, mistake, advice, mended):
    Image.new("RGB", (1, 1)).save(tmp_path / "a.png")
    path = tmp_path / "a.yaml"
    path.write_text(f"params: {{a: 1}}\n{mistake}")
    with pytest.raises(SceneError) as caught:
        load_scene(path)
    assert advice in str(caught.value)
    path.write_text(f"params: {{a: 1}}\n{mended}")
    assert load_scene(path).size == (1280, 720)


@pytest.mark.parametrize(
    "pair",
    ["colour color", "postion position", "fvo fov", "rotate rotation", "Lookat look_at", "a.jpg a.png"],
)
def test_a_slip_is_guessed(pair):
    typed, meant = pair.split()
    assert closest(typed, ["size", meant]) == meant


@pytest.mark.parametrize("pair", ["bloom loop", "speed spread", "scale samples", "x y", "cat.png car2.png"])
def test_another_word_is_not(pair):
    typed, other = pair.split()
    assert closest(typed, [other]) is None
