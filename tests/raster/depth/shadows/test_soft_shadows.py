"""Shadows of lights with a size, and of point and spot lights, against the geometry that makes them."""

from dataclasses import replace

import numpy as np
import pytest

import render3d
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.raster.depth.draw import rasterize
from render3d.raster.depth.shadows import maps
from render3d.shading.material import DiffuseTransmission, Pbr
from tests.raster.drawing import FLOOR, Eye, assert_near, decode, draw, save_image, scene, unit

WHITE = {"color": "white", "shading": "flat"}
GROUND = {"type": "plane", "size": 200, "rotation": FLOOR, "material": WHITE}
SIDE = 240
# From below the casters, so that they hide nothing. It shows 4 x 4 units of the floor, with +X to the right.
ABOVE = {"position": [0, 0.05, 0], "direction": [0, -1, 0], "up": [0, 0, -1], "ortho": 4}
X, Z = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE * 4 - 2] * 2)


def roof(x, height, z=0, size=(8, 8), **material):
    return GROUND | {"size": list(size), "position": [x, height, z], "material": WHITE | material}


def sun(direction=(0, -1, 0), **keys):
    return {"type": "sun", "direction": list(direction), **keys}


def light_left(objects, light, eye=None, **keys):
    """The share of a light that shadows leave at each pixel."""
    frames = [
        eye.draw(objects, lights=[light | {"shadows": each}], **keys)
        if eye
        else draw(objects, (SIDE, SIDE), camera=ABOVE, lights=[light | {"shadows": each}], **keys)
        for each in (True, False)
    ]
    shadowed, plain = (decode(frame[..., 1]) for frame in frames)
    return np.where(plain > 0.02, shadowed / np.maximum(plain, 0.02), np.nan)


def share_of_disc(offset):
    """Of a unit disc, the share on the low side of a straight edge at an offset from its middle."""
    offset = np.clip(offset, -1, 1)
    return 0.5 + (offset * np.sqrt(1 - offset**2) + np.arcsin(offset)) / np.pi


@pytest.mark.parametrize(("size", "height"), [(4, 6), (10, 2), (15, 4), (15, 7), (30, 3)])
def test_a_suns_penumbra_is_its_disc_behind_an_edge(size, height):
    left = light_left([GROUND, roof(-4, height)], sun(size=size))
    assert_near(left, share_of_disc(X / (height * np.tan(np.radians(size / 2)))), 0.05)
    assert (np.diff(left, axis=1) > -0.01).all()  # a level of dither


