"""`quality` and `paths` through the commands."""

import json
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import render3d
from tests.running import posix_only, save, started
from tests.trace.photos import FLOOR, draw, scene

GLOWING = {"type": "sphere", "position": [0, 0.7, 0], "material": {"emissive": "white"}}
PHOTO = scene(FLOOR, GLOWING, lights=[], camera={"position": [0, 2, 3]})
PLAIN = {key: value for key, value in PHOTO.items() if key != "quality"}
EAGER = (
    "import sys; from render3d.cli import main, progress;"
    "progress.LINE_EVERY_SECONDS = progress.BAR_AFTER_SECONDS = 0; sys.exit(main.main(sys.argv[1:]))"
)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def test_options_replace_the_keys(run):
    save("plain.json", PLAIN)
    save("photo.json", PHOTO | {"paths": 2})
    for name, arguments, wanted in (
        ("a.png", ["plain.json", "--quality", "photo", "--paths", 2], PHOTO | {"paths": 2}),
        ("b.png", ["photo.json", "--paths", 40], PHOTO | {"paths": 40}),
        ("c.png", ["photo.json", "--quality", "fast"], PLAIN),
    ):
        assert run("render", *arguments, "-o", name)[0] == 0
        np.testing.assert_array_equal(read(name), draw(wanted))
    assert (read("a.png") != read("b.png")).any()
    assert read("c.png")[-1, 16, 0] == 0 < read("a.png")[-1, 16, 0]


@pytest.mark.parametrize(
    ("key", "value"), [("paths", 0), ("paths", 16385), ("paths", 1.5), ("quality", "best")]
)
def test_bad_values_are_refused_by_name(run, key, value):
    save("good.json", PLAIN)
    save("bad.json", PLAIN | {key: value})
    for arguments in (["bad.json"], ["good.json", f"--{key}", value]):
        status, _, errors = run("render", *arguments, "-o", "a.png")
        assert status != 0
        assert key in errors
    with pytest.raises(render3d.Render3dError, match=key):
        render3d.Renderer(PLAIN).render(**{key: value})


def test_a_batch_draws_again_when_quality_or_paths_change(run):
    save("a.json", PLAIN)
    for options, wanted in (
        ([], PLAIN),
        (["--quality", "photo"], PHOTO),
        (["--quality", "photo", "--paths", 2], PHOTO | {"paths": 2}),
    ):
        assert run("batch", "a.json", "--out-dir", "out", *options)[0] == 0
        np.testing.assert_array_equal(read("out/a.png"), draw(wanted))


def test_a_golden_test_is_exact_and_notices_the_quality(run):
    save("a.json", PLAIN)
    assert run("test", "a.json", "--quality", "photo", "--update")[0] == 0
    assert run("test", "a.json", "--quality", "photo", "--jobs", 3)[0] == 0
    assert run("test", "a.json", "--quality", "fast")[0] == 1
    assert run("test", "a.json", "--quality", "photo", "--paths", 1)[0] == 1


def test_each_shot_has_its_own_quality_unless_an_option_sets_all():
    video = PLAIN | {"fps": 1, "duration": 1, "shots": [{}, {"quality": "photo", "paths": 2}]}
    np.testing.assert_array_equal(draw(video, 0), draw(PLAIN))
    np.testing.assert_array_equal(draw(video, 1), draw(PHOTO, paths=2))
    np.testing.assert_array_equal(draw(video, 0, quality="photo"), draw(PHOTO))
    np.testing.assert_array_equal(draw(video, 1, quality="fast"), draw(PLAIN))


def test_the_schema_has_both_keys(run):
    keys = json.loads(run("schema")[1])["properties"]
    assert '"photo"' in json.dumps(keys["quality"])
    assert "16384" in json.dumps(keys["paths"])


def test_pillow_says_once_that_it_has_no_photo_quality(run):
    save("a.json", PHOTO | {"duration": 0.1})
    status, _, errors = run("render", "a.json", "--raster", "pillow", "-o", "frames/")
    assert (status, errors.count("photo quality")) == (0, 1)


@posix_only
def test_a_long_still_shows_its_progress_and_stops_at_ctrl_c(tmp_path):
    save(tmp_path / "a.json", PHOTO | {"size": [1280, 720], "paths": 1024})  # minutes of work
    command = sys.executable, "-c", EAGER, "render", tmp_path / "a.json", "-o", tmp_path / "a.png"
    with started(*command, cwd=Path(__file__).parents[2]) as process:
        assert any(re.fullmatch(r"a\.png: \d+%, [\d:]+ left\n", line) for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) in (130, -signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]
