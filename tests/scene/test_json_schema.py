import json

import pytest
from jsonschema import Draft7Validator

from render3d.errors import SceneError
from render3d.scene.json_schema import json_schema
from render3d.scene.loading import load_document

SCHEMA = json.loads(json.dumps(json_schema()))


def accepted(scene):
    try:
        load_document(scene)
    except SceneError:
        return False
    return True


def test_it_is_a_schema_that_describes_every_key():
    Draft7Validator.check_schema(SCHEMA)
    for definition in (SCHEMA, *SCHEMA["definitions"].values()):
        assert all(key["description"] for key in definition.get("properties", {}).values())


def box(**keys):
    return {"objects": [{"type": "group", "children": [{"type": "box", **keys}]}]}


@pytest.mark.parametrize(
    ("scene", "valid"),
    [
        ({"$schema": "a.json", "fps": "30000/1001", "duration": None, "ground": True}, True),
        ({"background": {"gradient": ["red", "blue"]}, "params": {"a": [1, 2], "b": "x"}}, True),
        ({"lights": [{"type": "sun", "shadows": True}], "camera": {"model": 0}}, True),
        (box(position=[0, {"expr": "t"}, {"from": 0, "to": 1, "ease": [0, 0, 1, 2]}]), True),
        (box(scale={"keys": [[0, 1], [1, [1, 2, 3]]], "repeat": "loop"}), True),
        (box(material={"color": {"from": "red", "to": "blue"}, "edges": {"mode": "all"}}), True),
        ({"size": [0, 1]}, False),
        ({"samples": 2}, False),
        ({"lights": [{"type": "ambient", "shadows": True}]}, False),
        ({"objects": [{"type": "cube"}]}, False),
        ({"objects": [{"type": "lines"}]}, False),
        (box(tube=1), False),
        (box(position=[0, 1]), False),
        (box(position={"from": [0, 0, 0]}), False),
        (box(material={"opacity": 2}), False),
    ],
)
def test_it_agrees_with_loading(scene, valid):
    assert (Draft7Validator(SCHEMA).is_valid(scene), accepted(scene)) == (valid, valid)
