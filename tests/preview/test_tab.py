"""What a tab answers: pictures, the timeline, params, what is pointed at, edits and clips."""

import itertools
import shlex
import threading
from pathlib import Path

import pytest
from PIL import Image

from render3d import load_scene, render_frame
from render3d.preview.messages import describe_error
from render3d.preview.pictures import SizeChoice
from render3d.preview.settings import controls
from render3d.preview.worker import Worker
from render3d.render.rasterizing import Rasterizer
from render3d.workers import core_count
from tests.preview.tabs import pixels_of, previewing, request
from tests.running import TRIANGLE, fading, posix_only, save, wait_until, wall

pytestmark = pytest.mark.usefixtures("run")


def color(picture):
    return tuple(picture["pixels"][12, 16, :3])


def test_only_the_newest_of_the_waiting_jobs_is_done():
    worker, begun, go, done = Worker(), threading.Event(), threading.Event(), []
    worker.submit(lambda: (begun.set(), go.wait(), done.append(worker.is_superseded())))
    begun.wait()
    for number in range(100):
        worker.submit(lambda number=number: done.append(number))
    go.set()
    wait_until(lambda: len(done) == 2)
    worker.close()
    assert done == [True, 99]


@pytest.mark.parametrize(
    ("seconds", "width"),
    [
        (lambda share: 0.01, 1280),
        (lambda share: 0.06 * share, 640),
        (lambda share: 2 * share, 427),
        (lambda share: 0.1 + 0.01 * share, 1280),  # its time is in the geometry
    ],
)
def test_moving_pictures_shrink_only_if_that_is_needed_and_helps(seconds, width):
    choice = SizeChoice()
    for _ in range(12):
        size = choice.best((1280, 720))
        choice.note(size, seconds((size[0] / 1280) ** 2))
    assert size[0] == width


def test_a_slow_scene_moves_at_a_smaller_size_and_rests_at_its_own(monkeypatch):
    monkeypatch.setattr(SizeChoice, "best", lambda self, full: (16, 12))
    save("scene.json", fading())
    with previewing("scene.json") as page:
        wait_until(lambda: page.draw(moving=True)["pixels"].shape == (12, 16, 4))
        resting = page.draw(time=0.3)
    assert resting["exact"]
    assert (resting["pixels"] == render_frame(fading(), 3)).all()


def test_a_drag_does_not_wait_for_a_resting_picture(monkeypatch):
    begun, go = threading.Event(), threading.Event()
    monkeypatch.setattr("render3d.preview.pictures.encode_png", lambda pixels: begun.set() or go.wait())
    save("scene.json", fading())
    with previewing("scene.json") as page:
        page.tab.receive(request())
        begun.wait()
        assert page.draw(number=2, moving=True)["number"] == 2
        go.set()


def test_trails_are_left_out_while_scrubbing_and_exact_while_playing():
    ball = {"type": "sphere", "radius": 0.2, "position": {"from": [-1, 0, 0], "to": [1, 0, 0]}}
    scene = {"size": [48, 16], "fps": 10, "duration": 1, "trails": 0.1, "background": "transparent"}
    save("scene.json", scene := scene | {"raster": "pillow", "objects": [ball]})
    with previewing("scene.json") as page:
        dragged = page.draw(time=0.5, moving=True)
        assert (dragged["pixels"] == render_frame(scene | {"trails": None}, 5)).all()
        for frame in (2, 3, 6, 6, 9, 0):
            picture = page.draw(time=frame / 10, moving=True, playing=True)
            assert (picture["pixels"] == render_frame(scene, frame)).all()


PHOTO = {"size": [32, 24], "quality": "photo", "ground": True, "objects": [{"type": "box"}]}


def test_photo_quality_is_fast_while_moving_and_refines_to_the_pixels_of_render():
    save("scene.json", scene := PHOTO | {"background": "transparent"})
    with previewing("scene.json") as page:
        page.tab.receive(request())
        steps = [page.next("picture") for _ in range(4)]
        moving = page.draw(moving=True)
    assert [each["exact"] for each in steps] == [False, False, False, True]
    for step, keys in zip(steps, [{"quality": "fast"}, {"paths": 1}, {"paths": 4}, {}], strict=True):
        assert (pixels_of(step["file"]) == render_frame(scene | keys)).all()
    assert moving["file"] == steps[0]["file"] != steps[-1]["file"]


