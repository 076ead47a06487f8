import json

import numpy as np
import pytest

import render3d
from render3d.render.rasterizing import Rasterizer
from tests.post.lens_checks import DARK, assert_laid_over_matches, lamp
from tests.raster.drawing import (
    Eye,
    assert_near,
    both_rasterizers,
    decode,
    discs,
    line,
    rectangle,
    save_image,
    scene,
    unlit,
)

X = np.arange(120) + 0.5
FAST = {"from": -140, "to": 260}  # 40 pixels a frame, and at 60 in frame 5


def square(x, material=None, **keys):
    return rectangle(0, 0, 8, 8, material or unlit(), **keys) | {"position": [x, -8, 0]}


def film(objects, number=5, **keys):
    keys = {"fps": 10, "duration": 1, "motion_blur": 1} | keys
    return render3d.render_frame(scene(objects, (120, 16), **keys), number, jobs=1).astype(int)


def streak(start, end):
    """The share of the time for which a square of 8 pixels covers each column."""
    return np.maximum(np.minimum(X + 4, end) - np.maximum(X - 4, start), 0) / (end - start)


@pytest.fixture
def draws(monkeypatch):
    requests, draw = [], Rasterizer.draw
    monkeypatch.setattr(Rasterizer, "draw", lambda *args, **keys: requests.append(0) or draw(*args, **keys))
    return requests


@both_rasterizers
@pytest.mark.parametrize("shutter", [0.5, 1])
def test_a_streak_is_as_long_as_the_way_while_the_shutter_is_open(raster, shutter):
    frame = film([square(FAST)], motion_blur=shutter, raster=raster)
    assert_near(frame[8, :, 0], 255 * streak(60 - 20 * shutter, 60 + 20 * shutter), 3)


@pytest.mark.parametrize(
    "thing",
    [
        discs([[FAST, -8, 0]], 1),
        discs([[-140, -8, 0]], 1, velocity=[400, 0, 0]),
        line([[FAST, 0, 0], [FAST, -16, 0]], 1),
        {
            "type": "mesh",
            "vertices": [[FAST, 0, 0], [FAST, -16, 0], [{"from": -137, "to": 263}, -8, 0]],
            "faces": [[0, 1, 2]],
            "material": unlit(),
        },
    ],
)
def test_thin_things_leave_no_ghosts(thing):
    row = film([thing])[8, :, 0]
    assert row[60] > 4 and np.ptp(row[45:77]) <= 2
    assert not row[:37].any() and not row[85:].any()


def test_a_moving_camera_blurs_a_wall_whose_corners_are_out_of_sight(tmp_path):
    stripes = np.broadcast_to(np.arange(512)[:, None] % 2 * 255, (1, 512, 3))
    material = unlit(texture=save_image(tmp_path / "a.png", stripes), filter="nearest")
    wall = {"type": "plane", "size": 512, "material": material}
    camera = Eye((0, 0, 10)).keys | {"position": [{"from": 0, "to": 40}, 0, 10], "direction": [0, 0, -1]}
    del camera["look_at"]
    assert_near(
        film([wall], camera=camera)[..., 0], 127.5, 16
    )  # one moment in sixteen may fall on either side of an edge


def passing(objects, **keys):
    """The camera moves right, so that what is 100 units away travels 40 pixels in the frame."""
    camera = Eye((0, 0, 100), focal_length=100, size=(120, 16)).keys
    camera |= {"position": [{"from": -200, "to": 200}, 0, 100], "direction": [0, 0, -1]}
    del camera["look_at"]
    return film(objects, camera=camera, **keys)


def post(width, material, x=0, z=0):
    return {"type": "plane", "size": [width, 200], "position": [x, 0, z], "material": material}


@pytest.mark.parametrize("background", ["black", "transparent"])
def test_a_moving_camera_needs_few_drawings_for_a_smooth_streak(draws, background):
    frame = passing([post(8, unlit())], background=background)
    assert_near(frame[8, :, 0 if background == "black" else 3], 255 * streak(40, 80), 3)
    assert len(draws) <= 8


