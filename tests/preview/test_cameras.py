"""A resting picture has the pixels of `render`, and so has a scene with the camera that was copied."""

import shlex

import numpy as np
import pytest
import yaml

from render3d import load_scene, render_frame
from tests.preview.tabs import pixels_of, previewing
from tests.running import posix_only, save

pytestmark = pytest.mark.usefixtures("run")

THINGS = {
    "size": [96, 64],
    "fps": 10,
    "duration": 1,
    "objects": [
        {"type": "box", "name": "crate", "rotation": [0, {"from": 10, "to": 80}, 0]},
        {"type": "sphere", "radius": 0.3, "position": [1, 0.4, 0.6], "material": {"color": "tomato"}},
    ],
}
FALLING = {"type": "box", "position": {"keys": [[0, [2, 6, 0]], [0.4, [2, 0, 0]]]}}
POSE = [[1, 0, 0, 0.2], [0, 0, 1, -5], [0, -1, 0, 0.3], [0, 0, 0, 1]]  # along +Y, with Z up
ROUNDED_POSE = [
    [0.7071, 0.4082, -0.5774, 3],
    [0.0001, -0.8165, -0.5774, 3],
    [-0.7071, 0.4082, -0.5774, 3],
    [0, 0, 0, 1],
]
MAZE = {"type": "maze", "name": "maze", "map": "maze.txt"}
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

SCENES = {
    "automatic": {},
    "placed": {"camera": {"position": [2, 2, 5], "look_at": [0.5, 0, 0], "fov": 30}},
    "animated": {"camera": {"orbit": {"azimuth": {"from": 0, "to": 90}}, "fov": {"from": 20, "to": 50}}},
    "direction": {
        "camera": {"position": [0, 0, 5], "direction": [0, 0, -1], "focal_length": 90, "near": 4.6}
    },
    "orthographic": {"camera": {"ortho": 3}, "ground": True},
    "z up": {"camera": {"up": [0, 0, 1]}, "ground": True},
    "upside down": {"camera": {"position": [1, 2, 5], "up": [0, -1, 0]}},
    "leaning": {"camera": {"position": [1, 2, 5], "up": [1, 2, 0]}},
    "rolling": {"camera": {"position": [0, 0, 5], "up": {"from": [0, 1, 0], "to": [4, 1, 0]}}},
    "from above": {"camera": {"orbit": {"azimuth": 30, "elevation": 90}}, "ground": True},
    "calibrated": {"camera": {"pose": POSE, "intrinsics": {"fx": 120, "fy": 100, "cx": 40, "cy": 36}}},
    "rounded matrix": {"camera": {"pose": ROUNDED_POSE}},
    "focus by name": {"camera": {"position": [2, 2, 5], "aperture": 0.4, "focus": "crate"}},
    "focus on the middle": {"camera": {"aperture": 0.4}},
    "ground under what falls": {"ground": True, "objects": [*THINGS["objects"], FALLING]},
    "transparent": {"background": "transparent", "raster": "pillow", "trails": 0.1},
}


def steered(picture):
    """Its own view, moved to one side, back and up."""
    view = {name: np.array(value) for name, value in picture["ownView"].items()}
    away = view["position"] - view["look_at"]
    position = (
        view["position"] + 0.2 * away + np.linalg.norm(away) * (0.31 * view["right"] + 0.13 * view["up"])
    )
    right = np.cross(view["look_at"] - position, view["up"])
    moved = {"position": position.tolist(), "right": (right / np.linalg.norm(right)).tolist()}
    return {str(picture["shot"]): picture["ownView"] | moved}


def copied(picture):
    return yaml.safe_load(picture["cameraYaml"])


@pytest.mark.parametrize("keys", SCENES.values(), ids=SCENES)
@pytest.mark.parametrize("size", [None, (60, 64)])
def test_the_copied_camera_gives_the_same_pixels(keys, size):
    save("scene.json", scene := THINGS | keys)

    def rendered(camera):
        return render_frame(load_scene(scene | camera, size=size), 5)

    with previewing("scene.json", size=size) as page:
        own = page.draw(time=0.5)
        moved = page.draw(time=0.5, views=steered(own))
        held = page.draw(time=0.5, views={"0": own["ownView"]})
    assert (own["pixels"] == rendered({})).all()
    assert (own["pixels"] == rendered(copied(own))).all()
    assert (moved["pixels"] == rendered(copied(moved))).all()
    assert (moved["pixels"] != own["pixels"]).any()
    if "pose" not in copied(own)["camera"]:  # or else the studio turns to stand on another axis
        assert np.abs(held["pixels"].astype(int) - own["pixels"]).mean() < 0.5


def test_a_written_camera_is_copied_as_it_was_written():
    save("scene.json", THINGS | SCENES["placed"])
    with previewing("scene.json") as page:
        assert page.draw()["cameraYaml"] == "camera: {position: [2, 2, 5], look_at: [0.5, 0, 0], fov: 30}"


@pytest.mark.parametrize(
    ("name", "up"), [("z up", [0, 0, 1]), ("calibrated", [0, 0, 1]), ("rounded matrix", [0, 1, 0])]
)
def test_a_view_orbits_the_axis_that_is_up_in_the_picture(name, up):
    save("scene.json", THINGS | SCENES[name])
    with previewing("scene.json") as page:
        assert page.draw()["ownView"]["up"] == up


@pytest.mark.parametrize("more", [{}, {"background": "red"}, {"camera": {"walk": "maze"}}, {"ground": True}])
def test_a_steered_maze_keeps_its_headlight_and_so_does_the_copy(more):
    save("maze.txt", "#####\n#S  #\n### #\n#E  #\n#####\n")
    save("scene.json", scene := THINGS | {"objects": [MAZE]} | more)
    with previewing("scene.json") as page:
        own = page.draw()
        moved = page.draw(views={"0": own["ownView"]})
    assert np.abs(moved["pixels"].astype(int) - own["pixels"]).mean() < 1 or "ground" in more
    assert (moved["pixels"] == render_frame(scene | copied(moved))).all()


@posix_only
@pytest.mark.parametrize("options", [{}, {"view": "top"}, {"view": "left"}, {"turntable": 2}])
def test_a_models_camera_is_copied_as_an_option(run, options):
    save("part.obj", TETRAHEDRON)
    with previewing("part.obj", size=(64, 64), ground=True, **options) as page:
        own = page.draw(time=0.5)
        moved = page.draw(time=0.5, views=steered(own))
    for picture in (own, moved):
        arguments = ("--size", "64x64", "--ground", *shlex.split(picture["cameraOption"]))
        assert run("render", "part.obj", "-o", "out.png", *arguments)[0] == 0
        assert (picture["pixels"] == pixels_of("out.png")).all()


@pytest.mark.parametrize(("time", "shot"), [(0.2, 0), (0.7, 0), (0.9, 1), (1.3, 1)])
@pytest.mark.parametrize("more", [{}, SCENES["ground under what falls"]])
def test_a_view_belongs_to_its_shot(time, shot, more):
    shots = [{"background": "navy"}, {"transition": {"type": "fade", "duration": 0.4}}]
    save("scene.json", scene := THINGS | more | {"shots": shots})
    with previewing("scene.json") as page:
        views = steered(page.draw(time=time))
        moved, elsewhere = page.draw(time=time, views=views), page.draw(time=1.5 * (1 - shot), views=views)
    assert moved["shot"] == shot
    assert (elsewhere["pixels"] == render_frame(scene, elsewhere["frame"])).all()
    shots[shot] |= copied(moved)
    assert (moved["pixels"] == render_frame(scene, round(time * 10))).all()