def test_a_move_abandons_the_history_of_a_resting_picture(monkeypatch):
    save("scene.json", fading(200) | {"trails": 5})
    drawings, draw = itertools.count(), Rasterizer.draw

    def draw_and_move(*arguments):
        if next(drawings) == 0:
            page.tab.receive(request(number=2))
        return draw(*arguments)

    monkeypatch.setattr(Rasterizer, "draw", draw_and_move)
    with previewing("scene.json") as page:
        assert page.draw(time=1000)["number"] == 2
    assert next(drawings) <= 2 * core_count() + 1  # those under way, and the new one


def test_a_move_abandons_the_refinement(monkeypatch):
    monkeypatch.setattr("render3d.preview.pictures._ROUGH_PATHS", ())
    monkeypatch.setattr("render3d.preview.tab._REPORT_SECONDS", 0)
    save("scene.json", PHOTO | {"size": [640, 480], "paths": 1024})
    with previewing("scene.json") as page:
        page.tab.receive(request())
        assert page.next("refining")["paths"] == 1024
        page.tab.receive(request(number=2, moving=True))
        assert page.next("picture")["number"] == 2


def test_the_timeline_has_shots_and_their_keys():
    keyed = wall({"color": {"keys": [[0.2, "red"], [0.5, "blue"], [7, "red"]]}})["objects"]
    shots = [
        {"duration": 1},
        {"duration": 2, "objects": keyed, "transition": {"type": "wipe", "duration": 0.3}},
    ]
    save("scene.json", wall({}, fps=10, shots=shots))
    with previewing("scene.json") as page:
        assert page.draw(time=1e300)["frame"] == 26
        assert (page.scene["shots"], page.scene["keys"]) == ([(0, 10), (7, 27)], [9, 12])


PARAMS = """
size: [64, 32]
raster: pillow
params:
  {title: Ada, tint: "#ff0000", size: 1.10, shown: true, at: [0, 1], names: [a, b], a.b: 1, two: [red, tan]}
objects:
  - {type: box, scale: {expr: size}, material: {color: "${tint}"}}
  - {type: text, text: "${title}", overlay: [0.5, 0.5], size: 12}
"""


def test_each_param_has_a_fitting_control():
    save("scene.yaml", PARAMS)
    params = load_scene("scene.yaml", overrides=["params.title=Bo"]).params
    assert [(each["kind"], each["text"], each["fixed"]) for each in controls(params)] == [
        ("text", "Bo", False),
        ("color", "#ff0000", False),
        ("number", "1.10", False),
        ("flag", "true", False),
        ("vector", "[0, 1]", False),
        ("list", '["a", "b"]', False),
        ("number", "1", True),
        ("palette", '["red", "tan"]', False),
    ]


def test_numbers_are_spelled_as_a_number_field_takes_them():
    save(
        "scene.yaml", "params: {a: 0x10, b: +2, c: 3., d: [0o10, +0.5, 1.50], e: -.5}\nobjects: [{type: box}]"
    )
    texts = [each["text"] for each in controls(load_scene("scene.yaml").params)]
    assert texts == ["16", "2", "3.0", "[8, 0.5, 1.50]", "-.5"]


@posix_only
@pytest.mark.parametrize("title", ["it's $(a) `b`", "007", "[x", " two\nlines\u00a0", "", "null", '"é" 🙂'])
def test_the_copied_options_give_the_same_pixels(run, title):
    save("scene.yaml", PARAMS)
    with previewing("scene.yaml") as page:
        picture = page.draw(params={"title": title, "tint": "#00ff00", "size": "0.5", "gone": "1"})
    assert picture["paramOptions"].isprintable()
    assert run("render", "scene.yaml", "-o", "out.png", *shlex.split(picture["paramOptions"]))[0] == 0
    assert (picture["pixels"] == pixels_of("out.png")).all()
    expected = load_scene("scene.yaml", params={"title": title, "tint": "#00ff00", "size": 0.5})
    assert (picture["pixels"] == render_frame(expected)).all()


def test_the_params_of_a_shots_file_can_be_changed():
    save("shot.json", wall({"color": "${tint}"}, params={"tint": "red"}, duration=1))
    save("scene.json", {"shots": [{"scene": "shot.json"}]})
    with previewing("scene.json") as page:
        assert color(page.draw(params={"tint": "blue"})) == (0, 0, 255)
        (problem,) = page.draw(params={"tint": "bleu"})["problems"]
    assert "not a colour" in problem["message"]


