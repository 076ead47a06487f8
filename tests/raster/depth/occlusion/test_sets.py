"""What one object does must leave the light of the others alone."""

import numpy as np
import pytest

import render3d
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.raster.depth.occlusion import packing
from tests.raster.drawing import FLOOR, Eye

EYE = Eye((0, 1.5, 3), (0, 0.3, 0), focal_length=300, size=(320, 240))
TORUS = {"type": "torus", "position": [0, 0.2, 0], "material": {"color": "white"}}
PLATE = {"type": "box", "size": [6, 0.1, 3], "position": [0, -0.05, 0], "material": {"color": "navy"}}
BOX = {"type": "box", "size": 0.8, "position": [-2, 0.4, 0]}


def between(start, end):
    return {"from": start, "to": end}


def ball(x, y=0.4, **keys):
    return {"type": "sphere", "radius": 0.4, "position": [x, y, 0], **keys}


def on_ground(*objects, **keys):
    scene = {"size": list(EYE.size), "camera": EYE.keys, "ground": {"height": 0}, "background": "white"}
    return {**scene, "objects": list(objects), **keys}


def frames_of(*objects):
    source = on_ground(*objects, duration=1, fps=8)
    return np.array(list(render3d.render_frames(source, jobs=1))).astype(int)


def floors_of(*objects, fps=60):
    """The floor's share and the red of its colour, in each frame."""
    source = {"size": [32, 32], "camera": EYE.keys, "duration": 1, "fps": fps, "objects": list(objects)}
    scene = render3d.load_scene(source)
    lists = (build_draw_list(scene.snapshot(frame / fps), Scratch(), True) for frame in range(fps))
    floors = [each.environment.occluders.floor for each in lists]
    return np.array([(each.share, each.albedo[0]) if each else (0, 0) for each in floors]).T


@pytest.mark.parametrize(
    "other",
    [
        ball(between(4, 30)),
        ball(5, visible={"expr": "t > 0.45"}),
        ball(5, scale=between(0, 1)),
        {"type": "group", "count": 12, "children": [ball({"expr": "5 + i + 9 * t"})]},
    ],
)
def test_a_still_shadow_is_as_if_alone_whatever_happens_far_away(other):
    frames, alone = frames_of(TORUS, other), render3d.render_frame(on_ground(TORUS))
    assert np.abs(frames - frames[0]).max() <= 2 and np.abs(frames - alone).max() <= 8


def test_an_object_that_has_come_to_rest_keeps_its_shadow_as_others_leave():
    dropped = TORUS | {"position": [0, {"keys": [[0, 1], [0.1, 0.2]]}, 0]}
    frames = frames_of(dropped, ball(between(4, 30)), ball(between(-4, -30)))[1:]
    assert np.abs(frames - frames[0]).max() <= 2


@pytest.mark.parametrize("places", [[40], [40, -40], [12, 60]])
def test_things_far_out_of_the_frame_cost_a_still_no_contact_shadow(places):
    near = TORUS, BOX | {"position": [1.2, 0.4, 0]}
    alone, with_them = (render3d.render_frame(on_ground(*near, *map(ball, xs))) for xs in ([], places))
    difference = np.abs(with_them.astype(int) - alone)
    assert difference.max() <= 20 and difference.mean() < 0.25


def test_only_what_moves_is_built_again(monkeypatch):
    calls, build = [], packing.build_height_maps
    monkeypatch.setattr(packing, "build_height_maps", lambda *given: calls.append(1) or build(*given))
    assert len(frames_of(ball(0), ball(between(1, 2)))) + 1 == len(calls)


@pytest.mark.parametrize(
    "others",
    [
        [BOX, {"type": "box", "size": [0.8, between(0.1, 5), 0.8], "position": [2, 1, 0]}],
        [BOX, *({"type": "box", "position": [x, between(-0.6, 0.5), 0]} for x in range(3))],
        [BOX, {"type": "box", "size": [4, 1, 0.2], "position": [0, 2, 0], "visible": {"expr": "t > 0.5"}}],
        [BOX, ball(4, between(0.4, -20), radius=0.2)],
        [ball(0, between(0.15, -0.15))],
    ],
)
def test_a_floor_stays_whole_while_things_grow_rise_appear_and_fall(others):
    assert (floors_of(PLATE, *others, fps=20)[0] == 1).all()


@pytest.mark.parametrize(
    "others",
    [
        [ball(0, radius=between(0.4, 1))],
        [ball(0, between(0, -0.6))],
        [ball(0, 1, radius=1), ball(2, radius=between(0.001, 0.4))],
        [BOX, ball(2, between(0, -4), radius=1.3)],
        [BOX, ball(0, 9, radius=between(2, 6))],
    ],
)
def test_a_floor_comes_and_goes_gradually(others):
    shares = floors_of(PLATE, *others)[0]
    assert np.ptp(shares) == 1 and np.abs(np.diff(shares)).max() <= 0.2


def test_a_floor_that_outgrows_another_takes_over_gradually():
    def plane(size, height, color):
        return {"type": "plane", "size": size, "rotation": FLOOR, "position": [0, height, 0]} | {
            "material": {"color": color}
        }

    shares, reds = floors_of(plane(10, 0, "blue"), plane(between(6, 16), 0.01, "red"), BOX)
    assert (shares == 1).all() and np.ptp(reds) == 1 and np.abs(np.diff(reds)).max() < 0.1


def test_a_shelf_over_other_things_is_no_floor():
    assert not floors_of(PLATE, ball(0, 0.2, radius=0.2), ball(0, -3, radius=0.8), fps=2)[0].any()
