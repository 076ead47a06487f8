from pathlib import Path

import pytest

from render3d.errors import Render3dError
from render3d.inputs import find_inputs
from render3d.models.reading import MODEL_SUFFIXES
from render3d.scene import SCENE_SUFFIXES

FILES = {
    "in/a.yaml": b"objects: [{type: box}]",
    "in/broken.json": b'{\n  "objects": [,\n',
    "in/deep/b.JSON": b'{"objects": []}',
    "in/deep/part.STL": b"",
    "in/utf16 [1].yml": "objects: []\r\n".encode("utf-16"),
    "in/.hidden/c.yaml": b"objects: []",
    "in/a.yaml.golden.json": b'{"options": {"background": "red"}}',
    "in/compose.yml": b"services:\n  web:\n    camera: front\n",
    "in/rows.json": b'[{"objects": 1}]',
    "in/texture.png": b"",
}


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def relative(*arguments):
    return [item.relative.as_posix() for item in find_inputs(arguments)]


def test_a_folder_gives_scenes_even_if_broken_and_models_and_nothing_else():
    assert relative("in") == ["a.yaml", "broken.json", "deep/b.JSON", "deep/part.STL", "utf16 [1].yml"]


def test_a_glob_keeps_the_folders_from_its_first_wildcard(tmp_path):
    assert relative("in/**/*.STL") == relative(f"{tmp_path}/in/*/p*") == ["deep/part.STL"]


def test_a_named_file_is_taken_as_it_is_and_once():
    assert relative("in/utf16 [1].yml", "in/rows.json", "in/deep/../rows.json") == [
        "utf16 [1].yml",
        "rows.json",
    ]


def test_every_kind_of_file_that_loads_is_found():
    names = sorted(f"x{suffix}" for suffix in (*SCENE_SUFFIXES, *MODEL_SUFFIXES) if suffix != ".gz")
    for name in names:
        Path(name).write_text('{"objects": []}')
    assert relative("x.*") == names


def test_a_link_that_leads_back_is_not_followed_again():
    Path("in/deep/loop").symlink_to("..")
    assert len(relative("in")) == 5


@pytest.mark.parametrize(("argument", "cause"), [("in/*.png", "no scenes"), ("typo.yaml", "no such file")])
def test_finding_nothing_is_an_error(argument, cause):
    with pytest.raises(Render3dError, match=cause):
        find_inputs(["in", argument])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "objetcs:\n  - type: text\n"),
        ("a.yaml", "Objects: []"),
        ("a.yaml", "object:  # one\r\n  - {type: model, file: a.stl}\r\n"),
        ("a.yaml", "things:\n  - type: sphere\n"),
        ("a.yaml", "- {type: box}"),
        ("a.yaml", "size: [64, 64]\nitems:\n  - type: text\n"),
        ("a.json", '{"objcts": []}'),
        ("a.json", '{"shapes": [{"type": "torus"}]}'),
    ],
)
def test_a_file_plainly_meant_as_a_scene_is_taken(name, text):
    Path(name).write_text(text)
    assert relative("a.*") == [name]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "subjects:\n  - kind: User\nprojects: []\n"),
        ("a.yaml", "body:\n  - type: text\n"),
        ("a.yaml", "seed: 1\nsize: 3\nparams: {rate: 2}\n"),
        ("a.json", '{"object": "list", "error": "- type: box"}'),
        ("a.json", '[{"type": "box"}]'),
    ],
)
def test_other_settings_are_skipped_by_name(name, text):
    Path(name).write_text(text)
    with pytest.raises(Render3dError, match=rf"no scenes or models found; skipped .*\({name}\)"):
        find_inputs(["a.*"])


def test_skipped_files_are_counted_once_by_suffix(caplog):
    caplog.set_level("INFO", "render3d")
    Path("in/out").mkdir()
    for name in ("a.blend", "deep/b.BLEND", "c.blend", "LICENSE", "out/a.png"):
        Path("in", name).touch()
    found = find_inputs(["in", "in/deep", "in/rows.json"], own_folder=Path("in/out"))
    assert found.skipped == {".blend": 3, "": 1, ".json": 1, ".png": 1, ".yml": 1}
    assert ": 3 .blend, 1 without a suffix, 1 .json, 1 .png, 1 .yml (" in caplog.text
    assert find_inputs(["in"], own_folder=Path("in")).skipped[".blend"] == 3
