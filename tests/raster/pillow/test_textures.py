import numpy as np
import pytest

from render3d.geometry import shapes
from render3d.geometry.mesh import Mesh
from render3d.image.texture import Texture, TextureMap
from render3d.shading.material import Material
from render3d.snapshot import Light

NOISE = np.random.default_rng(1).integers(0, 256, (16, 16, 4), np.uint8) | np.array([0, 0, 0, 255], np.uint8)


def picture(rows, **options):
    return TextureMap(Texture(np.array(rows, np.uint8)), **options)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("kind", ["linear", "nearest"])
def test_a_texture_at_its_own_size_is_copied(stage, samples, kind):
    stage.add("plane", material=Material("unlit", picture(NOISE, filter=kind)), scale=16)
    assert (stage.draw(samples)[24:40, 24:40] == NOISE).all()


@pytest.mark.parametrize("wrap, mode", [("repeat", "wrap"), ("mirror", "symmetric"), ("clamp", "edge")])
def test_wrapping(stage, wrap, mode):
    tiled = picture(NOISE, wrap=(wrap, wrap), filter="nearest", transform=(4, 0, -1, 0, 4, -2))
    stage.add("plane", material=Material("unlit", tiled), scale=64)
    assert (stage.draw() == np.pad(NOISE, ((32, 16), (16, 32), (0, 0)), mode)).all()


def test_the_second_uv_set(stage):
    plane = shapes.plane()
    mesh = Mesh(plane.positions, plane.faces, uvs=np.hstack([plane.uvs, plane.uvs[:, ::-1]]))
    stage.add(mesh, material=Material("unlit", picture(NOISE, uv_set=1)), scale=16)
    assert (stage.draw()[24:40, 24:40] == NOISE.swapaxes(0, 1)).all()


@pytest.mark.parametrize("size", [2, 30])
def test_a_minified_texture_is_averaged(stage, size):
    checks = np.full((256, 256, 4), 255)
    checks[np.indices((256, 256)).sum(axis=0) % 2 == 0, :3] = 0
    stage.add("plane", material=Material("unlit", picture(checks)), scale=size)
    inside = slice(32 - size // 2, 32 + size // 2)
    assert np.abs(stage.draw()[inside, inside, 0] - 127.5).max() < 1


def test_light_and_glow_act_on_the_texture_in_linear_light(stage):
    stage.lights = [Light("ambient", np.full(3, 0.5))]
    glow = picture([[(0, 0, 200, 255)]])
    material = Material(color_map=picture([[(255, 128, 0, 255)]]), emissive=(1, 1, 1), emissive_map=glow)
    stage.add("plane", material=material, scale=64)
    assert (stage.draw() == (188, 92, 200, 255)).all()


@pytest.mark.parametrize("mode, levels", [("blend", [51, 204]), ("mask", [0, 255]), ("opaque", [255, 255])])
def test_alpha_modes_blend_once(stage, mode, levels):
    soft = picture([[(255, 255, 255, 51), (255, 255, 255, 204)]], filter="nearest")
    stage.add("plane", material=Material("unlit", soft, alpha_mode=mode), scale=64)
    assert (stage.draw()[..., 0] == np.repeat(levels, 32)).all()


def test_a_clear_texel_does_not_darken_its_neighbour(stage):
    stage.background[:] = 255
    stage.add("plane", material=Material("unlit", picture([[(0, 0, 0, 0), (255,) * 4]])), scale=64)
    assert (stage.draw() == 255).all()


@pytest.mark.parametrize("mapping", ["perspective", "affine"])
def test_where_the_middle_of_a_receding_texture_lands(stage, mapping):
    stage.look((0, 1, 2.5), zoom=35)
    halves = picture([[(255, 0, 0, 255)], [(0, 255, 0, 255)]], filter="nearest")
    stage.add("plane", material=Material("unlit", halves, mapping), scale=3, rotation=(-90, 0, 0))
    far, middle, near = (stage.pixel_of((0, 0, z))[0] for z in (-1.5, 0, 1.5))
    expected = middle if mapping == "perspective" else (far + near) / 2
    assert np.argmax(stage.draw()[:, 32, 1] > 0) == pytest.approx(expected, abs=1)


def test_an_endless_textured_floor_has_no_holes(stage):
    stage.size = (300, 200)
    stage.look((0, 1, 0), (1, 1, -3), zoom=200)
    white = picture(np.full((8, 8, 4), 255), wrap=("repeat", "repeat"), transform=(1e6, 0, 0, 0, 1e6, 0))
    stage.add("plane", material=Material("unlit", white), scale=1e6, rotation=(-90, 0, 0))
    assert (stage.draw()[100:] == 255).all()
