"""Light from a panorama, and its occlusion, against form factors."""

import numpy as np
import pytest

import render3d
from render3d.shading.material import Pbr
from tests.raster.depth.pbr.physical import draw, sky
from tests.raster.drawing import FLOOR, Eye, assert_near, decode, encode, unit

WHITE_SKY = sky(lambda toward: 1)
ABOVE = Eye((0, 3, 4), (0, 0, 0), focal_length=200, size=(240, 160))
RED = {"color": "#400000"}  # dark, so that next to nothing bounces


def floor(size=100):
    return {"type": "plane", "size": [size, size], "rotation": FLOOR, "material": RED}


def seen(*objects, eye=ABOVE, **keys):
    return {"size": list(eye.size), "camera": eye.keys, "objects": list(objects), **keys}


def ball_normals(size=48):
    x, y = (np.mgrid[:size, :size][::-1] + 0.5) / size * 2 - 1
    return np.stack([x, -y, np.sqrt(np.maximum(1 - x * x - y * y, 0))], -1), x * x + y * y < 0.8


def lone_ball(**keys):
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho": 1}
    return {
        "size": [48, 48],
        "camera": camera,
        "objects": [{"type": "sphere", "material": {"color": "white"}}],
        **keys,
    }


@pytest.mark.parametrize("axis", np.eye(3).tolist())
def test_a_half_lit_panorama_lights_by_the_cosine_of_the_tilt(axis):
    normals, inside = ball_normals()
    frame = draw(lone_ball(), sky(lambda toward: toward @ axis > 0))
    assert_near(decode(frame[..., 0])[inside], (0.5 + 0.5 * normals @ axis)[inside], 0.015)


def test_a_mirror_shows_the_panorama_the_right_way_round():
    normals, inside = ball_normals()
    frame = draw(lone_ball(), sky(lambda toward: 0.5 + 0.4 * toward, 64), pbr=Pbr(1, 0))
    mirrored = 2 * normals[..., 2:] * normals - [0, 0, 1]
    assert_near(decode(frame[..., :3])[inside], (0.5 + 0.4 * mirrored)[inside], 0.03)


def test_a_small_bright_light_becomes_a_sun_with_the_same_power_and_a_crisp_shadow():
    toward_sun, radius = unit((-1, 1, 0)), np.radians(2)
    lamp = sky(lambda toward: (toward @ toward_sun > np.cos(radius)) / radius**2, 256)
    white = floor() | {"material": {"color": "white"}}
    frame = decode(draw(seen(white, {"type": "box", "position": [0, 0.5, 0]}), lamp)[..., 0])
    assert frame[ABOVE.pixel((-1.5, 0, 0))] == pytest.approx(toward_sun[1], rel=0.06)
    assert frame[ABOVE.pixel((1.35, 0, 0))] < 0.02 and frame[ABOVE.pixel((1.65, 0, 0))] > 0.6


@pytest.mark.parametrize("lift", [0.5, 1])
def test_a_ball_shades_the_floor_by_its_form_factor(lift):
    frame = draw(seen(floor(), {"type": "sphere", "position": [0, lift, 0], "material": RED}), WHITE_SKY)
    for x in (0.3, 0.6, 1, 2):
        distance = np.hypot(x, lift)
        visibility = 1 - 0.5**2 * lift / distance**3
        assert decode(frame[ABOVE.pixel((x, 0, 0))][0]) / decode(64) == pytest.approx(visibility, abs=0.07)


def test_a_crease_gets_half_of_the_sky_and_flat_faces_get_all():
    corners = [(-2, 0, 2), (2, 0, 2), (2, 0, 0), (-2, 0, 0), (-2, 2, 0), (2, 2, 0)]
    bracket = {"type": "mesh", "vertices": corners, "faces": [[0, 1, 2, 3], [3, 2, 5, 4]], "material": RED}
    eye = Eye((0, 3, 4), focal_length=400, size=(480, 480))
    frame = decode(draw(seen(bracket, eye=eye), WHITE_SKY)[..., 0]) / decode(64)
    assert frame[eye.pixel((0, 0, 0.12))] == pytest.approx(0.55, abs=0.07)
    box = draw(
        seen(
            {"type": "box", "rotation": [20, 30, 0], "material": {"color": "#808080"}}, background="#808080"
        ),
        WHITE_SKY,
    )
    assert_near(box[..., :3], 128, 2)


def test_a_floor_reflects_its_colour_onto_what_is_over_it():
    red = floor() | {"material": {"color": "red"}}
    wall = {"type": "plane", "position": [0, 1, 0], "material": {"color": "white"}}
    assert_near(draw(seen(red, wall), WHITE_SKY)[ABOVE.pixel((0, 1, 0))][:3], encode([1, 0.5, 0.5]), 2)


