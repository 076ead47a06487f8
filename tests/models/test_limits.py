"""Too much is refused from headers and counts, before the bulk of a file is read or decoded."""

import struct
import tracemalloc

import DracoPy
import numpy as np
import pytest

from render3d.errors import AssetError
from render3d.models.gltf.draco import claimed_elements
from render3d.models.reading import read_model
from tests.models.writing import TRIANGLE, Gltf, ply, png

POINTS = "element vertex {}\nproperty float x\nproperty float y\nproperty float z"
FACES = POINTS.format(3) + "\nelement face {}\nproperty list uchar int vertex_indices"
BINARY = "binary_little_endian"


def one_triangle():
    gltf = Gltf()
    gltf.add("nodes", mesh=gltf.mesh())
    return gltf


def huge_glb():
    gltf = one_triangle()
    gltf["accessors"][0]["count"] = 90_000_003
    data = gltf.glb()[: -len(gltf.data) - 8]
    return data[:8] + struct.pack("<I", 12 * 10**8) + data[12:] + struct.pack("<I4s", 11 * 10**8, b"BIN\0")


QUADS = ply(BINARY, FACES.format(15_000_001), [])
SPARSE = {
    "file.obj": (b"", 2**31 + 1, "2,147,483,649 bytes in one file"),
    "zeros.obj": (b"\x7fELF\0\0\1", 10**9, "binary data"),
    "many.stl": (bytes(80) + struct.pack("<I", 30_000_001), 84 + 50 * 30_000_001, "30,000,001 triangles"),
    "short.stl": (bytes(80) + b"\xff" * 4, 10**9, "claims 4,294,967,295 triangles"),
    "points.ply": (ply(BINARY, POINTS.format(30_000_001), []), 10**9, "30,000,001 points"),
    "faces.ply": (ply("ascii", FACES.format(30_000_001), []), 10**9, "30,000,001 faces"),
    "quads.ply": (QUADS, len(QUADS) + 36 + 17 * 15_000_001, "more triangles than the limit"),
    "header.ply": (b"ply\n", 10**9, "limit of 1,048,576 bytes"),
    "many.glb": (huge_glb(), 12 * 10**8, "30,000,001 triangles"),
}


@pytest.mark.parametrize("name", SPARSE)
def test_a_huge_file_is_refused_unread(tmp_path, name):
    head, size, cause = SPARSE[name]
    with (tmp_path / name).open("wb") as file:
        file.write(head)
        file.truncate(size)
    tracemalloc.start()
    try:
        with pytest.raises(AssetError, match=cause):
            read_model(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
        (tmp_path / name).unlink()


CORNERS = [("fff", *corner) for corner in TRIANGLE]
POLYGONS = [("Biii", 3, 0, 1, 2), ("Biiiii", 5, 0, 1, 2, 0, 1)]
FOUR_TRIANGLES = {
    "a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\ng f of f\nf 1 2 3 # f 1 2 3\r\nf\t1  2 3 1 2",
    "text.ply": ply("ascii", FACES.format(2), CORNERS + POLYGONS),
    "binary.ply": ply(BINARY, FACES.format(2), CORNERS + POLYGONS),
}


@pytest.mark.parametrize("name", FOUR_TRIANGLES)
def test_polygons_are_counted_as_triangles_before_they_are_parsed(load, monkeypatch, name):
    limit = f"render3d.models.{name[-3:]}.precheck.MAX_MODEL_ELEMENTS"
    monkeypatch.setattr("render3d.models.files._BLOCK_BYTES", 24)
    monkeypatch.setattr(limit, 4)
    assert load(name, FOUR_TRIANGLES[name]).facts.triangles == 4
    monkeypatch.setattr(limit, 3)
    with pytest.raises(AssetError, match="triangles than the limit of 3"):
        load(name, FOUR_TRIANGLES[name])


@pytest.mark.parametrize("drawn", ["", "l 1 2 3 4 1", "p 1 2\np 3 4", "f 1 2 3\nl 1 2 3\np 4"])
def test_lines_and_points_are_counted_before_they_are_parsed(load, monkeypatch, drawn):
    text = "".join(f"v {n} {n * n} 0 1 0 0\n" for n in range(4)) + drawn
    monkeypatch.setattr("render3d.models.obj.precheck.MAX_MODEL_ELEMENTS", 4)
    facts = load("a.obj", text).facts
    assert facts.triangles + facts.lines + facts.points == 4
    monkeypatch.setattr("render3d.models.obj.precheck.MAX_MODEL_ELEMENTS", 3)
    with pytest.raises(AssetError, match="the limit of 3"):
        load("a.obj", text)


def test_the_lists_of_a_gltf_file_are_counted_before_their_items_are_checked(load):
    lists = {
        "200,001 nodes": {"nodes": [0] * 200_001},
        "200,002 primitives": {"meshes": [{"primitives": [0] * 100_001}] * 2},
        "200,002 animation channels": {"animations": [{"channels": [0] * 100_001}] * 2},
    }
    for cause, changes in lists.items():
        gltf = one_triangle()
        gltf.update(changes)
        with pytest.raises(AssetError, match=cause):
            load("a.glb", gltf.glb())
    with pytest.raises(AssetError, match="2,000,001 JSON objects"):
        load("a.gltf", "[" + "{}," * 2_000_001)


def test_an_image_past_the_limit_is_refused_before_the_others_are_decoded(load, monkeypatch):
    monkeypatch.setattr("render3d.models.files.read_image", lambda *_, **__: pytest.fail("decoded"))
    gltf = Gltf()
    for image in (png([[1, 2, 3]]), b"P6 16384 8193 255\n"):
        material = gltf.add("materials", normalTexture={"index": gltf.texture(image)})
        gltf.add("nodes", mesh=gltf.mesh(material=material))
    with pytest.raises(AssetError, match=r"images\[1\]: the image is past the limit"):
        load("a.glb", gltf.glb())


@pytest.mark.parametrize("options", [{}, {"preserve_order": True}, {"create_metadata": True}])
def test_draco_streams_say_how_much_they_hold(options):
    points = np.random.default_rng(0).random((900, 3), np.float32)
    assert claimed_elements(DracoPy.encode(points, np.arange(900).reshape(-1, 3), **options)) == 300
    assert claimed_elements(DracoPy.encode(points, **options)) == 900


def test_a_draco_stream_that_holds_more_than_its_accessors_is_not_decoded(load, monkeypatch):
    gltf, points = one_triangle(), np.eye(4, 3, dtype=np.float32)
    packed = gltf.view(DracoPy.encode(points, np.array([[0, 1, 2], [0, 2, 3]])))
    draco = {"KHR_draco_mesh_compression": {"bufferView": packed, "attributes": {"POSITION": 0}}}
    gltf["meshes"][0]["primitives"][0] |= {"extensions": draco, "indices": gltf.accessor([0, 1, 2], "u1")}
    monkeypatch.setattr(DracoPy, "decode", lambda data: pytest.fail("decoded"))
    with pytest.raises(AssetError, match="more triangles or points than its accessors claim"):
        load("a.glb", gltf.glb())
