"""Matte light and fog, against the formulas of the scene reference."""

import numpy as np
import pytest

import render3d
from tests.raster.drawing import (
    FLOOR,
    HEAD_ON,
    Eye,
    assert_near,
    at,
    both_rasterizers,
    css,
    decode,
    draw,
    encode,
    mesh,
    pixel_centers,
    rectangle,
    unit,
    unlit,
)

CLAY = (200, 120, 40)
EYE = Eye((0.5, 2, 2))
GROUND = {"type": "plane", "size": 200, "rotation": FLOOR, "material": {"color": css(CLAY)}}


@both_rasterizers
@pytest.mark.parametrize("shading", ["unlit", "smooth", "flat"])
def test_every_level_shows_as_written(raster, shading):
    colors = [(level, 255 - level, level * 7 % 256) for level in range(256)]
    tiles = [rectangle(4 * k, 0, 4, 4, {"color": css(c), "shading": shading}) for k, c in enumerate(colors)]
    assert_near(draw(tiles, (1024, 4), lights=[HEAD_ON], raster=raster)[2, 2::4, :3], colors, 0)


@both_rasterizers
@pytest.mark.parametrize("direction", [(0, -1, 0), (1, -2, 3), (5, -1, 0), (0, 1, 1)])
def test_suns_and_ambient_light_add_up_in_linear_light(raster, direction):
    lights = [
        {"type": "ambient", "color": "#4080ff", "intensity": 0.3},
        {"type": "sun", "direction": list(direction), "color": "#ffc080", "intensity": 1.9},
    ]
    cosine = max(-unit(direction)[1], 0)
    light = 0.3 * decode([0x40, 0x80, 0xFF]) + 1.9 * cosine * decode([0xFF, 0xC0, 0x80])
    assert_near(EYE.draw([GROUND], lights=lights, raster=raster)[..., :3], encode(decode(CLAY) * light), 0.6)


@pytest.mark.parametrize("shading", ["smooth", "flat"])
@pytest.mark.parametrize("reach", [None, 4])
@pytest.mark.parametrize("light", [{"type": "point", "position": [-1, 0.7, 0]}, {"type": "headlight"}])
def test_point_lights_shade_each_pixel(light, reach, shading):
    toward = light.get("position", EYE.position) - EYE.hits((0, 1, 0))[0]
    falloff = np.maximum(1 - (toward**2).sum(axis=-1) / reach**2, 0) ** 2 if reach else 1
    expected = encode(decode(CLAY) * (unit(toward)[..., 1] * falloff)[..., None])
    floor = GROUND | {"material": {"color": css(CLAY), "shading": shading}}
    assert_near(EYE.draw([floor], lights=[light | {"range": reach}], samples=1)[..., :3], expected)


@pytest.mark.parametrize("scale", [(1, 1, 1), (1, 0.5, 2), (-1, 0.5, 1)])
def test_smooth_normals_follow_an_ellipsoid(scale):
    ball = {"type": "sphere", "radius": 30, "scale": list(scale), "position": at(32, 32), "segments": 128}
    sun = {"type": "sun", "direction": [-1, -1, -3]}
    frame = draw([ball | {"material": {"color": "white"}}], (64, 64), lights=[sun])
    x, y = pixel_centers((64, 64))
    x, y = (x - 32) / 30 / scale[0], (32 - y) / 30 / scale[1]
    inside = x * x + y * y < 0.6
    normal = unit(np.stack([x, y, np.sqrt(np.abs(1 - x * x - y * y))], axis=-1) / scale)
    assert_near(decode(frame[inside, 0]), np.maximum(normal @ unit((1, 1, 3)), 0)[inside], 0.025)


@both_rasterizers
@pytest.mark.parametrize("shading", ["smooth", "flat"])
@pytest.mark.parametrize("place", [{"rotation": [0, 180, 0]}, {"scale": [-1, 1, 1]}, {"scale": [1, 1, -1]}])
def test_the_side_that_shows_is_the_side_that_is_lit(raster, shading, place):
    sheet = rectangle(0, 0, 32, 32, {"color": css(CLAY), "shading": shading}, **place)
    assert_near(draw([sheet], lights=[HEAD_ON], raster=raster)[..., :3], CLAY, 0)
    assert_near(draw([sheet], lights=[{"type": "sun", "direction": [0, 0, 1]}], raster=raster)[..., :3], 0, 0)


@pytest.mark.parametrize("scale", [[1, 1, 0], [1, 1, 1e-20]])
def test_a_box_squashed_flat_is_lit_like_a_plane(scale):
    box = {
        "type": "box",
        "size": 40,
        "position": at(16, 16),
        "scale": scale,
        "material": {"color": css(CLAY)},
    }
    assert_near(draw([box], lights=[HEAD_ON])[..., :3], CLAY, 0)


