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
    names = sorted(f"x{suffix}" for suffix in (*SCENE_SUFFIXES, *MODEL_SUFFIXES))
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
