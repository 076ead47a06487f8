"""--view, --views, and what `info` says of a scene's bounds and camera."""

import json

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from render3d import load_scene, render_frame
from tests.running import save

BRICK = {"type": "box", "scale": [4, 1, 2], "position": [5, 0, 0], "material": {"color": "red"}}
SCENE = {"size": [200, 100], "samples": 1, "background": "black", "objects": [BRICK]}


def silhouette(pixels):
    rows, columns = np.nonzero(pixels[..., 0])
    return np.ptp(columns) + 1, np.ptp(rows) + 1


@pytest.mark.parametrize(
    ("view", "sides"),
    [
        ("front", (4, 1)),
        ("back", (4, 1)),
        ("left", (2, 1)),
        ("right", (2, 1)),
        ("top", (4, 2)),
        ("bottom", (4, 2)),
    ],
)
def test_the_six_sides_share_a_scale(view, sides):
    assert silhouette(render_frame(load_scene(SCENE, view=view))) == approx(np.array(sides) * 45, abs=1)
    chosen = load_scene(SCENE | {"camera": {"ortho": 10}}, view=view)
    assert silhouette(render_frame(chosen)) == approx(np.array(sides) * 10, abs=1)


def test_a_lens_that_is_given_later_replaces_a_sides():
    scene = load_scene(SCENE, view="front")
    camera = scene.snapshot(rig=scene.camera_rig({"fov": 90})).camera
    assert not camera.orthographic and camera.zoom == approx(50)


@pytest.mark.parametrize("lens", ["camera.fov=90", "camera={fov: 90}", "camera.focal_length=50"])
def test_a_lens_that_is_set_beside_the_view_replaces_a_sides(lens):
    camera = load_scene(SCENE, view="front", overrides=[lens]).snapshot().camera
    assert not camera.orthographic and camera.zoom == approx(50)


def test_a_side_replaces_the_scenes_own_lens():
    scene = load_scene(SCENE | {"camera": {"fov": 90}}, view="front", overrides=["camera.near=0.1"])
    assert scene.snapshot().camera.orthographic


def test_a_sheet_says_once_what_pillow_leaves_out(run):
    save("a.json", SCENE | {"raster": "pillow", "objects": [BRICK | {"material": {"metallic": 1}}]})
    assert run("render", "a.json", "-o", "a.png", "--views", "front,top")[2].count("leaves out") == 1


def test_a_side_holds_a_whole_turn():
    assert load_scene(SCENE, view="top", turntable=1).snapshot().camera.zoom == approx(90 / 20**0.5)


@pytest.mark.parametrize("command", ["render a.json -o out/a.png", "batch a.json --out-dir out --format png"])
@pytest.mark.parametrize("shots", [{}, {"shots": [{"duration": 0.1}]}])
def test_each_cell_of_a_sheet_is_its_view_above_a_label(run, command, shots):
    save("a.json", SCENE | shots)
    assert run(*command.split(), "--views", "Front, top,iso,left")[0] == 0
    sheet = np.asarray(Image.open("out/a.png").convert("RGBA"))
    for index, view in enumerate(["front", "top", "iso", "left"]):
        cell = sheet[8 + index // 2 * 128 :, 8 + index % 2 * 208 :][:128, :200]
        assert (cell[:100] == render_frame(load_scene("a.json", view=view))).all()
        assert cell[100:, :, :3].max() > 150


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--views front,side", "'side' is not a view"),
        ("--views top --view top", "either"),
        ("--views top -o a.npz", "give --view"),
    ],
)
def test_views_that_cannot_be_drawn(run, words, message):
    save("a.json", SCENE)
    status, text, errors = run("render", "a.json", *words.split())
    assert status == 2 and message in text + errors


@pytest.mark.parametrize(
    "camera",
    [{}, {"ortho": 5, "orbit": {"elevation": 90}}, {"intrinsics": {"fx": 90, "fy": 80, "cx": 90, "cy": 40}}],
)
def test_info_gives_the_bounds_and_a_camera_that_draws_the_same(run, camera):
    save("a.json", SCENE | {"camera": camera})
    facts = json.loads(run("info", "a.json", "--json")[1])
    assert facts["bounds"] == {"min": [3, -0.5, -1], "max": [7, 0.5, 1]}
    fitted, copied = (
        load_scene(SCENE | {"camera": keys}).snapshot().camera for keys in (camera, facts["camera"])
    )
    for name in ("position", "axes", "zoom", "orthographic", "shift", "stretch"):
        assert getattr(copied, name) == approx(getattr(fitted, name))


def test_an_empty_shot_has_no_bounds(run):
    save("a.json", {"shots": [{"duration": 1, "objects": []}, {"duration": 1, "objects": [BRICK]}]})
    empty, full = json.loads(run("info", "a.json", "--json")[1])["shots"]
    assert empty["bounds"] is None and full["bounds"]["min"] == [3, -0.5, -1]
