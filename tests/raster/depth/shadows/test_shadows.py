import numpy as np
import pytest

from tests.raster.drawing import FLOOR, Eye, assert_near, encode, mesh, save_image, unit

EYE = Eye((0.5, 5, 5), focal_length=90, size=(96, 64))
WHITE = {"color": "white"}
GROUND = {"type": "plane", "size": 30, "rotation": FLOOR, "material": WHITE}
ROOF = {"type": "plane", "size": 1.6, "position": [0, 2, 0], "rotation": FLOOR, "material": {"color": "red"}}


def sun(direction, shadows=True, intensity=0.7):
    return {"type": "sun", "direction": list(direction), "shadows": shadows, "intensity": intensity}


def beyond_shadow(direction):
    """For each pixel, how far its floor lies outside the roof's shadow."""
    middle = np.array([0, 2, 0]) - 2 * np.array(direction) / direction[1]
    return np.abs(EYE.hits((0, 1, 0))[0] - middle).max(axis=-1) - 0.8


@pytest.mark.parametrize("direction", [(0, -1, 0), (1, -2, 0.5), (-1, -1, 0.2)])
@pytest.mark.parametrize("side", [30, 1e5])
def test_a_shadow_falls_along_the_sun_and_leaves_ambient_light(direction, side):
    lights = [sun(direction), {"type": "ambient", "intensity": 0.2}]
    green = EYE.draw([GROUND | {"size": side}, ROOF], lights=lights)[..., 1]
    floor, beyond = EYE.draw([ROOF], background="transparent")[..., 3] == 0, beyond_shadow(direction)
    assert (floor & (beyond < -0.15)).sum() > 50
    assert_near(green[floor & (beyond < -0.15)], encode(0.2))
    assert_near(green[floor & (beyond > 0.25)], encode(0.2 - 0.7 * unit(direction)[1]))


def test_each_sun_casts_its_own_shadow():
    left, right = (-1, -1, 0), (1, -1, 0)
    frame = EYE.draw([GROUND, ROOF], lights=[sun(left, intensity=0.3), sun(right, intensity=0.8)])
    levels = [frame[EYE.pixel((x, 0, 0))][1] for x in (-2, 0, 2)]
    assert_near(levels, encode(np.array([0.8, 1.1, 0.3]) * 0.5**0.5))


@pytest.mark.parametrize("direction", [(0, -1, 0), (1, -2, -1), (1, -0.15, 0.3)])
@pytest.mark.parametrize("shape", ["plane", "box", "sphere", "cylinder"])
def test_a_convex_shape_does_not_shade_itself(shape, direction):
    thing = {"type": shape, "scale": 3, "rotation": [-80, 15, 0], "material": WHITE}
    shadowed, plain = (EYE.draw([thing], lights=[sun(direction, each)])[..., 0] for each in (True, False))
    assert_near(shadowed[plain > 90], plain[plain > 90], 3)


def test_something_out_of_view_casts_a_shadow():
    frame = EYE.draw([GROUND, ROOF | {"position": [0, 50, 0]}], lights=[sun((0, -1, 0))])
    assert_near([frame[EYE.pixel((x, 0, 0))][1] for x in (0, 2)], [0, encode(0.7)])


def test_a_wide_roof_shades_all_of_a_smaller_floor():
    objects = [GROUND | {"size": 4}, ROOF | {"size": 40, "position": [0, 9, 0]}]
    assert not EYE.draw(objects, lights=[sun((0, -1, 0))])[..., 1].any()


def test_a_big_box_casts_its_shadow_on_all_that_it_covers():
    box = {"type": "box", "size": [3, 0.2, 3], "position": [0, 9, 0]}
    pebble = {"type": "sphere", "radius": 0.1, "position": [2.5, 0, 0]}
    frame = EYE.draw([GROUND, box, pebble], lights=[sun((0, -1, 0))])
    assert_near([frame[EYE.pixel((x, 0, 0))][1] for x in (-2, -1.2, 1.2)], [encode(0.7), 0, 0])


def test_light_passes_through_the_holes_of_a_texture(tmp_path):
    half = save_image(tmp_path / "half.png", [[(255, 0, 0, 0), (255, 0, 0, 255)]])
    roof = ROOF | {"material": {"texture": half, "filter": "nearest"}}
    frame = EYE.draw([GROUND, roof], lights=[sun((0, -1, 0))])
    assert_near([frame[EYE.pixel((x, 0, 0))][1] for x in (-0.4, 0.4)], [encode(0.7), 0])


