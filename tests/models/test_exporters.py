"""Files as exporters write them."""

import logging
from itertools import product

import numpy as np
import OpenEXR
import pytest
from pytest import approx

from render3d import load_scene, render_frame
from render3d.errors import AssetError
from render3d.geometry import shapes
from tests.models.writing import TRIANGLE, Gltf, area_vectors, ascii_stl, binary_stl, corners, ply, png

BALL = shapes.sphere(24)
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
TEXTURED = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
XYZ = "".join(f"property float {name}\n" for name in "xyz")
RED, BLUE = png([[255, 0, 0]]), png([[0, 0, 255]])


def obj_text(positions, faces, normals=None, start=""):
    rows = [("v", each) for each in positions] + [
        ("vn", each) for each in ([] if normals is None else normals)
    ]
    corner = "{0}" if normals is None else "{0}//{0}"
    rows += [("f", [corner.format(index + 1) for index in face]) for face in faces]
    return start + "".join(f"{word} {' '.join(map(str, values))}\n" for word, values in rows)


def ply_text(positions, faces, normals=None):
    extra = "" if normals is None else XYZ.replace("float ", "float n")
    header = f"element vertex {len(positions)}\n{XYZ}{extra}element face {len(faces)}\n"
    rows = positions if normals is None else np.hstack([positions, normals])
    body = [("", *row) for row in rows] + [("", len(face), *face) for face in faces]
    return ply("ascii", header + "property list uchar int vertex_indices", body)


def off_text(positions, faces):
    rows = [[len(positions), len(faces), 0], *positions, *([len(face), *face] for face in faces)]
    return "OFF\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def glb_bytes(positions, faces):
    gltf = Gltf()
    gltf.add("nodes", mesh=gltf.mesh(positions, indices=gltf.accessor(np.ravel(faces), "u2")))
    gltf.add("scenes", nodes=[0])
    return gltf.glb()


WRITERS = {
    "m.obj": obj_text,
    "m.ply": ply_text,
    "m.glb": glb_bytes,
    "binary.stl": lambda positions, faces: binary_stl(np.array(positions)[np.array(faces)]),
    "ascii.stl": lambda positions, faces: ascii_stl(np.array(positions)[np.array(faces)]),
    "groups.obj": lambda positions, faces: obj_text(positions, faces, start="s 1\n"),
    "m.off": off_text,
}


def texel(model):
    return model.surfaces[0].material.color_map.texture.pixels[0, 0].tolist()


def assert_shaded_as_a_ball(model):
    """Each normal lies along its radius, on the side of its own face's front."""
    points, normals = corners(model.instances()), corners(model.instances(), "normals")
    front = np.sign((area_vectors(model.instances()) * points[:, 0]).sum(axis=1))
    radial = points / np.linalg.norm(points, axis=2, keepdims=True) * front[:, None, None]
    assert (radial * normals).sum(axis=2).min() > 0.99


def mixed_faces():
    turned = np.random.default_rng(1).random(len(BALL.faces)) < 0.4
    return np.where(turned[:, None], BALL.faces[:, ::-1], BALL.faces)


@pytest.mark.parametrize("name", ["m.obj", "groups.obj", "m.ply", "binary.stl"])
def test_mixed_winding_is_smoothed_as_the_clean_model(load, name):
    assert_shaded_as_a_ball(load(name, WRITERS[name](BALL.positions, mixed_faces())))


@pytest.mark.parametrize("name", ["m.obj", "m.ply"])
@pytest.mark.parametrize("inward", [False, True])
def test_stored_normals_are_turned_to_their_face(load, name, inward):
    faces, normals = (BALL.faces, -BALL.normals) if inward else (mixed_faces(), BALL.normals)
    assert_shaded_as_a_ball(load(name, WRITERS[name](BALL.positions, faces, normals)))


@pytest.mark.parametrize("name", ["m.obj", "groups.obj", "m.ply", "binary.stl", "m.off"])
def test_a_surface_that_is_doubled_is_smooth_on_both_sides(load, name):
    assert_shaded_as_a_ball(load(name, WRITERS[name](BALL.positions, [*BALL.faces, *BALL.faces[:, ::-1]])))


@pytest.mark.parametrize("raster", ["depth", "pillow"])
@pytest.mark.parametrize("back", ["f 4 3 2 1", SQUARE + "f 5 8 7 6"])
def test_faces_back_to_back_each_show_their_own_side(load, raster, back):
    text = f"mtllib m.mtl\n{SQUARE}usemtl red\nf 1 2 3 4\nusemtl blue\n{back}\n"
    path = load("m.obj", text, {"m.mtl": "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n"}).files[0]
    for view, channel in (("front", 0), ("back", 2)):
        pixels = render_frame(load_scene(path, view=view, size=(16, 16), raster=raster))
        assert (pixels[4:12, 4:12, :3].argmax(axis=2) == channel).all()


