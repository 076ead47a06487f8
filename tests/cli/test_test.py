import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from render3d.cli.main import main
from tests.running import posix_only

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


def paste(command):
    """Run a printed command in this system's shell."""
    return subprocess.run(f'"{sys.executable}" -m {command}', shell=True).returncode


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
    assert json.dumps(failed["accept"]) in Path("out/report.html").read_text(encoding="utf-8")
    assert [paste(failed["accept"]), run("scenes")] == [0, 0]


def test_the_accept_command_repeats_the_options(capsys):
    line = (
        "scenes --golden 'my baselines' --size 8x8 --fps 7/2 --set 'camera.fov=30' --frames 1: --tolerance 1"
    )
    run(f"{line} --json")
    assert paste(json.loads(capsys.readouterr().out)["results"][0]["accept"]) == 0
    assert run(line.replace("scenes", "scenes/box.yaml")) == 0


def test_another_frame_rate_fails_though_the_pixels_are_the_same(capsys):
    run("scenes --update")
    assert run("scenes --fps 10 --set duration=0.5") == 1
    assert "the frame rate is 10, not 5" in capsys.readouterr().out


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
    assert f"stale   {Path('golden/scenes/deep/box.yaml.golden.json')}" in capsys.readouterr().out
    assert [run("scenes --prune"), run("scenes")] == [0, 0]
    assert not Path("golden/scenes/deep").exists()


@posix_only
def test_markup_and_controls_in_a_name_stay_text(capsys):
    Path("scenes/box.yaml").rename('scenes/<b>&"\x1b.yaml')
    run("scenes --junit junit.xml")
    assert "\x1b" not in "".join(capsys.readouterr())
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


def test_without_options_each_scene_uses_those_that_its_baseline_recorded(capsys):
    run("scenes/box.yaml --size 8x6 --fps 7/2 --set 'camera.fov=30' --background 'rgb(1, 2, 3)' --update")
    run("scenes/deep/box.yaml --turntable 0.5 --view top --ground --update")
    assert run("scenes") == 0
    Path("scenes/box.yaml").write_text(SCENE.replace("80", "60"))
    assert [run("scenes"), run("scenes --update"), run("scenes --frame 1")] == [1, 0, 0]
    assert json.loads(Path("golden/scenes/box.yaml.golden.json").read_text())["size"] == [8, 6]
    capsys.readouterr()
    assert run("scenes/box.yaml --samples 1") == 1
    assert "recorded with --size 8x6" in capsys.readouterr().out
    assert [run("scenes --reset-options"), run("scenes --reset-options --update"), run("scenes")] == [1, 0, 0]
    assert json.loads(Path("golden/scenes/box.yaml.golden.json").read_text())["options"] == ""


@pytest.mark.parametrize("options", ["--size big", "--report x.html", "--help", "'"])
def test_recorded_options_that_make_no_sense_cost_only_their_scene(capsys, options):
    run("scenes --update")
    path = Path("golden/scenes/box.yaml.golden.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"options": options}))
    assert run("scenes") == 2
    output = capsys.readouterr().out
    assert "cannot use the recorded options" in output and "1 error, 1 passed" in output


def test_frames_chosen_at_first_are_remembered_but_a_full_baseline_never_narrows(capsys):
    assert [run("scenes/box.yaml --frames 1:3 --update"), run("scenes/box.yaml")] == [0, 0]
    assert "holds only frames 1-2 of 5" in capsys.readouterr().out
    assert run("scenes/box.yaml --frames 0: --update") == 0
    Path("scenes/box.yaml").write_text(SCENE.replace("duration: 1", "duration: 2"))
    assert [run("scenes/box.yaml --frame 0 --update"), run("scenes/box.yaml")] == [0, 1]


def test_results_go_to_standard_output_unless_json_does(capsys):
    run("scenes/box.yaml --update")
    assert capsys.readouterr() == (f"created {Path('scenes/box.yaml')}\n1 created\n", "")
    run("scenes/box.yaml --json")
    output, errors = capsys.readouterr()
    assert json.loads(output)["ok"] and errors.endswith("1 passed\n")


def test_other_files_are_counted_and_models_of_one_stem_stay_apart(capsys):
    Path("scenes/part.obj").write_text(TRIANGLE)
    facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet"
    Path("scenes/part.stl").write_text(f"solid\n{facet}\nendsolid\n")
    for name in ("a.blend", "b.BLEND", "c.txt"):
        Path("scenes", name).touch()
    assert run(f". --update {SMALL}") == 0
    capsys.readouterr()
    assert run(". --json") == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["skipped"], result["counts"]["passed"]) == ({".blend": 2, ".txt": 1}, 4)
    assert {path.name for path in Path("golden/scenes").glob("part*.json")} == {
        "part.obj.golden.json",
        "part.stl.golden.json",
    }


@posix_only
def test_the_longest_names_get_baselines_of_their_own():
    for last, text in (("a", SCENE), ("b", SCENE.replace("tomato", "gold"))):
        Path("scenes", "é" * 124 + f"-{last}.yaml").write_text(text)
    assert [run("scenes --update"), run("scenes --prune --report a.html"), run("scenes")] == [0, 0, 0]
    assert len(list(Path("golden/scenes").glob("é*.json"))) == 2


@posix_only
@pytest.mark.parametrize("text", [SCENE, "objects: 1", "objects: ["])
def test_a_name_with_a_newline_forges_no_line(capsys, text):
    Path("scenes/a\npassed  forged.yaml").write_text(text)
    for flags in ("", "--update", "--size 8x8"):
        run(f"scenes/a* {flags}")
    lines = "".join(capsys.readouterr()).splitlines()
    assert lines and not [line for line in lines if line.strip().startswith("passed")]


@pytest.mark.parametrize(("flag", "name"), [("--report", "index.html"), ("--junit", "results.xml")])
def test_only_force_replaces_a_page_that_is_not_ours_or_was_edited(capsys, flag, name):
    page = Path(name)
    page.write_text("<!doctype html><title>My render3d gallery</title>")
    assert run(f"scenes --update {flag} {name}") == 2
    assert "--force" in capsys.readouterr().err and "gallery" in page.read_text()
    assert [run(f"scenes --update {flag} {name} --force"), run(f"scenes {flag} {name}")] == [0, 0]
    page.write_bytes(page.read_bytes().replace(b"render3d", b"reviewed", 1))
    assert run(f"scenes {flag} {name}") == 2
    assert b"reviewed" in page.read_bytes()


def test_a_recorded_panorama_is_found_from_any_folder(run, monkeypatch):
    Path("skies").mkdir()
    Image.new("RGB", (8, 4), "blue").save("skies/blue.png")
    assert run("test", "scenes/box.yaml", "--environment", "skies/blue.png", "--update")[0] == 0
    monkeypatch.chdir("scenes")
    for flags in ((), ("--update",), ("--update", "--environment", "../skies/blue.png")):
        assert run("test", "box.yaml", "--golden", "../golden", *flags)[1].startswith("passed")
