"""Metallic-roughness shading against the BRDF of the glTF specification's appendix B, and material maps."""

import numpy as np
import pytest

import render3d
from render3d.image.texture import Texture, TextureMap
from render3d.shading.material import Pbr
from tests.raster.depth.pbr.physical import draw, ggx, one_texel, split_sum
from tests.raster.drawing import Eye, assert_near, decode, encode, mesh, scene, unit, unlit

EYE = Eye((0.4, -0.8, 3))
BASE = decode([230, 150, 60])
TO_SUN = unit((0.4, 0.5, 1))
SUN = {"type": "sun", "direction": (-TO_SUN).tolist(), "intensity": 0.6}
UPRIGHT = [[0, 1], [1, 1], [1, 0], [0, 0]]


def wall(uvs=UPRIGHT, **keys):
    corners = [(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)]
    return mesh(corners, [[0, 1, 2, 3]], {"color": "#e6963c"}, uvs=uvs, **keys)


def shade(thing, lights=(SUN,), **material):
    return draw(scene([thing], EYE.size, camera=EYE.keys, lights=list(lights)), **material)[..., :3]


def expected(metallic, roughness, normal=(0, 0, 1)):
    """The specification's lobe, with the light of multiple bounces restored and taken from the diffuse."""
    to_eye, normal = unit(EYE.position - EYE.hits((0, 0, 1))[0]), unit(normal)
    lobe, weight = ggx(normal, to_eye, TO_SUN, roughness)
    white, grazing = split_sum(to_eye @ normal[:, None], roughness)

    def specular(head_on):
        return lobe * (head_on + (1 - head_on) * weight) * (1 + head_on * (1 / white - 1))

    entering = 1 - (0.04 * (white - grazing) + grazing) * (1 + 0.04 * (1 / white - 1))
    dielectric = entering * BASE / np.pi * (TO_SUN @ normal) + specular(0.04)
    return encode(0.6 * np.pi * ((1 - metallic) * dielectric + metallic * specular(BASE)))


@pytest.mark.parametrize("metallic", [0, 0.4, 1])
@pytest.mark.parametrize("roughness", [0.2, 0.5, 1])
def test_a_sun_follows_the_brdf(metallic, roughness):
    assert_near(
        shade(wall(), pbr=Pbr(metallic, roughness)), expected(metallic, roughness), 1.4
    )  # with dither


def test_shading_is_continuous_up_to_a_roughness_of_1():
    black = wall() | {"material": {"color": "black"}}
    assert_near(shade(black, pbr=Pbr(roughness=1)), shade(black, pbr=Pbr(roughness=0.999)))
    assert shade(black, pbr=Pbr()).min() > 10


@pytest.mark.parametrize("roughness", [0.1, 0.2, 0.35])
def test_a_wide_sun_spreads_its_highlight_and_keeps_its_energy(roughness):
    def total(size):
        sun = {"type": "sun", "direction": [0, 0, -1], "intensity": 3 * roughness**4, "size": size}
        camera = {"position": [0, 0, 3], "look_at": [0, 0, 0], "fov": 80}
        source = scene([wall()], (161, 161), camera=camera, lights=[sun])
        light = decode(draw(source, pbr=Pbr(1, roughness))[..., 0])
        return light.sum(), light.max()

    (point, point_peak), (wide, wide_peak) = total(0), total(8)
    assert wide == pytest.approx(point, rel=0.2) and wide_peak < point_peak


def test_roughness_is_the_green_of_its_map_and_metallic_the_blue():
    pbr = Pbr(0.5, 0.8, metallic_roughness_map=one_texel(0, 153, 204, 255))
    assert_near(shade(wall(), pbr=pbr), expected(0.4, 0.48))


