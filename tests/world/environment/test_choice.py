"""The `environment` key, and the option that takes its place."""

from pathlib import Path

import pytest
from PIL import Image

import render3d
from render3d.golden.subject import option_words
from render3d.world.options import Options
from tests.world.helpers import problems_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scenes").mkdir()
    for name in ("sky.png", "scenes/sky.png"):
        Image.new("RGB", (4, 2)).save(name)


def chosen(text, **options):
    Path("scenes/a.yaml").write_text(text)
    node = render3d.load_scene("scenes/a.yaml", **options).graph.context.root.environment
    return node.image, node.rotation


def test_it_is_a_name_a_file_or_a_map():
    assert chosen("environment: Sunset") == ("sunset", 0)
    assert chosen("environment: sky.png") == (Path("scenes/sky.png"), 0)
    assert chosen("environment: {rotation: 40}") == ("studio", 40)
    assert chosen("params: {sky: night}\nenvironment: {image: '${sky}'}") == ("night", 0)


def test_setting_a_key_keeps_the_name():
    assert chosen("environment: night", overrides=["environment.rotation=9"]) == ("night", 9)


def test_the_option_replaces_only_the_image_and_starts_from_the_working_folder():
    assert chosen("environment: {image: night, rotation: 9}", environment="sky.png") == (Path("sky.png"), 9)
    assert Path("sky.png") in render3d.load_scene({}, environment=Path("sky.png")).files
    assert option_words(Options(environment="sky.png")) == ["--environment", "sky.png"]


def test_a_slip_gets_a_hint():
    (problem,) = problems_of(environment="sunet")
    assert 'environment: "sunet" is neither built in nor a file; did you mean "sunset"?' in problem
    with pytest.raises(render3d.Render3dError, match=r'--environment: .* did you mean "night"'):
        render3d.load_scene({}, environment="nigt")
    with pytest.raises(render3d.Render3dError, match=r"--environment: a\.exr: cannot read"):
        render3d.load_scene({}, environment="a.exr")
