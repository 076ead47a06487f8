"""The page, in a real browser."""

import math
import shlex
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
import yaml
from PIL import Image

from render3d import load_scene, render_frame
from tests.preview.pages import camera_of, canvas_of, copy, drag, middle, shown
from tests.preview.tabs import pixels_of, serving
from tests.running import posix_only, save

NAME = "<img src=x onerror=alert(1)>"
SCENE = f"""size: [320, 180]
fps: 10
params: {{tint: "#4682b4", lift: 0.5, title: Hello, shown: true, at: [0, 1.5], two: [red, tan]}}
camera: {{position: [0, 0, 6], look_at: [0, 0, 0], fov: 40}}
objects:
  - type: box
    name: "{NAME}"
    rotation: [0, {{keys: [[0, 0], [0.5, 0], [1.5, 80]]}}, 0]
    material: {{color: "${{tint}}"}}
  - {{type: sphere, radius: 0.3, position: [1.5, {{expr: lift}}, 0], visible: {{expr: shown}}}}
  - {{type: sphere, radius: 0.2, position: [{{expr: "at[0]"}}, {{expr: "at[1]"}}, 0]}}
  - {{type: text, text: "${{title}}", overlay: [0.2, 0.1], size: 16}}
shots: [{{duration: 2}}, {{duration: 1, background: navy}}]
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    save(file := tmp_path_factory.mktemp("page") / "scene.yaml", SCENE)
    with serving(file.name, cwd=file.parent) as process:
        yield process.address


@pytest.fixture
def show(open_page):
    def show(address, **settings):
        page = open_page(address, permissions=["clipboard-read", "clipboard-write"], **settings)
        page.wait_for_selector("#status:is(.exact, .broken)", timeout=180_000)
        return page

    return show


@pytest.fixture
def show_file(show, run):
    """Previews a file of the working folder."""
    with ExitStack() as stack:
        pages = []

        def show_file(name):
            pages.append(show(stack.enter_context(serving(name)).address))
            return pages[-1]

        yield show_file
        for page in pages:  # before its server ends, which it would complain of
            page.close()


def rendered(frame=0, text=SCENE, **changes):
    return render_frame(yaml.safe_load(text) | changes, frame)


def distance(camera):
    return math.dist(camera["position"], camera["look_at"])


def test_the_mouse_orbits_pans_and_zooms_and_one_click_returns(show, served):
    page = show(served)
    assert (shown(page) == rendered()).all()
    drag(page, 60, 40)
    camera = camera_of(page)
    x, y, _ = camera["position"]
    assert (x < -1, y > 1, camera["look_at"], distance(camera)) == (
        True,
        True,
        [0, 0, 0],
        pytest.approx(6, 1e-3),
    )
    assert (shown(page) == rendered(camera=camera)).all()

    page.click("#reset-view")
    assert (shown(page) == rendered()).all()
    drag(page, 64, 0, "right")  # the picture follows the pointer, here by a tenth of its width
    assert camera_of(page)["look_at"] == pytest.approx(
        [-1.2 * math.tan(math.radians(20)) * 16 / 9, 0, 0], 1e-2
    )
    page.mouse.move(*middle(page))
    page.mouse.wheel(0, -200)
    page.wait_for_function("() => document.querySelectorAll('#camera dd')[2].textContent !== '6'")
    assert distance(camera_of(page)) < 5
    page.get_by_label("Look from +Y").click()
    assert (shown(page) == rendered(camera=camera_of(page))).all()
    assert camera_of(page)["position"][2] == 0


def test_keys_orbit_zoom_and_walk(show, served):
    page = show(served)

    def after(key):
        page.keyboard.press("0")
        page.keyboard.press(key)
        return camera_of(page)

    walked, turned = after("w"), after("e")
    assert walked["position"][2] < 6 and walked["look_at"][2] < 0
    assert (turned["position"], turned["look_at"][0] > 0) == ([0, 0, 6], True)
    assert after("ArrowRight")["position"][0] > 0
    assert after("Shift+ArrowUp")["look_at"][1] > 0
    assert distance(after("-")) > 6


def test_fingers_orbit_and_pinch_on_a_phone(show, served):
    page = show(served, width=360, height=740, has_touch=True, is_mobile=True, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    device, (x, y) = page.context.new_cdp_session(page), middle(page)

    def touch(*steps):
        for kind, offsets in zip(("touchStart", "touchMove", "touchEnd"), (*steps, ()), strict=True):
            points = [{"x": x + each, "y": y, "id": index} for index, each in enumerate(offsets)]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    page.touchscreen.tap(x, y)
    assert NAME in page.inner_text("#pointed:visible")
    touch([-30, 30], [-60, 60])
    assert distance(camera_of(page)) == pytest.approx(3, 1e-2)
    touch([0], [50])
    assert camera_of(page)["position"][0] < -1


def test_a_model_with_z_up_orbits_about_z_without_perspective(show_file):
    camera = {"position": [0, -5, 0], "up": [0, 0, 1], "ortho": 3}
    save("scene.json", scene := {"size": [90, 60], "camera": camera, "objects": [{"type": "box"}]})
    page = show_file("scene.json")
    assert page.is_hidden("#timeline") and page.is_hidden("#params")
    drag(page, 80, 0)
    page.keyboard.press("+")
    moved = camera_of(page)
    assert (moved["up"], moved["position"][2], moved["position"][0] < -1) == ([0, 0, 1], 0, True)
    assert moved["ortho"] < 3
    assert (shown(page) == render_frame(scene | {"camera": moved})).all()


def test_photo_quality_refines_to_the_pixels_of_the_copied_camera(show_file):
    scene = {"size": [90, 60], "quality": "photo", "ground": True, "objects": [{"type": "box"}]}
    save("scene.json", scene)
    page = show_file("scene.json")
    drag(page, 80, 10)
    assert (shown(page) == render_frame(scene | {"camera": camera_of(page)})).all()


def test_a_rolled_camera_is_copied_as_a_matrix(show_file):
    pose = [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 5], [0, 0, 0, 1]]
    save("scene.json", {"size": [90, 60], "camera": {"pose": pose}, "objects": [{"type": "box"}]})
    assert camera_of(show_file("scene.json")) == {"pose": pose, "fov": 45}


def test_the_timeline_marks_scrubs_steps_and_plays(show, served):
    page = show(served)
    assert page.locator("#shots div").all_inner_texts() == ["Shot 1", "Shot 2"]
    page.get_by_title("Key at frame 15").click()
    assert (shown(page) == rendered(15)).all()
    for key, frame in ((",", 14), ("]", 15), ("]", 20), ("ArrowRight", 21), ("End", 29), ("Home", 0)):
        page.keyboard.press(key)
        assert page.get_attribute("#tracks", "aria-valuenow") == str(frame)
    box = page.locator("#ruler").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"], steps=3)
    page.mouse.up()
    assert (shown(page) == rendered(24)).all()
    page.click("#loop")
    page.keyboard.press(" ")
    page.wait_for_selector("#picture[data-frame='29']")
    assert (shown(page) == rendered(29)).all()


def test_playing_keeps_to_the_clock(show, served):
    page = show(served)
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.click("#play")
    page.clock.run_for(1250)
    assert page.inner_text("#seconds") == "1.20 s"
    page.clock.run_for(2000)
    assert page.inner_text("#seconds") == "0.20 s"


@posix_only
def test_params_have_controls_and_are_copied_as_options(show, served):
    page = show(served)
    page.get_by_label("tint (color)").fill("#ff8000")
    page.get_by_label("lift (range)").fill("0.9")
    page.get_by_label("title", exact=True).fill("Ada's")
    page.keyboard.type(" wasd")
    page.get_by_label("at", exact=True).fill("-1")
    page.get_by_label("two (color)").fill("#000080")
    words = shlex.split(copy(page, "#copy-params"))
    changes = ["params.tint=#ff8000", "params.lift=0.9", "params.title=Ada's wasd", "params.at=[0, -1]"]
    changes.append('params.two=["#000080", "tan"]')
    assert (words[::2], words[1::2]) == (["--set"] * 5, changes)
    page.get_by_role("switch").click()
    expected = load_scene(yaml.safe_load(SCENE), overrides=[*changes, "params.shown=false"])
    assert (shown(page) == render_frame(expected)).all()

    page.get_by_label("tint", exact=True).fill(NAME)
    assert NAME in page.inner_text("#problems:visible")
    page.click("#reset-params")
    assert (shown(page) == rendered()).all()


def test_pointing_shows_a_name_as_text_and_a_double_click_centres(show, served):
    page = show(served)
    x, y = middle(page)
    page.mouse.move(x + 20, y)
    title, place, point = page.inner_text("#pointed:visible").split("\n")
    assert (title, place, point[-4:], page.locator("#pointed img").count()) == (
        f"{NAME}box",
        "scene.yaml:6",
        "z0.5",
        0,
    )
    page.mouse.dblclick(x + 20, y)
    page.wait_for_selector("#reset-view")
    assert camera_of(page)["look_at"] == pytest.approx([0.23, 0, 0.5], abs=0.02)


def test_edits_keep_the_time_and_the_view_of_each_tab(show_file, show):
    save("scene.yaml", SCENE)
    page = show_file("scene.yaml")
    other = show(page.url)
    page.get_by_title("Key at frame 15").click()
    drag(page, 50, 20)
    camera, good = camera_of(page), shown(page)

    save("scene.yaml", SCENE.replace("radius: 0.3", "<b>radius</b>: 0.3"))
    problems = page.inner_text("#problems:visible")
    assert "scene.yaml:10:" in problems and "<b>radius</b>: 0.3, position" in problems
    assert (canvas_of(page) == good).all()

    save("scene.yaml", edited := SCENE.replace("radius: 0.3", "radius: 0.6"))
    page.wait_for_selector("#problems", state="hidden")
    assert (shown(page) == rendered(15, edited, camera=camera)).all()
    assert (shown(other) == rendered(0, edited)).all()
    other.close()
    page.keyboard.press("0")
    assert (shown(page) == rendered(15, edited)).all()
    assert Path("scene.yaml").read_text() == edited


def test_an_edit_drops_a_changed_param_that_no_longer_fits(show_file):
    save("scene.yaml", "size: [90, 60]\nparams: {v: 1}\nobjects: [{type: box, scale: [{expr: v}, 1, 1]}]")
    page = show_file("scene.yaml")
    page.get_by_label("v", exact=True).fill("2")
    shown(page)
    edited = "size: [90, 60]\nparams: {v: red}\nobjects: [{type: box, material: {color: '${v}'}}]"
    save("scene.yaml", edited)
    page.get_by_label("v (color)").wait_for()
    assert (shown(page) == rendered(0, edited)).all()


def test_the_view_of_a_deleted_shot_is_dropped(show_file):
    scene = "size: [90, 60]\nobjects: [{type: box}]\nshots: [{duration: 1}MORE]"
    save("scene.yaml", scene.replace("MORE", ", {duration: 1}"))
    page = show_file("scene.yaml")
    page.keyboard.press("End")
    shown(page)
    drag(page, 50, 20)
    page.wait_for_selector("#reset-view")
    save("scene.yaml", scene.replace("MORE", ""))
    page.wait_for_selector("#reset-view", state="hidden")
    assert page.inner_text("#camera-state") == "Shot 1 · Scene's own"


def test_a_moved_camera_takes_an_edited_lens(show_file):
    scene = "size: [90, 60]\nobjects: [{type: box}]\ncamera: {position: [0, 0, 4], LENS}"
    save("scene.yaml", scene.replace("LENS", "fov: 40"))
    page = show_file("scene.yaml")
    drag(page, 50, 20)
    position = camera_of(page)["position"]
    for lens in ("ortho", "fov"):
        save("scene.yaml", scene.replace("LENS", f"{lens}: 30"))
        page.wait_for_selector(f"#camera dt:text-is('{lens}')")
        assert camera_of(page) == {"position": position, "look_at": [0, 0, 0], lens: 30}
        page.keyboard.press("+")
        zoomed = camera_of(page)
        assert (zoomed[lens] < 30, zoomed["position"] == position) == (lens == "ortho",) * 2


def test_space_plays_after_a_control_has_been_used(show, served):
    page = show(served)
    for control in (page.get_by_label("lift (range)"), page.get_by_role("switch"), page.locator("#speed")):
        control.focus() if control.get_attribute("id") == "speed" else control.click()
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            assert page.get_attribute("#play", "aria-label") == label
    assert not page.get_by_role("switch").is_checked()


def test_a_pasted_camera_takes_over_so_that_its_edits_show(show_file):
    save("scene.yaml", scene := "size: [90, 60]\nobjects: [{type: box}]\n")
    page = show_file("scene.yaml")
    drag(page, 50, 20)
    copied, moved = copy(page, "#copy-camera"), shown(page)
    save("scene.yaml", scene + copied)
    page.wait_for_selector("#reset-view", state="hidden")
    assert (shown(page) == moved).all()


def test_a_scene_that_starts_broken_shows_once_it_is_mended(show_file):
    save("scene.yaml", "objects: [")
    page = show_file("scene.yaml")
    assert "scene.yaml:" in page.inner_text("#problems")
    save("scene.yaml", SCENE)
    assert (shown(page) == rendered()).all()


def test_a_frame_is_saved_and_the_clip_rendered(show, served):
    page = show(served)
    page.keyboard.press(".")
    with page.expect_download() as frame:
        page.click("#save-frame")
    assert frame.value.suggested_filename == "scene-0001.png"
    assert (pixels_of(frame.value.path()) == rendered(1)).all()
    page.select_option("#format", "apng")
    with page.expect_download() as clip:
        page.click("#render-clip")
    assert page.evaluate("document.querySelector('progress').value") == 30
    with Image.open(clip.value.path()) as file:
        assert (np.asarray(file.convert("RGBA")) == rendered()).all()


def test_requests_never_queue_up_while_dragging(show, served):
    page = show(served)
    numbers = page.evaluate(
        """async () => {
          const { steer } = await import("./steering.js"), { orbited } = await import("./view.js");
          const { known, on } = await import("./session.js"), first = known.picture.number, seen = [];
          for (let move = 0; move < 200; move++) steer((view) => orbited(view, 0.001, 0));
          return new Promise((done) => on("picture", (picture) => {
            seen.push(picture.number - first);
            if (picture.exact) done(seen);
          }));
        }"""
    )
    assert numbers in ([1, 2, 3], [1, 2])  # the first move, the last unless the rest is due, and the rest


def test_a_tab_outlives_its_server_and_keeps_its_time(chromium, run):
    save("scene.yaml", SCENE)
    with closing(chromium.new_context()) as context:
        page = context.new_page()
        with serving("scene.yaml") as first:
            page.goto(first.address)
            page.get_by_title("Key at frame 15").click()
        assert page.inner_text("#status.offline") == "Disconnected"
        save("scene.yaml", edited := SCENE.replace("radius: 0.3", "radius: 0.6"))
        with serving("scene.yaml", "--port", str(urlsplit(first.address).port)) as second:
            context.new_page().goto(second.address)
            assert (shown(page) == rendered(15, edited)).all()
