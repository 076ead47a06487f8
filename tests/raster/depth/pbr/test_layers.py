"""glTF's material extensions, against the laws that they follow."""

from dataclasses import replace

import numpy as np
import pytest

import render3d
from render3d.shading.material import (
    Anisotropy,
    Clearcoat,
    DiffuseTransmission,
    Iridescence,
    Material,
    Pbr,
    Sheen,
    Specular,
    SpecularGlossiness,
    Transmission,
    Volume,
)
from tests.raster.depth.pbr.physical import draw, one_texel, sky
from tests.raster.drawing import (
    assert_near,
    centroid,
    css,
    decode,
    discs,
    encode,
    line,
    mesh,
    rectangle,
    scene,
    unlit,
)

WHITE_SKY, HALF_SKY = sky(lambda toward: 1), sky(lambda toward: 0.5)
GLASS = Transmission(1.0)


def ball(color, **keys):
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho": 1}
    return scene([{"type": "sphere", "material": {"color": color}}], (48, 48), camera=camera, **keys)


def pane(color="white", z=0, **keys):
    corners, uvs = [(-24, -24, 0), (24, -24, 0), (24, 24, 0), (-24, 24, 0)], [[0, 1], [1, 1], [1, 0], [0, 0]]
    return mesh(corners, [[0, 1, 2, 3]], {"color": color}, uvs=uvs, position=[16, -16, z], **keys)


@pytest.mark.parametrize(
    "pbr",
    [
        None,
        *(Pbr(metallic, roughness) for metallic in (0, 0.5, 1) for roughness in (0, 0.4, 1)),
        Pbr(1, 0.5, anisotropy=Anisotropy(0.8)),
        Pbr(0, 0.6, clearcoat=Clearcoat(1, 0.3)),
        Pbr(0, 0.8, sheen=Sheen((1, 1, 1), 0.5)),
        Pbr(0, 0.3, ior=2.4, specular=Specular(0.7)),
        Pbr(0, 0.5, diffuse_transmission=DiffuseTransmission(0.0)),
    ],
)
def test_white_furnace(pbr):
    """A white ball under an even sky neither gains nor loses light."""
    x, y = np.mgrid[-23.5:24, -23.5:24]
    assert_near(draw(ball("white"), HALF_SKY, pbr=pbr)[np.hypot(x, y) < 22, :3], encode(0.5), 2)


@pytest.mark.parametrize(
    ("keys", "reflectance"),
    [
        ({}, 0.04),
        ({"ior": 2.42}, (1.42 / 3.42) ** 2),
        ({"ior": 1.0}, 0),
        ({"specular": Specular(0.5, (1, 4, 40))}, [0.02, 0.08, 0.5]),
        (
            {"specular": Specular(map=one_texel(0, 0, 0, 51), color_map=one_texel(255, 188, 0, 255))},
            [0.008, 0.004, 0],
        ),
        ({"specular_glossiness": SpecularGlossiness((1, 0.77, 0.34))}, [1, 0.77, 0.34]),
        ({"clearcoat": Clearcoat(1.0)}, 0.04 + 0.96 * 0.04),
        ({"clearcoat": Clearcoat(1.0, map=one_texel(51, 0, 0, 255))}, 0.008 + 0.992 * 0.04),
    ],
)
def test_reflectance_head_on(keys, reflectance):
    frame = draw(scene([pane("black")]), WHITE_SKY, pbr=Pbr(roughness=0, **keys))
    assert_near(frame[16, 16, :3], encode(reflectance))


def test_glossiness_is_the_alpha_of_its_map():
    sun = scene([pane("black")], lights=[{"type": "sun", "direction": [0.3, 0, -1], "intensity": 0.2}])
    mapped = Pbr(specular_glossiness=SpecularGlossiness((1, 1, 1), 1.0, one_texel(255, 255, 255, 153)))
    white_metal = draw(sun | {"objects": [pane()]}, pbr=Pbr(1, 0.4))
    assert_near(draw(sun, pbr=mapped), white_metal)
    assert 50 < white_metal[16, 16, 0] < 250


