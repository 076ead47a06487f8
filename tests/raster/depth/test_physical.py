"""Metallic-roughness shading against the BRDF of the glTF specification's appendix B, and material maps."""

from dataclasses import replace

import numpy as np
import pytest

import render3d
from render3d.image.texture import Texture, TextureMap
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.raster.depth.draw import rasterize
from render3d.shading.material import Pbr
from tests.raster.drawing import Eye, assert_near, decode, encode, mesh, scene, unit

EYE = Eye((0.4, -0.8, 3))
BASE = decode([230, 150, 60])
TO_SUN = unit((0.4, 0.5, 1))
SUN = {"type": "sun", "direction": (-TO_SUN).tolist(), "intensity": 0.6}
UPRIGHT = [[0, 1], [1, 1], [1, 0], [0, 0]]


def wall(uvs=UPRIGHT, **keys):
    corners = [(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)]
    return mesh(corners, [[0, 1, 2, 3]], {"color": "#e6963c"}, uvs=uvs, **keys)


def one_texel(*rgba):
    return TextureMap(Texture(np.array([[rgba]], np.uint8)))


def shade(thing, lights=(SUN,), **material):
    """Draws with material fields that only models can set."""
    source = scene([thing], EYE.size, camera=EYE.keys, lights=list(lights))
    snapshot = render3d.load_scene(source).snapshot()
    (batch,) = snapshot.primitives
    changed = replace(batch, materials=[replace(each, **material) for each in batch.materials])
    scratch = Scratch()
    return rasterize(build_draw_list(replace(snapshot, primitives=[changed]), scratch), 1, scratch)[..., :3]


def expected(metallic, roughness, normal=(0, 0, 1)):
    to_eye, normal = unit(EYE.position - EYE.hits((0, 0, 1))[0]), unit(normal)[:, None]
    half = unit(to_eye + TO_SUN)
    n_l, n_v, n_h, a2 = TO_SUN @ normal, to_eye @ normal, half @ normal, roughness**4
    distribution = a2 / (np.pi * (n_h**2 * (a2 - 1) + 1) ** 2)
    visibility = 0.5 / (n_l * np.sqrt(n_v**2 * (1 - a2) + a2) + n_v * np.sqrt(n_l**2 * (1 - a2) + a2))
    specular, grazing = distribution * visibility, (1 - half @ TO_SUN[:, None]) ** 5
    fresnel = 0.04 + 0.96 * grazing
    dielectric = (1 - fresnel) * BASE / np.pi + fresnel * specular
    metal = (BASE + (1 - BASE) * grazing) * specular
    light = 0.6 * np.pi * n_l * ((1 - metallic) * dielectric + metallic * metal)
    return encode(
        light + np.maximum(light.max(axis=-1, keepdims=True) - 1, 0) / 4
    )  # the excess spills to white


@pytest.mark.parametrize("metallic", [0, 0.4, 1])
@pytest.mark.parametrize("roughness", [0.2, 0.5, 1])
def test_a_sun_follows_the_brdf(metallic, roughness):
    assert_near(shade(wall(), pbr=Pbr(metallic, roughness)), expected(metallic, roughness))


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
    assert_near(shade(wall(**keys), pbr=pbr), expected(0, 1, normal))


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


def test_metal_is_not_black_under_the_default_lights():
    ball = {"type": "sphere", "material": {"color": "white", "metallic": 1, "roughness": 0.1}}
    frame = render3d.render_frame({"size": [32, 32], "background": "black", "objects": [ball]})
    assert frame[8:24, 8:24, :3].min() > 60
