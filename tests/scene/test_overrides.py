from pathlib import Path

import pytest

from render3d.scene.params import Params
from render3d.scene.reading.scalars import resolve

SCENE = """
duration: 2
params: {title: Hello, radius: 1, shift: [0, 0, 0], shown: true, tint: red}
objects:
  - {type: box, material: &shared {color: blue}}
  - {type: sphere, name: ball, material: *shared, position: [1, 2, 3]}
"""


def test_overrides(load):
    scene = load(
        SCENE,
        "camera.orbit.azimuth=30",
        "objects.0.material.color=#f00",
        "objects[1].position.1=5",
        "objects.ball.radius=1e1",
        "objects.2={type: cone}",
        "size=[8, 4]",
        "duration=null",
        "params.title=Part 2: #1 = best",
    ).root
    box, ball, cone = scene.objects
    assert (scene.camera.orbit.azimuth, scene.size, scene.duration) == (30, (8, 4), None)
    assert (box.material.color, ball.material.color) == ((1, 0, 0, 1), (0, 0, 1, 1))
    assert (ball.position, ball.radius, cone.type) == ((1, 5, 3), 10, "cone")
    assert scene.params["title"] == "Part 2: #1 = best"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("camera.fov", "expected PATH=VALUE"),
        ("camera.fov=wide", "camera.fov: expected a number"),
        ("camra.fov=30", 'camra: unknown key; did you mean "camera"?'),
        ("objects.7.size=1", "objects has 2 items"),
        ("objects.bal.radius=1", 'did you mean "ball"?'),
        ("objects.0.position.1=1", "set the whole list"),
        ("size=[1, 2", "not valid YAML"),
        ("params.titel=Hi", 'did you mean "title"?'),
    ],
)
def test_errors_name_the_option(problems, override, message):
    (line,) = problems(SCENE, override)
    assert line.startswith(f"--set {override}: ")
    assert message in line


def test_cells_take_the_type_of_the_scenes_own_value(load):
    row = {"title": "007", "radius": " 2.5", "shift": "1, 2, 3", "shown": "FALSE", "order": "A1"}
    params = load(SCENE, params=row.items()).root.params
    assert params == {**row, "radius": 2.5, "shift": (1, 2, 3), "shown": False, "tint": "red"}
    assert load(SCENE, params=[("radius", "")]).root.params["radius"] == 1


@pytest.mark.parametrize(
    ("cell", "message"),
    [(("radius", "1,5"), "expected a number"), (("Title", "Hi"), 'did you mean "title"?')],
)
def test_bad_cells(problems, cell, message):
    (line,) = problems(SCENE, params=[cell])
    assert line.startswith(f"--params: params.{cell[0]}: ")
    assert message in line


def test_params_fill_paths_and_colors(load, tmp_path):
    (tmp_path / "007.png").touch()
    text = (
        'params: {id: 007, c: red}\nobjects: [{type: box, material: {texture: "${id}.png", color: "${c}"}}]'
    )
    material = load(text, params=[("c", "lime")]).root.objects[0].material
    assert (material.texture, material.color) == (Path("007.png"), (0, 1, 0, 1))


def test_filling():
    params = Params({"version": resolve("1.10"), "first name": "${version}", "long": "x" * 60_000})
    assert params.fill("${first name} v${version} $5 $${version}") == "${version} v1.10 $5 ${version}"
    with pytest.raises(ValueError, match='did you mean "version"'):
        params.fill("${versoin}")
    with pytest.raises(ValueError, match="longer than the limit"):
        params.fill("${long}${long}")