def test_a_thin_lamp_that_the_camera_passes_leaves_no_ghosts():
    row = passing([post(1, lamp(9))], **DARK)[8, :, 0]
    assert np.ptp(row[45:75]) <= 6 and decode(row).sum() == pytest.approx(9, rel=0.08)


def test_what_is_far_or_keeps_pace_stays_sharp_beside_what_the_camera_passes():
    far = post(4e3, unlit("red"), 2.7e4, 100 - 1e5) | {"size": [4e3, 1e5]}
    for other in far, post(4, unlit("red"), {"from": -173, "to": 227}):
        assert passing([post(2, unlit("blue")), other])[8, 84:90, 0].tolist() == [0, 255, 255, 255, 255, 0]


def test_a_whole_turn_in_a_frame_is_blurred():
    blade = rectangle(54, 7, 12, 2, unlit(), rotation=[0, 0, {"expr": "3600 * t"}])
    frame = film([blade])[..., 0]
    assert frame[8, 64] > 20 and frame[8, 64] == pytest.approx(frame[12, 60], abs=6)


def test_a_bright_streak_keeps_its_light():
    frame = film([rectangle(0, 0, 1, 2, lamp(21)) | {"position": [FAST, -8, 0]}], **DARK)
    assert decode(frame[..., 0]).sum() == pytest.approx(2 * 21, rel=0.08)


@pytest.mark.parametrize("background", ["#406080", "transparent"])
def test_what_stands_still_keeps_its_pixels(background):
    looks = [unlit("teal"), unlit("#ff804010"), lamp(3, "orange"), unlit("#402010", blend="add")]
    still = [rectangle(1.3 + 7 * k, 2.4, 6, 9, look) for k, look in enumerate(looks)]
    still.append(discs([[100, -8, 0], [103, -7, 1]], 5, "#40a0ff90"))
    blurred, sharp = (film([*still, square(FAST)], background=background, motion_blur=k) for k in (1, 0))
    assert_near(blurred[:, :34], sharp[:, :34], 0)
    assert_near(blurred[:, 86:], sharp[:, 86:], 0)


def test_on_nothing_it_matches_a_render_on_a_colour():
    things = [square(FAST, unlit("orange")), square({"from": 0, "to": 100}, lamp(5, "cyan"))]
    assert_laid_over_matches(lambda background: film(things, background=background, **DARK))


@pytest.mark.parametrize(
    ("x", "count"),
    [(60, 1), ({"keys": [[0, 0], [0.3, 60]]}, 1), ({"from": 500, "to": 900}, 1), ({"from": 0, "to": 78}, 8)],
)
def test_the_cost_follows_the_motion_on_the_screen(draws, x, count):
    film([square(x)])
    assert len(draws) == count


@pytest.mark.parametrize("when", [0.47, 0.5, 0.501, 0.53])
@pytest.mark.parametrize("kind", ["keys", "step", "expression", "visible", "camera"])
def test_the_two_sides_of_a_cut_never_mix(kind, when):
    def switch(before, after):
        return {"keys": [[0, before], [when, after]], "ease": "step"}

    keys = {}
    if kind == "visible":
        things = [square(20, visible=switch(True, False)), square(90, visible=switch(False, True))]
    elif kind == "camera":
        things = [square(20)]
        keys["camera"] = {"position": [switch(60, -10), -8, 100], "direction": [0, 0, -1], "ortho": 16}
    else:
        jumps = {"keys": [[0, 20], [when, 20], [when, 90]]}, {"expr": f"20 + 70 * (t >= {when})"}
        things = [square({"keys": jumps[0], "expression": jumps[1], "step": switch(20, 90)}[kind])]
    assert_near(film(things, **keys), film([square(90 if when <= 0.5 else 20)], motion_blur=0), 0)


