import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from render3d.errors import SceneError
from render3d.scene.loading import load_document

YAML = "# caf\xe9\nsize: [64, 32]\nobjects:\n  - type: box\n    name: \xe9t\xe9\n"
JSON = json.dumps(
    {"$schema": "scene.schema.json", "size": [64, 32], "objects": [{"type": "box", "name": "\xe9t\xe9"}]},
    indent="\t",
    ensure_ascii=False,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \n\n"])
@pytest.mark.parametrize(("name", "text"), [("a b.YML", YAML), ("-50%.JSON", JSON)])
def test_files_as_people_save_them(load, encoding, line_end, name, text):
    scene = load(text.replace("\n", line_end).encode(encoding), name=name).root
    assert (scene.size, scene.objects[0].name) == ((64, 32), "\xe9t\xe9")


def test_a_legacy_encoding_is_named_not_guessed(problems):
    assert problems(YAML.encode("cp1252")) == [
        "scene.yaml:1: not UTF-8 or UTF-16 text; save the file as UTF-8"
    ]


@pytest.mark.parametrize(
    ("text", "number"), [("1e3", 1000), ("010", 10), ("0o10", 8), ("0x10", 16), (".5", 0.5), ("+2.", 2)]
)
def test_numbers_follow_yaml_1_2(load, text, number):
    assert load(f"duration: {text}").root.duration == number


@pytest.mark.parametrize("text", ["1:30", "1_000", "yes", "true", "'3'"])
def test_other_things_are_not_numbers(problems, text):
    assert "duration: expected a number" in problems(f"duration: {text}")[0]


@pytest.mark.parametrize(
    "text", ["no", "010", "1.10", "1e3", "2024", "true", "True", "0x1F", "2024-01-02", ".inf"]
)
def test_text_stays_as_written(load, text):
    assert load(f"objects: [{{type: box, name: {text}}}]").root.objects[0].name == text


def test_null_leaves_a_key_unset(load):
    scene = load("duration: ~\ncamera: null\nloop: True\nfps: 30000/1001").root
    assert (scene.duration, scene.camera, scene.loop, scene.fps) == (None, None, True, Fraction(30000, 1001))


def test_anchors_and_merge_keys(load):
    objects = load(
        """
objects:
  - &ball {type: sphere, radius: 2, name: a}
  - &tall {type: sphere, radius: 3, scale: 4}
  - {name: b, <<: [*ball, *tall]}
  - *ball
"""
    ).root.objects
    assert [(each.name, each.radius, each.scale) for each in objects[2:]] == [("b", 2, 4), ("a", 2, 1)]


def test_a_fault_behind_an_alias_is_reported_once_where_it_is_written(problems):
    lines = problems("objects:\n  - &a {type: box, sise: 1}\n  - *a\n  - {<<: *a}")
    assert lines == ['scene.yaml:2:20: objects[0].sise: unknown key; did you mean "size"?']


def test_a_mistake_that_aliases_multiply_is_reported_once(problems):
    groups = "".join(f"- &a{n + 1} {{type: group, children: [*a{n}, *a{n}]}}\n" for n in range(16))
    assert problems("objects:\n- &a0 {type: box, size: x}\n" + groups)[0].startswith("scene.yaml:2:19: ")


def test_a_key_is_located_through_many_merges(load):
    boxes = "".join(f"- &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
    document = load("objects:\n- &a0 {type: box, size: 1}\n" + boxes)
    for key in ("size", "scale"):
        document.problem(document.root.objects[60], key, "wrong")
    with pytest.raises(SceneError) as raised:
        document.raise_problems()
    assert [problem.line for problem in raised.value.problems] == [2, 62]


ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
ALIAS_CHAIN = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", ALIAS_BOMB, "aliases repeat more than"),
        ("a.yaml", ALIAS_CHAIN, "nested more than 128 deep"),
        ("a.yaml", "objects: " + "[" * 100_000, "nest"),
        ("a.json", "[" * 100_000, "nested more than 128 deep"),
        ("a.json", '{"a":' + "[" * 200 + "]" * 200 + "}", "nested more than 128 deep"),
        ("a.json", '{"seed": ' + "9" * 5000 + "}", "thousands of digits"),
        ("a.yaml", "objects: &a [*a]", "no anchor &a"),
        ("a.yaml", "loop: true\n---\nloop: false", "2:1: a file holds one scene"),
        ("a.yaml", "seed: !!python/name:math.pi ''", 'tag "!!python/name:math.pi" is not supported'),
        ("a.yaml", "objects:\n\t- type: box", "indent with spaces"),
        ("a.yaml", "# nothing\n", "the scene is empty"),
        ("a.yaml", "- type: box", "a scene is a map"),
        ("a.yaml", "loop: true\n\0", "2:1: not valid YAML"),
        ("a.json", '{"loop": true,\n}', "no comma after the last item"),
        ("a.json", '{"duration": NaN}', "1:2: duration: expected a number above 0, not NaN"),
        ("a.json", '{"seed": 1,\n "seed": 2}', "2:2: seed: duplicate key"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(problems, name, text, cause):
    assert cause in problems(text, name=name)[0]


def test_groups_nest_deeply(load, problems):
    def nested(depth):
        return "objects: " + "[{type: group, children: " * depth + "[{type: box}]" + "}]" * depth

    depth = 48 if sys.platform == "win32" else 60
    group = load(nested(depth)).root.objects[0]
    for _ in range(depth):
        group = group.children[0]
    assert group.type == "box"
    assert "nested" in problems(nested(depth + 5))[0]


def test_json_problems_are_located(problems):
    text = '{"objects": [\n\t{"type": "box", "name": "}\\"[,"},\n\t{"type": "box", "size": [1, -2, 3]}]}'
    assert problems(text, name="a.json") == [
        "a.json:3:30: objects[1].size[1]: expected a number of 0 or more, not -2"
    ]


def test_a_missing_scene(tmp_path):
    with pytest.raises(SceneError, match=r"none\.yaml: cannot read the scene: No such file"):
        load_document(tmp_path / "none.yaml")


def test_a_dict_may_hold_tuples_arrays_and_paths():
    mesh = {
        "type": "mesh",
        "vertices": np.eye(3, dtype=np.float32),
        "faces": [(0, np.int64(1), 2)],
        "material": {"texture": Path(__file__)},
    }
    scene = load_document({"fps": Fraction(25, 2), "objects": (mesh,)}).root
    assert scene.objects[0].vertices.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert scene.objects[0].faces == ((0, 1, 2),)
    assert (scene.objects[0].material.texture, scene.fps) == (Path(__file__), 12.5)


def test_bad_dicts():
    group = {"type": "group", "children": []}
    group["children"].append(group)
    with pytest.raises(SceneError, match="contains itself"):
        load_document({"objects": [group]})
    with pytest.raises(SceneError, match=r"^objects: a scene cannot hold a set$"):
        load_document({"objects": {1}})


def test_nodes_and_timeline_import_no_validator_or_parser():
    program = "import sys, render3d.scene.animation.timeline;"
    program += "print({'pydantic', 'pydantic_core', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_too_many_written_objects_are_refused_unparsed(load, problems, monkeypatch, name):
    monkeypatch.setattr("render3d.scene.reading.files.MAX_COPIES", 2)
    box = '{"type": "box", "name": "prototype"}'
    assert len(load(f'{{"objects": [{box}, {box}]}}', name=name).root.objects) == 2
    assert problems(box * 3, name=name) == [f"{name}: more objects are written out than the limit of 2"]


def test_brackets_in_json_text_are_not_nesting(load, problems):
    words = ["\\", '"' + "[{" * 200, "", "é]}" * 200]
    objects = [{"type": "box", "name": word} for word in words]
    assert [each.name for each in load(json.dumps({"objects": objects}), name="a.json").root.objects] == words
    for depth, refused in ((128, False), (129, True)):
        text = json.dumps(words)[:-1] + "," + "[" * (depth - 1) + "]" * depth
        assert ("128 deep" in problems(text, name="a.json")[0]) == refused


@pytest.mark.parametrize(
    ("scene", "place", "whole"),
    [
        ("objects:\n  - type: text\n    text: Part #1\n", "3:11", "Part #1"),
        ("objects:\r\n  - type: text\r\n    text: é 2024\t#tag\r\n", "3:11", "é 2024"),
        ("objects:\n  - type: box\n    name: Part #1\n", "3:11", "Part #1"),
        ("size: [8, 8]\nparams:\n  title: We are #1 again\n", "3:10", "We are #1 again"),
        ("background:\n  image: take #2.png\n", "2:10", "take #2.png"),
    ],
)
def test_text_that_a_comment_may_have_cut_short_is_refused(problems, scene, place, whole):
    (line,) = [line for line in problems(scene) if "as a comment" in line]
    assert line.startswith(f"scene.yaml:{place}: YAML reads #")
    assert f'put it in quotes: "{whole}' in line


def test_comments_that_cut_nothing_are_comments(load):
    scene = "params:\n  n: 3 #laps\nobjects:\n  - type: text #title\n    text: Hi # why\n    name: 'a' #b\n"
    assert load(scene).root.objects[0].name == "a"
