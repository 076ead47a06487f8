"""Shots and their transitions."""

import json

import numpy as np
import pytest

import render3d
from render3d import Renderer, SceneError, load_scene, render_frame, render_frames

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]
MOVING = {
    "camera": {"position": [0, 0, 5], "ortho": 2},
    "objects": [
        {
            "type": "plane",
            "size": 0.5,
            "position": {"from": [-1.5, 0, 0], "to": [1.5, 0, 0]},
            "material": {"color": "white", "shading": "unlit"},
        }
    ],
}


def video(*shots, **keys):
    return {"size": [16, 8], "fps": 4, "duration": 1, "shots": list(shots), **keys}


def red_to_blue(transition):
    return video({"background": "red"}, {"background": "blue", "transition": transition}, duration=2)


def write(path, scene):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(scene, indent=1))
    return path


def corners(scene, **options):
    return [frame[0, 0].tolist() for frame in render_frames(load_scene(scene, **options))]


def test_shots_play_in_turn_with_the_top_level_as_defaults():
    assert (
        corners(video({}, {"background": "blue", "duration": 0.5}, background="red"))
        == [RED] * 4 + [BLUE] * 2
    )


def test_many_short_shots_do_not_drift():
    scene = load_scene(video(*[{} for _ in range(10)], duration=0.25, fps=30))
    assert (scene.frame_count, scene.duration) == (75, 2.5)
    assert isinstance(scene, render3d.Scene)


def test_null_clears_a_default():
    plain = corners({"size": [16, 8]})
    assert corners(video({"background": None}, background="red"))[:1] == plain


def test_a_fade_mixes_as_a_browser_does():
    fade = [RED, [191, 0, 64, 255], [128, 0, 128, 255], [64, 0, 191, 255]]
    scene = red_to_blue({"type": "fade", "duration": 1})
    assert corners(scene) == [RED] * 4 + fade + [BLUE] * 4
    assert Renderer(scene).render(time=1.125).color[0, 0].tolist() == [223, 0, 32, 255]


def test_a_clear_shot_adds_no_colour_to_a_fade():
    scene = video({"background": "transparent"}, {"background": "#ff8000", "transition": "fade"})
    assert load_scene(scene).transparent
    assert corners(scene)[2:5] == [[0, 0, 0, 0], [255, 128, 0, 128], [255, 128, 0, 255]]


@pytest.mark.parametrize("kind", ["wipe", "slide"])
@pytest.mark.parametrize(
    ("direction", "new"),
    [("right", np.s_[:, :8]), ("left", np.s_[:, 8:]), ("down", np.s_[:4]), ("up", np.s_[4:])],
)
def test_halfway_each_shot_has_half_the_frame(kind, direction, new):
    expected = np.full((8, 16, 4), RED)
    expected[new] = BLUE
    assert (
        render_frame(red_to_blue({"type": kind, "duration": 1, "direction": direction}), 6) == expected
    ).all()


def test_a_slide_moves_both_pictures():
    shot = {"size": [16, 8], "fps": 4, "duration": 2, **MOVING}
    frame = render_frame(shot | {"shots": [{}, {"transition": {"type": "slide", "duration": 1}}]}, 6)
    assert (frame == np.hstack([render_frame(shot, 6)[:, 8:], render_frame(shot, 2)[:, :8]])).all()


def test_blur_and_trails_stay_on_their_side_of_a_cut():
    shot = {"size": [32, 16], "fps": 6, "duration": 1, "trails": 0.2, "motion_blur": 1, **MOVING}
    alone = [*render_frames(shot), *render_frames(shot | {"background": "navy"})]
    assert np.array_equal(list(render_frames(shot | {"shots": [{}, {"background": "navy"}]})), alone)


def test_a_frame_alone_is_that_of_a_run():
    scene = load_scene(video({}, {}, {"transition": "cut"}, transition="fade", trails=0.3, fps=6, **MOVING))
    run = list(render_frames(scene, jobs=3))
    assert len(run) == 15
    assert np.array_equal([render_frame(scene, number, jobs=1) for number in range(15)], run)
    assert np.array_equal(list(render_frames(scene, range(1, 15, 2))), run[1::2])
    assert (Renderer(scene, in_this_thread=True).render(time=4 / 6).color == run[4]).all()


def test_another_camera_serves_every_shot():
    camera = {"position": [1, 0, 5], "ortho": 3}
    scene = video({}, {"transition": "fade"}, **MOVING)
    seen = Renderer(scene).render(0.75, camera=camera).color
    assert (seen == render_frame(scene | {"camera": camera}, 3)).all()


