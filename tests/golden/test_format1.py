"""Baselines that release 0.1.0 recorded, kept in format1/ as it wrote them."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def project(run):
    shutil.copytree(Path(__file__).parent / "format1", ".", dirs_exist_ok=True)


def files():
    return {path.name: path.read_bytes() for path in Path("golden").iterdir()}


def test_they_pass_with_their_recorded_options_and_stay_as_they_are(run):
    before = files()
    status, output, _ = run("test", ".")
    assert (status, files()) == (0, before)
    assert "2 passed" in output and output.count("lacks the model's sides") == 1


def test_they_fail_on_a_change_and_give_a_report(run):
    Path("box.yaml").write_text(Path("box.yaml").read_text().replace("80", "60"))
    Path("corner.obj").write_text(Path("corner.obj").read_text().replace("v 1 0 0", "v 2 0 0"))
    status, output, _ = run("test", ".", "--report", "report.html")
    assert status == 1 and "frames 1-4 changed (4 of 5)" in output and "2 failed" in output


def test_an_update_adds_what_they_lack_and_keeps_the_rest(run):
    before = files()
    assert run("test", "box.yaml", "--frame", 0, "--update")[0] == 0
    assert "2 updated" in run("test", ".", "--update")[1]
    after = files()
    assert all(after[name] == before[name] for name in before if name.endswith(".png"))
    assert {"box.yaml.previews", "corner.obj.bottom.png"} < after.keys()
    old, new = (json.loads(state["box.yaml.golden.json"]) for state in (before, after))
    assert (old["format"], new["format"], new["hashes"], new["options"]) == (
        1,
        2,
        old["hashes"],
        old["options"],
    )
    assert run("test", ".")[1] == "passed  box.yaml\npassed  corner.obj\n2 passed\n"


def test_they_are_pruned_whole(run):
    Path("box.yaml").unlink()
    assert run("test", ".", "--prune")[0] == 0
    assert sorted(files()) == ["corner.obj.0000.png", "corner.obj.golden.json"]
