"""meshopt's buffer views and KTX2's textures."""

import json
import struct

import meshopt
import numpy as np
import pytest

from render3d import AssetError
from tests.models.posing import posed
from tests.models.writing import TRIANGLE, Gltf, corners, png


def compressed(extension="EXT_meshopt_compression", cut=None, count=3):
    gltf = Gltf()
    stream = bytes(meshopt.encode_gltf_buffer(np.float32(TRIANGLE), "ATTRIBUTES"))[:cut]
    source = {"buffer": 0, "byteLength": len(stream), "byteStride": 12, "count": count, "mode": "ATTRIBUTES"}
    gltf.data = stream
    gltf.add("bufferViews", buffer=1, byteLength=12 * count, extensions={extension: source})
    gltf.add("accessors", bufferView=0, componentType=5126, count=3, type="VEC3")
    gltf.add("nodes", mesh=gltf.add("meshes", primitives=[{"attributes": {"POSITION": 0}}]))
    document = json.loads(gltf.text()) | {"extensionsRequired": [extension]}
    document["buffers"].append({"byteLength": 36})
    return json.dumps(document)


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt_views_are_decoded(load, extension):
    assert np.array_equal(corners(posed(load("a.gltf", compressed(extension), strict=True))), [TRIANGLE])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"cut": 9}, r"bufferViews\[0\].* is damaged"), ({"count": 10**8}, "unpacks to more than the limit")],
)
def test_bad_meshopt_data_is_refused(load, options, message):
    with pytest.raises(AssetError, match=message):
        load("a.gltf", compressed(**options))


def ktx2(colors, width=None):
    """A row of UASTC blocks, each of one colour."""
    blocks = b"".join((int.from_bytes(bytes(c), "little") << 5 | 0x17).to_bytes(16, "little") for c in colors)
    descriptor = struct.pack(
        "<IIHH8B8xHBB4xII", 44, 0, 2, 40, 166, 1, 2, 0, 3, 3, 0, 0, 0, 127, 3, 0, 2**32 - 1
    )
    header = struct.pack("<13I2Q", 0, 1, width or 4 * len(colors), 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0)
    level = struct.pack("<3Q", 160, len(blocks), len(blocks))
    return (b"\xabKTX 20\xbb\r\n\x1a\n" + header + level + descriptor).ljust(160, b"\0") + blocks


def textured(image, fallback=None):
    gltf = Gltf()
    source = gltf.add(
        "images", **{"uri": image} if isinstance(image, str) else {"bufferView": gltf.view(image)}
    )
    texture = {"extensions": {"KHR_texture_basisu": {"source": source}}}
    if fallback:
        texture["source"] = gltf.add("images", bufferView=gltf.view(fallback))
    gltf.add(
        "materials", pbrMetallicRoughness={"baseColorTexture": {"index": gltf.add("textures", **texture)}}
    )
    gltf.add("nodes", mesh=gltf.mesh(material=0))
    gltf["extensionsUsed"] = ["KHR_texture_basisu"]
    return gltf.glb()


COLORS = [[200, 100, 50, 255], [1, 2, 3, 128]]


@pytest.mark.parametrize("image", [ktx2(COLORS), "a.ktx2"], ids=["embedded", "file"])
def test_ktx2_is_decoded(load, image):
    model = load("a.glb", textured(image), {"a.ktx2": ktx2(COLORS)}, strict=True)
    assert (
        model.surfaces[0].material.color_map.texture.pixels.tolist()
        == [[COLORS[0]] * 4 + [COLORS[1]] * 4] * 4
    )


@pytest.mark.parametrize(
    ("image", "message"),
    [(ktx2(COLORS)[:-9], r"images\[0\]: cannot read it as KTX2"), (ktx2(COLORS, 70_000), "past the limit")],
    ids=["cut", "huge"],
)
def test_bad_ktx2_is_refused(load, image, message):
    with pytest.raises(AssetError, match=message):
        load("a.glb", textured(image), strict=True)


def test_without_the_extra_only_a_file_with_a_fallback_opens(load, monkeypatch):
    monkeypatch.setattr("render3d.models.isolation.find_spec", lambda name: None)
    model = load("a.glb", textured(ktx2(COLORS), png([[9, 8, 7]])), strict=True)
    assert model.surfaces[0].material.color_map.texture.pixels.tolist() == [[[9, 8, 7, 255]]]
    with pytest.raises(AssetError, match=r'pip install "render3d\[ktx2\]"'):
        load("a.glb", textured(ktx2(COLORS)))
