"""What reaches the draw list, and where."""

import numpy as np
import pytest

import render3d
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.pipeline.clipping import clip_segments, clip_triangles
from render3d.pipeline.ordering import far_to_near
from tests.raster.drawing import Eye, assert_near, at, draw, mesh, scene, unlit

AHEAD = {"position": [0, 0, 0], "direction": [0, 0, -1]}
X_IS_POSITIVE = np.array([[1.0, 0, 0, 0]])


def triangles_of(objects, camera, **options):
    loaded = render3d.load_scene(scene(objects, (200, 100), camera=camera), **options)
    return build_draw_list(loaded.snapshot(), Scratch()).triangles


def corners_on_screen(corners, camera, **options):
    triangles = triangles_of([mesh(corners, [[0, 1, 2]], unlit())], camera, **options)
    return triangles.points[:2, triangles.faces[0]].T


@pytest.mark.parametrize("factor", [1, 3])
@pytest.mark.parametrize(
    ("lens", "expected"),
    [
        ({"fov": 90}, [(100, 50), (125, 50), (90, 30)]),
        ({"focal_length": 80}, [(100, 50), (140, 50), (84, 18)]),
        ({"ortho": 10}, [(100, 50), (110, 50), (90, 30)]),
    ],
)
def test_each_lens_projects_to_the_worked_pixels_at_any_size(lens, expected, factor):
    corners, size = [(0, 0, -1), (1, 0, -2), (-1, 2, -5)], (200 * factor, 100 * factor)
    assert_near(corners_on_screen(corners, AHEAD | lens, size=size), factor * np.array(expected), 1e-6)


def test_a_turned_camera():
    eye, corners = Eye((3, 2, -4), (0.2, 0, 1), 120, (200, 100)), [(0, 0, 0), (1, 0.5, 0), (0, 1, 1)]
    assert_near(corners_on_screen(corners, eye.keys), [eye.project(each) for each in corners], 1e-6)


@pytest.mark.parametrize("position", [[0, 0, 5], [50, 0, -5], [0, -50, -5], [0, 0, -30]])
def test_the_vertices_of_what_is_out_of_view_are_never_transformed(position):
    box, ball = {"type": "box", "position": [0, 0, -5]}, {"type": "sphere", "position": position}
    alone, both = (triangles_of(objects, AHEAD | {"far": 20}) for objects in ([box], [box, ball]))
    assert len(both.runs) == 1
    assert both.points.shape == alone.points.shape


def test_a_face_with_every_corner_out_of_view_is_kept():
    corners = [(-99, -50, -1), (99, -50, -9), (0, 99, 2)]
    assert_near(draw([mesh(corners, [[0, 1, 2]], unlit())], camera=AHEAD), 255, 0)


def test_thousands_of_instances_each_land_in_their_place():
    position = {"expr": "[i % 80 + 0.5, -(i // 80) - 0.5, 0]"}
    box = {"type": "box", "material": unlit({"expr": "mix('red', 'blue', i % 3 == 0)"})}
    big = {"type": "sphere", "position": at(40, 30, -9), "segments": 128}
    frame = draw([big, {"type": "group", "count": 4800, "position": position, "children": [box]}], (80, 60))
    assert_near(frame[..., 2], 255 * (np.arange(4800).reshape(60, 80) % 3 == 0), 0)


@pytest.mark.parametrize(("shift", "area"), [(1, 8), (-1, 4.5), (-2, 2), (-5, 0)])
@pytest.mark.parametrize("turn", range(3))
def test_clipping_keeps_the_inside_area_its_winding_and_its_attributes(shift, area, turn):
    x, y = np.roll([0.0, 4, 0], turn) + shift, np.roll([0.0, 0, 4], turn)
    (x, y, _, value), source = clip_triangles(np.array([x, y, 0 * x, 2 * x + y])[:, None], X_IS_POSITIVE)
    doubled = (x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (x[:, 2] - x[:, 0]) * (y[:, 1] - y[:, 0])
    assert doubled.sum() / 2 == pytest.approx(area)
    assert not source.any()
    assert_near(value, 2 * x + y, 1e-12)


def test_clipping_segments():
    start, end = (
        np.array([[-1.0, 3, -2], [0, 0, 0], [0, 0, 0]]),
        np.array([[3.0, -1, -1], [8, 8, 8], [0, 0, 0]]),
    )
    assert clip_segments(start, end, X_IS_POSITIVE).tolist() == [True, True, False]
    assert (start[:2, :2].tolist(), end[:2, :2].tolist()) == ([[0, 3], [2, 0]], [[3, 0], [8, 6]])


def test_equal_depths_sort_by_scene_order_and_then_by_index():
    nearness, order = np.random.default_rng(0).integers(1, 6, (2, 300))
    expected = sorted(range(300), key=lambda k: (nearness[k], order[k], k))
    assert far_to_near(nearness / 3, order).tolist() == expected
