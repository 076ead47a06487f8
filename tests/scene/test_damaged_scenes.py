"""Whatever is done to a scene's text, loading gives a document or a SceneError."""

import random

import numpy as np
import pytest

from render3d.errors import SceneError
from render3d.scene.animation.timeline import Timeline
from render3d.scene.copies import Copies
from render3d.scene.schema.values import Expr, Keys, Tween
from tools.fuzz import mutate
from tools.fuzz_targets import scene_files


def animations(value):
    if isinstance(value, Tween | Keys | Expr):
        yield value
    elif isinstance(value, tuple) or hasattr(value, "faults"):
        for child in value if isinstance(value, tuple) else vars(value).values():
            yield from animations(child)


def width_of(value):
    if isinstance(value, Expr):
        return len(value.program.outputs)
    if isinstance(value, Tween | Keys):
        return max(map(width_of, value.values))
    return len(value) if isinstance(value, tuple) else 1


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


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_damage_gives_a_scene_or_an_error(load, suffix):
    name, generator = f"a.{suffix}", random.Random(0)
    text = scene_files(suffix)[0][name]
    assert loads(load, text, name)
    assert {loads(load, mutate(text, generator), name) for _ in range(300)} == {True, False}
