import os

from PIL import Image

from render3d import render_frame
from render3d.world import recent_files


def corner(path):
    scene = {"size": [8, 8], "raster": "pillow", "background": {"image": str(path)}}
    return render_frame(scene)[0, 0, :3].tolist()


def test_scenes_share_a_large_image_until_it_changes_and_each_gets_its_warning(tmp_path, monkeypatch, caplog):
    path, reads, read = tmp_path / "a.png", [], recent_files.read_image
    monkeypatch.setattr(recent_files, "read_image", lambda *a, **k: reads.append(a) or read(*a, **k))
    Image.new("RGB", (600, 600), "red").save(path, icc_profile=b"damaged")
    os.utime(path, (1, 1))
    assert [corner(path), corner(path), len(reads)] == [[255, 0, 0], [255, 0, 0], 1]
    assert caplog.text.count("colour profile is damaged") == 2
    Image.new("RGB", (600, 600), "blue").save(path)
    assert [corner(path), corner(path), len(reads)] == [[0, 0, 255], [0, 0, 255], 3]  # too fresh to trust
