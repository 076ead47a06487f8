"""Light from suns, lamps, panoramas and glowing surfaces, against formulas."""

import numpy as np
import pytest

from render3d.image.texture import Texture, TextureMap
from tests.raster.depth.pbr.physical import sky
from tests.raster.drawing import save_image
from tests.trace.photos import (
    FLOOR,
    MIRROR,
    SUN,
    centers,
    draw,
    draw_changed,
    from_above,
    from_front,
    linear,
    scene,
    unlit,
)

BALL = {"type": "sphere", "radius": 1, "material": {"color": "white"}}
X, Y = np.meshgrid(centers(32, 2), -centers(32, 2))
ON_BALL = np.hypot(X, Y) < 0.88
NORMALS = np.stack([X, Y, np.sqrt(np.maximum(1 - X**2 - Y**2, 0))], axis=-1)
BLACK = {"color": "black"}


def form_factor(left, right, half_depth, height):
    """From a point on the floor to a level rectangle above it, by the formula for a corner."""

    def corner(x, z=half_depth / height):
        across, along = np.hypot(1, x), np.hypot(1, z)
        return (x / across * np.arctan(z / across) + z / along * np.arctan(x / along)) / (2 * np.pi)

    return 2 * (corner(right / height) - corner(left / height))


def panel(side, height=1, **material):
    glowing = {"color": "black", "emissive": "white", **material}
    return {
        "type": "plane",
        "size": side,
        "position": [0, height, 0],
        "rotation": [90, 0, 0],
        "material": glowing,
    }


def floor_row(*objects, width=4, **keys):
    source = scene(
        FLOOR, *objects, size=[64, 8], camera=from_above(width / 8, 0.1), paths=64, **{"lights": []} | keys
    )
    return linear(draw(source)).mean(axis=0)


def test_a_lone_convex_object_follows_the_matte_formula():
    lamp, toward = np.array([-2.0, 0, 3]), np.array([2, 2, 1]) / 3
    lights = [
        {"type": "ambient", "intensity": 0.2},
        {"type": "sun", "direction": (-toward).tolist(), "intensity": 0.5},
        {"type": "point", "position": lamp.tolist(), "color": "red", "intensity": 0.3},
    ]
    ball = BALL | {"material": {"color": "#e0c080"}}
    light = linear(draw(scene(ball, camera=from_front(2), lights=lights)))
    to_lamp = (lamp - NORMALS) / np.linalg.norm(lamp - NORMALS, axis=-1, keepdims=True)
    wanted = 0.2 + 0.5 * np.maximum(NORMALS @ toward, 0)[..., None]
    wanted = wanted + 0.3 * np.maximum((NORMALS * to_lamp).sum(-1, keepdims=True), 0) * [1, 0, 0]
    np.testing.assert_allclose(light[ON_BALL], (wanted * linear([0xE0, 0xC0, 0x80]))[ON_BALL], atol=0.015)


@pytest.mark.parametrize("count", [1, 3, 9, 40])
def test_many_suns_add_up(count):
    tilts = np.linspace(0, 2, count)
    suns = [SUN | {"direction": [tilt, -1, 0], "intensity": 0.8 / count} for tilt in tilts.tolist()]
    np.testing.assert_allclose(floor_row(lights=suns), 0.8 * np.mean(1 / np.hypot(1, tilts)), rtol=0.02)


@pytest.mark.parametrize(("side", "strength"), [(4, 1), (1, 3), (0.05, 900)])
def test_a_glowing_plate_lights_a_floor_by_their_form_factor(side, strength):
    x = centers(64, 4)
    wanted = strength * form_factor(-side / 2 - x, side / 2 - x, side / 2, 1)
    np.testing.assert_allclose(
        floor_row(panel(side, emissive_strength=strength))[:, 1], wanted, atol=0.015, rtol=0.04
    )


def test_a_textured_plate_lights_with_each_part_of_its_picture():
    picture = np.uint8([[[255, 0, 0, 255]] * 32 + [[0, 0, 255, 255]] * 32])
    source = scene(panel(2), FLOOR, size=[64, 8], camera=from_above(0.5, 0.1), lights=[], paths=64)
    row = linear(draw_changed(source, emissive_map=TextureMap(Texture(picture), ("clamp", "clamp")))).mean(
        axis=0
    )
    x = centers(64, 4)
    wanted = np.stack([form_factor(-1 - x, -x, 1, 1), 0 * x, form_factor(-x, 1 - x, 1, 1)], axis=1)
    np.testing.assert_allclose(row, wanted, atol=0.015)


def test_a_cut_out_plate_lights_only_where_it_is(tmp_path):
    picture = save_image(tmp_path / "half.png", [[[0, 0, 0, 255]] * 32 + [[0, 0, 0, 0]] * 32])
    x = centers(64, 4)
    np.testing.assert_allclose(
        floor_row(panel(2, texture=picture))[:, 1], form_factor(-1 - x, -x, 1, 1), atol=0.015
    )


@pytest.mark.parametrize("scale", [[1, 1, 1], [-1, 1, 1]], ids=["plain", "mirrored"])
def test_a_glowing_ball_lights_as_its_solid_angle_says(scale):
    bulb = {
        "type": "sphere",
        "position": [0, 1, 0],
        "scale": scale,
        "material": BLACK | {"emissive": "white", "emissive_strength": 3},
    }
    wanted = 3 * 0.5**2 / np.hypot(1, centers(64, 4)) ** 3
    np.testing.assert_allclose(floor_row(bulb)[:, 1], wanted, atol=0.015, rtol=0.04)


