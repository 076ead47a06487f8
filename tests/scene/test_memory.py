"""Arrays, Pillow images and trimesh objects in a dict scene, against lists and files."""

import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

import render3d
from render3d import render_frame
from tests.raster.drawing import css, save_image

RNG = np.random.default_rng(3)
PIXELS = RNG.integers(0, 256, (6, 8, 3), np.uint8)
QUAD = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0.2], [0, 1, 0], [9, 9, 9]], np.float32)
FACES = np.array([[0, 1, 2], [0, 2, 3]])
UVS = QUAD[:, :2] % 2
COLORS = RNG.integers(0, 256, (5, 3), np.uint8)


def drawn(*objects, **keys):
    lights = [{"type": "sun", "direction": [-1, -1, -2]}, {"type": "ambient"}]
    return render_frame({"size": [40, 40], "lights": lights, "objects": list(objects), **keys}).astype(int)


def quad(**keys):
    return {"type": "mesh", "vertices": QUAD, "faces": FACES, **keys}


@pytest.mark.parametrize("faces", [FACES, np.array([[0, 1, 2, 3]], np.uint16), FACES * 1.0, FACES.tolist()])
@pytest.mark.parametrize("colors", [COLORS, COLORS / 255])
def test_a_mesh_of_arrays_is_the_mesh_of_lists(faces, colors):
    def copies(mesh):
        return {"type": "group", "count": 2, "position": [{"expr": "i"}, 0, 0], "children": [mesh]}

    lists = quad(vertices=QUAD.tolist(), faces=np.asarray(faces).tolist(), colors=list(map(css, COLORS)))
    arrays = quad(faces=faces, colors=colors)
    other = {"position": [0, 1, 0]}
    assert (drawn(copies(arrays), arrays | other) == drawn(copies(lists), lists | other)).all()


def test_points_of_arrays_are_the_points_of_lists():
    arrays = {"type": "points", "positions": QUAD}
    lists = {"type": "points", "positions": QUAD.tolist()}
    assert (drawn(arrays | {"colors": COLORS}) == drawn(lists | {"colors": list(map(css, COLORS))})).all()
    assert (drawn(arrays | {"values": np.arange(5)}) == drawn(lists | {"values": [0, 1, 2, 3, 4]})).all()


def test_arrays_go_through_no_list_and_are_not_kept():
    class Unlistable(np.ndarray):
        def tolist(self):
            pytest.fail("copied through a list")

    vertices = QUAD.copy().view(Unlistable)
    scene = render3d.load_scene(
        {"size": [9, 9], "objects": [quad(vertices=vertices, faces=FACES.view(Unlistable))]}
    )
    assert isinstance(scene.graph.hierarchy.nodes[0].vertices, np.ndarray)
    assert not np.shares_memory(scene.graph.hierarchy.nodes[0].vertices, vertices)


@pytest.mark.parametrize(
    "image",
    [PIXELS, PIXELS / 255, PIXELS.astype(np.uint16) * 257, PIXELS.astype(int), Image.fromarray(PIXELS)],
)
def test_an_image_in_memory_is_its_file(image, tmp_path):
    def everywhere(image):
        sprite = {"type": "sprite", "image": image, "position": [1, 1, 0]}
        return drawn(quad(uvs=UVS, material={"texture": image}), sprite, background={"image": image})

    assert (everywhere(image) == everywhere(save_image(tmp_path / "a.png", PIXELS))).all()


def test_a_panorama_of_floats_is_linear_light():
    environment = {"image": np.full((8, 16, 3), 2.0), "intensity": 0.1}
    frame = drawn(environment=environment, background="environment", tone="none")
    assert np.abs(frame[..., :3] - 123.6).max() < 1  # sRGB of 0.2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"faces": FACES + 3}, r"faces\[0\]\[2\].*index 5 is out of range"),
        ({"faces": FACES - 1}, r"faces\[0\]\[0\]"),
        ({"vertices": QUAD * np.nan}, r"vertices\[0\]\[0\]"),
        ({"vertices": QUAD.T}, r"vertices\[0\].*\[x, y, z\]"),
        ({"colors": COLORS[:3]}, "one for each of the 5 vertices"),
        ({"colors": COLORS * 1.0}, "colors.*floats from 0 to 1"),
        ({"uvs": UVS, "material": {"texture": PIXELS * 1.0}}, "texture.*runs from 0 to 1"),
        ({"uvs": UVS, "material": {"texture": PIXELS.T}}, r"texture.*not \(3, 8, 6\)"),
    ],
)
def test_a_bad_array_is_named(keys, message):
    with pytest.raises(render3d.SceneError, match=message):
        drawn(quad(**keys))


def painted(kind):
    mesh = trimesh.Trimesh(QUAD[:4], FACES, process=False)
    if kind == "vertex":
        mesh.visual.vertex_colors = COLORS[:4]
    elif kind == "face":
        mesh.visual.face_colors = COLORS[:2]
    elif kind == "points":
        return trimesh.PointCloud(QUAD[:4], COLORS[:4])
    elif kind == "pbr":
        image = Image.fromarray(PIXELS)
        look = trimesh.visual.material.PBRMaterial(
            baseColorTexture=image, baseColorFactor=[255, 128, 64, 255], metallicFactor=0
        )
        mesh.visual = trimesh.visual.TextureVisuals(UVS[:4] * 0.8 + 0.1, look)
        scene = trimesh.Scene(mesh)
        scene.add_geometry(
            mesh, transform=np.array([[0.6, -0.8, 0, 1], [0.8, 0.6, 0, -2], [0, 0, 1, 0], [0, 0, 0, 1]])
        )
        return scene
    return mesh


@pytest.mark.parametrize(
    ("kind", "suffix"), [*((kind, "ply") for kind in ("plain", "vertex", "face", "points")), ("pbr", "glb")]
)
def test_a_trimesh_object_looks_like_its_export(kind, suffix, tmp_path):
    mesh = painted(kind)
    mesh.export(file := tmp_path / f"mesh.{suffix}")
    flat = {"type": "model", "material": {"shading": "flat"}}
    assert np.abs(drawn(flat | {"mesh": mesh}) - drawn(flat | {"file": file})).max() <= 1


def test_a_trimesh_texture_is_upright_and_not_darkened():
    mesh = painted("plain")
    mesh.visual = trimesh.visual.TextureVisuals(UVS[:4], image=Image.fromarray(PIXELS))
    expected = quad(uvs=UVS * [1, -1] + [0, 1], material={"texture": PIXELS})
    camera = {"position": [0.5, 0.5, 3], "direction": [0, 0, -1]}
    assert (
        np.abs(drawn({"type": "model", "mesh": mesh}, camera=camera) - drawn(expected, camera=camera)).max()
        <= 1
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mesh": object()}, "expected a trimesh"),
        ({"mesh": trimesh.Trimesh()}, "nothing to draw"),
        ({"mesh": painted("plain"), "file": "a.stl"}, 'cannot be given with "file"'),
    ],
)
def test_a_bad_mesh_is_named(keys, message):
    with pytest.raises(render3d.SceneError, match=message):
        drawn({"type": "model", **keys})


def test_trimesh_is_not_imported():
    code = "import sys, render3d.models.trimesh_objects; sys.exit('trimesh' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