@pytest.mark.parametrize(
    ("keys", "right", "up"),
    [
        ({}, (1, 0), (0, 1)),
        ({"uvs": [[1, 1], [0, 1], [0, 0], [1, 0]]}, (-1, 0), (0, 1)),
        ({"uvs": UPRIGHT[::-1]}, (1, 0), (0, -1)),
        ({"rotation": [0, 0, 90]}, (0, 1), (-1, 0)),
        ({"scale": [-1, 1, 1]}, (-1, 0), (0, 1)),
        ({"rotation": [0, 180, 0]}, (1, 0), (0, -1)),  # a back face takes the front's normal, reversed
    ],
)
@pytest.mark.parametrize("strength", [1, 0.5])
def test_a_normal_map_tilts_toward_the_images_right_and_top(keys, right, up, strength):
    x, y, z = np.array([180, 160, 240]) / 127.5 - 1
    pbr = Pbr(normal_map=one_texel(180, 160, 240, 255), normal_scale=strength)
    normal = (*(strength * (x * np.array(right) + y * np.array(up))), z)
    assert_near(shade(wall(**keys), pbr=pbr), expected(0, 1, normal), 1.6)  # with dither


def test_a_normal_map_on_constant_uvs_leaves_the_surface_lit():
    pbr = Pbr(normal_map=one_texel(128, 128, 255, 255))
    assert_near(shade(wall([[0, 0]] * 4), pbr=pbr), expected(0, 1))


def test_occlusion_dims_ambient_light_but_not_a_sun():
    pbr = Pbr(occlusion_map=one_texel(51, 255, 255, 255), occlusion_strength=0.5)
    open_air = shade(wall(), [{"type": "ambient"}], pbr=Pbr())
    assert_near(shade(wall(), [{"type": "ambient"}], pbr=pbr), encode(0.6 * decode(open_air)))
    assert_near(shade(wall(), pbr=pbr), expected(0, 1))


def test_an_emissive_map_is_srgb_and_multiplies_its_factor():
    dark = [{"type": "ambient", "intensity": 0}]
    frame = shade(wall(), dark, emissive=(1, 0.5, 0.25), emissive_map=one_texel(100, 150, 200, 255))
    assert_near(frame, encode(decode([100, 150, 200]) * (1, 0.5, 0.25)))


@pytest.mark.parametrize(
    ("mode", "alpha", "shown"),
    [("mask", 101, 0), ("mask", 102, 1), ("mask", 255, 1), ("opaque", 0, 1), ("blend", 102, 0.4)],
)
def test_alpha_modes(mode, alpha, shown):
    color_map = one_texel(255, 255, 255, alpha)
    frame = shade(wall(), shading="unlit", color_map=color_map, alpha_mode=mode, alpha_cutoff=0.4)
    assert_near(frame, encode(BASE) * shown)


@pytest.mark.parametrize("shift", [0, 0.2, 0.4, 0.7])
def test_the_edge_of_a_mask_covers_its_share_of_a_pixel(shift):
    ramp = TextureMap(Texture(np.array([[[255] * 4, [255, 255, 255, 0]]], np.uint8)), ("clamp", "clamp"))
    corners = [(0, -32, 0), (32, -32, 0), (32, 0, 0), (0, 0, 0)]
    card = mesh(corners, [[0, 1, 2, 3]], unlit(), uvs=UPRIGHT, position=[shift, 0, 0])
    row = draw(scene([card], samples=4), color_map=ramp, alpha_mode="mask")[5, 15:18, 0]
    assert_near(row, [255, 255 * shift, 0], 2)


@pytest.mark.parametrize("keys", [{}, {"lights": [{"type": "ambient", "intensity": 0.5}]}])
def test_chrome_mirrors_the_studio_also_beside_listed_lights(keys):
    ball = {"type": "sphere", "material": {"color": "white", "metallic": 1, "roughness": 0.05}}
    middle = render3d.render_frame({"size": [64, 64], "objects": [ball], **keys})[16:48, 16:48, 1]
    assert middle.max() > 240 and 30 < middle.min() < 110