@pytest.mark.parametrize("kind", ["point", "spot"])
@pytest.mark.parametrize("height", [2, 4])
def test_a_lamps_penumbra_is_its_ball_behind_an_edge(kind, height):
    lamp = {"type": kind, "position": [0, 6, 0], "size": 0.5}
    left = light_left([GROUND, roof(-4, height)], lamp)
    assert_near(left[SIDE // 2], share_of_disc(X[0] / (0.5 * height / (6 - height))), 0.05)


def test_a_near_shadow_is_not_torn_where_it_enters_a_far_penumbra():
    """Along the strip, the true light changes only as the far penumbra does: by a hundredth a pixel."""
    left = light_left([GROUND, roof(-4.5, 7), roof(0, 0.1, size=(8, 0.5))], sun(size=15))
    assert np.abs(np.diff(left, axis=1)).max() < 0.15


def test_a_far_speck_leaves_no_spot():
    left = light_left([GROUND, roof(0.1, 20, size=(0.05, 0.05))], sun(size=15))
    assert_near(left, 1, 0.01)


def test_a_shadow_hardens_toward_where_its_caster_touches_down():
    ramp = roof(-4, 2.1, size=(8, 4 * 2**0.5)) | {"rotation": [-45, 0, 0]}
    left = light_left([GROUND, ramp], sun(size=12))
    for row in (30, 90, 150):
        radius = (2.1 - Z[row, 0]) * np.tan(np.radians(6))
        assert_near(left[row], share_of_disc(X[row] / radius), 0.09)


@pytest.mark.parametrize("size", [0, 0.1])
@pytest.mark.parametrize("lamp", [{"type": "point"}, {"type": "spot", "angle": 85, "softness": 0}])
def test_a_lamps_shadow_crosses_the_faces_of_its_cube_without_a_seam(lamp, size):
    """A square's shadow is twice its size, and lies on all but the top face."""
    lamp = lamp | {"position": [0, 0.8, 0], "size": size, "intensity": 1}
    left = light_left([GROUND, roof(0, 0.4, size=(1.2, 1.2))], lamp)
    beyond = np.maximum(np.abs(X), np.abs(Z)) - 1.2
    margin = 0.12 + 3 * size
    assert_near(left[beyond < -margin], 0, 0.05 if size else 0)
    assert_near(left[beyond > margin], 1, 0.05 if size else 0)


@pytest.mark.parametrize("size", [0, 0.05])
def test_no_light_leaks_out_of_a_closed_box(size):
    box = {"type": "box", "position": [0.1, 1, 0.2], "rotation": [20, 30, 10]}
    left = light_left([GROUND, box], {"type": "point", "position": [0, 1, 0], "size": size})
    assert not left.any()


@pytest.mark.parametrize("size", [0, 15])
def test_no_light_leaks_where_a_near_and_a_far_caster_overlap(size):
    left = light_left([GROUND, roof(-3.5, 3), roof(3, 0.2)], sun(size=size))
    assert not left.any()


@pytest.mark.parametrize(
    "light", [sun((1, -2, -1), size=15), {"type": "point", "position": [-2, 4, 3], "size": 0.5}]
)
@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder"])
def test_a_convex_shape_does_not_shade_itself_under_a_large_light(shape, light):
    outside = {"color": "white", "double_sided": False}
    thing = {"type": shape, "scale": 3, "rotation": [-80, 15, 0], "material": outside}
    assert np.nanmin(light_left([thing], light, Eye((0.5, 5, 5), focal_length=200, size=(160, 160)))) > 0.9


@pytest.mark.parametrize("grazing", [0.01, 0.05, 0.1])
def test_a_huge_wall_has_no_stripes_under_a_grazing_sun(grazing):
    wall = {"type": "plane", "size": 400, "position": [0, 0, -1], "material": WHITE}
    objects = [GROUND | {"size": 500}, wall, {"type": "sphere", "radius": 0.2, "position": [-1, 0.2, 3]}]
    eye = Eye((2, 3, 7), focal_length=200, size=(240, 160))
    left = light_left(objects, sun((1, -0.5, -grazing), intensity=0.5 / grazing), eye)
    on_wall = eye.hits((0, 0, 1), -1)[0][..., 1] > 0.1
    assert_near(left[on_wall], 1, 0.013)  # a level of dither


def test_a_moving_shadow_keeps_its_shape():
    """Moved by whole pixels, which are no whole texels, it is the same picture to within a texel."""
    first, *others = (
        np.roll(light_left([GROUND, roof(step / 60, 2, size=(1, 1))], sun((0.1, -1, 0.2), size=10)), -step, 1)
        for step in range(4)
    )
    for other in others:
        assert_near(other, first, 0.06)


@pytest.mark.parametrize("light", [sun((1, -2, -1)), sun((1, -2, -1), size=3), {"type": "point"}])
@pytest.mark.parametrize("far", [12, 60, 2000])
def test_a_shadow_stays_as_it_is_however_far_other_things_spread(light, far):
    eye, light = Eye((0, 2.5, 5), (0, 0.5, 0), 280, (320, 180)), light | {"shadows": True}
    light |= {"position": [-3, 6, 3]} if light["type"] == "point" else {}
    ring = {"type": "torus", "position": [0, 0.8, 0], "rotation": [60, 0, 0], "tube": 0.05}
    specks = [
        {"type": "box", "size": 0.05, "position": {"keys": [[0, [0, 4, 9]], [0.5, [x * far, 4, z * far]]]}}
        for x in (-1, 1)
        for z in (-1, 1)
    ]
    keys = {"lights": [light], "ground": {"opacity": 1}, "background": "transparent", "duration": 1}
    loaded = render3d.load_scene(scene([ring, *specks], eye.size, camera=eye.keys, **keys))
    alone, among = (render3d.render_frame(loaded, each, jobs=1)[60:, :, 3].astype(int) for each in (0, 20))
    assert (alone > 128).sum() > 500
    assert_near(among, alone, 2)


@pytest.mark.parametrize("size", [0, 5])
@pytest.mark.parametrize(
    ("material", "passes"), [({"opacity": 0.25}, 0.75), ({"transmission": 1}, 0.7), ({"roughness": 0}, 0)]
)
def test_a_translucent_or_glass_roof_casts_an_even_lighter_shadow(material, passes, size):
    left = light_left([GROUND, roof(0, 2, **material)], sun(size=size))
    assert_near(left, passes, 0.07)
    assert np.ptp(left) < 0.03


def slab(side, **material):
    return {"type": "box", "size": [side, 1, side], "position": [0, 2, 0], "material": WHITE | material}


@pytest.mark.parametrize(
    ("casters", "passes"),
    [
        ([roof(0, 2, opacity=0.5), roof(0, 3, opacity=0.5)], 0.5 * 0.5),
        ([roof(0, 2, opacity=0.5), roof(0, 2, opacity=0.25) | {"rotation": [-80, 0, 0]}], 0.5 * 0.75),
        ([roof(0, 1 + k / 20, opacity=0.02) for k in range(34)], 0.98**34),
        ([slab(8, opacity=0.5)], 0.5 * 0.5),
        ([slab(8, transmission=1)], 0.7),
        ([slab(5000, transmission=1)], 0.7),
    ],
    ids=["stacked", "crossing", "faint", "closed", "glass", "clipped glass"],
)
def test_each_translucent_surface_takes_its_share_of_the_light_in_any_order(casters, passes):
    left = light_left([GROUND, *casters], sun())
    assert_near(left, passes, 0.07)
    assert np.ptp(left) < 0.03  # no seam where triangles meet
    assert np.array_equal(left, light_left([*casters[::-1], GROUND], sun()))


@pytest.mark.parametrize("light", [sun(), {"type": "point", "position": [0, 6, 0]}])
def test_only_the_translucent_surfaces_above_something_shade_it(light):
    sheets = [roof(0, height, opacity=0.5) for height in (3, -1, -2, 2)]
    clear_floor = roof(0, 0, opacity=0.98)
    assert_near(light_left([clear_floor, *sheets], light, background="black"), 0.25, 0.04)


def test_a_caster_with_holes_meets_a_solid_one(tmp_path):
    half = save_image(tmp_path / "half.png", [[(255, 0, 0, 0), (255, 0, 0, 255)]])
    left = light_left([GROUND, roof(0, 3, texture=half, filter="nearest"), roof(0, 3, 4)], sun(size=10))
    radius = 3 * np.tan(np.radians(5))
    assert_near(left, share_of_disc(-X / radius) * share_of_disc(-Z / radius), 0.07)


def test_a_leaf_shows_the_shadow_that_falls_on_its_far_side():
    leaf = {"type": "plane", "size": 4, "material": WHITE | {"roughness": 1}}
    twig = {"type": "box", "size": [1, 4, 0.1], "position": [0, 0, -1]}
    camera = {"position": [0, 0, 5], "direction": [0, 0, -1], "ortho": 4}
    made = scene([leaf, twig], (64, 64), camera=camera, lights=[sun((0, 0, 1), shadows=True)])
    snapshot = render3d.load_scene(made).snapshot()
    pbr = Pbr(diffuse_transmission=DiffuseTransmission(1))
    batches = [
        replace(
            batch,
            materials=[
                replace(each, pbr=pbr) if each.shading == "flat" else each for each in batch.materials
            ],
        )
        for batch in snapshot.primitives
    ]
    scratch = Scratch()
    frame = rasterize(build_draw_list(replace(snapshot, primitives=batches), scratch, True), 4, scratch).color
    assert frame[32, 8, 1] > 200 and frame[32, 32, 1] == 0


def test_a_floor_shades_what_is_seen_beneath_it():
    table, ball = GROUND | {"size": 4}, {"type": "sphere", "position": [0, -1, 1.3], "material": WHITE}
    eye = Eye((0, 1, 9), focal_length=200, size=(96, 96))
    left = light_left([table, ball], sun(unit((0, -1, -0.1))), eye)
    assert left[eye.pixel((0, -0.8, 1.75))] == 0


def test_a_map_is_kept_only_while_it_would_come_out_the_same(monkeypatch):
    ball = {"type": "sphere", "position": [0, {"keys": [[0.5, 1], [1, 2]]}, 0]}
    camera = {
        "orbit": {"azimuth": {"from": 0, "to": 90}, "elevation": 30, "distance": 6},
        "look_at": [0, 1, 0],
    }
    lights = [sun((1, -2, 0), size=5, shadows=True)]
    loaded = render3d.load_scene(scene([GROUND, ball], (96, 64), camera=camera, lights=lights, duration=1))
    drawn, assemble = [], maps.assemble_casters
    monkeypatch.setattr(maps, "assemble_casters", lambda *each: drawn.append(1) or assemble(*each))

    def frame(time, scratch):
        return rasterize(build_draw_list(loaded.snapshot(time), scratch, True), 4, scratch).color

    kept, times = Scratch(), (0, 0.2, 0.4, 0.8)
    in_a_run = [frame(time, kept) for time in times]
    assert len(drawn) == 2
    assert np.array_equal(in_a_run, [frame(time, Scratch()) for time in times])


def test_a_shadow_much_nearer_than_the_subject_has_a_straight_edge():
    eye = Eye((0, 1, 0), (0, 0, -1), focal_length=240, size=(SIDE, SIDE))
    wide = {"type": "group", "rotation": [0, 16, 0], "children": [roof(-20, 3, size=(40, 60))]}
    subject = {"type": "box", "size": 3, "position": [2, 1.5, -12]}
    edge, rows = light_left([GROUND, wide, subject], sun(), eye)[100:].sum(axis=1), np.arange(SIDE - 100)
    wiggle = edge - np.polyval(np.polyfit(rows, edge, 1), rows)
    assert np.ptp(edge) > 20 and wiggle.std() < 0.5  # pixels; a texel is 5 there
