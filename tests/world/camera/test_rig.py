import numpy as np
import pytest
from pytest import approx

from render3d.world.options import Options
from tests.world.helpers import problems_of, scene_of, snapshot_of

BOX = {"type": "box"}


def camera_of(options=None, **keys):
    return snapshot_of(BOX, camera=keys, size=[200, 100], options=options).camera


def test_the_three_lenses_keep_their_framing_at_another_size():
    for scale in (1, 3):
        options = Options(size=(200 * scale, 100 * scale))
        assert camera_of(options, position=[0, 0, 5]).zoom == approx(50 * scale / np.tan(np.pi / 8))
        assert camera_of(options, fov=90).zoom == approx(50 * scale)
        assert camera_of(options, focal_length=300).zoom == 300 * scale
        assert camera_of(options, ortho=4).zoom == 25 * scale
    assert camera_of(ortho=4).orthographic


@pytest.mark.parametrize(
    ("keys", "axes"),
    [
        ({"position": [0, 0, 5]}, [[1, 0, 0], [0, 1, 0], [0, 0, -1]]),
        ({"position": [0, 0, 0]}, [[1, 0, 0], [0, 1, 0], [0, 0, -1]]),
        ({"position": [1, 1, 1], "look_at": [4, 1, 1]}, [[0, 0, 1], [0, 1, 0], [1, 0, 0]]),
        ({"position": [0, 5, 0], "look_at": [0, 0, 0]}, [[1, 0, 0], [0, 0, -1], [0, -1, 0]]),
        ({"position": [0, 0, 0], "direction": [0, 2, 0]}, [[1, 0, 0], [0, 0, 1], [0, 1, 0]]),
        ({"position": [0, -5, 0], "up": [0, 0, 1]}, [[1, 0, 0], [0, 0, 1], [0, 1, 0]]),
        ({"position": [0, 0, 5], "up": [0, 0, 1]}, [[1, 0, 0], [0, 1, 0], [0, 0, -1]]),
        ({"orbit": {"azimuth": 0, "elevation": 90}}, [[1, 0, 0], [0, 0, -1], [0, -1, 0]]),
    ],
)
def test_axes(keys, axes):
    assert camera_of(**keys).axes == approx(np.array(axes))


def test_an_orbit_goes_round_look_at_or_the_middle_of_the_objects():
    orbit = {"azimuth": 90, "elevation": 30, "distance": 4}
    assert camera_of(orbit=orbit, look_at=[0, 1, 0]).position == approx([12**0.5, 3, 0])
    moved = snapshot_of({**BOX, "position": [0, 0, 9]}, camera={"orbit": orbit})
    assert moved.camera.position == approx([12**0.5, 2, 9])


@pytest.mark.parametrize(
    ("view", "forward"),
    [("front", [0, 0, -1]), ("left", [1, 0, 0]), ("top", [0, -1, 0]), ("iso", [-(3**-0.5)] * 3)],
)
def test_a_named_view_replaces_the_place_and_only_iso_keeps_the_lens(view, forward):
    camera = camera_of(Options(view=view), position=[1, 2, 3], look_at=[0, 2, 0], focal_length=80)
    assert camera.axes[2] == approx(forward)
    assert camera.zoom == 80 if view == "iso" else camera.orthographic


def test_a_turntable_takes_a_placed_camera_once_round():
    camera = {"position": [1, 2, 5], "look_at": [1, 0, 0]}
    scene = scene_of(BOX, camera=camera, fps=2, options=Options(turntable=2))
    positions = [scene.snapshot(scene.time_of(frame)).camera.position for frame in range(scene.frame_count)]
    assert np.array(positions) == approx(np.array([[1, 2, 5], [-4, 2, 0], [1, 2, -5], [6, 2, 0]]))
    assert scene.snapshot(scene.time_of(1)).camera.axes[2] == approx(np.array([5, -2, 0]) / 29**0.5)


def test_a_turntable_refuses_a_walk_unless_a_view_replaces_it():
    maze, camera = {"type": "maze", "name": "m"}, {"walk": "m"}
    (problem,) = problems_of(maze, camera=camera, options=Options(turntable=1))
    assert "through walls" in problem
    assert scene_of(maze, camera=camera, options=Options(turntable=1, view="iso")).frame_count == 30


def test_a_view_drops_the_depth_range_of_the_camera_that_it_replaces():
    camera = {"position": [0, 0, 1], "far": 1}
    assert snapshot_of({**BOX, "size": 50}, camera=camera, options=Options(view="top")).camera.far is None


def test_passing_through_look_at_is_an_error_that_names_the_frame():
    camera = {"position": {"from": [0, 0, 1], "to": [0, 0, -2]}, "look_at": [0, 0, 0]}
    (problem,) = problems_of(BOX, camera=camera, duration=3)
    assert problem.startswith("camera.look_at: the camera looks at its own position at frame 30 (t = 1)")


def test_a_camera_that_nothing_carries_is_an_error():
    assert problems_of(BOX, camera={"walk": "lab"}) == ['camera.walk: no maze is named "lab"']


def quarter_turned(**keys):
    far_box = BOX | {"position": [3, 0, 0]}
    return snapshot_of(BOX, far_box, camera=keys, fps=4, options=Options(turntable=1), frame=1).camera


def test_a_turntable_circles_the_point_that_the_camera_looks_at():
    assert quarter_turned(position=[0, 2, 6]).position == approx([-6, 2, 0])


def test_turntables_and_orbits_circle_the_axis_nearest_to_up():
    assert quarter_turned(position=[0, -6, 2], up=[0, 0, 1]).position == approx([-6, 0, 2])
    assert quarter_turned(position=[0, 2, 6], up=[0.3, 1, 0]).position == approx([-6, 2, 0])
    orbit = {"azimuth": 90, "elevation": 30, "distance": 2}
    assert camera_of(orbit=orbit, up=[0, 0, 1]).position == approx([3**0.5, 0, 1])
    for up in (*np.eye(3), *-np.eye(3)):
        assert camera_of(orbit=orbit, up=up.tolist()).position @ up == approx(1)


def test_a_fitted_orthographic_eye_stands_close_so_that_fog_and_headlights_reach():
    assert 0.5 < camera_of(ortho=4, orbit={"azimuth": 0, "elevation": 0}).position[2] < 0.7


def test_azimuth_turns_the_view_from_above_whatever_is_up():
    orbit = {"azimuth": 90, "elevation": 90}
    assert camera_of(orbit=orbit, up=[0, 1, 0]).axes == approx(camera_of(orbit=orbit).axes)
    assert camera_of(orbit=orbit, up=[0, 0, 1]).axes == approx(np.array([[0, 1, 0], [-1, 0, 0], [0, 0, -1]]))
