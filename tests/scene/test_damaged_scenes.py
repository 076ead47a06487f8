"""Whatever is done to a scene's text, loading gives a document or a SceneError."""

import json
import random
import re

import numpy as np
import pytest
import yaml

from render3d.errors import SceneError
from render3d.scene.schema.values import Expr, Keys, Tween
from render3d.scene.timeline import Copies, Timeline

YAML = """\
size: [64, 32]
fps: 24
duration: 2
params: {speed: 2, tint: red, shift: [1, 2, 3]}
background: {gradient: ["#123", "hsl(10 20% 30%)"]}
camera: {orbit: {azimuth: {from: 0, to: 90, over: 1, ease: [0, 0, 1, 1], repeat: loop}}, near: 1, far: 9}
lights: [{type: sun, color: "${tint}", direction: [1, 2, 3]}]
objects:
  - &box
    type: box
    scale: {keys: [[0, 1], [1, [1, 2, 3]], [2, 1]], ease: spline}
    material: {color: {expr: "mix(tint, hsl(i, 1, 0.5), noise(t, 2))"}, edges: {width: 2}}
  - type: group
    count: 3
    children:
      - {<<: *box, position: {expr: "shift * sin(speed * t) ** 2 if i < 1 else [random(i), 0, 1 / count]"}}
      - {type: mesh, vertices: [[0, 0, 0], [1, 0, 0], [0, {expr: t}, 0]], faces: [[0, 1, 2]]}
"""
PIECES = [
    *("", "[]", "{}", "null", "true", "-1", "0", "1e30", "1e-320", "9" * 400, ".nan", "NaN", "*box", "&box "),
    *("<<", "type", "!!str ", "!x ", "? ", "#fff", "rgb(1", '"\\ud800"', '"\\0"', "${", "\n---\n", "\u2028"),
    *"[]{}(),:'\"\n\t\r\\\0-*",
]


def damaged(text, generator):
    tokens = re.findall(r'"[^" ]*"|[\w.]+|.', text, re.DOTALL)
    words = [number for number, token in enumerate(tokens) if len(token) > 1 or token.isalnum()]
    for _ in range(generator.randint(1, 3)):
        place = generator.choice(words) if generator.random() < 0.8 else generator.randrange(len(tokens))
        tokens[place] = (
            generator.choice(PIECES) if generator.random() < 0.6 else tokens[generator.choice(words)]
        )
    return "".join(tokens)


def animations(value):
    if isinstance(value, Tween | Keys | Expr):
        yield value
    elif isinstance(value, tuple) or hasattr(value, "faults"):
        for child in value if isinstance(value, tuple) else vars(value).values():
            yield from animations(child)


def width_of(value):
    if isinstance(value, Expr):
        return len(value.program.outputs)
    rows = [row for _, row in value.keys] if isinstance(value, Keys) else [value.start, value.end]
    return max(np.size(row) for row in rows)


def loads(load, text, name):
    try:
        document = load(text, name=name)
        timeline = Timeline(document.root.duration)
        for value in animations(document.root):
            timeline.bind(value, width_of(value), Copies(np.arange(3), 3))
        assert np.isfinite(timeline.at(0.7)).all()
        timeline.check(document, [0, 0.5])
        document.raise_problems()
    except SceneError as error:
        assert all(str(problem).isprintable() for problem in error.problems)
        return False
    return True


@pytest.mark.parametrize(
    ("name", "text"), [("a.yaml", YAML), ("a.json", json.dumps(yaml.safe_load(YAML)))], ids=["yaml", "json"]
)
def test_damage_gives_a_scene_or_an_error(load, name, text):
    assert loads(load, text, name)
    generator = random.Random(0)
    assert {loads(load, damaged(text, generator), name) for _ in range(400)} == {True, False}