POINTED = """size: [40, 40]
camera: {position: [0, 0, 5], LENS}
objects:
  - type: group
    name: shelf
    children:
      - {type: box, name: left, position: [-1, 0, 0]}
      - {type: box, position: [1, 0, 0]}
  - {type: include, file: more.yaml}
  - {type: text, text: "■", name: title, overlay: [0.5, 0.1], size: 12}
"""


@pytest.mark.parametrize(("lens", "pixels_a_unit"), [("ortho: 4", 10), ("focal_length: 54", 54 / 4.5)])
def test_pointing_gives_the_name_the_line_and_the_point(lens, pixels_a_unit):
    save("scene.yaml", POINTED.replace("LENS", lens))
    save("more.yaml", "\nobjects:\n  - {type: box, name: low, position: [0, -1.2, 0]}")
    with previewing("scene.yaml") as page:
        page.draw()
        left, right, low, title, nothing = (
            page.point(*at) for at in ((9, 18), (30, 20), (20, 33), (20, 4), (1, 38))
        )
        outside = page.point(-3, 20)
    assert (left["name"], left["groups"], left["file"], left["line"]) == ("left", ["shelf"], "scene.yaml", 7)
    assert left["point"] == pytest.approx([-10.5 / pixels_a_unit, 1.5 / pixels_a_unit, 0.5], abs=1e-4)
    assert (right["name"], right["kind"], right["line"]) == (None, "box", 8)
    assert (low["name"], low["file"], low["line"]) == ("low", "more.yaml", 3)
    assert (title["name"], title["line"], title["point"]) == ("title", 10, None)
    assert nothing is outside is None


def test_pointing_follows_the_shot_and_the_view():
    shots = [{"objects": [{"type": "box", "name": name}]} for name in ("first", "second")]
    save("scene.json", {"size": [21, 21], "duration": 1, "shots": shots})
    view = {"position": [4, 0, 0], "look_at": [0, 0, 0], "up": [0, 1, 0], "right": [0, 0, -1], "ortho": None}
    with previewing("scene.json") as page:
        page.draw(time=1.5, views={"1": view})
        found = page.point(10, 10)
    assert (found["name"], found["point"]) == ("second", pytest.approx([0.5, 0, 0], abs=1e-4))


@pytest.mark.parametrize(
    ("transition", "expected"),
    [
        # A quarter of the way through, the eased edge has passed 10 of the 64 pixels.
        ({"type": "slide"}, {2: ("old", 12, (0, 8, 46, 16)), 50: None, 63: ("new", 9, (62, 8, 2, 16))}),
        ({"type": "wipe"}, {9: ("new", 9, (8, 8, 2, 16)), 10: ("old", 10, (10, 8, 46, 16)), 60: None}),
        ({"type": "fade"}, {9: ("old", 9, (8, 8, 48, 16)), 60: None}),
    ],
)
def test_pointing_in_a_transition_gives_what_shows_there(transition, expected):
    old, new = ({"objects": [{"type": "plane", "size": [48, 16], "name": name}]} for name in ("old", "new"))
    scene = {"size": [64, 32], "fps": 4, "duration": 2, "camera": {"position": [0, 0, 9], "ortho": 32}}
    save("scene.json", scene | {"shots": [old, new | {"transition": transition | {"duration": 1}}]})
    with previewing("scene.json") as page:
        page.draw(time=1.25)
        found = {x: page.point(x, 16) for x in expected}
    assert expected == {
        x: each and (each["name"], round(each["point"][0] + 31.5), tuple(each["box"]))
        for x, each in found.items()
    }


def test_edits_of_every_used_file_show_and_bad_ones_keep_the_last_scene():
    save("a.png", (255, 0, 0))
    save("b.png", (0, 0, 9))
    save("scene.json", scene := wall({"texture": "${file}"}, params={"file": "a.png"}))
    with previewing("scene.json") as page:
        save("a.png", (0, 255, 0))
        page.reloaded()
        assert color(page.draw()) == (0, 255, 0)

        assert color(page.draw(params={"file": "b.png"})) == (0, 0, 9)
        save("b.png", (0, 0, 99))  # which only the changed param names
        page.reloaded()
        assert color(page.draw(params={"file": "b.png"})) == (0, 0, 99)

        save("scene.json", scene | {"params": {"file": "later.png"}})
        page.reloaded(lambda state: "later.png" in str(state.error))
        assert color(page.draw()) == (0, 255, 0)
        save("later.png", (7, 7, 7))
        page.reloaded()
        assert color(page.draw()) == (7, 7, 7)


