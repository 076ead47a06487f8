"""What hides what, in worlds of any size."""

import numpy as np
import pytest

from tests.raster.drawing import FLOOR, Eye, assert_near, draw, rectangle, unlit


@pytest.mark.parametrize("step", [1, -1])
def test_crossing_surfaces_meet_where_they_cross(step):
    level = rectangle(0, 0, 32, 32, unlit("red"))
    slanted = rectangle(-16, 0, 64, 32, unlit("blue"), rotation=[0, 45, 0])
    frame = draw([level, slanted][::step])[..., :3]
    assert_near(frame[:, :16], (0, 0, 255), 0)
    assert_near(frame[:, 16:], (255, 0, 0), 0)


@pytest.mark.parametrize("side", [100, 1e4, 1e7])
def test_a_floor_that_runs_behind_the_camera(side):
    eye = Eye((0, 1, 0), (0.3, 0.9, -2))
    frame = eye.draw([{"type": "plane", "size": side, "rotation": FLOOR, "material": unlit()}], samples=1)
    points, depth = eye.hits((0, 1, 0))
    assert_near(frame[..., 0], 255 * ((depth > 0) & (np.abs(points).max(axis=-1) < side / 2)), 0)


@pytest.mark.parametrize("gap", [0.05, 1e-3, 1e-6])
def test_a_camera_inside_a_wall_sees_only_the_wall(gap):
    wall = {"type": "box", "size": [20, 20, 0.2], "material": unlit("red")}
    beyond = {"type": "sphere", "position": [0, 0, -2], "segments": 8}
    assert_near(Eye((0, 0, gap - 0.1), (1, 0.3, -2)).draw([wall, beyond])[..., :3], (255, 0, 0), 0)


@pytest.mark.parametrize("opacities", [(1, 1), (1, 0.5), (0.5, 0.5), (0.5, 1)])
@pytest.mark.parametrize("side", [8, 1e3, 1e6])
@pytest.mark.parametrize("ortho", [False, True])
def test_a_coplanar_decal_lies_on_top(opacities, side, ortho):
    under, over = opacities
    floor = {"type": "plane", "size": side, "material": unlit("red", opacity=under)}
    decal = {"type": "plane", "size": 2, "rotation": [0, 0, 33], "material": unlit("blue", opacity=over)}
    for seed in range(3):
        tilt = np.random.default_rng(seed).uniform(-1, 1, 3) * [12, 180, 12] + FLOOR
        camera = {"position": [1, 1.5, 3], "look_at": [0, 0, 0]} | ({"ortho": 3} if ortho else {})
        if ortho:
            camera["position"] = [3, 4.5, 9]

        def picture(*children, tilt=tilt, camera=camera):
            group = {"type": "group", "rotation": tilt.tolist(), "children": list(children)}
            return draw([group], (96, 64), camera=camera)[..., :3]

        inside = picture(decal | {"material": unlit()})[..., 0] == 255
        assert inside.sum() > 100
        assert_near(picture(floor, decal)[inside], (255 * under * (1 - over), 0, 255 * over), 1.5)
        assert_near(picture(decal, floor)[inside], (255 * under, 0, 255 * over * (1 - under)), 1.5)


@pytest.mark.parametrize("lens", [{"fov": 40}, {"ortho": 3}])
@pytest.mark.parametrize("side", [10, 1e4, 1e6])
def test_a_huge_floor_does_not_blur_the_depth_of_small_things(lens, side):
    front = {"type": "plane", "position": [0, 1, 0.01], "material": unlit("lime")}
    back = {"type": "plane", "position": [0, 1, 0], "material": unlit("red")}
    floor = {"type": "plane", "size": side, "rotation": FLOOR, "material": unlit("blue")}
    frame = draw([front, back, floor], camera={"position": [0, 2, 5], "look_at": [0, 1, 0], **lens})
    assert_near(frame[14:18, 14:18, :3], (0, 255, 0), 0)


