"""No ray slips between faces or hits its own, in a world of any size."""

import numpy as np
import pytest

from tests.trace.photos import FLOOR, MIRROR, SUN, draw, from_above, from_front, linear, scene, unlit

WHITE = {"color": "white"}
ROOMS = {
    "box": {"type": "box", "size": 4},
    "turned box": {"type": "box", "scale": [3, 5, 7], "rotation": [20, 30, 40]},
    "ball": {"type": "sphere", "radius": 3, "segments": 200},
    "coarse ball": {"type": "sphere", "radius": 3, "segments": 8},
    "cylinder": {"type": "cylinder", "radius": 2, "height": 3},
}


@pytest.mark.parametrize("name", ROOMS)
def test_a_closed_room_lets_no_light_in(name):
    outside = [SUN | {"direction": [1, -2, 1], "size": 5}, {"type": "point", "position": [9, 1, 0]}]
    camera = {"position": [0.3, 0.2, 0.5], "look_at": [2, -2, 2], "fov": 120}
    room = ROOMS[name] | {"material": WHITE}
    source = scene(room, camera=camera, environment="overcast", lights=outside, exposure=8)
    assert draw(source)[..., :3].max() == 0


def test_rays_through_edges_and_corners_hit():
    """Without antialiasing, each sun ray from a pixel's centre aims at a corner or an edge of the roof."""
    roof = {
        "type": "surface",
        "point": "[2 * u - 1, 1, 2 * v - 1]",
        "segments": 64,
        "material": unlit("black"),
    }
    for width in (1, 0.5):
        source = scene(FLOOR, roof, camera=from_above(width), lights=[SUN], samples=1, exposure=6)
        assert draw(source)[..., :3].max() == 0


@pytest.mark.parametrize(("scale", "away"), [(1e-20, 0), (1e-4, 0), (1e6, 0), (1e20, 0), (1, 1e6)])
def test_a_world_looks_the_same_at_any_size_and_place(scale, away):
    def world(scale, away):
        ball = {"type": "sphere", "position": [0, 0.5, 0], "material": MIRROR | {"roughness": 0.3}}
        lamp = {"type": "box", "position": [-1, 0.5, 0], "material": {"emissive": "orange"}}
        group = {"type": "group", "scale": scale, "position": [away] * 3, "children": [FLOOR, ball, lamp]}
        camera = {"position": [away + scale * each for each in (1, 2, 3)], "look_at": [away] * 3}
        return linear(draw(scene(group, camera=camera, lights=[SUN | {"intensity": 0.5}], paths=32)))

    assert np.abs(world(scale, away) - world(1, 0)).mean() < 0.006


@pytest.mark.parametrize("side", [10, 1e4, 1e6])
@pytest.mark.parametrize("tilt", [0, 37])
def test_a_huge_floor_casts_no_shadow_on_itself(side, tilt):
    floor = FLOOR | {"size": side, "rotation": [tilt - 90, 0, 0]}
    light = linear(draw(scene(floor, camera={"position": [0.3, 2, 0.5]}, lights=[SUN])))
    np.testing.assert_allclose(light, np.cos(np.radians(tilt)), atol=0.015)


@pytest.mark.parametrize("scale", [[1, 0, 1], [-1, 0, 1], [1, 1e-9, 1]])
def test_a_flattened_box_is_lit_and_casts_a_shadow(scale):
    box = {"type": "box", "scale": scale, "position": [0, 1, 0], "material": WHITE}
    small = FLOOR | {"size": 0.1}
    assert draw(scene(box, small, camera=from_above(0.05), lights=[SUN]))[..., :3].max() == 0
    assert draw(scene(box, camera=from_above(0.5, 2), lights=[SUN]))[..., :3].min() >= 254


@pytest.mark.parametrize(
    "nothing",
    [
        {"type": "box", "scale": 0},
        {"type": "box", "scale": [0, 0, 1]},
        {"type": "box", "visible": False},
        {"type": "box", "material": {"opacity": 0}},
        {"type": "mesh", "vertices": [[0, 0, 0]] * 3, "faces": [[0, 1, 2]]},
        {"type": "text", "text": " ", "depth": 0.2},
        {"type": "group", "children": []},
    ],
    ids=str,
)
def test_a_scene_with_nothing_to_trace_shows_its_background(nothing):
    assert (draw(scene(nothing, camera=from_front(2), background="#123456")) == [0x12, 0x34, 0x56, 255]).all()


@pytest.mark.parametrize(
    ("size", "paths"),
    [((1, 1), 1), ((1, 1), 16384), ((3, 5), 1), ((33, 31), 3), ((2, 70), 7), ((131, 1), 100)],
)
def test_any_frame_size_and_effort_lights_every_pixel(size, paths):
    source = scene(
        FLOOR, size=list(size), paths=paths, camera=from_above(0.1), lights=[SUN | {"intensity": 0.5}]
    )
    np.testing.assert_allclose(linear(draw(source)), 0.5, atol=0.01)


def test_the_near_plane_cuts_the_view_but_not_the_shadow():
    roof = {
        "type": "plane",
        "size": 4,
        "position": [-2, 4, 0],
        "rotation": [-90, 0, 0],
        "material": unlit("black"),
    }
    light = linear(draw(scene(FLOOR, roof, camera=from_above(1, 5) | {"near": 2}, lights=[SUN])))
    assert light[:, :14].max() < 0.01
    assert light[:, 18:].min() > 0.98
