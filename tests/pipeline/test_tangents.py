"""Stored tangents and the scale of a volume's thickness, from a file to the draw list."""

import math

import DracoPy
import numpy as np
import pytest

import render3d
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.pipeline.drawlist import TANGENT
from tests.models.writing import TRIANGLE, Gltf

QUARTER_TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
BRUSHED = {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}


def triangle(extensions=BRUSHED, **node):
    gltf = Gltf()
    stored = {"NORMAL": gltf.accessor([[0, 0, 1]] * 3), "TANGENT": gltf.accessor([[1, 0, 0, -1]] * 3)}
    mesh = gltf.mesh(attributes=stored, material=gltf.add("materials", extensions=extensions))
    gltf.add("nodes", mesh=mesh, **node)
    return gltf, gltf["meshes"][0]["primitives"][0]


@pytest.fixture
def drawn(tmp_path):
    def draw_list(gltf):
        (tmp_path / "a.glb").write_bytes(gltf.glb())
        scene = {
            "camera": {"position": [0, 0, 9], "direction": [0, 0, -1]},
            "objects": [{"type": "model", "file": str(tmp_path / "a.glb")}],
        }
        return build_draw_list(render3d.load_scene(scene).snapshot(), Scratch())

    return draw_list


def tangent(draw_list):
    """That of the first corner, in the world's axes."""
    triangles = draw_list.triangles
    assert triangles.runs["has_tangents"][0]
    *direction, sign = triangles.attributes[TANGENT : TANGENT + 4, triangles.faces[0, 0]]
    return pytest.approx([*np.multiply(direction, (1, -1, -1)) / np.linalg.norm(direction), sign], abs=1e-3)


def test_tangents_turn_with_their_node_and_a_mirror_flips_the_bitangent(drawn):
    assert tangent(drawn(triangle(rotation=QUARTER_TURN)[0])) == [0, 1, 0, -1]
    assert tangent(drawn(triangle(scale=[-2, 1, 1])[0])) == [-1, 0, 0, 1]


def test_tangents_morph(drawn):
    gltf, primitive = triangle(weights=[0.5])
    primitive["targets"] = [{"TANGENT": gltf.accessor([[-0.8, 1.6, 0]] * 3)}]
    assert tangent(drawn(gltf)) == [0.6, 0.8, 0, -1]


@pytest.mark.parametrize(
    ("joint", "expected"),
    [({"rotation": QUARTER_TURN}, [0, 1, 0, -1]), ({"scale": [1, -1, 1]}, [1, 0, 0, 1])],
)
def test_tangents_follow_a_skin(drawn, joint, expected):
    gltf, primitive = triangle(skin=0)
    gltf.add("skins", joints=[gltf.add("nodes", **joint)])
    primitive["attributes"]["JOINTS_0"] = gltf.accessor([[0] * 4] * 3, "u1")
    primitive["attributes"]["WEIGHTS_0"] = gltf.accessor([[1, 0, 0, 0]] * 3)
    assert tangent(drawn(gltf)) == expected


def test_tangents_in_draco(drawn):
    gltf, primitive = triangle()
    tangents = np.array([[0, 1, 0, 1]] * 3, np.float32)
    data = DracoPy.encode(np.float32(TRIANGLE), np.array([[0, 1, 2]]), generic_attributes={7: tangents})
    ids = {each["data"].shape[1]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    stream = {"bufferView": gltf.view(data), "attributes": {"POSITION": ids[3], "TANGENT": ids[4]}}
    primitive["extensions"] = {"KHR_draco_mesh_compression": stream}
    assert tangent(drawn(gltf)) == [0, 1, 0, 1]


def test_only_parts_that_store_and_need_tangents_have_them(drawn):
    gltf, primitive = triangle()
    bare = {"NORMAL": primitive["attributes"]["NORMAL"]}
    gltf.add("nodes", mesh=gltf.mesh(attributes=bare, material=0))
    assert drawn(gltf).triangles.runs["has_tangents"].tolist() == [True, False]
    assert not drawn(triangle({})[0]).triangles.runs["has_tangents"].any()


def test_thickness_scales_by_the_mean_length_of_the_axes(drawn):
    glass = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1},
    }
    draw_list = drawn(triangle(glass, scale=[1, -2, 6], rotation=QUARTER_TURN)[0])
    assert draw_list.triangles.runs["thickness_scale"] * draw_list.view.unit == pytest.approx([3])
