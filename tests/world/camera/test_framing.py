from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from render3d.world.options import Options
from tests.world.helpers import on_screen, scene_of, snapshot_of

BOX = {"type": "box"}
BODIES = {
    "box": [BOX],
    "tall": [{"type": "cone", "height": 9}],
    "road": [{**BOX, "size": [1, 0.1, 1000]}],
    "scattered": [{"type": "sphere", "position": [4, 0, -3]}, {"type": "torus", "rotation": [50, 0, 20]}],
    "tiny": [{"type": "sphere", "radius": 1e-9}],
    "far off": [{"type": "cylinder", "position": [1e9, -3e8, 5e7]}],
    "moving": [
        BOX,
        {"type": "sphere", "position": {"keys": [[0, [0, 0, 0]], [0.5, [3, 5, 1]], [1, [-4, 0, 0]]]}},
    ],
}


def span(scene, frames=None):
    points = np.concatenate(
        [on_screen(scene.snapshot(scene.time_of(n))) for n in frames or range(scene.frame_count)]
    )
    return points.min(axis=0), points.max(axis=0)


@pytest.mark.parametrize("size", [(320, 180), (100, 300)])
@pytest.mark.parametrize("turntable", [None, 1])
@pytest.mark.parametrize("name", BODIES)
def test_the_fit_is_tight_and_centred(name, turntable, size):
    options = Options(size=size, turntable=turntable)
    low, high = span(scene_of(*BODIES[name], duration=1, fps=12, options=options))
    assert max(*high, *-low) == approx(0.9, abs=0.005)
    assert low + high == approx([0, 0], abs=0.05)


def test_an_animated_orbit_keeps_one_distance_and_its_target_in_the_middle():
    camera = {"orbit": {"azimuth": {"from": 0, "to": 360}, "elevation": 10}, "look_at": [1, 0, 0]}
    scene = scene_of({**BOX, "size": [4, 1, 1]}, camera=camera, duration=1)
    cameras = [scene.snapshot(scene.time_of(frame)).camera for frame in range(30)]
    distance = np.linalg.norm(cameras[0].position - [1, 0, 0])
    assert all(each.position + distance * each.axes[2] == approx([1, 0, 0]) for each in cameras)
    assert np.abs(span(scene)).max() == approx(0.9)


def test_a_long_animation_keeps_a_single_keyed_frame_in_view():
    jump = {"keys": [[0, 0], [77.7, 50], [77.72, 0]], "ease": "step"}
    scene = scene_of({**BOX, "position": [jump, 0, 0]}, duration=500)
    assert np.abs(span(scene, [0, 2331])).max() == approx(0.9)


def test_hidden_objects_are_left_out():
    alone = snapshot_of(BOX).camera.position
    crowded = snapshot_of(BOX, {**BOX, "size": 50, "visible": False}).camera.position
    assert crowded == approx(alone)


@pytest.mark.parametrize("keys", [{}, {"turntable": 1}, {"view": "front"}])
@pytest.mark.parametrize(("ground", "fill"), [(True, 0.9 * 0.88), ({"reflection": 0.3}, 0.9 * 0.72)])
def test_over_a_ground_the_subject_stays_in_the_middle_with_room_around_it(keys, ground, fill):
    post = {**BOX, "size": [1, 3, 1], "position": [5, 7, -2]}
    scene = scene_of(post, ground=ground, options=Options(**keys))
    snapshots = map(scene.snapshot, np.arange(scene.frame_count) / 30)
    seen = np.concatenate([on_screen(replace(each, primitives=each.primitives[1:])) for each in snapshots])
    assert seen.min(axis=0) == approx(-seen.max(axis=0), abs=0.01)
    assert seen.max() == approx(fill, abs=0.005)


@pytest.mark.parametrize("rotation", [[0, 0, 0], [-90, 0, 0], [0, 90, 0], [0, -58, 0], [70, 32, 0]])
def test_a_flat_body_is_never_edge_on(rotation):
    snapshot = snapshot_of({"type": "plane", "rotation": rotation})
    assert abs(snapshot.primitives[0].matrix[0][:, 2] @ snapshot.camera.axes[2]) > 0.4


def test_an_orthographic_view_is_centred():
    low, high = span(scene_of(*BODIES["scattered"], camera={"ortho": 10}))
    assert low + high == approx([0, 0], abs=1e-9)


def test_an_empty_scene_has_a_camera():
    assert np.isfinite(snapshot_of().camera.position).all()


BRIEF_TRIPS = {
    "pulse": {"expr": "40 * max(0, 1 - 20 * abs(t - 333))"},
    "overshoot": {"keys": [[0, 0], [333, 0], [333.1, 4]], "ease": [0.3, 9, 0.6, 9]},
    "baked": {"keys": [[n / 10, 40 * (n == 3331)] for n in range(9000)]},
}


@pytest.mark.parametrize("name", BRIEF_TRIPS)
def test_a_long_animation_keeps_a_brief_trip_in_view(name):
    scene = scene_of({**BOX, "position": [0, BRIEF_TRIPS[name], 0]}, duration=900, fps=30)
    assert np.abs(span(scene, [0, *range(9985, 9999)])).max() == approx(0.9)


def test_a_bending_mesh_fits_a_moving_camera_in_every_frame():
    vertices = [[x, {"expr": f"{x} * sin(200 * t + {40 * z})"}, z] for x in range(3) for z in range(2)]
    mesh = {"type": "mesh", "vertices": vertices, "faces": [[0, 1, 3, 2], [2, 3, 5, 4]]}
    lines = {"type": "lines", "points": [[-2, 0, 0], [0, 1, 3]]}
    for keys in ({}, {"up": [0.3, 1, 0]}):
        camera = {"orbit": {"azimuth": {"from": 0, "to": 200}}, **keys}
        assert np.abs(span(scene_of(mesh, lines, camera=camera, duration=3))).max() == approx(0.9)


@pytest.mark.parametrize("keyword", "pl")
def test_the_points_and_lines_of_a_model_fit_as_a_face_on_them_does(tmp_path, keyword):
    def camera(keyword):
        (tmp_path / "a.obj").write_text(f"v 0 0 0\nv 2 1 0\nv 0 3 1\nv 90 90 90\n{keyword} 1 2 3")
        model = {"type": "model", "file": str(tmp_path / "a.obj"), "rotation": [0, {"from": 0, "to": 90}, 0]}
        return scene_of(model, duration=1).snapshot().camera

    assert camera(keyword).position == approx(camera("f").position)
