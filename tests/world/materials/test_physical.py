import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from pytest import approx

from render3d.shading.material import (
    Clearcoat,
    Iridescence,
    Pbr,
    Sheen,
    SpecularGlossiness,
    Transmission,
    Volume,
)
from render3d.world.materials.physical import physical_terms
from tests.world.helpers import linear, materials, placed, problems_of, snapshot_of

SATIN = Pbr(roughness=0.4)
TRIANGLE = {"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]]}


def box(**material):
    return {"type": "box", "material": material}


def pbr_of(*objects, **keys):
    return [material.pbr for material in materials(snapshot_of(*objects, **keys))]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"transmission": 1}, Pbr(roughness=0, transmission=Transmission(1))),
        ({"transmission": 1, "roughness": 0.3}, Pbr(roughness=0.3, transmission=Transmission(1))),
        ({"ior": 2.4, "thickness": 3}, Pbr(ior=2.4, volume=Volume(3))),
        ({"clearcoat": 0.5}, Pbr(clearcoat=Clearcoat(0.5))),
        ({"iridescence": 1}, Pbr(roughness=0.2, iridescence=Iridescence(1))),
        ({"ior": {"expr": "-5"}, "clearcoat": {"expr": "7"}}, Pbr(ior=1, clearcoat=Clearcoat(1))),
    ],
)
def test_keys_become_physical_terms(keys, expected):
    assert pbr_of(box(**keys)) == [expected]


def test_sheen_and_emission_are_linear_light():
    (material,) = materials(snapshot_of(box(sheen="#808080", emissive="#808080", emissive_strength=5)))
    grey = linear([128 / 255] * 3)
    assert (material.pbr.sheen.color, material.pbr.sheen.roughness) == (approx(grey, abs=2e-4), 0.5)
    assert material.emissive == approx(5 * grey, abs=1e-3)


def test_keys_are_inherited_and_animated():
    group = {"type": "group", "material": {"transmission": {"from": 0, "to": 1}}, "children": [box(ior=2)]}
    (pbr,) = pbr_of(group, duration=1, fps=4, frame=1)
    assert (pbr.transmission.factor, pbr.ior) == (0.25, 2)


def test_glass_is_white_unless_it_has_a_colour():
    clear, tinted = placed(snapshot_of(box(transmission=1), box(transmission=1, color="red")))
    assert clear[0].color[clear[1]] == approx([1, 1, 1, 1], abs=1e-4)
    assert tinted[0].color[tinted[1]] == approx([1, 0, 0, 1], abs=1e-4)


def test_the_rest_of_a_models_own_terms_stay():
    own = Pbr(roughness=0.7, sheen=Sheen((1, 1, 1), 0.9), volume=Volume(1, attenuation_distance=2))
    pbr = physical_terms(own, {"transmission": [1], "thickness": [4], "sheen": [0, 0, 0, 1]}, None)
    assert (pbr.roughness, pbr.sheen) == (0.7, Sheen((0, 0, 0), 0.9))
    assert pbr.volume == Volume(4, attenuation_distance=2)


def test_keys_take_effect_on_a_specular_glossiness_material():
    own = Pbr(specular_glossiness=SpecularGlossiness(glossiness=0.75))
    assert physical_terms(own, {"roughness": [1]}, None).specular_glossiness.glossiness == 0
    assert physical_terms(own, {"metallic": [1]}, None) == Pbr(metallic=1, roughness=0.25)


@pytest.mark.parametrize(
    "shape",
    [{"type": "sphere", "radius": 7}, {"type": "box", "size": [1, 2, 9]}, {"type": "torus", "radius": 3}],
)
def test_thickness_follows_scale_and_not_size(shape):
    ((batch, row),) = placed(snapshot_of({**shape, "scale": [1, 2, 6], "material": {"thickness": 1}}))
    assert np.linalg.norm(batch.matrix[row][:, :3], axis=0).mean() / batch.mesh_scale[row] == approx(3)


def test_a_normal_map_is_read_as_stored_and_laid_like_the_texture(tmp_path):
    normals = np.arange(8 * 8 * 4, dtype=np.uint8).reshape(8, 8, 4)
    linear_light = PngImagePlugin.PngInfo()
    linear_light.add(b"gAMA", (100_000).to_bytes(4))
    Image.fromarray(normals).save(tmp_path / "n.png", pnginfo=linear_light)
    Image.new("RGB", (4, 4)).save(tmp_path / "c.png")
    keys = {"normal_map": str(tmp_path / "n.png"), "region": [2, 0, 2, 1], "uv_scale": 3, "filter": "nearest"}
    alone, beside = (
        pbr.normal_map for pbr in pbr_of(box(**keys), box(**keys, texture=str(tmp_path / "c.png")))
    )
    assert np.array_equal(alone.texture.pixels, normals[:1, 2:4])
    assert np.array_equal(beside.texture.pixels, normals[:2, 4:8])
    assert (alone.wrap, alone.filter, alone.transform) == (("repeat",) * 2, "nearest", (3, 0, 0, 0, 3, 0))
    (problem,) = problems_of({**TRIANGLE, "material": {"normal_map": keys["normal_map"]}})
    assert 'has a normal_map but no "uvs"' in problem


def test_a_surface_with_no_material_is_satin_under_an_environment():
    assert pbr_of({"type": "box"}, box(opacity=0.5), TRIANGLE) == [SATIN] * 3
    assert pbr_of(box(color="red"), {**TRIANGLE, "colors": ["red"] * 3}) == [None, None]
    assert pbr_of({"type": "box"}, lights=[], environment="night") == [SATIN]
    assert pbr_of({"type": "box"}, lights=[]) == pbr_of({"type": "box"}, raster="pillow") == [None]


def test_a_model_is_satin_only_where_it_has_no_material(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nKd 0.5 0.5 0.5\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nusemtl m\nf 3 2 1\n")
    assert set(pbr_of({"type": "model", "file": str(tmp_path / "a.obj")})) == {SATIN, None}