@pytest.mark.parametrize(("height", "degrees"), [(1, 20), (3, 20), (3, 5)])
def test_a_penumbra_is_as_wide_as_the_sun_appears(height, degrees):
    roof = {
        "type": "plane",
        "size": 20,
        "position": [-10, height, 0],
        "rotation": [90, 0, 0],
        "material": BLACK,
    }
    radius = height * np.tan(np.radians(degrees / 2))
    x = np.clip(centers(64, 4), -1, 1)
    uncovered = 0.5 + (x * np.sqrt(1 - x * x) + np.arcsin(x)) / np.pi
    row = floor_row(roof, width=4 * radius, lights=[SUN | {"size": degrees}])
    np.testing.assert_allclose(row[:, 1], uncovered, atol=0.04)


@pytest.mark.parametrize(
    ("material", "shadows", "passed"),
    [
        (BLACK, None, [0, 0, 0]),
        (BLACK, False, [1, 1, 1]),
        (BLACK | {"double_sided": False}, None, [0, 0, 0]),
        (BLACK | {"opacity": 0.25}, None, [0.75] * 3),
        (BLACK | {"blend": "add"}, None, [1, 1, 1]),
        ({"color": "red", "transmission": 1}, None, [0.96, 0, 0]),
    ],
)
def test_what_a_roof_lets_through(material, shadows, passed):
    roof = {"type": "plane", "position": [0, 20, 0], "rotation": [90, 0, 0], "material": material}
    row = floor_row(roof, width=0.5, lights=[SUN | {"shadows": shadows}])
    np.testing.assert_allclose(row.mean(axis=0), passed, atol=0.015)


def test_a_lamp_shines_out_of_its_bulb():
    bulb = {"type": "sphere", "radius": 0.05, "position": [0, 1, 0], "material": unlit("white")}
    row = floor_row(bulb, lights=[{"type": "point", "position": [0, 1, 0], "intensity": 0.8}])
    np.testing.assert_allclose(row[:, 1], 0.8 / np.hypot(1, centers(64, 4)), atol=0.015)


def test_a_lamp_under_an_unlit_dome_still_casts_shadows():
    dome = {"type": "sphere", "radius": 30, "material": unlit("black")}
    row = floor_row(dome, panel(9, emissive="black"), lights=[{"type": "point", "position": [0, 3, 0]}])
    assert row.max() < 0.01


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (-0.6, -0.48, 0.64)])
def test_half_a_sky_lights_by_the_share_that_a_surface_sees(axis):
    half = sky(lambda way: way @ axis > 0, 128)
    light = linear(draw_changed(scene(BALL, camera=from_front(2), paths=64), half))[..., 1]
    assert np.abs(light - (1 + NORMALS @ axis) / 2)[ON_BALL].mean() < 0.01


def test_a_small_bright_patch_of_sky_lights_as_a_sun():
    toward, rim = np.array([0.6, 0.48, 0.64]), np.cos(np.radians(6))
    patch = sky(lambda way: (way @ toward > rim) * 0.8 / (1 - rim**2), 256)
    light = linear(draw_changed(scene(BALL, camera=from_front(2)), patch))[..., 1]
    assert np.abs(light - 0.8 * np.maximum(NORMALS @ toward, 0))[ON_BALL].mean() < 0.01


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_mirror_ball_shows_the_panorama_the_right_way_round(tmp_path, rotation):
    ways = sky(lambda way: (way + 1) / 2).radiance
    picture = save_image(
        tmp_path / "ways.png",
        np.rint(255 * np.where(ways < 0.0031308, 12.92 * ways, 1.055 * ways ** (1 / 2.4) - 0.055)),
    )
    source = scene(
        BALL | {"material": MIRROR},
        camera=from_front(2),
        environment={"image": picture, "rotation": rotation},
    )
    x, y, z = np.moveaxis(2 * NORMALS[..., 2:] * NORMALS - [0, 0, 1], 2, 0)
    wanted = (np.stack([-z, y, x] if rotation else [x, y, z], axis=-1) + 1) / 2
    assert np.abs(linear(draw(source)) - wanted)[ON_BALL].mean() < 0.01


def test_a_closed_glowing_room_sums_all_its_bounces():
    """Walls of albedo a that give off e have the radiance e / (1 - a)."""
    room = {
        "type": "box",
        "size": 4,
        "material": {"color": "#bcbcbc", "emissive": "white", "emissive_strength": 0.3},
    }
    light = linear(draw(scene(room, camera={"position": [1, 0.5, 1]}, lights=[], paths=32)))
    assert light.mean() == pytest.approx(0.3 / (1 - linear([0xBC] * 3)[0]), rel=0.02)


def test_ambient_light_reaches_a_closed_room():
    room = {"type": "box", "size": 4, "material": {"color": "#bcbcbc"}}
    light = linear(draw(scene(room, camera={"position": [1, 0.5, 1]}, lights=[{"type": "ambient"}])))
    assert light.mean() == pytest.approx(0.5, rel=0.15)
