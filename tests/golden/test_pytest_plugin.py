import subprocess
import sys

import pytest

TESTS = """
import os
import numpy as np, pytest
from PIL import Image

SHADE = int(os.environ.get("SHADE", 9))

def test_array(golden):
    golden(np.full((4, 4, 3), SHADE, np.uint8))
    golden([np.full((4, 4), number, np.uint8) for number in range(5)], store=1)

@pytest.mark.parametrize("label", ["../a b", "../a:b"])
def test_image(golden, label):
    golden(Image.new("L", (4, 4), SHADE + ord(label[4])), tolerance=1)

def test_scene(golden):
    golden({"objects": [{"type": "box"}]}, "box", size=(16, 16), raster="pillow")
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(source, *arguments):
        (tmp_path / "test_it.py").write_text(source)
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_missing_then_recorded_then_changed(run_pytest, tmp_path, monkeypatch):
    assert "4 failed" in run_pytest(TESTS)
    assert "4 passed" in run_pytest(TESTS, "--golden-update")
    names = {path.name for path in (tmp_path / "golden" / "test_it").glob("*.json")}
    assert len(names) == 5
    assert names > {"box.golden.json", "test_array.golden.json", "test_array-2.golden.json"}

    monkeypatch.setenv("SHADE", "10")
    output = run_pytest(TESTS, "--golden-report", "pages")
    assert "1 failed, 3 passed" in output
    assert "16 of 16 pixels differ" in output
    assert "pytest test_it.py::test_array --golden-update" in output
    assert len(list((tmp_path / "pages").glob("*.html"))) == 1


def test_two_tests_may_not_share_a_name(run_pytest, tmp_path):
    source = "import numpy\n" + "def test_{}(golden): golden(numpy.zeros((2, 2), 'u1'), 'x')\n" * 2
    output = run_pytest(source.format("a", "b"), "--golden-update", "-o", "golden_dir=kept")
    assert "already used by test_it.py::test_a" in output
    assert (tmp_path / "kept" / "test_it" / "x.golden.json").exists()


def test_a_run_that_does_not_use_the_fixture_imports_nothing_heavy(run_pytest):
    source = """
import sys
def test_light():
    assert "render3d.golden.pytest_plugin" in sys.modules
    assert not {"numpy", "PIL", "click", "render3d.golden.check"} & set(sys.modules)
"""
    assert "1 passed" in run_pytest(source)


def test_only_golden_force_replaces_what_is_not_ours(run_pytest, tmp_path):
    source = "import numpy\ndef test_a(golden): golden(numpy.zeros((2, 2), 'u1'))\n"
    run_pytest(source, "--golden-report", "pages")
    (page,) = (tmp_path / "pages").iterdir()
    picture = tmp_path / "golden" / "test_it" / "test_a.0000.png"
    picture.parent.mkdir(parents=True)
    for path in (page, picture):
        path.write_text("mine")
    output = run_pytest(source, "--golden-report", "pages")
    assert "there is no baseline" in output and "no report" in output
    assert "add --golden-force" in run_pytest(source, "--golden-update")
    assert page.read_text() == picture.read_text() == "mine"
    assert "1 passed" in run_pytest(source, "--golden-update", "--golden-force")
