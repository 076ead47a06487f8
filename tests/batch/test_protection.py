"""What a batch replaces, and what `--prune` removes."""

import json
import shutil
from pathlib import Path

import pytest

from render3d.batch.planning.jobs import Job
from render3d.batch.protection import written_files
from render3d.batch.running import load_here, run_job
from render3d.batch.task import Task
from render3d.world.options import Options
from tests.output.clips import flat, names
from tests.output.test_ownership import RELEASED
from tests.running import color_of, fading, save, wall

BATCH = ("batch", "in", "--out-dir", "out", "--jobs", 1)
RED, BLUE = (255, 0, 0), (0, 0, 255)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("index.html", "<title>My render3d gallery</title>"),
        ("manifest.json", '{"render3d": "logo", "icons": []}'),
        ("logo.png", "a picture"),
        ("logo.gif", "a picture"),
        ("logo/0000.png", "a frame"),
    ],
)
def test_a_foreign_file_takes_force(run, name, text):
    save("in/logo.json", wall({"color": "red"}))
    save("in/other.json", wall({"color": "red"}))
    save(f"out/{name}", text)
    arguments = (*BATCH, "--format", "png,gif,frames")
    status, _, error = run(*arguments)
    assert (status, Path("out", name).read_text(), color_of("out/other.png")) == (1, text, RED)
    assert f"{Path('out', name)}: render3d did not write this file" in error
    assert run(*arguments, "--force")[0] == run(*arguments, "--size", "8x8")[0] == 0


def test_no_index_leaves_a_site_its_own_pages(run):
    save("in/a.json", wall({"color": "red"}))
    save("out/index.html", "mine")
    assert run(*BATCH, "--no-index", "--force")[0] == 0
    assert names(Path("out")) == [".render3d", "a.png", "index.html"]
    assert Path("out/index.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a/0000.png", "index.html", "manifest.json"])
def test_a_retouched_output_is_kept(run, name):
    save("in/a.json", wall({"color": "red"}))
    run(*BATCH, "--format", "png,gif,frames")
    retouched = Path("out", name).read_bytes() + b" "
    Path("out", name).write_bytes(retouched)
    assert run(*BATCH, "--format", "png,gif,frames")[0] == 1
    assert Path("out", name).read_bytes() == retouched


@pytest.mark.parametrize("kind", ["png", "jpg", "mp4"])
def test_what_render_wrote_is_another_job(run, kind):
    save("in/a.json", wall({"color": "red"}))
    run("render", "in/a.json", "-o", f"out/a.{kind}")
    assert run(*BATCH, "--format", kind)[0] == 1


def test_the_output_of_another_input_is_kept_while_that_exists(run):
    save("one/a.json", wall({"color": "red"}))
    save("in/a.json", wall({"color": "blue"}))
    run("batch", "one", "--out-dir", "out")
    assert run(*BATCH, "--format", "gif")[0] == 0
    assert f"this is the output of {Path('one/a.json')}" in run(*BATCH)[2]
    assert color_of("out/a.png") == RED
    shutil.rmtree("one")
    assert (run(*BATCH)[0], color_of("out/a.png")) == (0, BLUE)


def test_a_format_left_out_of_some_runs_stays_ours(run):
    for color, kind in (("red", "gif"), ("white", "png"), ("black", "png"), ("blue", "gif")):
        save("in/a.json", wall({"color": color}))
        assert run(*BATCH, "--format", kind)[0] == 0
    assert color_of("out/a.gif") == BLUE


@pytest.mark.parametrize("lost", [None, ".render3d"])
def test_what_the_first_release_wrote_is_replaced(run, lost):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    if lost:  # its manifest, of version 1, then serves
        shutil.rmtree(f"site/{lost}")
    save("box.yaml", fading(2))
    assert run("batch", "box.yaml", "--out-dir", "site", "--format", "png,gif,frames")[0] == 0
    assert names(Path("site/box")) == ["0000.png", "0001.png"]
    assert color_of("site/box.gif") == (0, 0, 0)
    assert json.loads(Path("site/manifest.json").read_text())["jobs"][0]["size"] == [32, 24]
    assert "2 frames" in Path("site/index.html").read_text()


def run_here(before_frame):
    def write(scene, pending):
        def draw(numbers, convert):
            before_frame()
            yield convert(0, flat(BLUE, scene.size))

        pending.write(draw)

    job = Job(Path("in/a.json"), Path("out"), "a", options=Options(samples=1))
    return run_job(Task(job, written=written_files([job])["a"]), lambda job: load_here(job, write))


def test_a_file_saved_while_its_job_draws_is_kept(run):
    save("in/a.json", wall({"color": "red"}))
    assert run_here(lambda: save("out/a.png", "mine")).status == "failed"
    assert Path("out/a.png").read_text() == "mine"


def test_a_kill_between_the_record_and_the_output_leaves_the_old_output_ours(run, monkeypatch):
    save("in/a.json", wall({"color": "red"}))
    run(*BATCH)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: 1 / 0)
        assert run_here(lambda: None).status == "failed"
    assert (run_here(lambda: None).status, color_of("out/a.png")) == ("rendered", BLUE)


def test_prune_removes_only_unchanged_outputs_that_nothing_needs(run):
    for name in ("kept", "sub/gone", "retouched", "texture", "broken"):
        save(f"in/{name}.json", wall({"color": "red"}))
    run(*BATCH, "--format", "png,frames")
    for name in ("sub/gone", "retouched", "texture"):
        Path(f"in/{name}.json").unlink()
    save("in/kept.json", wall({"texture": "../out/texture.png"}))
    save("in/broken.json", '{"objects": [')
    save("out/retouched.png", BLUE)
    save("out/mine.png", BLUE)
    error = run(*BATCH, "--prune", "--no-index")[2]
    assert "pruned 5 files" in error
    assert "retouched.png: changed since" in error
    pictures = sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("*.png"))
    assert pictures == [
        "broken.png",
        "broken/0000.png",
        "kept.png",
        "mine.png",
        "retouched.png",
        "texture.png",
    ]
    assert not Path("out/sub").exists()


def test_the_ci_recipe_publishes_no_deleted_scene(run):
    def workflow():
        shutil.rmtree("site", ignore_errors=True)
        for shard in (1, 2):  # each has a cache of its own, and all are joined
            Path("site").mkdir()
            if Path(f"cache{shard}").exists():
                Path("site").rmdir()
                Path(f"cache{shard}").rename("site")
            assert (
                run("batch", "in", "--out-dir", "site", "--shard", f"{shard}/2", "--prune", "--no-index")[0]
                == 0
            )
            Path("site").rename(f"cache{shard}")
        for shard in (1, 2):
            shutil.copytree(f"cache{shard}", "site", dirs_exist_ok=True)
        return run("batch", "in", "--out-dir", "site")

    for name in "abc":
        save(f"in/{name}.json", wall({"color": "red"}))
    workflow()
    Path("in/a.json").unlink()  # so b and c change shards
    save("in/b.json", wall({"color": "blue"}))
    assert "0 rendered, 2 up to date, 0 failed" in workflow()[2]
    assert names(Path("site")) == [".render3d", "b.png", "c.png", "index.html", "manifest.json"]
    assert color_of("site/b.png") == BLUE
    assert Path("site/index.html").read_text().count("<article") == 2