def test_flat_shading_ignores_given_normals():
    def level(shading):
        corners, material = [at(-99, 99), at(99, 99), at(0, -99)], {"color": "white", "shading": shading}
        return draw([mesh(corners, [[0, 1, 2]], material, normals=[[4, 0, 3]] * 3)], lights=[HEAD_ON])[..., 0]

    assert_near(level("flat"), 255, 0)
    assert_near(level("smooth"), encode(0.6), 0.6)


def test_vertex_colours_mix_in_linear_light_and_in_perspective():
    corners, eye = [(-9, 0, 2), (9, 0, 2), (9, 0, -6), (-9, 0, -6)], Eye((0, 2, 2), focal_length=60)
    floor = mesh(corners, [[0, 1, 2, 3]], unlit(), colors=["red", "red", "blue", "blue"])
    share = (2 - eye.hits((0, 1, 0))[0][..., 2]) / 8
    assert_near(eye.draw([floor], samples=1)[..., :3], encode(np.stack([1 - share, 0 * share, share], -1)))


def test_fog_is_linear_in_the_distance_from_the_camera():
    distance = np.linalg.norm(EYE.hits((0, 1, 0))[0] - EYE.position, axis=-1, keepdims=True)
    amount = np.clip((distance - 2.5) / 2, 0, 1)
    fog = {"color": "#2040ff", "start": 2.5, "end": 4.5}
    frame = EYE.draw([GROUND | {"material": unlit(css(CLAY))}], fog=fog, samples=1)
    assert (amount.min(), amount.max()) == (0, 1)
    assert_near(frame[..., :3], (1 - amount) * CLAY + amount * (0x20, 0x40, 0xFF))


@both_rasterizers
def test_emitted_light_adds_to_reflected_light(raster):
    sheet = rectangle(0, 0, 32, 32, {"color": css(CLAY), "emissive": "#206080"})
    frame = draw([sheet], lights=[{"type": "ambient", "intensity": 0.25}], raster=raster)
    assert_near(frame[..., :3], encode(0.25 * decode(CLAY) + decode([0x20, 0x60, 0x80])), 0.6)


@pytest.mark.parametrize("fold", [0, 0.01, 0.1, 1])
def test_a_fold_within_a_pixel_shows_the_mean_of_its_sides(fold):
    corners = [(x, y, -fold * max(x, 0)) for x in (-9, 0, 9) for y in (-9, 9)]
    material = {"color": "white", "shading": "flat"}
    sheet = {"type": "mesh", "vertices": corners, "faces": [[0, 2, 3, 1], [2, 4, 5, 3]], "material": material}
    sun = {"type": "sun", "direction": [-1, 0, -0.3]}
    camera = {"position": [0, 0, 20], "look_at": [0, 0, 0], "ortho": 1}
    row = render3d.render_frame({"size": [9, 9], "camera": camera, "lights": [sun], "objects": [sheet]})[
        4, :, 0
    ]
    sides = [encode(unit((1, 0, 0.3)) @ unit((slope, 0, 1))) for slope in (0, fold)]
    assert_near(row[3:6], [sides[0], np.mean(sides), sides[1]], 1.5)


def lit_wall(*lights, **material):
    camera = {"position": [0, 0, 20], "look_at": [0, 0, 0], "ortho": 1}
    wall = {"type": "plane", "size": 2, "material": {"color": "#606060", **material}}
    scene = {"size": [128, 128], "camera": camera, "lights": list(lights), "background": "black"}
    return render3d.render_frame(scene | {"objects": [wall]})[..., 0].astype(float)


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("position", [(3, 0, 6), (0, 3, 6)])
def test_a_slow_gradient_of_light_has_no_bands(position, opacity):
    frame = lit_wall({"type": "point", "position": position}, opacity=opacity)
    x, y = (np.mgrid[:128, :128][::-1] + 0.5) / 128 - 0.5
    cosine = position[2] / np.sqrt((x - position[0]) ** 2 + (y + position[1]) ** 2 + position[2] ** 2)
    exact = (1.055 * (decode(0x60) * cosine) ** (1 / 2.4) - 0.055) * 255 * opacity
    errors = (frame - exact).reshape(32, 4, 32, 4).mean(axis=(1, 3))
    assert np.ptp(exact) > 1 and np.percentile(np.abs(errors), 99) < 0.2  # rounding alone leaves 0.5


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_an_evenly_lit_face_has_one_colour(opacity):
    assert np.ptp(lit_wall({"type": "sun", "direction": [1, 0, -1.1]}, opacity=opacity)) == 0
