"""`type: include`."""

import logging

import pytest
from PIL import Image

from render3d import Render3dError, SceneError, load_scene, render_frame

VIEW = "size: [24, 16]\ncamera: {position: [0, 0, 5], ortho: 2}\n"
PART = """\
background: pink
params: {side: 1, picture: red.png}
objects:
  - {type: plane, size: {expr: side}, material: {texture: "${picture}", shading: unlit}}
"""


@pytest.fixture
def top(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/part.yaml").write_text(PART)
    for color in ("red", "blue"):
        Image.new("RGB", (1, 1), color).save(tmp_path / f"parts/{color}.png")

    def write(objects, keys=""):
        (tmp_path / "top.yaml").write_text(f"{VIEW}{keys}objects: [{objects}]\n")
        return tmp_path / "top.yaml"

    return write


def test_it_is_a_group_of_the_other_scenes_objects(top, caplog):
    plane = "{type: plane, size: 0.5, position: [1, 0, 0], material: {color: blue, shading: unlit}}"
    expected = render_frame(top(plane))
    params = '{side: "${half}", picture: "${color}.png"}'
    include = f"{{type: include, file: parts/part.yaml, position: [1, 0, 0], params: {params}}}"
    with caplog.at_level(logging.INFO):
        scene = load_scene(top(include, "params: {half: 0.5, color: blue, side: 9}\n"))
    assert (render_frame(scene) == expected).all()
    assert {file.name for file in scene.files} == {"top.yaml", "part.yaml", "blue.png"}
    assert "takes its objects, not its background" in caplog.text


def test_it_fades_as_a_group_does(top):
    half = top("{type: include, file: parts/part.yaml, opacity: 0.5}", "background: black\n")
    assert render_frame(half)[8, 12, :3].tolist() == [128, 0, 0]


@pytest.mark.parametrize(
    ("text", "line", "path"),
    [
        ("\nobjects:\n- {type: bux}\n", 3, "objects[0].type"),
        (
            "\n\nobjects:\n- {type: sprite, image: part.yaml}\n",
            4,
            "objects[0].image",
        ),  # found after validation
        ("objects: []\nobjcts: []\n", 2, "objcts"),
        ("objects:\n  - a: [\n", 3, ""),
    ],
)
def test_a_fault_names_the_included_file_and_its_line(top, tmp_path, text, line, path):
    (tmp_path / "parts/part.yaml").write_text(text)
    with pytest.raises(SceneError) as caught:
        load_scene(top("{type: group, children: [{type: include, file: parts/part.yaml}]}"))
    (problem,) = caught.value.problems
    assert (problem.file, problem.key_path) == (str(tmp_path / "parts/part.yaml"), path)
    assert problem.line in ((line,) if path else (line - 1, line))
    assert tmp_path / "parts/part.yaml" in caught.value.files


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (
            PART,
            ", params: {sid: 2}",
            r'top.yaml:3:.*params.sid: part.yaml has no param "sid"; did you mean "side"',
        ),
        ("objects: [{type: include, file: ../top.yaml}]", "", "cycle: top.yaml -> part.yaml -> top.yaml"),
        ("shots: [{duration: 1}]", "", "has shots"),
        ("background: red", "", 'has no "objects"'),
    ],
)
def test_mistakes(top, tmp_path, text, keys, message):
    (tmp_path / "parts/part.yaml").write_text(text)
    with pytest.raises(SceneError, match=message):
        load_scene(top(f"{{type: include, file: parts/part.yaml{keys}}}"))


def test_includes_that_multiply_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("render3d.scene.composer.MAX_INCLUDES", 200)
    for number in range(12):
        (tmp_path / f"{number}.yaml").write_text(
            f"objects: [{f'{{type: include, file: {number + 1}.yaml}},' * 9}]"
        )
    (tmp_path / "12.yaml").write_text("objects: [{type: box}]")
    with pytest.raises(SceneError, match="limit of 200 times"):
        load_scene(tmp_path / "0.yaml")


def test_groups_that_nest_across_files_are_refused(tmp_path):
    for number in range(15):
        inner = f"{{type: include, file: {number + 1}.yaml}}"
        (tmp_path / f"{number}.yaml").write_text(
            f"objects: [{'{type: group, children: [' * 40}{inner}{']}' * 40}]"
        )
    (tmp_path / "15.yaml").write_text("objects: [{type: box}]")
    with pytest.raises(Render3dError, match="nested too deeply"):
        load_scene(tmp_path / "0.yaml")
