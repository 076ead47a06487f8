"""check, info, init and schema."""

import json
from pathlib import Path

import numpy as np
import pytest

import render3d
from render3d.cli.main import COMMANDS
from tests.image.test_moving import H264, encode
from tests.output.clips import names
from tests.running import TRIANGLE, fading, save

GALLERY = Path(__file__).parents[2] / "scenes"


def test_version(run):
    assert run("--version") == (0, f"render3d {render3d.__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(run, command):
    status, text, _ = run(command, "--help")
    assert status == 0
    assert f"render3d {command}" in text.partition("Examples:")[2]


def test_check_goes_through_every_file(run):
    save("bad.yaml", "objects:\n  - {type: box, material: {colour: red}}\n")
    save("good.json", fading())
    status, text, error = run("check", "bad.yaml", "absent.yaml", "good.json")
    assert (status, text) == (2, "good.json: ok, 32x24, 5 frames\n")
    assert error.startswith('bad.yaml:2:28: objects[0].material.colour: unknown key; did you mean "color"?')
    assert "absent.yaml" in error


def test_schema_is_json(run):
    assert "objects" in json.loads(run("schema")[1])["properties"]


def test_info_of_a_model(run):
    save("a.OBJ", TRIANGLE)
    facts = json.loads(run("info", "a.OBJ", "--json")[1])
    assert (facts["triangles"], facts["bounds"]) == (1, {"min": [0, 0, 0], "max": [1, 1, 0]})
    assert "size:       [1, 1, 0]\n" in run("info", "a.OBJ")[1]


def test_info_of_a_scene(run):
    save("a.json", fading())
    assert "frames:     5\n" in run("info", "a.json")[1]


def test_init_copies_a_scene_that_stands_alone(run):
    status, text, _ = run("init")
    assert status == 0
    assert sorted(map(Path, text.split())) == sorted(path for path in Path().rglob("*") if path.is_file())
    assert run("check", "crate.yaml")[0] == 0
    assert "already here" in run("init", "crate")[1]


def test_init_never_overwrites(run):
    save("assets/crate.png", "mine")
    assert run("init")[0] == 2
    assert names(Path()) == ["assets"]
    assert Path("assets/crate.png").read_text() == "mine"


def test_init_lists_the_gallery(run):
    listed = [line.split()[0] for line in run("init", "--list")[1].splitlines()]
    assert listed == [path.stem for path in sorted(GALLERY.glob("*.yaml"))]
    status, _, error = run("init", "../README")
    assert status == 2
    assert ", ".join(listed) in error


@pytest.mark.parametrize(("duration", "status"), [(0.3, 0), (1.3, 2)])
def test_check_finds_damage_in_the_part_of_a_video_that_plays(run, duration, status):
    noise = np.random.default_rng(0).integers(0, 256, (40, 16, 32, 4), np.uint8)
    data = bytearray(encode(Path("a.mp4"), H264, noise).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    Path("a.mp4").write_bytes(data)
    save("a.json", {"duration": duration, "objects": [{"type": "sprite", "image": "a.mp4"}]})
    found, _, error = run("check", "a.json")
    assert (found, "a.mp4: cannot read the video at 0." in error) == (status, bool(status))
