"""Work that passes each single limit, and files that are missing."""

import threading

import pytest
from PIL import Image

import render3d
from render3d.frames import draw_frames

OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"


def test_too_many_images_are_refused_before_any_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr("render3d.objects.assets.read_image", lambda path: pytest.fail("decoded"))
    for number in range(5):
        (tmp_path / f"{number}.ppm").write_bytes(b"P6 8192 8192 255\n")
    sprites = [{"type": "sprite", "image": str(path)} for path in tmp_path.iterdir()]
    with pytest.raises(render3d.Render3dError, match="300,000,000 pixels together"):
        render3d.load_scene({"objects": sprites})


def test_many_jobs_draw_few_huge_frames_at_once(monkeypatch):
    monkeypatch.setattr("render3d.frames.MAX_PIXELS_UNDER_WAY", 2 * 8 * 8)
    scene = render3d.load_scene({"size": [8, 8], "duration": 1, "objects": [{"type": "box"}]})
    threads = set(draw_frames(scene, range(30), lambda number, frame: threading.get_ident(), jobs=16))
    assert len(threads) <= 2


def test_a_model_lists_what_it_lacks(tmp_path):
    (tmp_path / "a.obj").write_text(OBJ)
    assert render3d.load_scene(tmp_path / "a.obj").missing == (tmp_path / "a.mtl",)
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd maps/a.png\n")
    with pytest.raises(render3d.Render3dError) as caught:
        render3d.load_scene(tmp_path / "a.obj", strict=True)
    assert {tmp_path / "a.mtl", tmp_path / "maps/a.png"} <= set(caught.value.files)


def test_a_scene_that_fails_lists_the_files_it_names(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "a.png")
    (tmp_path / "a.yaml").write_text(
        "objects: [{type: sprite, image: a.png}, {type: sprite, image: ../b.png}]"
    )
    with pytest.raises(render3d.Render3dError) as caught:
        render3d.load_scene(tmp_path / "a.yaml")
    assert caught.value.files == (tmp_path / "a.yaml", tmp_path / "a.png", tmp_path / "../b.png")