def test_a_translucent_thing_casts_its_share_of_a_shadow():
    def darkness(opacity):
        roof = {"type": "plane", "rotation": FLOOR, "position": [0, 0.5, 0], "material": {"opacity": opacity}}
        return 1 - decode(draw(seen(floor(), roof), WHITE_SKY)[ABOVE.pixel((0, 0, 0.3))][0]) / decode(64)

    assert darkness(0.4) / darkness(1) == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize(
    "neighbour",
    [
        {"type": "confetti", "height": 40, "bursts": [-1], "count": 50},
        {"type": "plane", "size": [300, 1], "position": [0, 0.5, -90]},
    ],
)
def test_far_flung_things_leave_a_shadow_its_detail(neighbour):
    things = floor(1000), {"type": "sphere", "position": [0, 0.5, 0]}
    alone, with_it = (draw(seen(*things, *more), WHITE_SKY)[70:110, 80:160] for more in ([], [neighbour]))
    assert_near(with_it, alone, 4)


def test_a_small_contact_shadow_leaves_no_echo_in_a_wide_one():
    ball = {"type": "sphere", "radius": 0.9, "position": [0, 1.2, -1]}
    foot = {"type": "sphere", "radius": 0.08, "position": [0.9, 0.08, 0.6]}
    scene = seen(ball, eye=ABOVE, ground={"height": 0}, background="white")
    alone, both = (draw(scene | {"objects": each}, WHITE_SKY)[..., 1] for each in ([ball], [ball, foot]))
    assert (both - alone)[90:, :135].max() <= 1  # another object can only take light away


def test_a_closed_room_is_not_black_under_the_default_light():
    room = {"type": "box", "size": 20, "material": {"color": "white"}}
    assert render3d.render_frame(seen(room))[..., :3].mean() > 120


def test_shadows_at_rest_stay_still_while_the_camera_and_other_things_move():
    mover = {"type": "box", "size": 0.8, "position": {"from": [3, 0.4, -3], "to": [3.4, 0.4, -3]}}
    source = seen(
        floor() | {"material": {"color": "white"}},
        {"type": "torus", "position": [0, 0.2, 0]},
        mover,
        duration=1,
    )
    near = np.array([draw(source, WHITE_SKY, time=time)[60:110, 70:150, 0] for time in np.arange(6) / 6])
    assert np.abs(np.diff(near, axis=0)).mean() < 0.4


def test_a_turntable_builds_its_maps_once(monkeypatch):
    from render3d.raster.depth.occlusion import packing

    calls, build = [], packing.build_height_maps
    monkeypatch.setattr(packing, "build_height_maps", lambda *given: calls.append(1) or build(*given))
    scene = render3d.load_scene(
        {"size": [40, 30], "objects": [{"type": "torus"}]}, turntable=1, fps=5, ground=True
    )
    assert len(list(render3d.render_frames(scene, jobs=1))) == 5 and len(calls) == 1


@pytest.mark.parametrize("raster", ["depth", "pillow"])
def test_exposure_and_tone_touch_only_what_is_lit(raster):
    things = [
        {"type": "plane", "position": [x, 0, 0], "material": {"color": "#808080", "shading": shading}}
        for x, shading in ((-1, "smooth"), (1, "unlit"))
    ]
    source = seen(
        *things, lights=[{"type": "ambient"}], exposure=1, tone="neutral", background="#123456", raster=raster
    )
    frame = render3d.render_frame(source)
    assert_near(frame[ABOVE.pixel((-1, 0, 0))][:3], encode(2 * decode(128) - 0.04))
    assert frame[ABOVE.pixel((1, 0, 0))][0] == 128 and frame[0, 0].tolist() == [0x12, 0x34, 0x56, 255]


def test_the_rasterizers_agree_on_a_matte_surface_under_a_panorama():
    source = {
        "size": [32, 32],
        "environment": "sunset",
        "objects": [{"type": "plane", "material": {"color": "tan"}}],
    }
    depth, pillow = (render3d.render_frame(source | {"raster": each})[16, 16] for each in ("depth", "pillow"))
    assert_near(depth, pillow, 2)


