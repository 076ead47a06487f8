import numpy as np
from pytest import approx

from render3d.world.options import Options
from tests.world.helpers import linear, placed, snapshot_of, vertices, vertices_of

TRIANGLE = {"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]]}


def roof(height, x=0):
    points = [[x - 1, 0, 1], [x, height, 1], [x, height, 0], [x + 1, 0, 1]]
    return {"type": "mesh", "vertices": points, "faces": [[0, 1, 2], [1, 3, 2]]}


def corners(batch, row, values):
    """(faces, 3, width) of a vertex attribute."""
    meshes, part = batch.meshes, batch.part[row]
    faces = meshes.faces[meshes.face_starts[part] : meshes.face_starts[part + 1]]
    return values.T[faces + meshes.vertex_starts[part]]


def test_meshes_share_a_batch_and_are_smoothed_only_across_gentle_edges():
    snapshot = snapshot_of(roof(1), roof(0.1), roof(1, x=5))
    (batch,) = snapshot.primitives
    sharp, gentle, moved = (corners(batch, row, batch.meshes.normals) for row in range(3))
    assert sharp[0] == approx(np.tile([-(0.5**0.5), 0.5**0.5, 0], (3, 1)), abs=1e-6)
    assert gentle[0, 1] == approx([0, 1, 0], abs=1e-6)
    assert moved == approx(sharp)
    assert corners(batch, 2, batch.meshes.positions)[1].tolist() == [[5, 1, 1], [6, 0, 1], [5, 1, 0]]


def test_normals_follow_an_animated_vertex():
    mesh = {**TRIANGLE, "vertices": [[0, 0, 0], [1, 0, 0], {"from": [0, 1, 0], "to": [0, -1, 2]}]}
    (batch,) = snapshot_of(mesh, duration=1, frame=15).primitives
    assert approx(np.tile([0, -1, 0], (3, 1))) == batch.meshes.normals.T


def test_given_attributes_are_kept():
    mesh = TRIANGLE | {"normals": [[0, 0, 2]] * 3, "colors": ["#808080"] * 3, "uvs": [[0, 1], [1, 1], [0, 0]]}
    (batch,) = snapshot_of(mesh).primitives
    assert batch.meshes.normals.T.tolist() == [[0, 0, 1]] * 3
    assert batch.meshes.uvs.T.tolist() == mesh["uvs"]
    assert batch.meshes.colors[:3] == approx(np.full((3, 3), linear(128 / 255)), abs=2e-4)
    assert batch.color == approx(np.ones((1, 4)))


def test_a_concave_polygon_is_filled_exactly():
    outline = [[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0]]
    (batch,) = snapshot_of({"type": "mesh", "vertices": outline, "faces": [list(range(6))]}).primitives
    a, b, c = corners(batch, 0, batch.meshes.positions).swapaxes(0, 1)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert areas.min() >= 0 and areas.sum() == 3


def test_unused_vertices_are_dropped():
    assert vertices(snapshot_of({**TRIANGLE, "vertices": [*TRIANGLE["vertices"], [99, 0, 0]]})).max() == 1


def test_an_expression_gives_each_copy_its_own_vertices():
    mesh = {**TRIANGLE, "vertices": [[0, 0, 0], [1, 0, 0], [0, {"expr": "i + 2"}, 0]]}
    snapshot = snapshot_of({"type": "group", "count": 3, "children": [mesh, roof({"expr": "1 + t"})]})
    assert [vertices_of(*pair)[:, 1].max() for pair in placed(snapshot)] == [2, 1, 3, 1, 4, 1]


def test_lines_join_their_points_and_scale_with_the_output():
    path = {"type": "lines", "points": TRIANGLE["vertices"], "width": 3, "material": {"color": "red"}}
    nodes = {**path, "visible": False}, path, {**path, "closed": True, "position": [0, 0, 7]}
    (lines,) = snapshot_of(*nodes, options=Options(size=(2560, 1440))).primitives
    assert lines.start.tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 7], [1, 0, 7], [0, 1, 7]]
    assert lines.end.tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 7], [0, 1, 7], [0, 0, 7]]
    assert lines.previous.tolist() == [-1, 0, 4, 2, 3]
    assert lines.width.tolist() == [6] * 5 and lines.color.tolist() == [[1, 0, 0, 1]] * 5


def test_copies_of_lines_have_their_own_points():
    path = {"type": "lines", "points": [[0, 0, 0], [{"expr": "i"}, 1, 0], [0, 2, 0]]}
    (lines,) = snapshot_of({"type": "group", "count": 2, "children": [path]}).primitives
    assert lines.end.tolist() == [[0, 1, 0], [0, 2, 0], [1, 1, 0], [0, 2, 0]]
