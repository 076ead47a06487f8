import math

import DracoPy
import numpy as np
import pytest
from PIL import Image

from render3d.errors import AssetError
from tests.models.posing import posed
from tests.models.writing import TRIANGLE, Gltf, area_vectors, corners, png

QUARTER_TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


@pytest.fixture
def gltf():
    """One node with one triangle."""
    document = Gltf()
    document.add("nodes", mesh=document.mesh())
    return document


def primitive(gltf):
    return gltf["meshes"][0]["primitives"][0]


def test_both_containers(load, gltf):
    for name, data in (
        ("a.glb", gltf.glb()),
        ("a.gltf", gltf.text()),
        ("b.gltf", gltf.text().encode("utf-16")),
    ):
        model = load(name, data)
        assert np.array_equal(corners(posed(model)), [TRIANGLE])
        assert model.instances() is model.instances()


def test_hierarchy_in_the_default_scene(load, gltf):
    gltf["nodes"][0] |= {"translation": [1, 0, 0], "rotation": QUARTER_TURN, "scale": [2, 3, 1]}
    parent = gltf.add("nodes", children=[0], matrix=[0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 5, 6, 7, 1])
    gltf |= {"scenes": [{"nodes": [gltf.add("nodes", mesh=0)]}, {"nodes": [parent]}], "scene": 1}
    assert np.allclose(corners(posed(load("a.glb", gltf.glb()))), [[[5, 6, 8], [5, 8, 8], [5, 6, 5]]])


def test_a_deep_chain_shares_one_mesh(load, gltf):
    for child in range(3000):
        gltf.add("nodes", mesh=0, children=[child], translation=[1, 0, 0])
    (instances,) = posed(load("a.glb", gltf.glb()))
    assert instances.meshes.positions.shape == (3, 3)
    assert instances.matrix[:, 0, 3].tolist() == [*range(1, 3001), 3000]


@pytest.mark.parametrize(
    ("mode", "order", "expected"),
    [
        (0, [0, 2], (0, 0, 2)),
        (1, [0, 1, 2, 3], (0, 2, 0)),
        (2, [0, 1, 2], (0, 3, 0)),
        (3, [0, 1, 2], (0, 2, 0)),
        (4, [0, 1, 2, 0, 2, 3], (2, 0, 0)),
        (5, [0, 1, 3, 2], (2, 0, 0)),
        (6, [0, 1, 2, 3], (2, 0, 0)),
    ],
)
def test_modes(load, mode, order, expected):
    gltf = Gltf()
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [9, 9, 9]]
    gltf.add("nodes", mesh=gltf.mesh(square, mode=mode, indices=gltf.accessor(order, "u1")))
    model = load("a.glb", gltf.glb())
    assert (model.facts.triangles, model.facts.lines, model.facts.points) == expected
    assert model.facts.bounds[1] == (1, 1, 0)
    assert mode < 4 or area_vectors(posed(model))[:, 2].tolist() == [0.5, 0.5]


def test_interleaved_normalised_and_sparse_accessors(load, gltf):
    rows = np.array(
        [([-32768, 0, 0, 0], [255, 51, 0, 0]), ([32767, 0, 0, 0], [0] * 4), ([0] * 4, [0] * 4)], "4<i2, 4u1"
    )
    shared = {
        "bufferView": gltf.view(rows.tobytes(), byteStride=12),
        "count": 3,
        "normalized": True,
        "type": "VEC3",
    }
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.array([0, 32767, 0], "<i2").tobytes())},
    }
    primitive(gltf)["attributes"] = {
        "POSITION": gltf.add("accessors", componentType=5122, sparse=sparse, **shared),
        "COLOR_0": gltf.add("accessors", componentType=5121, byteOffset=8, **shared),
    }
    pose = posed(load("a.glb", gltf.glb()))
    assert corners(pose).tolist() == [[[-1, 0, 0], [1, 0, 0], [0, 1, 0]]]
    assert np.allclose(corners(pose, "colors")[0, 0], [1, 0.2, 0, 1])
    assert pose[0].materials[0].alpha_mode == "opaque"


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("OPAQUE", ("opaque", 0.5, 1)), ("BLEND", ("blend", 0.5, 0.5)), ("MASK", ("mask", 0.8, 1))],
)
def test_alpha_modes(load, gltf, mode, expected):
    color = {"baseColorFactor": [1, 0, 0, 0.5]}
    primitive(gltf)["material"] = gltf.add(
        "materials", alphaMode=mode, alphaCutoff=0.4, pbrMetallicRoughness=color
    )
    (surface,) = load("a.glb", gltf.glb()).surfaces
    assert (surface.material.alpha_mode, surface.material.alpha_cutoff, surface.color[3]) == expected
    assert (surface.material.double_sided, surface.material.pbr.metallic) == (False, 1)


