"""Public models, against what their publishers say of them. Skipped where the collection is absent."""

from pathlib import Path

import numpy as np
import pytest

from render3d.models.reading import MODEL_SUFFIXES, read_model
from tests.models.posing import posed
from tests.models.writing import area_vectors, corners

CORPUS = Path(__file__).parents[3] / "shared/corpus"
MODELS = sorted(path for path in CORPUS.rglob("*") if path.suffix.lower() in MODEL_SUFFIXES)
TRIANGLES = {"Fox.glb": 576, "Suzanne.gltf": 3936, "spider.obj": 1368, "nefertiti-lowres.obj": 70_000}
TRIANGLES |= {"cornell_box.obj": 36, "fuze_ascii.ply": 1000, "reference.ply": 1610, "featuretype.STL": 3476}

pytestmark = pytest.mark.skipif(not MODELS, reason="no corpus")


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_every_model_loads(path):
    facts = read_model(path).facts
    assert facts.triangles + facts.lines + facts.points > 0
    assert facts.triangles == TRIANGLES.get(path.name, facts.triangles)


def test_the_concave_polygon_has_its_area():
    areas = area_vectors(posed(read_model(CORPUS / "obj/assimp/concave_polygon.obj")))
    assert np.linalg.norm(areas, axis=1).sum() == pytest.approx(0.2455, abs=1e-4)


def test_text_and_binary_spiders_agree():
    text, binary = (
        corners(posed(read_model(CORPUS / f"stl/Spider_{kind}.stl"))) for kind in ("ascii", "binary")
    )
    assert np.allclose(text, binary, atol=1e-5)
