from pathlib import Path

import pytest

from render3d.errors import SceneError
from render3d.scene.schema.root import GroundNode
from tests.running import linux_only


def test_all_problems_come_at_once_in_order(problems):
    assert problems(
        """\
duration: .nan
background: #f00
camera: {position: [0, 0, 1], look_at: [0, 0, 1], fvo: 30}
lights: [{type: sun, color: rgb(1, 2, 2), intensity: true}]
objects:
  - type: box
    size: 1
    size: 2
    material: {colour: red, texture: crate.png, emissive: #abc}
  - {type: mesh, vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], faces: [[0, 1, 3]], scale: [1, 2]}
  - {type: spere}
"""
    )[:-1] == [
        "scene.yaml:1:1: duration: expected a number above 0, not NaN",
        'scene.yaml:2:1: background: YAML reads #f00 as a comment; put it in quotes: "#f00"',
        "scene.yaml:3:31: camera.look_at: the camera looks at its own position; move one of them",
        'scene.yaml:3:51: camera.fvo: unknown key; did you mean "fov"?',
        'scene.yaml:4:22: lights[0].color: YAML splits this at its commas; put it in quotes: "rgb(1, 2, 2)"',
        "scene.yaml:4:43: lights[0].intensity: expected a number of 0 or more, not true",
        "scene.yaml:8:5: objects[0].size: duplicate key; keep only one",
        'scene.yaml:9:16: objects[0].material.colour: unknown key; did you mean "color"?',
        'scene.yaml:9:29: objects[0].material.texture: there is no file "crate.png"; paths start from the '
        f"folder {Path.cwd()}",
        'scene.yaml:9:59: YAML reads #abc as a comment; put it in quotes: "#abc"',
        "scene.yaml:10:78: objects[1].faces[0][2]: index 3 is out of range; "
        "the 3 vertices are numbered 0 to 2",
        "scene.yaml:10:83: objects[1].scale: expected [x, y, z], not a list of 2",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("size: [16385, 1]", "size[0]: expected a whole number from 1 to 16,384, not 16385"),
        ("size: [1.5, 1]", "not 1.5"),
        ("samples: 3", "expected 1, 4 or 16, not 3"),
        ("raster: pilow", 'did you mean "pillow"?'),
        ("fps: 30/0", "expected a number or a ratio"),
        ("duration: 1e9", "the limit is 1,000,000"),
        ("duration: {from: 1, to: 2}", "cannot be animated"),
        ("camera:", "camera: has no value"),
        ("camera:  # later", "camera: has no value"),
        ("objects:\n- type: maze\n  map:\n  - #S.E#", 'put it in quotes: "#S.E#"'),
        ("camera: {fov:30}", "put a space after the colon"),
        ("camera: {fov: 30, ortho: 2}", 'camera.ortho: cannot be given with "fov"'),
        ("camera: {near: 2, far: 1}", "camera.far: must be beyond near"),
        ("camera: {fov: {from: 30}}", 'camera.fov: missing key "to"'),
        ("camera: {fov: {from: 30, to: 200}}", "camera.fov.to: expected a number above 0"),
        ("camera: {fov: {keys: [[1, 9], [0, 9]]}}", "0 comes after 1"),
        ("camera: {fov: {expr: t, ease: in}}", "camera.fov.ease: unknown key"),
        ("camera: {up: [0, 1e31, 0]}", "none may be larger than 1e+30"),
        ("background: {}", 'expected one of "gradient", "image" and "environment"'),
        ("background: {gradient: [rgb(0, 0, 0), red]}", "gradient[0]: YAML splits this"),
        ("background: 000000", 'did you mean "#000000"?'),
        ("background: {image: .}", '"." is not a file'),
        pytest.param("background: {image: Scene.yaml}", 'did you mean "scene.yaml"?', marks=linux_only),
        ("objects: [{type: cube}]", 'objects[0].type: unknown type "cube"; did you mean "box"?'),
        ("objects: [{type: box, name: Hello, world}]", "put that whole value in quotes"),
        ("objects: [{size: 1}]", 'objects[0]: missing key "type"'),
        ("objects: [{type: box, color: red}]", "it belongs in the material"),
        ("objects: [{type: model}]", 'missing key "file"'),
        (
            "objects: [{type: group, count: 2000, children: [{type: group, count: 2000, children: []}]}]",
            "4,000,000",
        ),
        ('"\\e[31m": 1', "\\x1b[31m: unknown key"),
    ],
)
def test_one_mistake_gives_one_message(problems, text, message):
    (line,) = problems(text)
    assert message in line


def test_the_list_of_problems_is_cut_short(problems):
    lines = problems("objects:\n" + "  - {type: box, size: big}\n" * 500)
    assert len(lines) == 101
    assert "there are more problems" in lines[-1]


def test_a_huge_list_is_left_at_its_first_fault(problems):
    (line,) = problems('{"objects": [' + "1, " * 60_000 + "1]}", name="a.json")
    assert line.startswith("a.json:1:14: objects[0]: expected a map")


def test_keys_that_depend_on_context_stay_unset(load):
    scene = load("camera: {fov: 30}\nobjects: [{type: box, material: {opacity: 0.5}}]").root
    material = scene.objects[0].material
    assert (scene.lights, scene.camera.position, material.color, material.wrap) == (None,) * 4


@pytest.mark.parametrize(
    ("text", "opacity"), [("true", GroundNode().opacity), ("{opacity: 1}", 1), ("false", None)]
)
def test_ground(load, text, opacity):
    assert getattr(load(f"ground: {text}").root.ground, "opacity", None) == opacity


def test_paths_start_from_the_scene(load, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/sky.png").touch()
    assert load("background: {image: sky.png}", name="art/a.yaml").root.background.image == Path(
        "art/sky.png"
    )
    assert load("background: {image: art\\sky.png}").root.background.image == Path("art/sky.png")


def test_later_layers_locate_their_problems(load):
    document = load("objects:\n  - type: group\n    children:\n      - {type: box, material: {opacity: 1}}")
    box = document.root.objects[0].children[0]
    document.raise_problems()
    document.problem(box.material, "opacity", "first")
    document.problem(box, "size", "second")
    with pytest.raises(SceneError) as raised:
        document.raise_problems()
    assert str(raised.value).splitlines() == [
        "scene.yaml:4:9: objects[0].children[0].size: second",
        "scene.yaml:4:32: objects[0].children[0].material.opacity: first",
    ]


def test_a_param_that_cannot_be_read_is_not_filled_in(problems):
    cause, use = problems('params:\n  c: #f00\nbackground: "${c}"')
    assert "YAML reads #f00 as a comment" in cause
    assert use.endswith('the param "c" has no usable value')
