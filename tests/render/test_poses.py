"""Matrices: an object's, a camera's, and those given with each call."""

import numpy as np
import pytest

import render3d
from render3d import Renderer, render_frame
from tests.render.test_passes import POSE, K, looking

QUARTER = np.array([[0, -2, 0, 0.5], [2, 0, 0, 0], [0, 0, 2, -1], [0, 0, 0, 1.0]])
AS_KEYS = {"position": [0.5, 0, -1], "rotation": [0, 0, 90], "scale": 2}


def robot(arm=(), hand=(), **keys):
    finger = {"type": "box", "size": 0.3, "position": [{"from": 0, "to": 0.5}, 0.2, 0]}
    hand = {"type": "group", "name": "hand", "children": [finger], **dict(hand)}
    arm = {"type": "group", "name": "arm", "children": [{"type": "cone", "radius": 0.2}, hand], **dict(arm)}
    objects = [arm, {"type": "sphere", "radius": 0.2, "position": [-1, 0, 0]}]
    camera = {"position": [1, 2, 5], "fov": 35}
    return {"size": [64, 48], "duration": 1, "fps": 2, "camera": camera, "objects": objects, **keys}


@pytest.mark.parametrize("name", ["arm", "hand"])
def test_a_pose_and_a_matrix_stand_for_position_rotation_and_scale(name):
    other = {"hand" if name == "arm" else "arm": {"position": [0, 0.3, 0]}}
    expected = render_frame(robot(**{name: AS_KEYS}, **other), 1)
    assert (render_frame(robot(**{name: {"matrix": QUARTER}}, **other), 1) == expected).all()
    renderer = Renderer(robot(**{name: {"position": [0, 0, 1]}}, **other))
    before = renderer.render(0.5).color
    assert (renderer.render(0.5, poses={name: QUARTER}).color == expected).all()
    assert (renderer.render(0.5).color == before).all()


def test_a_still_object_is_posed_before_and_after_it_is_drawn_as_written():
    still = {"size": [32, 32], "objects": [{"type": "box", "name": "box"}], "camera": {"position": [0, 0, 9]}}
    renderer, near = Renderer(still), np.eye(4)
    near[2, 3] = 2
    calls = [{"box": near}, None, {"box": near}]
    assert [renderer.render(poses=each, passes="depth").depth[16, 16] for each in calls] == pytest.approx(
        [6.5, 8.5, 6.5]
    )


def test_an_object_posed_far_away_and_half_sunk_keeps_its_shadow_and_its_reflection():
    far = np.eye(4)
    far[:3, 3] = 40, -0.3, 0
    scene = {"size": [64, 48], "background": "white", "ground": {"height": -0.5, "reflection": 0.5}}
    scene["camera"] = {"position": [42, 2, 4], "look_at": [40, 0, 0]}
    posed = Renderer(scene | {"objects": [{"type": "box", "name": "box"}]}).render(poses={"box": far})
    expected = render_frame(scene | {"objects": [{"type": "box", "matrix": far}]})
    assert np.abs(posed.color.astype(int) - expected).mean() < 0.5


def test_entries_of_a_matrix_are_animated():
    matrix = np.eye(4).tolist()
    matrix[0][0], matrix[1][3] = {"from": 1, "to": 3}, {"expr": "t"}
    expected = render_frame(robot({"scale": [matrix[0][0], 1, 1], "position": [0, matrix[1][3], 0]}), 1)
    assert (render_frame(robot({"matrix": matrix}), 1) == expected).all()


def test_a_frames_own_camera_draws_it_again():
    renderer = Renderer(robot())
    frame = renderer.render()
    again = renderer.render(camera={"pose": frame.pose, "intrinsics": frame.intrinsics})
    assert np.abs(again.color.astype(int) - frame.color).max() <= 1


def test_a_calls_camera_keeps_the_keys_that_it_does_not_replace():
    renderer = Renderer(robot())
    own = renderer.render()
    assert (renderer.render(camera={"pose": POSE}).intrinsics == own.intrinsics).all()
    assert (renderer.render(camera={"intrinsics": K}).pose == own.pose).all()


