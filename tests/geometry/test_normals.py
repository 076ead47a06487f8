import numpy as np
import pytest

from render3d.geometry import normals
from render3d.geometry.normals import corner_normals
from render3d.geometry.welding import distinct, split_vertices


def extruded(outline):
    """The open walls on a polyline in XY, as separate triangles."""
    low, high = (np.column_stack([outline, np.full(len(outline), z)]) for z in (0, 1))
    triangles = np.stack([low[:-1], low[1:], high[1:], low[:-1], high[1:], high[:-1]], axis=1)
    return triangles.reshape(-1, 3, 3)


def circle(sides):
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def shade(triangles, **options):
    table, index = corner_normals(
        triangles.reshape(-1, 3), np.arange(triangles.size // 3).reshape(-1, 3), **options
    )
    return table[index]


def face_normals(triangles):
    vectors = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[:, None]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1e12, 0), (1, 1e7)])
def test_a_cylinder_is_round_in_any_units(scale, offset):
    walls = extruded(circle(12))
    assert np.allclose(shade(walls * scale + offset), walls * [1, 1, 0], atol=1e-5)


@pytest.mark.parametrize("sides", [3, 4, 6, 8])
def test_a_prism_is_crisp(sides):
    walls = extruded(circle(sides))
    assert np.allclose(shade(walls), face_normals(walls), atol=1e-5)


def test_a_lid_does_not_bend_the_wall(monkeypatch):
    monkeypatch.setattr(normals, "_CORNERS_AT_ONCE", 50)
    walls = extruded(circle(40))
    lid = np.stack([np.broadcast_to([0, 0, 1], (40, 3)), walls[1::2, 2], walls[1::2, 1]], axis=1)
    shaded = shade(np.concatenate([walls, lid]))
    assert np.allclose(shaded[:80], walls * [1, 1, 0], atol=1e-5)
    assert np.allclose(shaded[80:], [0, 0, 1], atol=1e-5)


def test_a_flat_side_stays_flat_beside_a_fillet_even_if_a_sliver_touches_it():
    walls = extruded(np.concatenate([[[1, -50], [1, -0.01]], circle(16)[:5]]))
    assert np.abs(shade(walls)[:4] - [1, 0, 0]).max() < 0.005


def test_the_tip_of_a_cone_takes_each_side_s_normal():
    rim = np.column_stack([circle(24), np.zeros(25)])
    cone = np.stack([rim[:-1], rim[1:], np.broadcast_to([0, 0, 3], (24, 3))], axis=1)
    assert np.allclose(shade(cone)[:, 2], face_normals(cone)[:, 0], atol=1e-5)


def test_groups_decide_what_is_smoothed():
    walls = extruded(circle(4))
    assert np.allclose(shade(walls, crease_angle=180, groups=np.zeros(8, int)), walls * [1, 1, 0], atol=1e-5)
    assert np.allclose(
        shade(walls, crease_angle=180, groups=np.arange(8) // 2), face_normals(walls), atol=1e-5
    )


def test_faces_with_no_area_change_nothing():
    walls = extruded(circle(12))
    shaded = shade(np.concatenate([walls, walls[:, [0, 0, 1]]]))
    assert np.allclose(shaded[:24], walls * [1, 1, 0], atol=1e-5)
    assert not shade(np.zeros((1, 3, 3))).any()


def test_keys_that_differ_only_in_their_low_bits_stay_apart():
    leaders, numbers = distinct(np.array([5, 4, 5, 2**40, 4, 6], np.uint64))
    assert (leaders.tolist(), numbers.tolist()) == ([0, 1, 3, 5], [0, 1, 0, 2, 1, 3])


def test_vertices_split_only_where_corners_disagree():
    old, wanted = np.array([0, 1, 2, 0, 1, 2, 1]), np.array([7, 8, 9, 7, 8, 5, 6])
    corners, sources, values = split_vertices(old, wanted, 3)
    assert len(sources) == 5
    assert np.array_equal(sources[corners], old)
    assert np.array_equal(values[corners], wanted)
