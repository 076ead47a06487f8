import numpy as np
import pytest
from pytest import approx

from tests.world.helpers import linear, placed, problems_of, snapshot_of, vertices, vertices_of

SPHERE = "[sin(360 * u) * sin(180 * v), -cos(180 * v), cos(360 * u) * sin(180 * v)]"
TORUS = "[(2 + cos(360 * v)) * sin(360 * u), sin(360 * v), (2 + cos(360 * v)) * cos(360 * u)]"
WIDTH = "(2 + (v - 0.5) * cos(180 * u))"
BAND = f"[{WIDTH} * cos(360 * u), (v - 0.5) * sin(180 * u), {WIDTH} * sin(360 * u)]"


def surface(point="[u, v, 0]", **keys):
    return {"type": "surface", "point": {"expr": point}, **keys}


def meshes_of(*objects, **keys):
    (batch,) = snapshot_of(*objects, **keys).primitives
    return batch.meshes


def test_points_follow_the_formula_in_time_with_an_upright_texture():
    meshes = meshes_of(surface("[u, v, sin(90 * u + 60 * t) * v]", segments=[4, 3]), duration=1, frame=15)
    v, u = (each.ravel() for each in np.meshgrid(np.arange(4) / 3, np.arange(5) / 4, indexing="ij"))
    assert meshes.positions == approx(np.array([u, v, np.sin(np.radians(90 * u + 30)) * v]))
    assert meshes.uvs == approx(np.array([u, 1 - v]))
    a, b, c = meshes.positions.T[meshes.faces.T]
    assert len(a) == 24 and (np.cross(b - a, c - a)[:, 2] > 0).all()


def test_each_component_may_have_its_own_form():
    point = [{"expr": "2 * u"}, {"from": 0, "to": 6}, {"expr": "v"}]
    points = vertices(snapshot_of({"type": "surface", "point": point, "segments": 1}, duration=1, frame=15))
    assert points.tolist() == [[0, 3, 0], [2, 3, 0], [0, 3, 1], [2, 3, 1]]


def test_normals_are_true_at_a_seam_and_at_poles():
    sphere, torus = meshes_of(surface(SPHERE, segments=32)), meshes_of(surface(TORUS, segments=32))
    assert sphere.normals == approx(sphere.positions, abs=3e-3)
    ring = torus.positions * np.array([[1], [0], [1]])
    assert torus.normals == approx(torus.positions - 2 * ring / np.linalg.norm(ring, axis=0), abs=3e-3)


def test_a_one_sided_seam_is_smooth():
    normals = meshes_of(surface(BAND, segments=[40, 4])).normals.reshape(3, 5, 41)
    assert normals[:, :, 0] == approx(-normals[:, ::-1, -1], abs=1e-6)
    assert abs(normals[1, 2, 0]) == approx(1, abs=1e-3)


def test_colour_and_opacity_vary_and_a_groups_material_sees_the_coordinates():
    material = {"color": {"expr": "rgb(255 * u, 128, 0)"}, "opacity": {"expr": "v * t"}}
    group = {"type": "group", "material": material, "children": [surface(segments=1)]}
    (batch,) = snapshot_of(group, duration=1, frame=15).primitives
    green = linear(128 / 255)
    expected = np.array([[0, green, 0, 0], [1, green, 0, 0], [0, green, 0, 0.5], [1, green, 0, 0.5]])
    assert batch.meshes.colors.T * batch.color == approx(expected, abs=3e-4)


def test_copies_share_a_mesh_unless_they_differ():
    def copies(point):
        return snapshot_of({"type": "group", "count": 3, "children": [surface(point, segments=2)]})

    assert copies("[u, v, 0]").primitives[0].part.tolist() == [0, 0, 0]
    heights = [vertices_of(*pair)[:, 2].max() for pair in placed(copies("[u, v, u * (i + 1) / count]"))]
    assert heights == approx([1 / 3, 2 / 3, 1])


def test_a_branch_that_is_not_taken_need_not_be_finite():
    points = vertices(snapshot_of(surface("[u, v, u * (1 / t) if t > 0 else 7]"), duration=1))
    assert (points[:, 2] == 7).all()


@pytest.mark.parametrize(
    ("wrong", "scene", "words"),
    [
        (surface("[u, v, 1 / (u - 0.5)]"), {}, ["point", "u = 0.5, v = 0"]),
        (surface("[u, v, u * (1 / (t - 0.5))]"), {"duration": 1}, ["point", "t = 0.5"]),
        (surface(material={"roughness": {"expr": "u"}}), {}, ["material.roughness", "cannot vary"]),
        ({"type": "box", "material": {"opacity": {"expr": "v"}}}, {}, ["material.opacity", "cannot vary"]),
        ({"type": "box", "size": {"from": 0, "to": {"expr": "u"}}}, {"duration": 1}, ["size", "cannot vary"]),
        (surface(), {"params": {"v": 2}}, ["point", "reads v", "rename"]),
        (surface("[u, v, " + "u * v + " * 40 + "0]", segments=2048), {}, ["200,000,000"]),
    ],
)
def test_mistakes_are_located(wrong, scene, words):
    (problem,) = problems_of(wrong, **scene)
    assert all(word in problem for word in words), problem


def test_a_param_may_be_named_as_a_coordinate():
    assert vertices(snapshot_of({"type": "box", "size": {"expr": "u"}}, params={"u": 4})).max() == 2


def test_the_formula_may_be_plain_text_and_read_lists_columns_and_colormaps():
    plot = {"type": "surface", "point": "[u, v, lift + h[2 * u]]", "segments": [2, 1]}
    plot["material"] = {"color": {"expr": "magma(u)"}}
    group = {"type": "group", "rows": [{"lift": 10}, {"lift": 20}], "children": [plot]}
    snapshot = snapshot_of(group, params={"h": [3, 1, 4, 1, 5]})
    assert vertices(snapshot)[:, 2].tolist() == [13, 11, 14] * 2 + [23, 21, 24] * 2
    assert snapshot.primitives[0].meshes.colors[:3, 2] == approx(
        linear(np.array([252, 253, 191]) / 255), abs=1e-3
    )
