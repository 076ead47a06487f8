from collections import Counter

import numpy as np
import pytest

from render3d.geometry.extrusion import extrude
from render3d.geometry.polygons import intersect, subtract, unite


def rectangle(left, bottom, right, top):
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]], float)


def circle(radius, count=96):
    angles = np.arange(count) * 2 * np.pi / count
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def face_vectors(mesh):
    a, b, c = mesh.positions[mesh.faces.T]
    return np.cross(b - a, c - a) / 2


def area(polygons):
    return face_vectors(extrude(polygons))[:, 2].sum()


def volume(mesh):
    return (face_vectors(mesh) * mesh.positions[mesh.faces[:, 0]]).sum() / 3


def is_closed(mesh):
    corners = [[tuple(point) for point in face] for face in mesh.positions[mesh.faces].round(9).tolist()]
    edges = Counter((face[k - 1], face[k]) for face in corners for k in range(3))
    return all(edges[b, a] == count for (a, b), count in edges.items())


def test_fill_rules_and_cuts():
    squares = [rectangle(0, 0, 2, 2), rectangle(1, 1, 3, 3)]
    first, second = (unite([square]) for square in squares)
    assert (area(unite(squares)), area(unite(squares, "evenodd"))) == (7, 6)
    assert (area(intersect(first, second)), area(subtract(first, second))) == (1, 3)


def test_an_island_in_a_hole_is_a_polygon_of_its_own():
    polygons = unite([rectangle(-n, -n, n, n) for n in (3, 2, 1)], "evenodd")
    assert [len(polygon) for polygon in polygons] == [2, 1]
    assert area(polygons) == 36 - 16 + 4


def test_contours_without_area_give_an_empty_mesh():
    assert len(extrude(unite([np.array([[0.0, 0], [1, 1]]), np.empty((0, 2))]), 1, 0.1).faces) == 0


def test_a_box_has_crisp_corners():
    mesh = extrude(unite([rectangle(0, 0, 2, 3)]), 0.5)
    assert volume(mesh) == pytest.approx(3)
    vectors = face_vectors(mesh)
    assert np.allclose(
        mesh.normals[mesh.faces], (vectors / np.linalg.norm(vectors, axis=1)[:, None])[:, None]
    )


def test_a_bevelled_ring_has_the_normals_of_the_true_solid():
    mesh = extrude(unite([circle(2), circle(1)], "evenodd"), 0.6, 0.2)
    radius = np.linalg.norm(mesh.positions[:, :2], axis=1, keepdims=True)
    core = np.hstack(
        [mesh.positions[:, :2] / radius * radius.clip(1.2, 1.8), mesh.positions[:, 2:].clip(-0.1, 0.1)]
    )
    assert np.allclose(mesh.normals, (mesh.positions - core) / 0.2, atol=0.01)
    assert volume(mesh) == pytest.approx((0.6 - (4 - np.pi) * 0.04) * 3 * np.pi, rel=0.01)


def test_a_bevel_is_mitred_at_corners():
    mesh = extrude(unite([rectangle(0, 0, 2, 3)]), 0.5, 0.1)
    sideways = np.abs(mesh.normals[mesh.faces][..., :2]).max(axis=1)
    assert (sideways.min(axis=1) == 0).all()


@pytest.mark.parametrize("seed", range(12))
def test_tangles_with_thin_parts_give_closed_solids_that_never_fold(seed):
    random = np.random.default_rng(seed)
    polygons = unite([random.random((9, 2)), circle(0.3, 40) + 0.5], "evenodd" if seed % 2 else "nonzero")
    mesh = extrude(polygons, 0.2, 0.05)
    facing, z = face_vectors(mesh)[:, 2], mesh.positions[mesh.faces, 2].mean(axis=1)
    assert (facing * z >= -1e-12).all()
    assert facing[z > 0].sum() == pytest.approx(area(polygons), rel=1e-6)
    assert is_closed(mesh)
    assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1)
