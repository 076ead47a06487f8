import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from tests.output.clips import names, read
from tests.running import (
    RENDER3D,
    TRIANGLE,
    color_of,
    fading,
    is_alive,
    posix_only,
    save,
    started,
    wait_until,
    wall,
)

BATCH = ("batch", "in", "--out-dir", "out")


def manifest():
    return json.loads(Path("out/manifest.json").read_text())


def statuses():
    return {job["name"]: job["status"] for job in manifest()["jobs"]}


def rendered():
    return [name for name, status in statuses().items() if status == "rendered"]


def test_all_formats_in_the_inputs_subfolders_and_a_bad_input_fails_alone(run):
    save("in/sub/a.json", fading())
    bad = "b&b" if sys.platform == "win32" else "<b>"
    source = Path(f"in/{bad}.yaml")
    save(source, "objects: [{type: <script>}]")
    status, _, error = run(*BATCH, "--format", "png,mp4,GIF,frames")
    assert status == 1
    assert f"failed: {source}\n  {source}:1:" in error
    assert statuses() == {bad: "failed", "sub/a": "rendered"}
    assert names(Path("out/sub")) == ["a", "a.gif", "a.mp4", "a.png"]
    assert color_of("out/sub/a.png") == (0, 0, 0)
    assert read(Path("out/sub/a.gif"))[:, 0, 0, 0].tolist() == [0, 1, 2, 3, 4]
    assert color_of("out/sub/a/0004.png") == (4, 4, 4)
    assert len(manifest()["jobs"][1]["outputs"]) == 3 + 5
    page = Path("out/index.html").read_text()
    assert '<video src="sub/a.mp4"' in page
    assert bad not in page
    assert page.count("<script>") == 1


