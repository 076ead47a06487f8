import math

import numpy as np
import pytest

from render3d.errors import AssetError
from tests.models.posing import posed
from tests.models.writing import TRIANGLE, Gltf, corners


def about_z(degrees):
    return [0, 0, math.sin(math.radians(degrees / 2)), math.cos(math.radians(degrees / 2))]


def animated(load, *channels):
    gltf = Gltf()
    mesh = gltf.mesh()
    for _ in channels:
        gltf.add("nodes", mesh=mesh)
    gltf.animate(*((node, *channel) for node, channel in enumerate(channels)), name="Move")
    return load("a.glb", gltf.glb())


def along_x(*values):
    return [[x, 0, 0] for x in values]


@pytest.mark.parametrize(
    ("t", "expected"),
    # The spline runs from 0 to 8 over two seconds, leaving at a speed of 3 and arriving at rest.
    [
        (-1, [0, 10, 1, 0]),
        (0.1, [0, 10.5, 2, 0.32875]),
        (1, [0, 15, 2, 4.75]),
        (2, [2, 20, 2, 8]),
        (9, [0, 20, 2, 8]),
    ],
)
def test_interpolations(load, t, expected):
    model = animated(
        load,
        ("translation", "LINEAR", [1, 3, 4], along_x(0, 4, 0)),
        ("translation", "LINEAR", [0, 2], along_x(10, 20)),
        ("translation", "STEP", [0, 0.1], along_x(1, 2)),
        ("translation", "CUBICSPLINE", [0, 2], along_x(99, 0, 3, 0, 8, 99)),
    )
    assert posed(model, 0, t)[0].matrix[:, 0, 3] == pytest.approx(expected)
    assert posed(model, 0, t)[0].meshes is posed(model)[0].meshes
    assert (model.clips[0].name, model.clips[0].duration) == ("Move", 4)


@pytest.mark.parametrize(("end", "expected"), [(160, 40), (200, -40), (0, 0)])
def test_rotation_is_steady_and_takes_the_shorter_way(load, end, expected):
    model = animated(load, ("rotation", "LINEAR", [0, 4], [about_z(0), about_z(end)]))
    angle = math.radians(expected)
    assert np.allclose(corners(posed(model, 0, 1))[0, 1], [math.cos(angle), math.sin(angle), 0], atol=1e-6)


def test_clips_by_name_or_number(load):
    model = animated(load, ("scale", "STEP", [0], [[1, 1, 1]]))
    assert [model.find_clip(wanted) for wanted in ("Move", 0, "0")] == [0, 0, 0]
    with pytest.raises(AssetError, match="no animation 'Run'; it has 0 'Move'"):
        model.find_clip("Run")


@pytest.mark.parametrize(
    ("times", "message"), [([1, 0], "out of order"), ([0, 1, 2], "2 output values for 3 keys")]
)
def test_faulty_samplers(load, times, message):
    with pytest.raises(AssetError, match=message):
        animated(load, ("translation", "LINEAR", times, along_x(0, 1)))


def test_each_node_has_its_own_morph_weights(load):
    gltf = Gltf()
    mesh = gltf.mesh(targets=[{"POSITION": gltf.accessor([offset] * 3)} for offset in ([1, 0, 0], [0, 0, 1])])
    gltf["meshes"][mesh]["weights"] = [0.5, 0]
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, weights=[0, 2], scale=[3, 3, 3])
    gltf.animate((0, "weights", "LINEAR", [0, 1], [0, 0, 2, 4]))
    model = load("a.glb", gltf.glb())
    assert corners(posed(model, 0, 0.5))[:, 0].tolist() == [[1, 0, 2], [0, 0, 6]]
    assert corners(posed(model))[:, 0].tolist() == [[0.5, 0, 0], [0, 0, 6]]


def skinned(joints=(0, 1, 77, 0), **root):
    gltf = Gltf()
    attributes = {
        "NORMAL": gltf.accessor([[1, 0, 0]] * 3),
        "JOINTS_0": gltf.accessor([joints] * 3, "u1"),
        "WEIGHTS_0": gltf.accessor([[255, 0, 0, 0], [0, 255, 0, 0], [100, 100, 0, 0]], "u1", normalized=True),
    }
    gltf.add("nodes", mesh=gltf.mesh(TRIANGLE, attributes), skin=0, translation=[50, 50, 50])
    gltf.add("nodes", children=[2], **root)
    gltf.add("nodes", translation=[0, 1, 0])
    binds = np.tile(np.eye(4), (2, 1, 1))
    binds[1, 3, 1] = -1
    gltf.add("skins", joints=[1, 2], inverseBindMatrices=gltf.accessor(binds))
    gltf.animate((2, "rotation", "LINEAR", [0, 1], [about_z(0), about_z(90)]))
    return gltf.glb()


def test_a_skin_follows_its_joints_and_not_its_node(load):
    model = load("a.glb", skinned())
    assert np.allclose(corners(posed(model)), [TRIANGLE])
    assert np.allclose(corners(posed(model, 0, 1)), [[[0, 0, 0], [1, 2, 0], [0, 1, 0]]], atol=1e-6)
    half = math.sqrt(0.5)
    assert np.allclose(
        corners(posed(model, 0, 1), "normals"), [[[1, 0, 0], [0, 1, 0], [half, half, 0]]], atol=1e-6
    )


def test_a_mirrored_skin_is_a_mirrored_instance(load):
    pose = posed(load("a.glb", skinned(scale=[1, -1, 1])))
    assert np.allclose(corners(pose), np.multiply([TRIANGLE], [1, -1, 1]))
    assert np.linalg.det(pose[0].matrix[0, :, :3]) < 0


def test_a_joint_must_exist(load):
    with pytest.raises(AssetError, match=r"skins\[0\]: index 2 is out of range"):
        load("a.glb", skinned(joints=(0, 2, 0, 0)))
