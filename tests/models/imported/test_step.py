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


def test_curves_annotations_and_faces_that_are_not_drawn_are_named(load):
    text = step("""#40=POLYLINE('',(#11,#12));#41=GEOMETRIC_CURVE_SET('',(#40));
        #42=ANNOTATION_CURVE_OCCURRENCE('',(#31),#40);#43=FACE_SURFACE('',(#19),#99,.T.);
        #44=CARTESIAN_POINT('',(-1.,0.,0.));#45=POLY_LOOP('',(#11,#13,#44));#46=FACE_OUTER_BOUND('',#45,.T.);
        #47=FACE_SURFACE('',(#46),#17,.T.);""")
    model = load("a.step", text.replace("(#20))", "(#20,#43,#47))").replace("(#31),#20", "(#31),#22"))
    assert model.facts.triangles == 2
    assert model.ignored == (
        "bare curves and points",
        "annotations",
        "1 of its 3 faces (they gave no triangles)",
    )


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
