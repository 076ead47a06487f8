import numpy as np
import pytest

from render3d.errors import AssetError
from tests.models.posing import posed
from tests.models.writing import area_vectors, corners, ply, png

XYZ = "property float x\nproperty float y\nproperty float z"
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue"
INDICES = "property list uchar int vertex_indices"
SQUARE = [("3f", 0, 0, 0), ("3f", 1, 0, 0), ("3f", 1, 1, 0), ("3f", 0, 1, 0)]
HEADER = f"element vertex 4\n{XYZ}\nelement face 1\n{INDICES}"
TEXT = ply("ascii", HEADER, [*SQUARE, ("", 4, 0, 1, 2, 3)]).decode()
BINARY = ply("binary_little_endian", HEADER, [*SQUARE, ("B4i", 4, 0, 1, 2, 3)])

every_encoding = pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])


@every_encoding
def test_mixed_polygons_with_face_colors_among_other_elements(load, encoding):
    header = f"element note 1\nproperty list int short words\nelement vertex 4\n{XYZ}\n"
    header += f"element face 2\nproperty short flags\n{INDICES}\n{RGB}"
    faces = [("hB3i3B", 7, 3, 2, 1, 0, 255, 0, 0), ("hB4i3B", 7, 4, 0, 1, 2, 3, 0, 128, 255)]
    pose = posed(load("a.ply", ply(encoding, header, [("i2h", 2, 5, 6), *SQUARE, *faces])))
    assert area_vectors(pose)[:, 2].tolist() == [-0.5, 0.5, 0.5]
    expected = np.array([[1, 0, 0, 1], [0, 0.216, 1, 1], [0, 0.216, 1, 1]])[:, None]
    assert np.allclose(corners(pose, "colors"), expected, atol=1e-3)


@every_encoding
@pytest.mark.parametrize(
    ("kind", "code", "full"), [("uchar", "B", 255), ("ushort", "H", 65535), ("float", "f", 1)]
)
def test_a_colored_cloud_without_its_unseen_points(load, encoding, kind, code, full):
    header = f"element vertex 2\n{XYZ}\n{RGB.replace('uchar', kind)}\nproperty {kind} alpha\nelement face 0"
    rows = [(f"3f4{code}", 1, 2, 3, full, 0, 0, 0), (f"3f4{code}", np.nan, 0, 0, 0, 0, 0, 0)]
    (points,) = posed(load("a.ply", ply(encoding, header, rows)))
    assert points.center.tolist() == [[1, 2, 3]]
    assert np.allclose(points.color, [[1, 0, 0, 1]], atol=1e-3)


@every_encoding
def test_textures_by_face(load, encoding):
    header = (
        f"comment TextureFile My a.png\ncomment TextureFile b.png\n{HEADER.replace('face 1', 'face 2')}\n"
    )
    header += "property list uchar float texcoord\nproperty int texnumber"
    faces = [("B3iB6fi", 3, 0, 1 + n, 2 + n, 6, 0, 0, 1, 0, 1, 0.25, 1 - n) for n in range(2)]
    images = {"My a.png": png([10]), "b.png": png([20])}
    model = load("a.ply", ply(encoding, header, [*SQUARE, *faces]), images, strict=True)
    assert [surface.material.color_map.texture.pixels[0, 0, 0] for surface in model.surfaces] == [10, 20]
    assert corners(posed(model))[0, 2].tolist() == [0, 1, 0]
    assert corners(posed(model), "uvs")[0].tolist() == [[0, 1], [1, 1], [1, 0.75]]


@every_encoding
def test_strips_and_edges(load, encoding):
    header = f"element vertex 4\n{XYZ}\nelement tristrips 1\n{INDICES}"
    pose = posed(load("a.ply", ply(encoding, header, [*SQUARE, ("B8i", 8, 0, 1, 3, 2, -1, 2, 1, 0)])))
    assert area_vectors(pose)[:, 2].tolist() == [0.5, 0.5, -0.5]
    header = f"element vertex 4\n{XYZ}\nelement edge 1\nproperty int vertex1\nproperty int vertex2"
    assert posed(load("b.ply", ply(encoding, header, [*SQUARE, ("2i", 0, 2)])))[0].end.tolist() == [[1, 1, 0]]


FORMS = {
    "BOM, CRLF and blanks": "\ufeff" + TEXT.replace("\n", " \t\r\n\r\n"),
    "UTF-16": TEXT.encode("utf-16"),
    "upper case": TEXT.upper(),
    "wrapped rows": TEXT.replace("4 0 1 2 3", "4\n0 1\n2 3"),
    "undeclared values": TEXT.replace("1 1 0", "1 1 0 9 9"),
    "binary with a CRLF header": BINARY.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_square(load, form):
    assert np.array_equal(corners(posed(load("a.ply", FORMS[form]))), corners(posed(load("b.ply", BINARY))))


FAULTS = {
    "truncated.*1 of element 'face'": BINARY[:-1],
    "claims 4,000,000,000,000 of element 'vertex'": BINARY.replace(b"vertex 4", b"vertex 4000000000000"),
    "more data than the header": BINARY + b"\3\1\2",
    ":14: truncated.*'face' lacks values": TEXT[:-3],
    "index 4 is out of range": TEXT.replace("2 3\n", "2 4\n"),
    "not a whole number": TEXT.replace("2 3\n", "2 2.5\n"),
    ":12: 'x' is not a number": TEXT.replace("1 1 0", "1 x 0"),
    "30 is not a finite": TEXT.replace("1 1 0", "1 1e30 0"),
    ":4: cannot understand.*'property real x'": TEXT.replace("float x", "real x"),
    "lack one of the properties": TEXT.replace("float z", "float w"),
    "end_header": TEXT[:50],
    "not a PLY file": "solid",
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(load, message):
    with pytest.raises(AssetError, match=message):
        load("a.ply", FAULTS[message])