def test_a_texture_with_its_sampler_transform_and_uv_set(load, gltf):
    exif = Image.Exif()
    exif[0x0112] = 6
    placing = {"offset": [5, 7], "rotation": math.pi / 2, "scale": [2, 3], "texCoord": 1}
    reference = {
        "index": gltf.texture(png([1, 2], exif=exif), wrapS=33648, magFilter=9728),
        "extensions": {"KHR_texture_transform": placing},
    }
    primitive(gltf)["attributes"]["TEXCOORD_1"] = gltf.accessor([[0.5, 0.25]] * 3)
    primitive(gltf)["material"] = gltf.add(
        "materials",
        pbrMetallicRoughness={"baseColorTexture": reference},
        extensions={"KHR_materials_unlit": {}},
    )
    (instances,) = posed(load("a.glb", gltf.glb()))
    found = instances.materials[0].color_map
    assert (found.wrap, found.filter, found.uv_set) == (("mirror", "repeat"), "nearest", 1)
    assert found.transform == pytest.approx((0, 3, 5, -2, 0, 7))
    assert found.texture.pixels.shape == (1, 2, 4)
    assert instances.meshes.uvs[:, 0].tolist() == [0, 0, 0.5, 0.25]
    assert instances.materials[0].shading == "unlit"


def test_instancing_applies_within_the_node(load, gltf):
    attributes = {
        "TRANSLATION": gltf.accessor([[0, 0, 1], [0, 0, 2]]),
        "ROTATION": gltf.accessor([QUARTER_TURN] * 2),
    }
    gltf["nodes"][0] |= {
        "scale": [2, 2, 2],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}},
    }
    assert np.allclose(corners(posed(load("a.glb", gltf.glb())))[:, 1], [[0, 2, 2], [0, 2, 4]], atol=1e-6)


def test_draco(load, gltf):
    data = DracoPy.encode(np.array(TRIANGLE, np.float32) * 2, np.array([[0, 1, 2]]))
    del gltf["accessors"][0]["bufferView"]
    primitive(gltf)["indices"] = gltf.add("accessors", componentType=5123, count=3, type="SCALAR")
    extension = {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}
    primitive(gltf)["extensions"] = {"KHR_draco_mesh_compression": extension}
    assert np.allclose(area_vectors(posed(load("a.glb", gltf.glb()))), [[0, 0, 2]], atol=1e-3)
    extension["bufferView"] = gltf.view(data[:20])
    with pytest.raises(AssetError, match="compressed data is damaged"):
        load("a.glb", gltf.glb())


def test_cameras(load, gltf):
    lens = gltf.add("cameras", type="perspective", perspective={"yfov": math.pi / 3, "znear": 0.5})
    gltf.add("nodes", name="eye", camera=lens, translation=[1, 2, 3])
    gltf.add("nodes", camera=gltf.add("cameras", type="orthographic", orthographic={"ymag": 2, "zfar": 9}))
    model = load("a.glb", gltf.glb())
    eye, flat = model.cameras
    assert (eye.name, round(eye.fov), eye.near, eye.far, flat.ortho, flat.far) == ("eye", 60, 0.5, None, 4, 9)
    assert model.pose().world[eye.node][:, 3].tolist() == [1, 2, 3]


def many_copies(gltf):
    zeros = gltf.add("accessors", componentType=5126, count=20_000_000, type="VEC3")
    gltf["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}}


FAULTS = {
    "not supported: 'EXT_unheard_of'": lambda g: g.update(extensionsRequired=["EXT_unheard_of"]),
    "version '1.0'": lambda g: g["asset"].update(version="1.0"),
    "form a cycle": lambda g: (g.add("nodes", children=[0]), g["nodes"][0].update(children=[1])),
    "two parents": lambda g: (g.add("nodes", children=[0]), g.add("nodes", children=[0])),
    r"nodes\[0\].mesh: index -1 is out": lambda g: g["nodes"][0].update(mesh=-1),
    r"nodes\[0\].scale: expected 3 finite": lambda g: g["nodes"][0].update(scale=[1, math.nan, 1]),
    r"accessors\[0\]: its 6 values need 72 bytes": lambda g: g["accessors"][0].update(count=6),
    "past the limit": lambda g: g["accessors"][0].update(count=2**40),
    "20,000,000 placed parts are past": many_copies,
    "past the end of buffers": lambda g: g["bufferViews"][0].update(byteOffset=4),
    "more than the file has bytes": lambda g: primitive(g).update(
        indices=g.add("accessors", componentType=5125, count=60_000_000, type="SCALAR")
    ),
    "has no data": lambda g: g["accessors"][0].pop("bufferView"),
    "index 3 is out of range": lambda g: primitive(g).update(indices=g.accessor([0, 1, 3], "u2")),
    "not a multiple of 3": lambda g: primitive(g).update(indices=g.accessor([0, 1], "u2")),
    "2 values for 3 vertices": lambda g: primitive(g)["attributes"].update(NORMAL=g.accessor(TRIANGLE[:2])),
    "no position is a finite": lambda g: primitive(g)["attributes"].update(
        POSITION=g.accessor([[math.inf] * 3] * 3)
    ),
    "once its node has placed it": lambda g: g["nodes"][0].update(scale=[1e18] * 3, translation=[1e18] * 3),
    "nothing to draw: no node": lambda g: g.update(scenes=[{}]),
    "nothing to draw: none of its triangles": lambda g: g["nodes"][0].update(scale=[0, 0, 0]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(load, gltf, message):
    FAULTS[message](gltf)
    with pytest.raises(AssetError, match=message):
        load("a.glb", gltf.glb())


def test_damaged_containers(load, gltf):
    for data, message in (
        (gltf.glb()[:-1], "truncated"),
        (gltf.text()[:-9], "valid JSON"),
        ("[" * 10**5, "JSON"),
    ):
        with pytest.raises(AssetError, match=message):
            load("a.glb", data)
