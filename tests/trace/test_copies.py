"""Many copies are rasterized a window at a time."""

import logging

import numpy as np
import pytest

import render3d
from render3d.pipeline import windows
from render3d.render import photo

BALLS = {
    "type": "group",
    "count": 64,
    "position": {"expr": "[i % 8 - 3.5, 0.3, floor(i / 8) - 3.5]"},
    "children": [
        {
            "type": "sphere",
            "radius": 0.3,
            "segments": 12,
            "material": {"emissive": "#422", "emissive_strength": 30},
        }
    ],
}
FLOOR = {"type": "plane", "size": 40, "rotation": [-90, 0, 0]}
LINE = {"type": "lines", "points": [[-4, 1, 0], [4, 1, 1]], "width": 3}


@pytest.mark.parametrize("lens", [{"fov": 60}, {"ortho": 7}], ids=["perspective", "orthographic"])
def test_windows_hold_few_copies_and_give_the_whole_picture(monkeypatch, lens):
    camera = {"position": [0.3, 4, 3], "look_at": [0, 0, 0], "aperture": 0.2, **lens}
    scene = {"size": [170, 130], "quality": "photo", "paths": 2, "bloom": 0.3, "camera": camera}
    scene["objects"] = [BALLS, FLOOR, LINE]
    whole = render3d.render_frame(scene)

    copies, build = [], photo.build_draw_list

    def counting(snapshot, *others):
        copies.append(max(len(batch.order) for batch in snapshot.primitives))
        return build(snapshot, *others)

    monkeypatch.setattr(photo, "build_draw_list", counting)
    monkeypatch.setattr(windows, "MOST_TRIANGLES", 1000)
    assert np.abs(render3d.render_frame(scene).astype(int) - whole).max() <= 1
    assert len(copies) > 4
    assert max(copies) < 32


@pytest.mark.parametrize(("position", "warns"), [([0, 0, 1], True), ([0, 0, 9], False)])
def test_a_closed_room_says_why_it_is_black(caplog, position, warns):
    scene = {"size": [16, 16], "quality": "photo", "camera": {"position": position, "look_at": [0, 0, 0]}}
    with caplog.at_level(logging.WARNING):
        render3d.render_frame(
            scene | {"objects": [{"type": "box", "size": 4, "material": {"double_sided": True}}]}
        )
    assert ("closed room" in caplog.text) == warns


def test_copies_that_crowd_into_a_few_pixels_are_split_too(monkeypatch):
    """They lie about 4 pixels apart, all within one tile."""
    camera = {"position": [0, 9, 0], "direction": [0, -1, 0], "up": [0, 0, -1], "ortho": 8}
    snapshot = render3d.load_scene({"size": [32, 32], "camera": camera, "objects": [BALLS]}).snapshot(0)
    (balls,) = snapshot.primitives
    monkeypatch.setattr(windows, "MOST_TRIANGLES", 3 * len(balls.meshes.faces))
    parts = windows.windows([balls], snapshot.camera, snapshot.size)
    assert [len(part.shown[0]) for part in parts] == [4] * 16