def test_only_content_decides_what_is_redrawn(run):
    for name in "abcd":
        save(f"in/{name}.json", wall({"texture": "one.png" if name == "a" else "two.png"}))
    save("in/one.png", (255, 0, 0))
    save("in/two.png", (0, 255, 0))
    options = ("--format", "png,jpg", "--jobs", "1")
    run(*BATCH, *options)

    shutil.copytree("in", "moved", copy_function=shutil.copyfile)
    arguments = ["batch", "moved", "--out-dir", "out", *options]
    code = f"import sys, render3d.cli.main as cli; cli.main({arguments}); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
    assert rendered() == []

    before = Path("in/one.png").stat()
    save("in/one.png", (0, 0, 255))
    os.utime("in/one.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("out/b.png").unlink()
    Path("out/c.png").write_bytes(b"")  # as after a power cut
    untouched = Path("out/b.jpg").stat().st_ino
    run(*BATCH, *options)
    assert rendered() == ["a", "b", "c"]
    assert color_of("out/a.png") == (0, 0, 255)
    assert Path("out/b.jpg").stat().st_ino == untouched

    for change in (["--force"], ["--samples", "1"]):
        run(*BATCH, *options, *change)
        assert rendered() == ["a", "b", "c", "d"]


def test_a_material_file_that_turns_up_later_redraws_its_model(run):
    save("in/a.obj", "mtllib a.mtl\nusemtl paint\n" + TRIANGLE)
    arguments = (*BATCH, "--size", "32x24", "--raster", "pillow")
    assert "a.mtl" in run(*arguments)[2]
    assert "a.mtl" in run(*arguments)[2]
    assert [(job["status"], job["seconds"]) for job in manifest()["jobs"]] == [("skipped", 0)]  # not loaded
    save("in/A.MTL", "newmtl paint\nKd 1 0 0\n")
    run(*arguments)
    assert rendered() == ["a"]


def test_a_row_a_job(run):
    save("in/card.json", wall({"color": "${tint}"}, params={"tint": "black"}))
    save("rows.csv", "who;tint\n../../Ada;red\nBo;no colour\nCy;blue\n")
    status, _, error = run(*BATCH, "--params", "rows.csv", "--name", "{who}", "--jobs", 1)
    assert status == 1
    assert "card.json, row 2" in error
    assert {path.name: color_of(path) for path in Path().rglob("*.png")} == {
        "_._.._Ada.png": (255, 0, 0),
        "Cy.png": (0, 0, 255),
    }


def test_a_clash_stops_everything(run):
    save("one/a.json", fading())
    save("two/a.json", fading())
    assert run("batch", "one", "two", "--out-dir", "out")[0] == 2
    assert not Path("out").exists()


def test_inputs_of_one_stem_all_render_and_other_files_are_counted(run):
    save("in/part.json", wall({"color": "red"}))
    save("in/part.yaml", wall({"color": "blue"}))
    save("in/typo.yaml", "objetcs:\n  - type: box\n")
    for name in ("a.blend", "b.blend"):
        save(f"in/{name}", "")
    status, _, error = run(*BATCH)
    assert status == 1
    assert "2 .blend" in error
    assert statuses()["typo"] == "failed"
    assert [color_of(f"out/part.{suffix}.png") for suffix in ("json", "yaml")] == [(255, 0, 0), (0, 0, 255)]


@posix_only
@pytest.mark.parametrize("formats", ["png", "frames,jpg"])
def test_a_name_too_long_costs_only_its_job(run, formats):
    save("in/a.json", wall({"color": "red"}))
    save(f"in/{'x' * 250}.json", wall({"color": "red"}))
    for _ in range(2):
        status, _, error = run(*BATCH, "--name", "{scene}" + "y" * 200, "--format", formats, "--prune")
        assert status == 1
        assert "too long" in error
        assert "unexpected" not in error
        assert [status == "failed" for status in statuses().values()] == [False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in letter case")
def test_a_texture_whose_name_now_leads_to_another_file_is_noticed(run):
    save("in/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    save("in/a.mtl", "newmtl a\nmap_Kd Maps/Wood.png\n")
    arguments = (*BATCH, "--size", "8x8", "--raster", "pillow")
    for name in ("wood.png", "maps/wood.png", "maps/Wood.png", "Maps/WOOD.png"):
        save(f"in/{name}", (255, 0, 0))
        for expected in (["a"], []):
            run(*arguments)
            assert rendered() == expected
        assert manifest()["jobs"][0]["inputs"][-1]["path"] == f"in/{name}"


def test_a_texture_that_only_a_wider_working_folder_allows_is_noticed(run, monkeypatch, tmp_path):
    save("in/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    save("in/a.mtl", "newmtl a\nmap_Kd ../maps/w.png\n")
    save("maps/w.png", (255, 0, 0))
    monkeypatch.chdir("in")
    assert (
        "lies outside" in run("batch", ".", "--out-dir", "../out", "--size", "8x8", "--raster", "pillow")[2]
    )
    monkeypatch.chdir(tmp_path)
    run(*BATCH, "--size", "8x8", "--raster", "pillow")
    assert rendered() == ["a"]


def test_users_files_in_the_way_are_kept(run):
    save("in/a.json", wall({"color": "red"}))
    save("in/b.json", wall({"texture": "a.png"}))
    save("in/a.png", (0, 255, 0))
    save("in/index.html", "my site")
    status, _, error = run("batch", "in", "--out-dir", "in", "--jobs", 1)
    assert status == 1
    assert "reads this file" in error
    assert color_of("in/b.png") == (0, 255, 0)
    assert read(Path("in/a.png")).shape == (1, 2, 2, 4)
    assert Path("in/index.html").read_text() == "my site"


def test_shards_merge_into_a_whole(run):
    for name in "abc":
        save(f"in/{name}.json", wall({"color": "red"}))
    for shard, expected in (("1/2", ["a", "c"]), ("2/2", ["b"]), ("4/4", [])):
        assert run(*BATCH, "--shard", shard, "--jobs", 1)[0] == 0
        assert rendered() == expected
    run(*BATCH)
    assert statuses() == dict.fromkeys("abc", "skipped")


def staged_frames():
    return {path.name: path.stat().st_mtime_ns for path in Path("out/b").glob(".*/*.png")}


@pytest.mark.parametrize("how", ["kill", pytest.param("interrupt", marks=posix_only)])
def test_a_second_run_continues_after_a_kill(run, how):
    save("in/a.json", fading(1))
    save("in/b.json", fading(250))
    arguments = (*BATCH, "--format", "frames", "--jobs", "1")
    with started(*RENDER3D, *arguments) as process:
        wait_until(lambda: len(staged_frames()) >= 3)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    wait_until(lambda: not any(map(is_alive, children)))
    early = staged_frames()

    assert run(*arguments)[0] == 0
    assert rendered() == ["b"]
    assert names(Path("out/b")) == [f"{number:04d}.png" for number in range(250)]
    assert early and all(Path("out/b", name).stat().st_mtime_ns == time for name, time in early.items())


@posix_only
def test_a_dead_process_fails_only_its_job(run):
    others = [f"{letter}{number}" for letter, count in (("a", 3), ("c", 30)) for number in range(count)]
    for name in others:  # so many that they are handed out together with b
        save(f"in/{name}.json", fading(1))
    save("in/b.json", fading(100_000))
    with started(*RENDER3D, *BATCH, "--format", "frames", "--jobs", "1") as process:
        wait_until(staged_frames)
        (worker,) = (
            child for child in psutil.Process(process.pid).children() if "tracker" not in str(child.cmdline())
        )
        worker.kill()
        assert "its process died" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert statuses() == dict.fromkeys(others, "rendered") | {"b": "failed"}


def test_a_picture_that_took_an_outputs_place_and_is_read_is_kept(run):
    save("in/wood.json", wall({"color": "red"}))
    assert run(*BATCH)[0] == 0
    save("out/wood.png", (0, 0, 255))
    save("in/room.json", wall({"texture": "../out/wood.png"}))
    assert run(*BATCH)[0] == 1
    assert Image.open("out/wood.png").getpixel((0, 0)) == (0, 0, 255)


def test_a_photo_beside_its_model_is_replaced_only_by_force(run):
    save("in/part.json", wall({"color": "red"}))
    save("in/part.png", (0, 0, 255))
    assert run("batch", "in", "--out-dir", "in")[0] == 1
    assert Image.open("in/part.png").getpixel((0, 0)) == (0, 0, 255)
    assert run("batch", "in", "--out-dir", "in", "--force")[0] == 0
    assert color_of("in/part.png") == (255, 0, 0)


def test_a_texture_that_turns_up_in_its_named_place_is_noticed(run):
    save("in/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    save("in/a.mtl", "newmtl a\nmap_Kd maps/w.png\n")
    save("in/w.png", (255, 0, 0))
    for expected in (["a"], []):
        run(*BATCH, "--size", "8x8")
        assert rendered() == expected
    assert all(each["sha256"] for each in manifest()["jobs"][0]["inputs"])
    save("in/maps/w.png", (0, 0, 255))
    run(*BATCH, "--size", "8x8")
    assert rendered() == ["a"]


def test_a_table_that_sets_no_param_is_refused(run):
    save("in/card.json", wall({"color": "${tint}"}) | {"params": {"tint": "red"}})
    save("rows.csv", "guest\nAda\n")
    assert run(*BATCH, "--params", "rows.csv")[0] == 1
    assert 'no param "guest"' in manifest()["jobs"][0]["error"]


def test_only_what_a_job_would_write_is_in_its_way(run):
    save("in/spin.json", fading())
    save("in/spin.png", (0, 0, 255))
    save("in/spin.gif", "mine")
    here = ("batch", "in/spin.json", "--out-dir", "in")
    assert [run(*here)[0], run(*here, "--fps", 4)[0], run(*here, "--format", "gif")[0]] == [0, 0, 1]
    assert Path("in/spin.gif").read_text() == "mine"


def test_a_texture_that_render3d_drew_is_kept_too(run):
    save("in/logo.json", wall({"color": "red"}))
    save("in/card.json", wall({"texture": "../out/logo.png"}))
    run("render", "in/logo.json", "--set", "objects.0.material.color=blue", "-o", "out/logo.png")
    assert run(*BATCH)[0] == 1
    assert color_of("out/logo.png") == (0, 0, 255)