def test_a_list_has_a_camera_for_each_shot():
    camera = {"position": [1, 0, 5], "ortho": 3}
    renderer = Renderer(video({}, {"transition": "fade"}, **MOVING))
    expected = render_frame(video({}, {"transition": "fade", "camera": camera}, **MOVING), 3)
    assert (renderer.render(0.75, camera=[None, camera]).color == expected).all()
    with pytest.raises(render3d.Render3dError, match="an item for each of the 2 shots"):
        renderer.render(0.75, camera=[camera])


def test_each_shot_fills_the_defaults_with_its_params():
    scene = video({}, {"params": {"tint": "blue"}}, params={"tint": "red"}, background="${tint}", fps=1)
    assert corners(scene) == [RED, BLUE]
    assert corners(scene, params={"tint": "lime"}) == [[0, 255, 0, 255], BLUE]
    assert corners(scene, overrides=["shots.1.background=red"]) == [RED, RED]


def test_a_shot_needs_no_params_for_a_default_that_it_replaces():
    scene = video({"params": {"tint": "red"}}, {"background": "blue"}, background="${tint}", fps=1)
    assert corners(scene) == [RED, BLUE]


def test_a_shot_from_a_file(tmp_path):
    from PIL import Image

    part = {
        "size": [8, 8],
        "fps": 2,
        "duration": 1,
        "params": {"name": "a"},
        "background": {"image": "${name}.png"},
    }
    write(tmp_path / "parts/part.json", part)
    for name, color in (("a", "red"), ("b", "blue")):
        Image.new("RGB", (1, 1), color).save(tmp_path / f"parts/{name}.png")
    shots = [
        {"scene": "parts/part.json"},
        {"scene": "parts/part.json", "duration": 0.5, "params": {"name": "b"}},
    ]
    path = write(tmp_path / "video.json", {"shots": shots})
    scene = load_scene(path)
    assert scene.size == (8, 8)
    assert {file.name for file in scene.files} == {"video.json", "part.json", "a.png", "b.png"}
    assert corners(path) == [RED, RED, BLUE]
    assert corners(path, params={"name": "b"}) == [BLUE] * 3


def test_a_file_of_shots_as_a_shot(tmp_path):
    write(tmp_path / "two.json", video({"background": "blue"}, {"background": "red"}))
    path = write(
        tmp_path / "all.json", video({"background": "red"}, {"scene": "two.json", "transition": "fade"})
    )
    assert corners(path) == [RED] * 3 + [[128, 0, 128, 255]] + [BLUE] * 2 + [RED] * 4


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({"shots": [{}]}, r'shots\[0\]: missing key "duration"'),
        ({"shots": []}, "shots: expected a list of 1 to"),
        ({"shots": ["a.yaml"]}, r"shots\[0\]: expected a map"),
        (video({"objects": [{"type": "bux"}]}, {"transition": "fade"}), r"shots\[0\].objects"),
        (video({"transition": "fade"}), r"shots\[0\].transition: .* none comes before"),
        (video({}, {"transition": {"type": "fade", "duration": 2}}), r"shots\[1\].transition: it takes 2 s"),
        (video({}, {}, {}, transition={"type": "wipe", "duration": 0.6}), "^transition: .* only 0.4 s left"),
        (video({}, {"transition": "fad"}), 'did you mean "fade"'),
        (video({"size": [8, 8]}), r"shots\[0\].size: .* move it to the top level"),
        (video({"scen": "a.yaml"}), 'did you mean "scene"'),
        (video({"scene": "a.yaml"}), r"shots\[0\].scene: there is no file"),
        (video({}, {"camera": {"focus": "x"}}), r"shots\[1\].camera.focus"),
        ({"transition": "fade"}, 'there are no "shots"'),
    ],
)
def test_mistakes(scene, message):
    with pytest.raises(SceneError, match=message) as caught:
        load_scene(scene)
    assert len(caught.value.problems) == 1


def test_a_fault_is_placed_in_the_file_that_has_it(tmp_path):
    (tmp_path / "a.yaml").write_text("duration: 1\ncamera: {focus: x}\n")
    (tmp_path / "top.yaml").write_text("shots:\n- {scene: a.yaml}\n- {scene: a.yaml, camera: {focus: y}}\n")
    with pytest.raises(SceneError) as caught:
        load_scene(tmp_path / "top.yaml")
    places = [(each.file, each.line, each.key_path) for each in caught.value.problems]
    assert places == [
        (str(tmp_path / "a.yaml"), 2, "camera.focus"),
        (str(tmp_path / "top.yaml"), 3, "shots[1].camera.focus"),
    ]
    (tmp_path / "a.yaml").write_text("shots: [{scene: top.yaml}]")
    with pytest.raises(SceneError, match=r"cycle: top.yaml -> a.yaml -> top.yaml"):
        load_scene(tmp_path / "top.yaml")
