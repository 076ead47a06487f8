"""What shows in mirrors and through glass is as large, as foggy and as clean as what shows directly."""

import numpy as np
import pytest

from tests.trace.photos import FLOOR, GLASS, MIRROR, SUN, draw, from_front, linear, scene, unlit

AHEAD = {"position": [0, 0, 0], "direction": [0, 0, -1], "fov": 4}
AIR = GLASS | {"ior": 1}
# What stands before the camera, and the z of something that then shows 10 away.
WAYS = {
    "pane": ({"type": "plane", "position": [0, 0, -3], "material": AIR | {"thickness": 0}}, -10),
    "block": ({"type": "box", "size": 4, "position": [0, 0, -5], "material": AIR}, -10),
    "mirror": ({"type": "plane", "position": [0, 0, -3], "material": MIRROR}, 4),
}
WHITE = {"color": "white"}
MARKS = {
    "point": ({"type": "points", "positions": [[0, 0, 0]], "size": 20, "material": WHITE}, np.pi * 10**2),
    "line": ({"type": "lines", "points": [[-9, 0, 0], [9, 0, 0]], "width": 6, "material": WHITE}, 6 * 32),
}


@pytest.mark.parametrize("way", ["pane", "mirror"])
@pytest.mark.parametrize("name", MARKS)
def test_points_and_lines_keep_their_size(name, way):
    (mark, area), (front, z) = MARKS[name], WAYS[way]
    source = scene(front, mark | {"position": [0, 0, z]}, camera=from_front(0.5, 0), lights=[])
    shown = linear(draw(source)) - linear(draw(source | {"objects": [front]}))
    assert shown[..., 1].sum() == pytest.approx(area, rel=0.1)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("shading", ["unlit", "lit"])
@pytest.mark.parametrize(
    ("surface", "fog"),
    [
        ((0, 0, 0), (255, 255, 255)),
        ((255, 255, 255), (0, 0, 0)),
        ((20, 120, 230), (200, 180, 60)),
        ((128, 128, 128), (128, 128, 128)),
    ],
    ids=str,
)
@pytest.mark.parametrize("end", [20, 12.5])
def test_fog_is_a_mix_in_srgb_over_the_whole_way(way, shading, surface, fog, end):
    (front, z), (color, haze) = WAYS[way], ("#" + bytes(each).hex() for each in (surface, fog))
    material = unlit(color) if shading == "unlit" else {"color": color}
    wall = {"type": "plane", "size": 2, "position": [0, 0, z], "material": material}
    keys = {"fog": {"start": 0, "end": end, "color": haze}, "lights": [{"type": "ambient", "intensity": 1}]}
    pixels = draw(scene(front, wall, camera=AHEAD, **keys))[..., :3]
    expected = np.array(surface) + (np.array(fog) - surface) * 10 / end
    np.testing.assert_allclose(pixels.mean(axis=(0, 1)), expected, atol=5)


@pytest.mark.parametrize("way", WAYS)
def test_tone_leaves_the_fog_as_it_is(way):
    front, z = WAYS[way]
    wall = {"type": "plane", "size": 2, "position": [0, 0, z], "material": unlit("black")}
    fog = {"start": 0, "end": 20, "color": "white"}
    pixels = draw(scene(front, wall, camera=AHEAD, fog=fog, tone="neutral"))
    assert pixels[..., :3].mean() == pytest.approx(127.5, abs=3)


@pytest.mark.parametrize("turn", [0, 20])
@pytest.mark.parametrize("heights", [[1], [0.01], [0.5, 0.5], [0.3, 0.02, 0.7]], ids=str)
def test_glass_that_rests_on_something_has_air_under_it(heights, turn):
    slabs = [
        {"type": "box", "size": [3, height, 3], "position": [0, top - height / 2, 0], "material": GLASS}
        | {"rotation": [0, turn, 0]}
        for height, top in zip(heights, np.cumsum(heights).tolist(), strict=True)
    ]
    camera = {"position": [0.1, 4, 0.2], "look_at": [0, 0, 0], "fov": 5}
    light = linear(draw(scene(FLOOR | {"material": unlit("white")}, *slabs, camera=camera, lights=[])))
    # Stokes's pile of plates, each of whose faces reflects 4%.
    assert light.mean() == pytest.approx(0.96 / (1 + (2 * len(heights) - 1) * 0.04), abs=0.015)