def test_a_quarter_wave_film_cancels_green_and_a_half_wave_film_does_not():
    def green(thickness):
        film = Iridescence(1.0, 1.5**0.5, (0, thickness))
        return decode(draw(scene([pane("black")]), WHITE_SKY, pbr=Pbr(roughness=0, iridescence=film)))[
            16, 16, 1
        ]

    quarter_wave = 540 / 4 / 1.5**0.5
    assert green(quarter_wave) < 0.004
    assert green(2 * quarter_wave) == pytest.approx(0.04, abs=0.004)


def test_sheen_follows_the_charlie_distribution():
    tilt, roughness = np.radians(70), 0.6
    sun = {"type": "sun", "direction": [-np.sin(tilt), 0, -np.cos(tilt)]}
    pbr = Pbr(specular=Specular(0.0), sheen=Sheen((1, 0.5, 0), roughness))
    exponent = 1 / roughness**2
    distribution = (2 + exponent) * np.sin(tilt / 2) ** exponent / (2 * np.pi)
    light = np.pi * distribution / 4 * np.cos(tilt) * np.array([1, 0.5, 0])
    assert_near(draw(scene([pane("black")], lights=[sun]), pbr=pbr)[16, 16, :3], encode(light))


@pytest.mark.parametrize(("rotation", "wider"), [(0, 1), (90, 0)])
def test_anisotropy_stretches_a_highlight_along_its_direction(rotation, wider):
    camera = {"position": [16, -16, 20], "direction": [0, 0, -1], "fov": 80}
    source = scene(
        [pane()], camera=camera, lights=[{"type": "sun", "direction": [0, 0, -1], "intensity": 0.05}]
    )
    bright = draw(source, pbr=Pbr(1, 0.25, anisotropy=Anisotropy(0.6, rotation)))[..., 0] > 100
    spans = [bright.any(axis=1 - axis).sum() for axis in (0, 1)]
    assert spans[wider] > 3 * spans[1 - wider] > 0


def test_diffuse_transmission_shows_the_light_from_behind():
    lights = [
        {"type": "sun", "direction": [0, 0, 1], "intensity": 0.8},
        {"type": "sun", "direction": [0, 0, -1], "intensity": 0.2},
    ]
    pbr = Pbr(specular=Specular(0.0), diffuse_transmission=DiffuseTransmission(0.25, (1, 0.5, 0)))
    light = 0.75 * 0.2 + 0.25 * 0.8 * np.array([1, 0.5, 0])
    assert_near(draw(scene([pane()], lights=lights), pbr=pbr)[16, 16, :3], encode(light))


def test_thin_glass_tints_what_is_behind_it_and_loses_what_it_reflects():
    source = scene(
        [pane("#ffbc80"), rectangle(0, 0, 16, 32, unlit("#8080ff"), -5)], background="white", lights=[]
    )
    frame, tint = draw(source, pbr=Pbr(roughness=0, transmission=GLASS)), 0.96 * decode([255, 188, 128])
    assert_near(frame[16, 24, :3], encode(tint))
    assert_near(frame[16, 8, :3], encode(tint * decode([128, 128, 255])))


@pytest.mark.parametrize(("thickness", "scale"), [(1, 1), (3, 1), (1, 2)])
def test_beers_law(thickness, scale):
    volume = Volume(thickness, attenuation_color=(0.9, 0.5, 0.1), attenuation_distance=2)
    source = scene([pane(scale=scale)], background="white", lights=[])
    frame = draw(source, pbr=Pbr(roughness=0, transmission=GLASS, volume=volume))
    assert_near(frame[16, 16, :3], encode(0.96 * np.array([0.9, 0.5, 0.1]) ** (thickness * scale / 2)))