def test_a_face_that_is_only_repeated_still_shows_both_sides(load):
    (surface,) = load("m.obj", SQUARE + "f 1 2 3 4\nf 2 3 4 1\n").surfaces
    assert surface.material.double_sided


@pytest.mark.parametrize(("name", "number"), list(product(WRITERS, [np.nan, -np.inf])))
def test_faces_at_a_vertex_that_is_no_number_are_left_out(load, caplog, name, number):
    data = WRITERS[name]([*TRIANGLE, [9, number, 9]], [[1, 2, 3], [0, 1, 2]])
    assert corners(load(name, data).instances()).tolist() == [TRIANGLE]
    assert "faces left out: 1 of 2" in caplog.text
    with pytest.raises(AssetError, match="not a finite number"):
        load(name, data, strict=True)


@pytest.mark.parametrize("name", ["m.obj", "m.ply", "ascii.stl"])
def test_decimal_commas(load, name):
    triangle = [[0, 0, 0], [1.5, 0, -0.25], [0, 2.5e-7, 0]]
    text = WRITERS[name](triangle, [[0, 1, 2]])
    text = (
        (text if isinstance(text, str) else text.decode()).replace(".", ",").replace("ascii 1,0", "ascii 1.0")
    )
    assert corners(load(name, text).instances())[0] == approx(np.array(triangle))


def test_decimal_commas_in_a_material(load):
    others = {"m.mtl": "newmtl a\nd 0,25\nmap_Kd -s 1,5 1 1 a.png\n", "a.png": RED}
    (surface,) = load("m.obj", "mtllib m.mtl\n" + TEXTURED, others, strict=True).surfaces
    assert (surface.color[3], surface.material.color_map.transform[0]) == (0.25, 1.5)


def test_splats_have_their_colours_and_opacity(load):
    header = f"element vertex 1\n{XYZ}" + "\n".join(
        f"property float {n}" for n in ["f_dc_0", "f_dc_1", "f_dc_2", "opacity"]
    )
    (batch,) = load("m.ply", ply("ascii", header, [("", 0, 0, 0, 1.7725, 0, -9, np.log(3))])).instances()
    assert batch.meshes.colors[:, 0] == approx([1, 0.214, 0, 0.75], abs=1e-3)


@pytest.mark.parametrize(
    "path", [r"C:\job\maps\wood\a.png", "/home/x/maps/wood/a.png", "../../MAPS/wood/a.png"]
)
def test_a_texture_is_found_by_the_longest_tail_of_its_path(load, path):
    others = {
        "m.mtl": f"newmtl a\nmap_Kd {path}\n",
        "maps/wood/a.png": RED,
        "wood/a.png": BLUE,
        "a.png": BLUE,
    }
    assert texel(load("m.obj", "mtllib m.mtl\n" + TEXTURED, others, strict=True)) == [255, 0, 0, 255]


@pytest.mark.parametrize(("word", "encoding"), [("grün", "cp1252"), ("weiß", "cp850"), ("дуб", "cp1251")])
def test_a_name_in_another_encoding_takes_the_one_file_that_agrees(load, word, encoding):
    text = f"mtllib {word}.mtl\n{TEXTURED}".encode(encoding)
    others = {
        f"{word}.mtl": f"newmtl a\nmap_Kd {word}.png\n".encode(encoding),
        f"{word}.png": RED,
        "grun.png": BLUE,
    }
    assert texel(load("m.obj", text, others, strict=True)) == [255, 0, 0, 255]
    rival = "".join(letter if letter.isascii() else "ø" for letter in word)
    with pytest.raises(AssetError, match="was not found"):
        load("m.obj", text, {f"{rival}.png": BLUE}, strict=True)


def test_an_exr_texture_is_linear_and_premultiplied(load, tmp_path):
    pixels = np.full((2, 2, 4), [0.107, 9, 0, 0.5], np.float32)
    OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGBA": pixels}).write(str(tmp_path / "a.exr"))
    model = load("m.obj", "mtllib m.mtl\n" + TEXTURED, {"m.mtl": "newmtl a\nmap_Kd a.exr\n"}, strict=True)
    assert texel(model) == approx([127.5, 255, 0, 127.5], abs=0.6)


@pytest.mark.parametrize("data", [b"", b"8BPS", RED[:45], b"v/1\x01 cut short", b"#?RADIANCE"])
def test_a_texture_that_cannot_be_read_costs_no_more_than_a_missing_one(load, caplog, data):
    files = ("m.obj", "mtllib m.mtl\n" + TEXTURED, {"m.mtl": "newmtl a\nmap_Kd a.png\n", "a.png": data})
    assert load(*files).surfaces[0].material.color_map is None
    assert [(each.levelno, "'a.png'" in each.getMessage()) for each in caplog.records] == [
        (logging.WARNING, True)
    ]
    with pytest.raises(AssetError, match=r"a\.png"):
        load(*files, strict=True)
