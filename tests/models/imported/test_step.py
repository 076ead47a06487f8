import os

import numpy as np
import pytest

from render3d import AssetError
from tests.models.imported.writing import step, step_referring_to, step_with_document
from tests.models.posing import posed
from tests.models.writing import area_vectors, zipped


def test_a_part_is_in_millimetres_with_its_colour(load, tmp_path, capfd):
    model = load("a.zip", zipped({"a.STP": step()}), strict=True)
    assert np.allclose(model.facts.bounds, [[0, 0, 0], [10, 20, 0]])
    assert np.allclose(area_vectors(posed(model)).sum(axis=0), [0, 0, 100])
    assert (model.up, model.files) == ("z", (tmp_path / "a.zip",))
    assert (model.surfaces[0].color, model.surfaces[0].material.pbr.metallic) == ((1, 0, 0, 1), 0)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_file_that_it_names_is_not_opened(load, tmp_path):
    os.mkfifo(pipe := tmp_path / "b.step")  # opening it would wait until the limit on time
    with pytest.raises(AssetError, match="its parts are in other files"):
        load("a.step", step_referring_to(pipe))
    model = load("a.step", step_with_document(pipe))
    assert (model.facts.triangles, model.ignored) == (1, ("the other files that it refers to",))


@pytest.mark.parametrize(
    ("text", "message"), [(step()[:900], "truncated"), ("solid", "not a STEP file")], ids=["cut", "other"]
)
def test_a_damaged_file_is_an_error(load, text, message):
    with pytest.raises(AssetError, match=message):
        load("a.step", text)


def test_without_the_extra_the_error_gives_the_command(load, monkeypatch):
    monkeypatch.setattr("render3d.models.isolation.find_spec", lambda name: None)
    with pytest.raises(AssetError, match=r'pip install "render3d\[step\]"'):
        load("a.step", step())
