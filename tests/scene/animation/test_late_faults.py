"""Expressions that are too costly to check in every frame while loading."""

import pytest

from render3d import Renderer, SceneError, load_scene, render_frame
from tests.running import save

CAMERA = "size: [16, 16]\nfps: 10\ncamera: {position: [0, 0, 5], look_at: [0, 0, 0]}\n"
COPIES = """\
  - type: group
    count: 2000
    children: [{type: plane, visible: {expr: "1 / (abs(t - 0.1) + abs(i - 7))"}}]
"""
SURFACE = """\
  - type: surface
    segments: 128
    point: {expr: "[u, v, 1 / (abs(t - 0.1) + abs(u - 0.5) + v)]"}
"""


@pytest.mark.parametrize(
    ("objects", "where"), [(COPIES, "visible.expr.* t = 0.1, i = 7;"), (SURFACE, "u = 0.5, v = 0, t = 0.1;")]
)
def test_a_frame_that_loading_skipped_is_a_located_error_and_spoils_no_other(tmp_path, objects, where):
    save(tmp_path / "a.yaml", f"{CAMERA}duration: 1000\nobjects:\n{objects}")
    scene = load_scene(tmp_path / "a.yaml")
    for _ in range(2):
        with pytest.raises(SceneError, match=f"a.yaml:8:.*{where}") as caught:
            render_frame(scene, 1)
        assert len(caught.value.problems) == 1
        render_frame(scene, 2)


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "box", "position": [{"expr": "sqrt(t)"}, 0, 0]},
        {"type": "surface", "point": {"expr": "[u, v, sqrt(t + u)]"}},
    ],
)
def test_a_shutter_may_open_before_an_expression_has_a_value(shape):
    scene = {"size": [16, 16], "duration": 1, "loop": True, "motion_blur": 1, "objects": [shape]}
    Renderer(scene).render(0)
