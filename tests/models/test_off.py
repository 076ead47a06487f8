import numpy as np
import pytest

from render3d import AssetError
from tests.models.posing import posed
from tests.models.writing import area_vectors, corners

VERTICES = "0 0 0\n1 0 0\n0 1 0\n"


def test_off_has_polygons_and_their_colours(load):
    text = "\ufeffOFF\r\n# a\r\n\r\n4 2 0\r\n0 0 0\r\n1 0 0 # b\r\n1 1 0\r\n0 1 0\r\n"
    text += "4 0 1 2 3 255 0 0\r\n3 0 1 3 0 0 255"
    colors = corners(posed(load("a.off", text)), "colors")
    assert colors[:, 0, :3].tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1]]


def test_a_concave_face_of_many_corners_has_its_area(load):
    outline = [(x, 0) for x in range(9)] + [(8, 2), (4, 1), (0, 2)]
    text = "OFF12 1 0\n" + "".join(f"{x} {y} 0\n" for x, y in outline) + "12 " + " ".join(map(str, range(12)))
    assert np.abs(area_vectors(posed(load("a.off", text)))).sum() == pytest.approx(12)


def test_vertex_colours_follow_normals(load):
    rows = "".join(f"{line} 0 0 1 255 188 0 255\n" for line in VERTICES.splitlines())
    model = posed(load("a.off", f"CNOFF\n3 1 0\n{rows}3 0 1 2"))
    assert np.allclose(corners(model, "colors"), [1, 0.5, 0, 1], atol=0.005)


def test_vertices_alone_are_points(load):
    assert load("a.off", f"OFF\n3 0 0\n{VERTICES}").facts.points == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a text OFF file"),
        ("OFF\n900000000 1 0\n0 0 0", "truncated: the header claims"),
        (f"OFF\n3 1 0\n{VERTICES}3 0 1 3", "index 3 is out of range"),
        (f"OFF\n3 1 0\n{VERTICES}3 0 1", "fewer corners"),
        (f"OFF\n# a\n3 1 0\n{VERTICES}3 0 one 2", "a.off:7: 'one' is not a number"),
    ],
)
def test_bad_files_are_refused(load, text, message):
    with pytest.raises(AssetError, match=message):
        load("a.off", text)
