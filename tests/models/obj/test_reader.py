import numpy as np
import pytest

from render3d.errors import AssetError
from tests.models.posing import posed
from tests.models.writing import TRIANGLE, area_vectors, corners, png

VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
PLAIN = VERTICES + "f 1 2 3\n"
TEXTURED = f"mtllib a.mtl\nusemtl wood\n{VERTICES}vt 0 0\nvt 1 0\nvt 0 0.25\nf 1/1 2/2 3/3\n"
RED = png([[255, 0, 0]])
FORMS = {
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "UTF-16": PLAIN.encode("utf-16"),
    "blanks": " \t" + PLAIN.replace(" ", " \t").replace("\n", "  \n\n  "),
    "upper case, no last newline": PLAIN.upper().strip(),
    "comments": b"# caf\xe9 C:\\models\\\n" + PLAIN.replace("\n", " # 9 9 9\n").encode(),
    "continued": VERTICES + "f 1 \\\n 2 \\ \n3\n",
    "negative": VERTICES + "f -3 -2 -1\nv 9 9 9\n",
    "forward": "f 1 2 3\n" + VERTICES,
    "weights": "v 0 0 0 1\nv +1. 0e3 -0\nv 0 1 .0 1\nf 1 2 3",
    "slashes": VERTICES + "vt 0\nvn 0 0 2\nf 1/1/1 2//1 3//\n",
    "undefined normal": VERTICES + "vn -1.#IND00 nan 0\nf 1//1 2//1 3//1\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_triangle(load, form):
    model = load("a.obj", FORMS[form])
    assert np.array_equal(corners(posed(model)), [TRIANGLE])
    assert model.facts.bounds == ((0, 0, 0), (1, 1, 0))


@pytest.mark.parametrize("axes", [[0, 1, 2], [2, 0, 1], [0, 2, 1]])
@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
        ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
    ],
)
def test_concave_polygons_keep_their_area_and_front(load, outline, area, axes):
    basis, count = np.eye(3)[axes], len(outline)
    text = "".join("v {} {} {}\n".format(*(x * basis[0] + y * basis[1])) for x, y in outline)
    for first in range(count):
        text += f"f {' '.join(str((first + n) % count + 1) for n in range(count))}\n"
    areas = area_vectors(posed(load("a.obj", text))) @ np.cross(basis[0], basis[1])
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(area * count)


@pytest.mark.parametrize(
    ("first", "second", "height", "smooth"),
    [
        ("", "", 0.2, True),
        ("", "", 2, False),
        ("s 1", "", 2, True),
        ("s 1", "s 2", 0.2, False),
        ("s off", "", 0.2, False),
    ],
)
def test_smoothing(load, first, second, height, smooth):
    roof = f"v 0 0 {height}\nv 0 1 {height}\nv -1 0 0\nv 1 0 0\n{first}\nf 1 2 3\n{second}\nf 2 1 4\n"
    assert np.allclose(corners(posed(load("a.obj", roof)), "normals")[0, 0], [0, 0, 1], atol=1e-5) == smooth


def test_given_normals_are_kept_beside_computed_ones(load):
    pose = posed(load("a.obj", VERTICES + "vn 3 0 4\nf 1//1 2//1 3//1\nf 3 2 1\n"))
    assert np.allclose(corners(pose, "normals")[:, 0], [[0.6, 0, 0.8], [0, 0, -1]])


@pytest.mark.parametrize("full", [1, 255])
def test_vertex_colors_are_srgb(load, full):
    pose = posed(load("a.obj", f"v 0 0 0 {full} {full / 2} 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"))
    assert np.allclose(corners(pose, "colors")[0, :2], [[1, 0.214, 0, 1], [1, 1, 1, 1]], atol=1e-3)


def test_lines_and_points(load):
    lines, points = posed(load("a.obj", VERTICES + "l 1 2 3\nl 1 3\np 2 -1\n"))
    assert lines.end.tolist() == [TRIANGLE[1], TRIANGLE[2], TRIANGLE[2]]
    assert lines.previous.tolist() == [-1, 0, -1]
    assert points.center.tolist() == TRIANGLE[1:]
    assert load("b.obj", "v 0 0 0 1 0 0\nv 1 1 1 0 1 0\n").facts.points == 2


