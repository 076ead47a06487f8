import subprocess
import sys

import pytest

from render3d.errors import AssetError
from render3d.models import files
from render3d.models.reading import read_model
from tests.models.writing import Gltf, png
from tests.running import posix_only

OBJ = "mtllib a.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"


@pytest.fixture
def texture(load, tmp_path, monkeypatch):
    """The grey level that a texture's name leads to, from a model outside the working folder."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    images = {
        "model/Café.png": png([1]),
        "model/sub/b.png": png([2]),
        "work/c.png": png([3]),
        "other.png": png([4]),
    }

    def read(name, strict=False):
        model = load("model/a.obj", OBJ, {"model/a.mtl": f"newmtl wood\nmap_Kd {name}", **images}, strict)
        color_map = model.surfaces[0].material.color_map
        return color_map and color_map.texture.pixels[0, 0, 0]

    return read


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("CAFE\u0301.PNG", 1),
        ("C:\\Users\\me\\Café.png", 1),
        ("/nowhere/Café.png", 1),
        ("moved/Café.png", 1),
        ("SUB\\b.png", 2),
        ("../work/c.png", 3),
    ],
)
def test_names_that_are_found(texture, name, level):
    assert texture(name, strict=True) == level


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.png", "was not found"),
        ("sub", "was not found"),
        ("{}/other.png", "was not found"),
        ("../other.png", "lies outside"),
        pytest.param("link.png", "lies outside", marks=posix_only),
        pytest.param("up/other.png", "lies outside", marks=posix_only),
        ("https://example.invalid/Café.png", "is a URL"),
    ],
)
def test_names_that_warn_or_fail_when_strict(texture, tmp_path, caplog, name, cause):
    (tmp_path / "model").mkdir()
    if name in ("link.png", "up/other.png"):
        (tmp_path / "model/link.png").symlink_to(tmp_path / "other.png")
        (tmp_path / "model/up").symlink_to(tmp_path)
    name = name.format(tmp_path)
    assert texture(name) is None
    assert f"{name!r} {cause}" in caplog.text
    with pytest.raises(AssetError, match=cause):
        texture(name, strict=True)


def test_a_missing_library_warns_once(load, caplog):
    assert load("a.obj", OBJ).facts.triangles == 1
    assert [record.getMessage().split(": ")[1] for record in caplog.records] == [
        "material file 'a.mtl' was not found"
    ]


def test_textures_have_a_limit_together(load, monkeypatch):
    monkeypatch.setattr("render3d.models.files.MAX_MODEL_TEXTURE_PIXELS", 3)
    monkeypatch.setattr(files, "read_image", None)  # refused before any is decoded
    with pytest.raises(AssetError, match="4 pixels of textures are past the limit"):
        load("a.obj", OBJ, {"a.mtl": "newmtl wood\nmap_Kd b\nmap_Ke c", "b": png([1, 2]), "c": png([3, 4])})


@pytest.mark.parametrize(
    ("uri", "file"), [("a%20b.bin", "a b.bin"), ("100%25.bin", "100%.bin"), ("5%20.bin", "5%20.bin")]
)
def test_buffers_are_found_and_listed(load, uri, file):
    gltf = Gltf()
    gltf.add("nodes", mesh=gltf.mesh())
    assert [path.name for path in load("a.gltf", gltf.text(uri), {file: gltf.data}).files] == ["a.gltf", file]
    with pytest.raises(AssetError, match=r"buffer .* lies outside"):
        load("inner/a.gltf", gltf.text("../x.bin"), {"x.bin": gltf.data})


@pytest.mark.parametrize(
    ("name", "message"), [("gone.stl", "cannot read"), ("a.blend", "not a model format")]
)
def test_the_model_itself(tmp_path, name, message):
    with pytest.raises(AssetError, match=f"{name}: .*{message}"):
        read_model(tmp_path / name)


def test_suffixes_are_known_without_numpy():
    code = "import sys, render3d.models.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