def test_an_edit_reads_only_the_changed_files_again(monkeypatch):
    save("part.obj", f"mtllib part.mtl\nusemtl a\n{TRIANGLE}")
    save("scene.json", scene := {"size": [32, 24], "objects": [{"type": "model", "file": "part.obj"}]})
    with previewing("scene.json") as page:
        (notice,) = page.project.state.notices
        with monkeypatch.context() as patch:
            patch.setattr("render3d.world.assets.read_model", lambda *arguments: 1 / 0)
            save("scene.json", scene | {"background": "navy"})
            assert page.reloaded().notices == (notice,)
        save("part.mtl", "newmtl a\nKd 0 1 0")
        assert page.reloaded().notices == ()
        assert (page.draw()["pixels"] == render_frame("scene.json")).all()


def test_a_slow_scene_shows_a_draft_that_is_never_called_exact():
    save("scene.json", fading())
    with previewing("scene.json") as page:
        page.project.state.revision.seconds = 5
        save("scene.json", wall({"color": "red"}))
        state = page.reloaded(lambda state: state.draft)
        page.reloaded()
        assert page.draw()["exact"]
        page.project.state = state
        page.tab.receive(request())
        draft = page.next("picture")
    assert not draft["resting"]
    assert pixels_of(draft["file"])[12, 16].tolist() == pytest.approx([255, 0, 0, 255], abs=2)


def test_a_problem_has_its_place_and_its_lines():
    save("scene.yaml", "size: [8, 8]\r\nobjects:\r\n  - {type: box, colr: red}\r\n")
    with previewing("scene.yaml") as page:
        (problem,) = describe_error(page.project.state.error)
    assert (problem["file"], problem["line"], problem["column"]) == ("scene.yaml", 3, 17)
    assert problem["excerpt"][:2] == [(2, "objects:"), (3, "  - {type: box, colr: red}")]


def test_a_clip_has_the_params_and_the_view_and_goes_with_its_tab():
    box = {"type": "box", "rotation": [0, {"from": 0, "to": 90}, 0], "material": {"color": "${tint}"}}
    scene = {"size": [32, 24], "raster": "pillow", "fps": 4, "duration": 1, "objects": [box]}
    save("scene.json", scene | {"params": {"tint": "red"}, "camera": {"ortho": 5}})
    view = {"position": [0, 0, 4], "look_at": [0, 0, 0], "up": [0, 1, 0], "right": [1, 0, 0], "ortho": 2}
    with previewing("scene.json") as page:
        page.tab.receive(
            request(type="clip", views={"0": view}, params={"tint": "blue"}) | {"format": "apng"}
        )
        assert [page.next("clip").get("done") for _ in range(6)] == [0, 1, 2, 3, 4, None]
        (path,) = page.tab.clips.finished.values()
        with Image.open(path) as clip:
            clip.seek(2)
            clip.convert("RGBA").save("second.png")
    expected = scene | {"params": {"tint": "blue"}, "camera": {"position": [0, 0, 4], "ortho": 2}}
    assert (pixels_of("second.png") == render_frame(expected, 2)).all()
    assert not path.parent.exists()
    assert sorted(each.name for each in Path().iterdir()) == ["scene.json", "second.png"]


SLOW_FRAMES = {"quality": "photo", "paths": 4096, "duration": 1, "ground": True, "objects": [{"type": "box"}]}


@pytest.mark.parametrize("scene", [fading(100_000), SLOW_FRAMES], ids=["many frames", "slow frames"])
def test_a_clip_can_be_cancelled(scene):
    save("scene.json", scene)
    with previewing("scene.json") as page:
        page.tab.receive(request(type="clip") | {"format": "apng"})
        page.next("clip")
        page.tab.receive({"type": "cancel"})
        while (state := page.next("clip")["state"]) == "rendering":
            pass
        assert (state, page.tab.clips.finished) == ("cancelled", {})