def test_the_shadow_along_a_box_has_no_beads():
    """Its foot rises by a pixel in eight, so pixels that far apart lie alike."""
    camera = {"position": [0, 2, 3], "look_at": [0, 0, 0.5], "ortho": 1.5}
    turn = np.degrees(np.arctan(1 / 8 / np.sin(np.arctan2(2, 2.5))))
    box = {"type": "box", "size": [3, 1, 1], "position": [0, 0.5, 0], "rotation": [0, turn, 0]}
    scene = {"size": [400, 300], "camera": camera, "objects": [box], "ground": True, "background": "white"}
    frame = draw(scene, WHITE_SKY)
    steps = np.arange(25)
    foot = np.flatnonzero(frame[:, 100, 0] != frame[:, 100, 2])[-1]
    lines = np.array([frame[foot + gap - steps, 100 + 8 * steps, 1] for gap in range(1, 9)])
    assert np.abs(np.diff(lines, 2)).max() <= 8 and lines.std(axis=1).max() < 2.4


def test_the_shadow_of_a_sliding_object_does_not_shimmer():
    ball = {"type": "sphere", "position": [{"from": 0, "to": 0.05}, 0.5, 0]}
    source = seen(ball, ground=True, background="white", duration=1)
    frames = np.array([draw(source, WHITE_SKY, time=time) for time in np.arange(8) / 8])
    ground = (frames[..., 0] == frames[..., 2]).all(axis=0)
    assert np.abs(np.diff(frames[..., 1], 2, axis=0))[:, ground].max() <= 3  # rounding gives 2


BOX, SPIN = {"type": "box", "position": [-1, 0.5, 0]}, [0, {"from": 0, "to": 20}, 0]
RING = {"type": "torus", "radius": 0.5, "tube": 0.012, "position": [0.5, 0.1, 0]}


@pytest.mark.parametrize(
    "mover",
    [
        {"type": "cylinder", "position": [0.6, 0.5, 0], "rotation": SPIN},
        {"type": "torus", "position": [{"from": 0.4, "to": 0.6}, 0.25, 0]},  # the voxels grow meanwhile
        RING | {"position": [{"from": 0.5, "to": 0.55}, 0.1, 0]},
    ],
)
def test_a_shadow_does_not_shimmer_as_its_object_turns_or_moves_beside_another(mover):
    eye = Eye((0, 2.5, 4), focal_length=600, size=(480, 300))
    things = [each | {"material": {"color": "red"}} for each in (BOX, mover)]
    source = seen(*things, eye=eye, ground=True, background="white", duration=1, fps=16)
    frames = np.array(list(render3d.render_frames(source))).astype(int)
    ground = (frames[..., 0] == frames[..., 2]).all(axis=0)
    jerks = np.abs(np.diff(frames[..., 1], 2, axis=0))[:, ground] / 2  # from the mean of the frames beside
    assert jerks.max() <= 6 and (jerks > 3).sum(axis=1).mean() < 5


def open_room(**keys):
    """Five thin walls, open toward +Z."""
    places = [(0, -1, 0), (0, 1, 0), (0, 0, -1), (-1, 0, 0), (1, 0, 0)]
    turns = [(-90, 0, 0), (90, 0, 0), (0, 0, 0), (0, 90, 0), (0, -90, 0)]
    wall = {"type": "plane", "size": 2, "material": {"color": "#c00000"}}
    return seen(
        *(wall | {"position": at, "rotation": turn} for at, turn in zip(places, turns, strict=True)), **keys
    )


def test_the_back_wall_of_a_room_gets_the_form_factor_of_its_opening_right_into_the_corners():
    eye = Eye((0, 0, 3), focal_length=800, size=(480, 480))  # the wall spans pixels 40 to 440
    light = decode(draw(open_room(eye=eye), WHITE_SKY)[42:438, 42:438, 0]) / decode(0xC0)
    x, y = np.meshgrid(*[(np.arange(42, 438) - 239.5) / 200] * 2)

    def corner(a, b):
        across, along = np.hypot(2, a), np.hypot(2, b)
        return (a / across * np.arctan(b / across) + b / along * np.arctan(a / along)) / (2 * np.pi)

    direct = sum(corner(1 + a * x, 1 + b * y) for a in (-1, 1) for b in (-1, 1))
    hidden = 0.97 * (1 - direct)
    assert_near(light, (1 - hidden) / (1 - 0.7 * decode(0xC0) * hidden), 0.06)
    blocks = light.reshape(33, 12, 33, 12).mean(axis=(1, 3))
    assert max(np.abs(np.diff(blocks, 2, axis)).mean() for axis in (0, 1)) < 0.0025  # no bands


def test_the_eye_adapts_smoothly_as_it_enters_a_room():
    camera = {"position": [0.1, 0, {"from": 1, "to": 0}], "direction": [0, 0, -1], "fov": 20}
    room = open_room(duration=1, fps=40) | {"size": [320, 320], "camera": camera}
    levels = np.array([frame[150:170, 150:170, 0].mean() for frame in render3d.render_frames(room)])
    assert levels[-1] > levels[0] + 25 and np.abs(np.diff(levels, 2)).max() < 1.5