@pytest.mark.parametrize("dispersion", [0, 8])
def test_snells_law_shifts_each_colour_by_its_own_index(dispersion):
    objects = [pane(rotation=[0, 50, 0]), rectangle(12, 12, 4, 8, unlit(), -40)]
    pbr = Pbr(roughness=0, transmission=Transmission(1, dispersion=dispersion), volume=Volume(12))
    frame = draw(scene(objects, lights=[]), pbr=pbr)
    for channel in range(3):
        ior = 1.5 + (channel - 1) * 0.5 * 0.025 * dispersion
        bend = np.radians(50) - np.arcsin(np.sin(np.radians(50)) / ior)
        assert centroid(frame[..., channel])[0] == pytest.approx(14 + 12 * np.sin(bend), abs=0.1)


def test_what_is_in_front_of_glass_does_not_show_in_it():
    objects = [pane(rotation=[0, 50, 0]), rectangle(12, 12, 4, 8, unlit(), 60)]
    frame = draw(scene(objects, lights=[]), pbr=Pbr(roughness=0, transmission=GLASS, volume=Volume(20)))
    assert np.count_nonzero(frame[..., 0]) == 4 * 8


def test_glass_shows_what_a_label_on_it_hides_from_the_eye():
    glass = Pbr(roughness=0, transmission=GLASS, volume=Volume(12))
    objects = [pane(rotation=[0, 50, 0]), rectangle(12, 12, 4, 8, unlit(), -40)]
    label = rectangle(10, 10, 6, 12, unlit("black"), 60)
    bare, labelled = (draw(scene(objects + more, lights=[]), pbr=glass)[:, 16:] for more in ([], [label]))
    assert bare[..., 0].max() > 200 and (labelled == bare).all()


def test_rough_glass_blurs_more_as_it_gets_rougher():
    source = scene([pane(), rectangle(0, 0, 16, 32, unlit(), -5)], lights=[])
    rows = [draw(source, pbr=Pbr(roughness=each, transmission=GLASS))[16, :, 0] for each in (0, 0.2, 0.5)]
    widths = [np.count_nonzero((row > 10) & (row < 240)) for row in rows]
    assert 0 == widths[0] < widths[1] < widths[2]


def test_glass_shows_through_glass():
    panes = [
        pane() | {"material": {"color": color, "transmission": 1}, "position": [16, -16, z]}
        for z, color in ((3, "yellow"), (0, "cyan"))
    ]
    assert_near(draw(scene(panes, background="white", lights=[]))[16, 16, :3], encode([0, 0.96**2, 0]))


def test_glass_on_a_transparent_background_is_clear():
    frame = draw(
        scene([pane()], background="transparent", lights=[]), pbr=Pbr(roughness=0, transmission=GLASS)
    )
    assert_near(frame[16, 16, 3], 255 - encode(0.96))


@pytest.mark.parametrize("background", ["white", "transparent"])
def test_glass_beside_a_stack_of_glass_looks_as_it_does_alone(background):
    def panes(count):
        glass = {"color": "#c0e0ff", "transmission": 1, "roughness": 0}
        objects = [rectangle(8 * each, 0, 32 - 8 * each, 32, glass, each) for each in range(count)]
        return draw(scene(objects, background=background, lights=[]))

    stack = panes(3)
    assert_near(stack[:, :7], panes(1)[:, :7], 0)
    assert_near(stack[:, :15], panes(2)[:, :15], 0)


@pytest.mark.parametrize(("color", "page"), [("white", 0), ("white", 255), ("#ccf", 255), ("orange", 255)])
def test_glass_laid_over_a_page_matches_glass_drawn_on_it(color, page):
    def on(background):
        glass = {"type": "sphere", "material": {"color": color, "transmission": 1}}
        return render3d.render_frame({"size": [32, 32], "background": background, "objects": [glass]}, jobs=1)

    layer = on("transparent")
    alpha = layer[..., 3:] / 255
    levels = 2.5 if page else 10  # the studio's lights have a slight tint
    assert_near(layer[..., :3] * alpha + page * (1 - alpha), on(css([page] * 3))[..., :3], levels)