def test_each_face_gets_its_material(load):
    text = (
        f"{VERTICES}v 0 0 5\nusemtl Material #1 \nf 1 2 3\nusemtl b\nf 1 2 4\nusemtl Material #1\nf 2 3 1\n"
    )
    library = "newmtl b\nKd 0 0.5 0\nTr 0.25\n\n  newmtl\tMaterial #1\n kd 1 0 0\nTr 1\n"
    model = load("a.obj", text + "mtllib my lib.mtl", {"my lib.mtl": library.encode("utf-16")}, strict=True)
    assert model.facts.materials == ("Material #1", "b")
    assert np.allclose(posed(model)[0].color, [[1, 0, 0, 1], [0, 0.214, 0, 0.75]], atol=1e-3)
    assert corners(posed(model))[:, :, 2].max(axis=1).tolist() == [0, 0, 5]


def surface(load, statements, header="", **images):
    others = {"a.mtl": f"{header}newmtl wood\n{statements}\n", "t/my wood.png": RED} | images
    return load("a.obj", TEXTURED, others, strict=True).surfaces[0]


def test_blender_writes_linear_colors(load):
    assert surface(load, "Kd 0.5 0.5 0.5", "# Blender 4.2 MTL File\n").color == (0.5, 0.5, 0.5, 1)


def test_texture_options_and_the_flip_of_v(load):
    found = surface(load, "Kd 0 0 0\nmap_Kd -blendu on -s 2 3 1 -o 0.1 0.2 -mm 0 1 .\\t\\my wood.png")
    a, b, c, d, e, f = found.material.color_map.transform
    u, v = corners(posed(load("a.obj", TEXTURED)), "uvs")[0, 2]
    assert (a * u + b * v + c, d * u + e * v + f) == pytest.approx((0.1, 1 - (3 * 0.25 + 0.2)))
    assert (found.color, found.material.color_map.wrap[0]) == ((1, 1, 1, 1), "repeat")
    assert surface(load, "map_Kd -s 2 -clamp on t/my wood.png").material.color_map.wrap[0] == "clamp"


def test_maps_of_opacity_and_finish(load):
    statements = "map_Kd t/my wood.png\nmap_d grey\nmap_Pr grey\nmap_Bump -bm 2 blue"
    material = surface(load, statements, grey=png([10, 20]), blue=png([[128, 128, 255]])).material
    assert material.color_map.texture.pixels.tolist() == [[[255, 0, 0, 10], [255, 0, 0, 20]]]
    assert material.pbr.metallic_roughness_map.texture.pixels[0, :, 1].tolist() == [10, 20]
    assert material.pbr.normal_scale == 2
    with pytest.raises(AssetError, match="left out: grey bump maps, map_Ks"):
        surface(load, "bump grey\nmap_ks grey")
    assert surface(load, "Ks 1 1 1\nNs 30").material.pbr.roughness == 0.5


FAULTS = {
    "a.obj:4: vertex 4 is out of range: the file has 3": VERTICES + "f 1 2 4",
    ":4: vertex 0 is out": VERTICES + "f 0 1 2",
    ":1: vertex -1 is out": "f -1 2 3\n" + VERTICES,
    "normal 2 is out": VERTICES + "vn 0 0 1\nf 1//2 2//1 3//1",
    ":5: a face needs at least three": PLAIN + "f 1 2",
    ":5: a vertex needs three": PLAIN + "v 1 2",
    ":5: a coordinate is not within": PLAIN + "v 1 1e30 0",
    ":6: '1,000.5' is not a number": PLAIN + "\nv 1 1,000.5 0",
    ":4: '2.5' is not a whole number": VERTICES + "f 1 2.5 3",
    "nothing to draw: 3 vertices": VERTICES,
    "nothing to draw: it has no faces": "# empty",
    "binary data": b"\x64\x86\x03\x00\x00\x00\x00\x00\x01\x02",
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(load, message):
    with pytest.raises(AssetError, match=message):
        load("a.obj", FAULTS[message])