def test_the_ground_shows_only_its_shadows_on_a_transparent_background():
    post = {"type": "box", "size": [1, 2, 1], "position": [0, 1, 0]}
    keys = {"ground": {"opacity": 0.6, "color": "blue"}, "background": "transparent"}
    frame = EYE.draw([post], lights=[sun((1, -1, 0))], **keys)
    assert_near(frame[EYE.pixel((1.5, 0, 0))], (0, 0, 255, 153))
    assert not frame[:, :30, 3].any()
    assert not frame[50:, :, 3].any()


@pytest.mark.parametrize(
    "surroundings",
    [
        [GROUND | {"size": 200}, {"type": "plane", "size": 200, "position": [0, 0, -3], "material": WHITE}],
        [{"type": "cylinder", "radius": 100, "position": [0, -0.5, 0], "material": WHITE}],
    ],
    ids=["floor and wall", "round floor"],
)
def test_big_surroundings_do_not_wash_out_a_shadow(surroundings):
    frame = EYE.draw([*surroundings, ROOF], lights=[sun((1, -2, -0.5))])
    levels = [frame[EYE.pixel((x, 0, -0.5))][1] for x in (0.5, 2.1)]
    assert_near(levels, [0, encode(-0.7 * unit((1, -2, -0.5))[1])])


def test_the_widest_lens_still_renders():
    floor = GROUND | {"size": 1e20}
    frame = EYE.draw([floor, ROOF], {"focal_length": 1e-300}, lights=[sun((0, -1, 0))])
    assert (frame[..., 3] == 255).all()


def test_each_box_casts_its_shadow_on_the_ground():
    posts = [
        {"type": "box", "size": [0.5, tall, 0.5], "position": [0, tall / 2, z]}
        for tall, z in ((2, -1), (1, 2))
    ]
    frame = EYE.draw(posts, lights=[sun((1, -1, 0))], ground={"opacity": 0.6}, background="transparent")
    assert_near([frame[EYE.pixel(spot)][3] for spot in ((1.6, 0, -1), (0.8, 0, 2))], [153, 153])


PEBBLE = {"type": "sphere", "radius": 0.1, "position": [2, 0.1, 2]}


def test_a_wall_shades_the_floor_of_its_own_mesh():
    vertices = [[-4, 0, 3], [4, 0, 3], [4, 0, -2], [-4, 0, -2], [4, 2, -2], [-4, 2, -2]]
    corner = mesh(vertices, [[0, 1, 2, 3], [3, 2, 4, 5]], WHITE | {"shading": "flat"})
    frame = EYE.draw([corner, PEBBLE], lights=[sun((0, -1, 1))])
    assert_near([frame[EYE.pixel((-2, 0, z))][1] for z in (-1, 1)], [0, encode(0.7 * 0.5**0.5)])


def test_no_sun_gets_into_a_closed_room():
    room = {"type": "box", "size": 16, "position": [0, 8, 0], "material": WHITE | {"double_sided": True}}
    assert not EYE.draw([room, PEBBLE], lights=[sun((0, -1, 0))])[..., :3].any()


def test_a_coarse_map_leaves_no_smudge_around_a_fine_one():
    wall = {"type": "plane", "size": 200, "position": [0, 0, -8], "material": WHITE}
    green = EYE.draw([GROUND | {"size": 200}, wall, ROOF], lights=[sun((1, -2, -0.5))])[..., 1]
    beyond = beyond_shadow((1, -2, -0.5))
    floor = EYE.draw([ROOF, wall], background="transparent")[..., 3] == 0
    assert_near(green[floor & (beyond > 0.25) & (beyond < 3)], encode(-0.7 * unit((1, -2, -0.5))[1]))


def test_a_glass_box_shades_itself_whatever_else_is_there():
    glass = {"type": "box", "size": [4, 2, 4], "material": WHITE | {"opacity": 0.5}}
    alone, beside = (EYE.draw(each, lights=[sun((0, -1, 0))]) for each in ([glass], [glass, PEBBLE]))
    assert_near(beside[EYE.pixel((-1, -1, 0))], alone[EYE.pixel((-1, -1, 0))], 3)