def test_what_shows_through_glass_is_fogged_once():
    wall = {
        "type": "plane",
        "size": 9,
        "position": [0, 0, -1],
        "material": {"color": "red", "shading": "unlit"},
    }
    scene = {"size": [16, 16], "background": "white", "fog": {"end": 12}, "lights": []}
    scene |= {
        "camera": {"position": [0, 0, 5], "fov": 5},
        "objects": [wall, pane() | {"material": {"transmission": 1, "ior": 1}}],
    }
    assert render3d.render_frame(scene)[8, 8, :3] == pytest.approx([255, 127.5, 127.5], abs=1.5)


def test_light_behind_clear_glass_still_blooms():
    def glow(*glass):
        lamp = rectangle(28, 28, 8, 8, {"color": "black", "emissive": "red", "emissive_strength": 20}, -5)
        frame = render3d.render_frame(scene([lamp, *glass], (64, 64), bloom=0.5, lights=[]), jobs=1)
        return frame[32, 38:44, 0]

    bare = glow()
    assert bare.min() > 20
    np.testing.assert_allclose(glow(rectangle(8, 8, 48, 48, {"transmission": 1})), bare, rtol=0.06)


def test_glass_does_not_jump_as_it_gains_a_thickness():
    thin, thicker, solid = (
        draw(ball("white"), pbr=Pbr(0, 0.1, transmission=GLASS, volume=volume))
        for volume in (None, Volume(0.0001), Volume(1))
    )
    assert_near(thicker, thin, 2)
    assert np.abs(solid - thin).max() > 50


def test_specular_glossiness_dims_the_diffuse_colour_by_the_strongest_specular():
    glossy = Pbr(specular_glossiness=SpecularGlossiness((1, 0.5, 0.25), 1.0, one_texel(188, 188, 188, 255)))
    specular = decode(188) * np.array([1, 0.5, 0.25])
    expected = decode(np.array([64, 128, 255])) * (1 - specular.max()) + specular
    assert_near(draw(scene([pane("#4080ff")]), WHITE_SKY, pbr=glossy)[16, 16, :3], encode(expected))


def test_a_film_on_half_metal_is_the_mean_of_those_on_metal_and_on_a_dielectric():
    film = Iridescence(1.0, 1.67, (0, 400))
    dielectric, half, metal = (
        decode(draw(scene([pane("#c0c0c0")]), HALF_SKY, pbr=Pbr(each, 0, iridescence=film))[16, 16, :3])
        for each in (0, 0.5, 1)
    )
    assert_near(half, (dielectric + metal) / 2, 0.005)


@pytest.mark.parametrize(("metal", "transmission"), [(0, 255), (255, 255), (51, 102)])
def test_a_map_decides_how_much_light_glass_lets_into_its_shadow(metal, transmission):
    maps = {"metallic_roughness_map": one_texel(0, 0, metal, 255)}
    mapped = Pbr(1, transmission=Transmission(1.0, map=one_texel(transmission, 0, 0, 255)), **maps)
    plain = Pbr(metal / 255, transmission=Transmission(transmission / 255))
    assert Material(pbr=mapped).clearness == pytest.approx(Material(pbr=plain).clearness)


@pytest.mark.parametrize("thing", [line([[16, 0, 30], [16, -32, 30]], 2), discs([[16, -16, 30]], 3)])
@pytest.mark.parametrize("pbr", [Pbr(roughness=0, volume=Volume(20)), Pbr(roughness=0.6)])
def test_lines_and_discs_in_front_of_glass_do_not_show_in_it(thing, pbr):
    glass = draw(scene([pane(rotation=[0, 30, 0]), thing], lights=[]), pbr=replace(pbr, transmission=GLASS))
    assert_near(glass[..., :3], draw(scene([thing], lights=[]))[..., :3], 0)
