import numpy as np
import pytest
from PIL import Image
from pytest import approx

from render3d.shading.material import Edges, Material, Pbr
from render3d.world.options import Options
from tests.world.helpers import linear, materials, placed, problems_of, scene_of, snapshot_of

ATLAS = np.arange(4 * 6 * 4, dtype=np.uint8).reshape(4, 6, 4)


@pytest.fixture
def atlas(tmp_path):
    Image.fromarray(ATLAS).save(tmp_path / "atlas.png")
    return str(tmp_path / "atlas.png")


def box(**material):
    return {"type": "box", "material": material}


def colors(snapshot):
    return np.array([batch.color[row] for batch, row in placed(snapshot)])


def test_the_default_is_matte_opaque_and_double_sided():
    snapshot = snapshot_of({"type": "box"}, lights=[])
    assert materials(snapshot) == [Material()]
    assert colors(snapshot)[0, 3] == 1


def test_colour_is_linear_and_its_alpha_multiplies_the_opacity():
    (color,) = colors(snapshot_of(box(color="#ff804080", opacity=0.5)))
    assert color == approx([*linear([1, 128 / 255, 64 / 255]), 64 / 255], abs=2e-4)


def test_keys_are_inherited_one_by_one():
    group = {"type": "group", "material": {"color": "red", "shading": "flat"}}
    snapshot = snapshot_of({**group, "children": [box(color="blue"), box(blend="add")]})
    assert colors(snapshot) == approx(np.array([[0, 0, 1, 1], [1, 0, 0, 1]]))
    assert materials(snapshot) == [Material(shading="flat"), Material(shading="flat", blend="add")]


def test_an_inherited_expression_keeps_the_i_of_its_own_group():
    inner = {"type": "group", "count": 3, "children": [{"type": "box"}]}
    material = {"opacity": {"expr": "(i + 1) / count"}, "metallic": {"expr": "i"}}
    snapshot = snapshot_of({"type": "group", "count": 2, "material": material, "children": [inner]})
    assert colors(snapshot)[:, 3].tolist() == [0.5] * 3 + [1] * 3
    assert [each.pbr.metallic for each in materials(snapshot)] == [0] * 3 + [1] * 3


def test_only_animated_materials_are_made_again():
    scene = scene_of(box(metallic=1), box(roughness={"expr": "4 * t"}), duration=1, fps=8)
    (fixed, early), (again, late) = (
        materials(scene.snapshot(scene.time_of(1))),
        materials(scene.snapshot(scene.time_of(7))),
    )
    assert fixed is again and fixed.pbr == Pbr(metallic=1)
    assert (early.pbr, late.pbr) == (Pbr(roughness=0.5), Pbr(roughness=1))


def test_edge_widths_scale_with_the_output():
    node = box(edges={"color": "red", "width": 2, "mode": "all"}, emissive="lime")
    (material,) = materials(snapshot_of(node, size=[100, 50], options=Options(size=(300, 150))))
    assert material.edges == Edges((1, 0, 0, 1), 6, "all")
    assert material.emissive == approx((0, 1, 0))


def test_a_texture_is_read_once_and_shows_its_own_colours(atlas):
    scene = scene_of(box(texture=atlas), box(texture=atlas, filter="nearest"))
    first, second = (each.color_map for each in materials(scene.snapshot()))
    assert first.texture is second.texture and second.filter == "nearest"
    assert colors(scene.snapshot()) == approx(np.ones((2, 4)))
    assert [str(path) for path in scene.files] == [atlas]


@pytest.mark.parametrize(
    ("keys", "wrap"),
    [
        ({}, ("clamp", "clamp")),
        ({"uv_scale": 3}, ("repeat", "repeat")),
        ({"uv_scale": [1, -1]}, ("clamp", "repeat")),
        ({"uv_scale": 3, "wrap": "mirror"}, ("mirror", "mirror")),
    ],
)
def test_a_texture_repeats_only_where_it_tiles(atlas, keys, wrap):
    assert materials(snapshot_of(box(texture=atlas, **keys)))[0].color_map.wrap == wrap


@pytest.mark.parametrize(("reach", "wrap"), [(1, "clamp"), (2, "repeat"), ({"from": 0, "to": 3}, "repeat")])
def test_uvs_that_leave_the_image_make_it_repeat(atlas, reach, wrap):
    mesh = {"type": "mesh", "vertices": np.eye(3).tolist(), "faces": [[0, 1, 2]]}
    mesh |= {"uvs": [[0, 0], [1, 0], [0, reach]], "material": {"texture": atlas}}
    assert materials(snapshot_of(mesh, duration=1))[0].color_map.wrap == (wrap, wrap)


def test_a_region_is_a_crop_that_stops_at_the_side(atlas):
    scene = scene_of(box(texture=atlas, region=[{"expr": "3 * t"}, 1, 2, 3]), duration=3, fps=1)
    for frame, left in enumerate([0, 3, 4]):
        pixels = materials(scene.snapshot(scene.time_of(frame)))[0].color_map.texture.pixels
        assert np.array_equal(pixels, ATLAS[1:, left : left + 2])


def test_all_material_problems_come_at_once(atlas, tmp_path):
    (tmp_path / "bad.png").write_text("no image")
    nodes = box(texture=atlas, region=[4, 0, 3, 1]), box(region=[0, 0, 1, 1])
    outside, bare, unreadable = problems_of(*nodes, box(texture=str(tmp_path / "bad.png")))
    assert outside == "objects[0].material.region: reaches (7, 1), but the texture is 6x4 pixels"
    assert bare.startswith("objects[1].material.region: needs a texture")
    assert unreadable.startswith("objects[2].material.texture:") and "bad.png" in unreadable
