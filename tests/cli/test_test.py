import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from render3d.cli.main import main

SCENE = """
size: [32, 24]
raster: pillow
camera: {position: [0, 1, 3], look_at: [0, 0, 0]}
fps: 5
duration: 1
objects: [{type: box, rotation: {from: [0, 0, 0], to: [0, 80, 0]}, material: {color: tomato}}]
"""
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SMALL = "--size 16x16 --raster pillow"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scenes/deep").mkdir(parents=True)
    Path("scenes/box.yaml").write_text(SCENE)
    Path("scenes/deep/box.yaml").write_text(SCENE.replace("tomato", "teal"))


def run(line):
    return main(["test", *shlex.split(line)])


def test_a_pull_request_from_first_baseline_to_accepted_change(capsys):
    assert [run("scenes"), run("scenes --update"), run("."), run("scenes/deep/box.yaml")] == [1, 0, 0, 0]
    assert Path("golden/scenes/deep/box.yaml.golden.json").exists()
    Path("scenes/box.yaml").write_text(SCENE.replace("80", "60"))
    capsys.readouterr()
    assert run("scenes --json --junit out/junit.xml --report out/report.html") == 1
    failed, passed = json.loads(capsys.readouterr().out)["results"]
    assert (failed["status"], failed["changed_frames"], passed["status"]) == (
        "failed",
        [1, 2, 3, 4],
        "passed",
    )
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "frames 1-4 changed" in suite.find("testcase/failure").get("message")
    assert failed["accept"] in Path("out/report.html").read_text()
    assert [main(shlex.split(failed["accept"])[1:]), run("scenes")] == [0, 0]


def test_the_accept_command_repeats_the_options(capsys):
    line = (
        "scenes --golden 'my baselines' --size 8x8 --fps 7/2 --set 'camera.fov=30' --frames 1: --tolerance 1"
    )
    run(f"{line} --json")
    assert main(shlex.split(json.loads(capsys.readouterr().out)["results"][0]["accept"])[1:]) == 0
    assert run(line.replace("scenes", "scenes/box.yaml")) == 0


def test_another_frame_rate_fails_though_the_pixels_are_the_same(capsys):
    run("scenes --update")
    assert run("scenes --fps 10 --set duration=0.5") == 1
    assert "the frame rate is 10, not 5" in capsys.readouterr().err


def test_finding_no_scenes_fails(capsys):
    Path("empty").mkdir()
    assert [run("empty"), run("'scenes/*.glb' --update")] == [2, 2]
    assert "no scenes" in capsys.readouterr().err


def test_a_scene_with_a_baseline_is_not_skipped_once_it_is_emptied():
    run("scenes --update")
    Path("scenes/box.yaml").write_text("")
    assert run("scenes") == 2


def test_models_are_strict_and_a_bad_input_does_not_stop_the_rest(capsys):
    Path("scenes/a.obj").write_text("mtllib absent.mtl\nusemtl x\n" + TRIANGLE)
    Path("scenes/b.obj").write_text(TRIANGLE)
    assert run(f"scenes --update --json {SMALL}") == 2
    results = json.loads(capsys.readouterr().out)["results"]
    assert [result["status"] for result in results] == ["error", "created", "created", "created"]
    assert "absent.mtl" in results[0]["messages"][0]


def test_stale_baselines_are_listed_and_pruned(capsys):
    run("scenes --update")
    Path("scenes/deep/box.yaml").unlink()
    assert run("scenes") == 0
    assert "stale   golden/scenes/deep/box.yaml.golden.json" in capsys.readouterr().err
    assert [run("scenes --prune"), run("scenes")] == [0, 0]
    assert not Path("golden/scenes/deep").exists()


def test_markup_and_controls_in_a_name_stay_text(capsys):
    Path("scenes/box.yaml").rename('scenes/<b>&"\x1b.yaml')
    run("scenes --junit junit.xml")
    assert "\x1b" not in capsys.readouterr().err
    assert ElementTree.parse("junit.xml").find(".//testcase").get("name") == 'scenes/<b>&"\ufffd.yaml'


def test_results_never_overwrite_an_input():
    assert run("scenes --report scenes/box.yaml") == 2
    assert Path("scenes/box.yaml").read_text() == SCENE
    Path("texture.png").write_bytes(b"\x89PNG")
    assert run("scenes --junit texture.png") == 2
    assert Path("texture.png").read_bytes() == b"\x89PNG"
    Path("pom.xml").write_text('<?xml version="1.0"?><project/>')
    assert run("scenes --junit pom.xml") == 2
    assert [run("scenes --update --report a.html --junit a.xml") for _ in range(2)] == [0, 0]


def test_a_moved_folder_of_baselines_is_not_pruned():
    run("scenes --update")
    Path("tests").mkdir()
    Path("golden").rename("tests/golden")
    assert run("scenes/box.yaml --golden tests/golden --prune") == 0
    assert run("scenes --golden tests/golden") == 0