def test_a_drink_that_fills_its_glass_has_air_around_it():
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    faces = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])
    hollow = {
        "type": "mesh",
        "vertices": [*corners.tolist(), *(0.9 * corners).tolist()],
        "faces": [*faces.tolist(), *(faces[:, ::-1] + 8).tolist()],
        "material": GLASS,
    }
    drink = {"type": "box", "size": 1.8, "material": GLASS}
    camera = {"position": [0.2, 0.1, 5], "look_at": [0, 0, 0], "fov": 5}
    wall = {"type": "plane", "size": 9, "position": [0, 0, -2], "material": unlit("white")}
    light = linear(draw(scene(hollow, drink, wall, camera=camera, lights=[])))
    assert light.mean() == pytest.approx(0.96 / (1 + 5 * 0.04), abs=0.02)


def test_a_caught_shadow_is_as_dark_and_as_even_through_glass():
    veil = FLOOR | {"size": 9, "position": [0, 3, 0], "material": {"opacity": 0.9}}
    pane = FLOOR | {"size": 9, "position": [0, 1, 0], "material": AIR | {"thickness": 0}}
    camera = {"position": [0, 2, 0.5], "look_at": [0, 0, 0], "fov": 10}
    keys = {"camera": camera, "lights": [SUN], "background": "white", "paths": 4}
    keys["ground"] = {"height": 0, "opacity": 0.8}
    direct, through = (draw(scene(veil, *panes, **keys))[..., :3] for panes in ([], [pane]))
    for pixels in (direct, through):
        np.testing.assert_allclose(pixels, 255 * (1 - 0.8 * 0.9), atol=1)


def test_a_mirror_keeps_stripes_and_smooths_their_light():
    """Each stripe is two pixels wide, under an overcast sky."""
    stripes = [
        {"type": "plane", "size": [1 / 16, 4], "position": [(each - 15.5) / 16, 0, 30]}
        | {"material": {"color": "#bbb" if each % 2 else "#999"}}
        for each in range(32)
    ]
    mirror = {"type": "plane", "size": 1.1, "material": MIRROR}
    light = linear(draw(scene(mirror, *stripes, camera=from_front(1), environment="overcast", paths=4)))
    albedos = linear(np.tile([0x99, 0x99, 0xBB, 0xBB], 8)[:, None])[:, 0]
    irradiance = light[..., 1] / albedos
    assert irradiance.std() < 0.015 * irradiance.mean()


def test_no_line_runs_along_the_foot_of_a_mirror():
    floor, mirror = FLOOR | {"material": {"color": "#888"}}, {"type": "plane", "size": 9, "material": MIRROR}
    camera = {"position": [1, 2, 4], "look_at": [0, 0, 0], "fov": 5}
    pixels = draw(scene(floor, mirror, camera=camera, lights=[SUN | {"direction": [1, -1, 0]}], paths=4))
    expected = linear([0x88] * 3)[0] * np.sqrt(0.5)
    np.testing.assert_allclose(linear(pixels), expected, rtol=0.06)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("opacity", [0.2, 0.5, 0.8])
def test_what_is_translucent_shows_without_grain(way, opacity):
    front, z = WAYS[way]
    wall = {"type": "plane", "size": 3, "position": [0, 0, z * 1.1], "material": WHITE}
    veil = wall | {"position": [0, 0, z], "material": {"color": "black", "opacity": opacity}}
    sun = SUN | {"direction": [0, 0, z], "shadows": False}
    light = linear(draw(scene(front, wall, veil, camera=AHEAD, lights=[sun])))
    assert light.mean() == pytest.approx(1 - opacity, abs=0.02)
    assert light.std() < 0.015


def test_a_sunlit_ledge_thinner_than_a_pixel_is_unbroken():
    """Seen from a little above, its top spans 0.6 of a pixel between two walls that the sun only grazes."""
    grey = {"color": "#808080"}
    ledge = {
        "type": "box",
        "size": [9, 4, 0.19],
        "position": [0, -2, 0],
        "rotation": [0, 0, 4],
        "material": grey,
    }
    wall = {"type": "plane", "size": 9, "position": [0, 0, -0.5], "material": grey}
    camera = {"position": [0, 1, 5], "look_at": [0, 0, 0], "ortho": 2}
    source = scene(ledge, wall, size=[64, 32], camera=camera, lights=[SUN | {"intensity": 2}])
    columns = linear(draw(source))[..., 1].max(axis=0)
    assert columns.min() > 0.25 * columns.max() > 0.02
