"""The limits and their page, work that passes each single limit, and files that are missing."""

import os
import re
import signal
import threading
from pathlib import Path

import pytest
from PIL import Image

import render3d
from render3d import limits
from render3d.render.renderer import Renderer
from render3d.scene.reading.tables import read_table
from tests.running import posix_only

OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"


def test_the_manual_states_every_limit_in_order():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    stated = " ".join(re.findall(r"\|([^|\n]*)\|$", page, re.MULTILINE) + re.findall(r"only up to \S+", page))
    units = {"": 1, " MiB": 2**20, " GiB": 2**30}
    numbers = re.findall(r"(\d[\d,.e]*)( [MG]iB)?", stated)
    documented = [float(number.replace(",", "")) * units[unit] for number, unit in numbers]
    values = [value for name, value in vars(limits).items() if name.isupper()]
    assert documented == pytest.approx(values, rel=1e-9)  # a WebP file ends two bytes short of 4 GiB


def test_too_many_images_are_refused_before_any_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr("render3d.world.recent_files.read_image", lambda *_, **__: pytest.fail("decoded"))
    for number in range(5):
        (tmp_path / f"{number}.ppm").write_bytes(b"P6 8192 8192 255\n")
    sprites = [{"type": "sprite", "image": str(path)} for path in tmp_path.iterdir()]
    with pytest.raises(render3d.Render3dError, match="300,000,000 pixels together"):
        render3d.load_scene({"objects": sprites})


@pytest.mark.parametrize(("what", "a_frame"), [("PIXELS", 8 * 8), ("TRIANGLES", 12)])
def test_many_jobs_draw_few_huge_frames_at_once(monkeypatch, what, a_frame):
    monkeypatch.setattr(f"render3d.render.renderer.MAX_{what}_UNDER_WAY", 2 * a_frame)
    scene = render3d.load_scene({"size": [8, 8], "duration": 1, "objects": [{"type": "box"}]})
    threads = set(Renderer(scene, jobs=16).draw(range(30), lambda number, frame: threading.get_ident()))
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


def test_the_models_of_a_scene_share_one_limit_on_textures(tmp_path, monkeypatch):
    monkeypatch.setattr("render3d.models.files.MAX_MODEL_TEXTURE_PIXELS", 40)
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd a.png\n")
    for name in "abc":
        (tmp_path / f"{name}.obj").write_text(OBJ)
    models = [{"type": "model", "file": str(path)} for path in tmp_path.glob("*.obj")]
    render3d.load_scene({"objects": models[:2]})
    with pytest.raises(render3d.Render3dError, match="48 pixels of textures"):
        render3d.load_scene({"objects": models})

    monkeypatch.setattr("render3d.models.files._QUICKLY_DECODED", 0)
    render3d.load_scene({"objects": models[:2]})
    monkeypatch.delattr("render3d.models.files.read_image")  # now no texture may be decoded
    with pytest.raises(render3d.Render3dError, match="48 pixels of textures"):
        render3d.load_scene({"objects": models})


def test_the_first_material_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("render3d.world.materials.table.MAX_COPIED_MATERIALS", 5)
    box = {"type": "box", "material": {"roughness": {"expr": "i / count"}}}
    render3d.load_scene({"objects": [{"type": "group", "count": 5, "children": [box]}]})
    with pytest.raises(render3d.Render3dError, match="over 5 copies"):
        render3d.load_scene({"objects": [{"type": "group", "count": 6, "children": [box]}]})


def test_mazes_are_counted_before_they_are_made(tmp_path, monkeypatch):
    monkeypatch.setattr("render3d.world.objects.maze.grid.generate", lambda *size: pytest.fail("generated"))
    with pytest.raises(render3d.Render3dError, match="triangles"):
        render3d.load_scene({"objects": [{"type": "maze", "generate": [2047, 2047]} for _ in range(7)]})
    (tmp_path / "a.ppm").write_bytes(b"P6 8192 8192 255\n")
    with pytest.raises(render3d.Render3dError, match="2048 cells a side"):
        render3d.load_scene({"objects": [{"type": "maze", "map": str(tmp_path / "a.ppm")}]})


@posix_only
def test_ctrl_c_does_not_wait_for_a_heavy_frame():
    release, finished = threading.Event(), threading.Event()

    def heavy(number, frame):
        release.wait(0.1)  # until the caller waits for this frame
        os.kill(os.getpid(), signal.SIGINT)
        release.wait(5)
        finished.set()

    scene = render3d.load_scene({"size": [8, 8], "objects": [{"type": "box"}]})
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(Renderer(scene).draw([0], heavy))
        assert not finished.is_set()
    finally:
        release.set()
        signal.signal(signal.SIGINT, previous)


def test_a_table_with_an_endless_number(tmp_path):
    (tmp_path / "a.json").write_text('[{"n": ' + "9" * 5000 + "}]")
    with pytest.raises(render3d.Render3dError, match="too many digits"):
        read_table(tmp_path / "a.json")


def test_no_break_spaces_in_a_model_are_spaces(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nKd 1 0 0\n")
    (tmp_path / "a.obj").write_text(OBJ)
    (tmp_path / "b.obj").write_text(OBJ.replace(" ", "\xa0"), encoding="utf-8")
    clean, pasted = (render3d.load_scene(tmp_path / name, size=(16, 16)) for name in ("a.obj", "b.obj"))
    assert (render3d.render_frame(clean) == render3d.render_frame(pasted)).all()


def test_animations_of_two_sizes_are_not_decoded_to_the_end(tmp_path):
    for name, side in (("a.webp", 4), ("b.webp", 8)):
        first, *rest = (Image.new("RGB", (side, side), (80 * n, 0, 0)) for n in range(3))
        first.save(tmp_path / name, save_all=True, append_images=rest)
    result = render3d.compare_images(tmp_path / "a.webp", tmp_path / "b.webp", diff=tmp_path / "diff.png")
    assert not result.match
    assert "8x8" in str(result)
    assert not result.frames


def test_the_longest_image_is_drawn_and_a_longer_one_refused(tmp_path):
    scene = {"size": [8, 8], "objects": [{"type": "box", "material": {"texture": str(tmp_path / "a.png")}}]}
    Image.new("RGB", (65_535, 1), "lime").save(tmp_path / "a.png")
    red, green, _, _ = render3d.render_frame(scene)[4, 4].tolist()
    assert green > red + 50
    Image.new("RGB", (65_536, 1)).save(tmp_path / "a.png")
    with pytest.raises(render3d.Render3dError, match="65,535 pixels a side"):
        render3d.load_scene(scene)


def test_a_walk_of_almost_no_duration_shows_its_start():
    scene = {"size": [8, 8], "camera": {"walk": "m"}, "objects": [{"type": "maze", "name": "m"}]}
    brief, usual = (render3d.render_frame(scene | {"duration": seconds}) for seconds in (1e-320, 1))
    assert (brief == usual).all()
