import gzip
import struct
import zipfile

import numpy as np
import pytest

from render3d import AssetError
from render3d.inputs import find_inputs
from tests.models.posing import posed
from tests.models.writing import TRIANGLE, Gltf, ascii_stl, binary_stl, corners, png, zipped

OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
RED = png([[255, 0, 0]])


def color_of(model):
    return model.surfaces[0].material.color_map.texture.pixels[0, 0, :3].tolist()


def glb():
    gltf = Gltf()
    gltf.add("nodes", mesh=gltf.mesh())
    return gltf.glb()


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.STL", binary_stl([TRIANGLE])), ("a.stl", ascii_stl([TRIANGLE]).encode()), ("a.glb", glb())],
    ids=["binary", "text", "glb"],
)
def test_a_packed_model_is_the_same_model(load, name, data):
    for model in load(f"{name}.GZ", gzip.compress(data)), load("a.zip", zipped({name: data})):
        assert np.array_equal(corners(posed(model)), [TRIANGLE])


def test_a_gzipped_model_reads_the_files_beside_it(load, tmp_path):
    model = load("a.obj.gz", gzip.compress(OBJ.encode()), {"a.mtl": "newmtl m\nmap_Kd a.png", "a.png": RED})
    assert color_of(model) == [255, 0, 0]
    assert [path.name for path in model.files] == ["a.obj.gz", "a.mtl", "a.png"]


def test_a_zipped_model_reads_the_files_in_its_archive(load, tmp_path):
    files = {"x/a.obj": OBJ, "x/a.mtl": "newmtl m\nmap_Kd ..\\maps\\A.png", "Maps/a.png": RED}
    model = load("a.zip", zipped(files | {"__MACOSX/x/._a.obj": "junk"}), strict=True)
    assert color_of(model) == [255, 0, 0]
    assert (model.files, model.missing) == ((tmp_path / "a.zip",), ())


def test_a_zipped_model_reads_and_writes_nothing_outside(load, tmp_path, caplog):
    files = {"../a.obj": OBJ, "/a.mtl": "newmtl m\nmap_Kd ../a.png"}
    model = load("in/a.zip", zipped(files), {"in/a.png": RED})
    assert model.surfaces[0].material.color_map is None
    assert "a.png' was not found" in caplog.text
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.png", "a.zip", "in"]


def test_other_models_in_an_archive_are_named(load):
    archive = zipped({"a.stl": binary_stl([TRIANGLE]), "b.glb": glb()})
    model = load("a.zip", archive)
    assert (model.format, model.ignored) == ("GLB", ("another model in the archive ('a.stl')",))
    with pytest.raises(AssetError, match="another model"):
        load("a.zip", archive, strict=True)


def understated():
    data = bytearray(zipped({"a.stl": bytes(2**21)}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100)
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.stl.gz", lambda: gzip.compress(bytes(2**21)), "unpacks to more than the limit of 1,048,576"),
        ("a.zip", lambda: zipped({"a.stl": bytes(2**21)}), "unpacks to more than the limit"),
        ("a.zip", understated, "cannot unpack it: Bad CRC"),
        ("a.zip", lambda: zipped({"a.stl": "x"}, zipfile.ZIP_BZIP2), "other than Deflate"),
        ("a.zip", lambda: zipped({"a.txt": "x"}), "holds no model"),
        ("a.zip", lambda: zipped({"x/a.obj": "v 0 0 zero\nf 1 1 1"}), r"a\.zip.x.a\.obj:1: "),
        ("a.zip", lambda: b"PK", "cannot unpack it"),
        ("a.stl.gz", lambda: gzip.compress(bytes(999))[:-9], "cannot unpack it"),
        ("a.gz", lambda: gzip.compress(b""), "must say which format"),
    ],
)
def test_bad_archives_are_refused(load, monkeypatch, name, make, message):
    monkeypatch.setattr("render3d.models.archives.MAX_FREELY_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr("render3d.models.archives.MAX_FREELY_UNPACKED_MODEL_BYTES", 2**20)
    with pytest.raises(AssetError, match=message):
        load(name, make())


@pytest.mark.parametrize(
    ("name", "pack"), [("a.obj.gz", gzip.compress), ("a.zip", lambda text: zipped({"a.obj": text}))]
)
def test_a_small_archive_cannot_hold_a_model_that_takes_gigabytes_to_parse(load, name, pack):
    with pytest.raises(AssetError, match="more than the limit of 33,554,432 bytes"):
        load(name, pack(b"\n" * (2**25 + 1)))


def test_a_folder_yields_only_the_archives_that_hold_models(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"a.stl": ""}))
    (tmp_path / "photos.zip").write_bytes(zipped({"a.png": ""}))
    (tmp_path / "b.ply.gz").touch()
    (tmp_path / "logs.tar.gz").touch()
    assert [item.path.name for item in find_inputs([tmp_path])] == ["a.zip", "b.ply.gz"]