def test_size_scales_a_scenes_intrinsics_but_not_a_calls():
    written = robot(camera={"pose": POSE, "intrinsics": {"fx": 60, "fy": 50, "cx": 20, "cy": 30}})
    renderer = Renderer(render3d.load_scene(written, size=(128, 96)))
    assert np.allclose(renderer.render().intrinsics, [[120, 0, 40.5], [0, 100, 60.5], [0, 0, 1]])
    assert np.allclose(renderer.render(camera={"intrinsics": K}).intrinsics, K)
    tall = Renderer(render3d.load_scene(written, size=(64, 100)))  # 26 more rows above and below
    assert np.allclose(tall.render().intrinsics, [[60, 0, 20], [0, 50, 56], [0, 0, 1]])


def test_a_model_file_is_posed_by_its_own_name(tmp_path):
    (file := tmp_path / "part.obj").write_text("v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n")
    back = np.eye(4)
    back[2, 3] = -2
    renderer = Renderer(render3d.load_scene(file, size=(9, 9)))
    frame = renderer.render(camera={"position": [0, 0, 3]}, poses={"part": back}, passes=["depth", "id"])
    assert (frame.depth[4, 4], frame.names[frame.id[4, 4]]) == (pytest.approx(5), "part")


def stage(size, cx, cy, fx=150, **keys):
    objects = [
        {"type": "sphere", "position": [1.2, 0, 0], "material": {"metallic": 1, "roughness": 0.3}},
        {"type": "box", "rotation": [0, 30, 0], "material": {"shading": "flat"}},
        {"type": "text", "text": "H", "facing": "camera", "position": [1, 0.9, 0]},
        {"type": "plane", "size": 40, "rotation": [-90, 0, 0], "position": [0, -0.5, 0]},
    ]
    intrinsics = {"fx": fx, "fy": 150, "cx": cx, "cy": cy}
    camera = {"pose": looking([0, 2, 4], [-1.2, 1.2, 0]), "intrinsics": intrinsics}
    scene = {"size": size, "camera": camera, "objects": objects[: 3 if "ground" in keys else 4], **keys}
    return render_frame(scene)[..., :3].astype(float)


LOOKS = [
    {"lights": [{"type": "sun", "direction": [-1, -2, 1], "shadows": True}], "fog": {"start": 3, "end": 9}},
    {"ground": {"reflection": 0.8}, "background": "environment"},
    {"raster": "pillow", "lights": [{"type": "point", "position": [2, 3, 2]}]},
]


@pytest.mark.parametrize("keys", LOOKS)
def test_a_principal_point_outside_the_frame_gives_a_crop_of_a_centred_view(keys):
    whole, part = stage([320, 240], 159.5, 119.5, **keys), stage([144, 112], -16.5, -8.5, **keys)
    assert np.abs(part - whole[128:, 176:]).mean() < 0.7
    assert part.std() > 20


@pytest.mark.parametrize("keys", LOOKS)
def test_twice_the_horizontal_focal_length_gives_the_picture_twice_as_wide(keys):
    square, wide = stage([144, 112], -16.5, -8.5, **keys), stage([288, 112], -32.5, -8.5, 300, **keys)
    assert np.abs((wide[:, ::2] + wide[:, 1::2]) / 2 - square).mean() < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"poses": {"hnad": np.eye(4)}}, 'no object is named "hnad".*"hand"'),
        ({"poses": {"hand": np.eye(3)}}, r'poses\["hand"\]: expected a 4x4 matrix'),
        ({"poses": {"hand": QUARTER.T}}, "transpose"),
        ({"poses": {"hand": QUARTER * np.nan}}, "finite"),
        ({"poses": [QUARTER]}, "poses is a dict"),
        ({"camera": {"pose": QUARTER}}, r"camera\.pose.*only turns and moves"),
        ({"camera": {"pose": np.diag([1, -1, 1, 1])}}, "mirrors"),
        ({"camera": {"pose": np.eye(3)}}, "4x4"),
        ({"camera": {"pose": POSE, "position": [0, 0, 1]}}, "cannot be given with"),
        ({"camera": {"intrinsics": K.T}}, r"camera\.intrinsics.*row by row"),
        ({"camera": {"intrinsics": K * [[-1], [1], [1]]}}, "fx must be"),
        ({"camera": {"intrinsics": K, "fov": 40}}, "cannot be given with"),
    ],
)
def test_a_bad_matrix_is_named(arguments, message):
    with pytest.raises(render3d.Render3dError, match=message):
        Renderer(robot()).render(**arguments)


def test_a_matrix_beside_a_position_is_refused():
    with pytest.raises(render3d.SceneError, match=r'objects\[0\]\.position.*"matrix"'):
        render3d.load_scene(robot({"matrix": QUARTER, "position": [1, 0, 0]}))
