"""What `render` and `compare --diff` replace and delete."""

import shutil
from pathlib import Path

import pytest

from render3d.output.ownership import record_path
from tests.output.clips import names
from tests.output.test_ownership import RELEASED
from tests.running import color_of, fading, save, wall


def test_a_batchs_pictures_are_no_frames(run):
    for name in ("0001", "1001", "2024"):
        save(f"in/{name}.json", wall({"color": "red"}))
    run("batch", "in", "--out-dir", "out", "--no-index")
    save("box.json", fading(1))
    status, _, error = run("render", "box.json", "-o", "out")
    assert (status, names(Path("out"))) == (0, [".render3d", "0000.png", "0001.png", "1001.png", "2024.png"])
    assert "0001.png and 2 more: named like a frame" in error

    save("box.json", fading(2))
    assert (run("render", "box.json", "-o", "out")[0], color_of("out/0001.png")) == (2, (255, 0, 0))
    assert (run("render", "box.json", "-o", "out/%04d.png")[0], color_of("out/0001.png")) == (0, (1, 1, 1))


def test_only_the_same_scenes_unchanged_frames_are_deleted(run):
    save("a.json", fading(4))
    save("b.json", fading(1))
    run("render", "a.json", "-o", "out/")
    assert run("render", "b.json", "-o", "out/")[0] == 0
    assert len(names(Path("out"))) == 4
    save("out/0002.png", (0, 0, 255))
    shutil.copy("out/0003.png", "out/0900.png")
    save("a.json", fading(1))
    run("render", "a.json", "-o", "out/", "--force")
    assert names(Path("out")) == ["0000.png", "0002.png", "0900.png"]


def test_frames_of_the_first_release(run):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    shutil.copy("site/box.png", "site/box/2024.png")
    save("box.yaml", fading(2))
    assert (
        run("render", "box.yaml", "-o", "site/box/")[0]
        == run("render", "box.yaml", "-o", "jpegs/%d.jpg")[0]
        == 0
    )
    assert names(Path("site/box")) == ["0000.png", "0001.png", "2024.png"]
    assert names(Path("jpegs")) == ["0.jpg", "1.jpg"]
    assert run("render", "box.yaml")[0] == 0  # over its outputs/box.mp4

    shutil.copy("site/box.png", "site/0.png")
    shutil.copy("site/box.png", "site/1.png")
    save(record_path(Path("site"), "1"), "as if a batch had made 1.png")
    run("render", "box.yaml", "-o", "site/%d.png", "--set", "duration=0.1")
    assert Path("site/1.png").exists()


@pytest.mark.parametrize(
    ("scene", "name"), [(wall({"color": "red"}), "outputs/a.png"), (fading(2), "outputs/a.mp4")]
)
def test_the_default_output_is_replaced_only_by_its_own_input(run, scene, name):
    save("a.json", scene)
    save("other/a.json", scene)
    save(name, "mine")
    status, _, error = run("render", "a.json")
    assert (status, Path(name).read_text()) == (2, "mine")
    assert "--force" in error
    assert run("render", "a.json", "-o", name)[0] == run("render", Path("a.json").absolute())[0] == 0
    assert run("render", "other/a.json")[0] == 2
    assert run("render", "other/a.json", "--force")[0] == run("render", "other/a.json")[0] == 0


@pytest.mark.parametrize(("option", "name"), [("diff.png", "diff.png"), ("diffs/", "diffs/b.png.diff.png")])
def test_a_diff_replaces_only_a_diff(run, option, name):
    save("a.png", (0, 0, 0))
    save("b.png", (9, 9, 9))
    save(name, "mine")
    command = ("compare", "a.png", "b.png", "--diff", option)
    assert (run(*command)[0], Path(name).read_text()) == (2, "mine")
    assert run(*command, "--force")[0] == run(*command)[0] == 1


@pytest.mark.parametrize("folder", [Path, Path.cwd])
def test_a_render_that_was_given_its_default_name_is_replaced_without_it(run, folder):
    save("a.json", fading(2))
    assert run("render", "a.json", "-o", folder() / "outputs/a.png")[0] == 0
    assert (run("render", "a.json", "--frame", 1)[0], color_of("outputs/a.png")) == (0, (1, 1, 1))


def test_scenes_of_one_name_in_two_folders_are_two_jobs(run):
    save("a/scene.json", fading(4))
    save("b/scene.json", fading(2))
    run("render", "a/scene.json", "-o", "out/scene/")
    assert run("batch", "b/scene.json", "--out-dir", "out", "--format", "frames")[0] == 1
    _, _, error = run("render", "b/scene.json", "-o", "out/scene/")
    assert len(names(Path("out/scene"))) == 4
    assert "0002.png and 1 more: named like a frame" in error