def test_a_repeating_motion_keeps_its_streak_at_the_wrap():
    frame = film([square({"from": 20, "to": 100, "over": 0.5, "repeat": "loop"})])
    assert_near(frame[8, :, 0], 255 * streak(12, 28), 3)


def test_a_cut_in_one_thing_leaves_the_streak_of_another_whole():
    blinking = square(10, visible={"expr": "t < 0.5"})
    assert_near(film([square(FAST), blinking]), film([square(FAST)]), 0)


def test_a_counter_and_a_sprite_sheet_show_one_picture(tmp_path):
    sheet = save_image(tmp_path / "a.png", [[(255, 0, 0), (0, 0, 255)]])
    things = [
        {"type": "text", "text": "{}", "value": {"from": 0, "to": 99}, "size": 12, "position": [15, -8, 0]},
        {"type": "sprite", "image": sheet, "sheet": [2, 1, 10], "size": 8, "position": [100, -8, 0]},
        square(FAST),
    ]
    blurred, sharp = film(things), film(things, motion_blur=0)
    assert_near(blurred[:, :34], sharp[:, :34], 0)
    assert_near(blurred[:, 86:], sharp[:, 86:], 0)


@pytest.mark.parametrize(("loop", "start"), [(False, 30), (True, 20)])
def test_only_a_loop_has_a_time_before_its_first_frame(loop, start):
    frame = film([square({"from": 30, "to": 230})], 0, loop=loop)
    assert_near(frame[8, :, 0], 255 * streak(start, 40), 4)


def test_the_last_frame_has_its_whole_streak():
    assert_near(film([square({"from": -120, "to": 80})], 9)[8, :, 0], 255 * streak(50, 70), 3)


def test_a_camera_given_to_the_renderer_is_cut_too():
    renderer = render3d.Renderer(scene([square(20)], (120, 16), fps=10, duration=1, motion_blur=1))
    x = {"expr": "60 - 70 * (t >= 0.52) - 100 * (t - 0.5)"}
    frame = renderer.render(0.5, {"position": [x, -8, 100], "direction": [0, 0, -1], "ortho": 16})
    assert_near(frame.color[8, :, 0], 255 * streak(15, 25), 4)


@pytest.mark.parametrize(
    ("interpolation", "times", "places", "expected"),
    [
        ("LINEAR", [0, 1], [-140, 260], (40, 80)),
        ("LINEAR", [0, 0.5], [20, 120], (20, 30)),  # starts again at the frame's time
        ("LINEAR", [0, 0.52, 0.52, 1], [-44, 60, 10, 10], (46, 60)),
        ("STEP", [0, 0.52, 1], [20, 90, 90], (19.999, 20.001)),
    ],
)
def test_a_model_blurs_up_to_the_cuts_of_its_animation(tmp_path, interpolation, times, places, expected):
    corners = [(-4, -4, 0), (4, -4, 0), (4, 4, 0), (-4, -4, 0), (4, 4, 0), (-4, 4, 0)]
    arrays = [np.array(each, "<f4") for each in (corners, times, [(x, -8, 0) for x in places])]
    (tmp_path / "a.bin").write_bytes(b"".join(each.tobytes() for each in arrays))
    ends = np.cumsum([each.nbytes for each in arrays]).tolist()
    shapes = [{"count": len(each), "type": "VEC3" if each.ndim == 2 else "SCALAR"} for each in arrays]
    animation = {
        "samplers": [{"input": 1, "output": 2, "interpolation": interpolation}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    }
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "a.bin", "byteLength": ends[-1]}],
        "bufferViews": [{"buffer": 0, "byteLength": ends[-1]}],
        "accessors": [
            {"bufferView": 0, "byteOffset": start, "componentType": 5126, **shape}
            for start, shape in zip([0, *ends], shapes, strict=False)
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
        "animations": [animation],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    model = {"type": "model", "file": str(tmp_path / "a.gltf"), "animation": 0, "material": unlit()}
    assert_near(film([model])[8, :, 0], 255 * streak(*expected), 5)
