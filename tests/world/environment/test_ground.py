import numpy as np
import pytest
from pytest import approx

from tests.world.helpers import scene_of, snapshot_of, vertices_of

BOX = {"type": "box", "position": [-2, 0.5, 0]}
TITLE = {"type": "box", "position": [0, 3, 0]}
PLACED = {"position": [0, 2.5, 6], "look_at": [0, 0.5, 0], "fov": 35}


def ball(y, **keys):
    """Its bottom is half a unit below `y`."""
    return {"type": "sphere", "position": [0, y, 0], **keys}


def keyed(*pairs):
    return {"keys": [list(pair) for pair in pairs]}


@pytest.mark.parametrize("camera", [None, PLACED])
@pytest.mark.parametrize(
    "objects",
    [
        pytest.param([BOX, ball({"from": -4, "to": 0.5, "over": 1, "ease": "out"})], id="rises"),
        pytest.param([ball({"from": -1, "to": 0.5, "over": 1})], id="rises alone"),
        pytest.param([BOX, ball(keyed((0.5, -1), (1, 0.5)))], id="waits, then rises"),
        pytest.param([ball(keyed((1, 0.5), (2, -3)))], id="rests, then falls through"),
        pytest.param([BOX, ball({"from": 4, "to": -4})], id="flies by"),
        pytest.param([ball(keyed((0, -2), (0.5, 0.5), (1.5, 0.5), (2, -2)))], id="comes and goes"),
        pytest.param([TITLE, ball(keyed((0.5, 2), (1, 0.5)))], id="lands"),
        pytest.param([TITLE, ball({"expr": "0.5 + 2 * abs(sin(4 * t))"})], id="bounces"),
        pytest.param([TITLE, ball(keyed((0, 0.5), (1, 2), (2, 0.5)))], id="jumps once"),
        pytest.param([ball(keyed((1, 0.5), (2, 9)))], id="takes off"),
        pytest.param([ball({"from": 0.5, "to": 3})], id="takes off at once"),
        pytest.param([TITLE, ball({"from": 0.5, "to": 0.9})], id="drifts"),
        pytest.param([BOX, ball(-9, visible=False)], id="hidden"),
        pytest.param([BOX, {"type": "confetti", "direction": [1, 0, 0], "spread": 40}], id="confetti"),
    ],
)
def test_the_ground_lies_where_objects_rest(objects, camera):
    snapshot = snapshot_of(*objects, ground=True, duration=2, camera=camera)
    assert snapshot.ground.height == approx(0, abs=1e-6)
    assert vertices_of(snapshot.primitives[0], 0)[:, 1] == approx([0] * 4, abs=0.01)


def test_what_comes_to_rest_out_of_view_has_fallen_through():
    assert (
        snapshot_of(ball(keyed((0.5, 0.5), (1, -9))), ground=True, duration=2, camera=PLACED).ground.height
        == 0
    )


@pytest.mark.parametrize("up", [*np.eye(3).tolist(), *(-np.eye(3)).tolist()])
def test_it_is_square_to_the_cameras_up(up):
    snapshot = snapshot_of({"type": "box", "size": [2, 4, 6]}, ground=True, camera={"up": up})
    height = -np.abs(up) @ [1, 2, 3]
    assert (snapshot.ground.up, snapshot.ground.height) == (approx(up), approx(height))
    a, b, c = vertices_of(snapshot.primitives[0], 0)[snapshot.primitives[0].meshes.faces[0]]
    assert np.array([a, b, c]) @ up == approx([height] * 3, abs=1e-3)
    assert np.cross(b - a, c - a) @ up > 0


def test_its_keys_are_animated():
    ramp = {"from": 0, "to": 1}
    ground = {"height": {"from": -4, "to": 0}, "reflection": ramp, "opacity": ramp}
    snapshot = scene_of(BOX, ground=ground, duration=1).snapshot(0.25)
    assert (snapshot.ground.height, snapshot.ground.reflection) == (-3, 0.25)
    assert snapshot.primitives[0].color[0, 3] == 0.25