def small_world(scale, offset, ortho):
    def place(*point):
        return [each * scale + offset for each in point]

    things = [
        {"type": "plane", "size": 9, "position": [0, -0.5, 0], "rotation": FLOOR},
        {"type": "box", "rotation": [0, 25, 0], "material": {"color": "tomato", "edges": {"width": 1}}},
        {"type": "sphere", "segments": 12, "position": [0.6, 0.2, 0.3], "material": {"opacity": 0.6}},
        {"type": "cone", "segments": 12, "position": [-1.1, 0, 0], "material": {"metallic": 0.5}},
        {"type": "lines", "points": [[-2, 0.1, 1], [2, 0.3, -1]]},
    ]
    lights = [
        {"type": "sun", "intensity": 0.5, "shadows": True},
        {"type": "point", "position": place(0, 2, 2), "range": 6 * scale},
    ]
    camera = {"position": place(1, 2, 4), "look_at": place(0, 0, 0)} | ({"ortho": 3 * scale} if ortho else {})
    group = {"type": "group", "scale": scale, "position": place(0, 0, 0), "children": things}
    return draw([group], (64, 48), camera=camera, lights=lights, fog={"start": scale, "end": 12 * scale})


@pytest.mark.parametrize("ortho", [False, True])
@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-9, 0), (1e-3, 0), (1e5, 0), (1e12, 0), (1, 1e9), (1e-6, 1)]
)
def test_the_picture_does_not_depend_on_the_worlds_size_or_place(scale, offset, ortho):
    difference = np.abs(small_world(scale, offset, ortho) - small_world(1, 0, ortho)).max(axis=-1)
    assert (difference > 8).mean() < 0.02  # the texels of the shadow map fall elsewhere
    assert np.median(difference) == 0


def test_a_speck_at_the_eye_and_a_planet_in_one_frame():
    speck = {"type": "plane", "size": 2e-4, "position": [0, 0, -1e-3], "material": unlit("red")}
    planet = {"type": "sphere", "radius": 4e6, "position": [0, 0, -1e7], "material": unlit("blue")}
    frame = Eye((0, 0, 0), (0, 0, -1)).draw([speck, planet])
    assert_near(frame[16, [24, 32], :3], [(255, 0, 0), (0, 0, 255)], 0)


def test_near_and_far_cut_a_floor_at_their_depths():
    eye = Eye((0, 1, 0), (0, 0, -3))
    floor = {"type": "plane", "size": 100, "rotation": FLOOR, "material": unlit()}
    _, depth = eye.hits((0, 1, 0))
    frame = eye.draw([floor], {"near": 2, "far": 6}, samples=1)
    assert_near(frame[..., 0], 255 * ((depth > 2) & (depth < 6)), 0)


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize(
    ("place", "shows"),
    [
        ({}, True),
        ({"rotation": [0, 180, 0]}, False),
        ({"scale": [-1, 1, 1]}, True),
        ({"scale": [-1, -1, 1]}, True),
        ({"scale": [1, 1, -1]}, False),
        ({"scale": [-1, 1, 1], "rotation": [180, 0, 0]}, False),
    ],
)
def test_back_faces_are_culled_and_a_mirrored_copy_keeps_its_front(place, shows, opacity):
    frame = draw([rectangle(0, 0, 32, 32, unlit(double_sided=False, opacity=opacity), **place)])
    assert_near(frame[..., 0], 255 * opacity * shows)


@pytest.mark.parametrize("turns", [(0, 180), (180, 0), (180, 180)])
def test_coplanar_faces_follow_scene_order_whichever_way_they_face(turns):
    under, over = (
        rectangle(0, 0, 32, 32, unlit(color), rotation=[0, turn, 0])
        for color, turn in zip(("red", "blue"), turns, strict=True)
    )
    assert_near(draw([under, over])[..., :3], (0, 0, 255), 0)


def test_a_back_face_shows_through_a_hole_of_one_pixel():
    wall = [
        rectangle(*box, unlit("red"))
        for box in ((0, 0, 32, 9), (0, 10, 32, 22), (0, 9, 13, 1), (14, 9, 18, 1))
    ]
    behind = rectangle(11, 7, 5, 5, unlit("blue"), -1, rotation=[0, 180, 0])
    assert np.argwhere(draw([behind, *wall])[..., 2]).tolist() == [[9, 13]]
