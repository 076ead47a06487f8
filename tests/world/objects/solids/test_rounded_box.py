from collections import Counter

import numpy as np
import pytest
from pytest import approx

from tests.world.helpers import snapshot_of


def box_of(size, radius, **scene):
    """The vertices and unit normals in the world, and the mesh."""
    (batch,) = snapshot_of({"type": "box", "size": size, "radius": radius}, **scene).primitives
    linear = batch.matrix[0, :, :3]
    normals = batch.meshes.normals.T @ np.linalg.inv(linear)
    return (
        batch.meshes.positions.T @ linear.T,
        normals / np.linalg.norm(normals, axis=1)[:, None],
        batch.meshes,
    )


@pytest.mark.parametrize(
    ("size", "radius", "radii"),
    [
        ([1, 5, 2], 0.2, [0.2, 0.2, 0.2]),
        ([0.7, 1.5, 0.08], 0.1, [0.1, 0.1, 0.04]),
        ([3, 1, 0.2], 9, [0.5, 0.5, 0.1]),
        ([2, 2, 2], 1, [1, 1, 1]),
    ],
)
def test_corners_are_true_to_size(size, radius, radii):
    points, normals, _ = box_of(size, radius)
    half, radii = np.array(size) / 2, np.array(radii)
    assert points.max(axis=0) == approx(half) and points.min(axis=0) == approx(-half)
    offset = points - np.clip(points, radii - half, half - radii)
    assert np.linalg.norm(offset / radii, axis=1) == approx(1, abs=1e-6)
    gradient = offset / radii**2
    assert normals == approx(gradient / np.linalg.norm(gradient, axis=1)[:, None], abs=1e-5)


def test_it_is_watertight_and_has_the_volume_of_steiners_formula():
    points, _, meshes = box_of([1, 2, 3], 0.25)
    faces = np.unique(points, axis=0, return_inverse=True)[1].reshape(-1)[meshes.faces]
    edges = Counter((face[n], face[n - 1]) for face in faces.tolist() for n in range(3))
    assert all(count == edges[b, a] == 1 for (a, b), count in edges.items())
    a, b, c, r = 0.5, 1.5, 2.5, 0.25
    volume = a * b * c + 2 * r * (a * b + b * c + a * c) + np.pi * r * r * (a + b + c) + 4 / 3 * np.pi * r**3
    assert np.linalg.det(points[meshes.faces]).sum() / 6 == approx(volume, rel=1e-3)


def test_a_texture_lies_upright_and_evenly_on_the_front():
    points, normals, meshes = box_of([2, 4, 1], 0.3)
    front = normals[:, 2] > 0.8
    assert meshes.uvs.T[front] == approx(0.5 + points[front, :2] / [2, -4], abs=1e-6)


@pytest.mark.parametrize("radius", [0.05, 0.3, 9])
def test_a_slabs_rim_continues_the_pictures_of_its_broad_faces(radius):
    points, _, meshes = box_of([2, 4, 0.1], radius)
    for facing in (1, -1):
        half = np.unique(meshes.faces[facing * points[meshes.faces, 2].sum(axis=1) > 1e-9])
        assert meshes.uvs.T[half] == approx(0.5 + points[half, :2] / [2 * facing, -4], abs=1e-6)


def test_an_animated_size_keeps_the_radius():
    points, _, _ = box_of([1, {"from": 0, "to": 8}, 1], {"from": 0, "to": 0.2}, duration=1, frame=15)
    offset = points - np.clip(points, [-0.4, -1.9, -0.4], [0.4, 1.9, 0.4])
    assert np.linalg.norm(offset, axis=1) == approx(0.1, abs=1e-6)


def test_boxes_of_the_same_proportions_share_a_mesh():
    box = {"type": "box", "size": {"expr": "[1, 2, 3 + i % 2] * (i + 1)"}, "radius": {"expr": "(i + 1) / 8"}}
    (batch,) = snapshot_of({"type": "group", "count": 10, "children": [box]}).primitives
    assert len(batch.part) == 10 and len(batch.meshes.vertex_starts) == 3


def test_a_box_of_no_size_has_finite_numbers():
    (batch,) = snapshot_of({"type": "box", "size": 0, "radius": 1}).primitives
    assert np.isfinite(batch.meshes.positions).all() and np.isfinite(batch.meshes.normals).all()
