"""Portable functions, transforms and the sRGB curve, against numpy's own."""

import numpy as np

from render3d.geometry import transforms
from tests.raster.drawing import assert_near


def test_a_placement_scales_then_turns_about_x_y_and_z_then_moves():
    x, y, z = np.radians([20, -50, 110])
    about_x = np.array([[1, 0, 0], [0, np.cos(x), -np.sin(x)], [0, np.sin(x), np.cos(x)]])
    about_y = np.array([[np.cos(y), 0, np.sin(y)], [0, 1, 0], [-np.sin(y), 0, np.cos(y)]])
    about_z = np.array([[np.cos(z), -np.sin(z), 0], [np.sin(z), np.cos(z), 0], [0, 0, 1]])
    expected = np.column_stack([about_z @ about_y @ about_x @ np.diag([2, 3, -4]), (5, 6, 7)])
    assert_near(transforms.placement((5, 6, 7), (20, -50, 110), (2, 3, -4)), expected, 1e-12)


def test_composing_applies_the_inner_transform_first():
    random = np.random.default_rng(0)
    outer, inner, points = (
        random.normal(size=(3, 4)),
        random.normal(size=(5, 3, 4)),
        random.normal(size=(5, 3)),
    )
    expected = [outer @ [*(each @ [*point, 1]), 1] for each, point in zip(inner, points, strict=True)]
    assert_near(transforms.transform_points(transforms.compose(outer, inner), points), expected, 1e-12)


def test_vectors():
    a, b = np.random.default_rng(0).normal(size=(2, 7, 3))
    assert_near(transforms.cross(a, b), np.cross(a, b), 1e-12)
    assert_near(transforms.dot(a, b), (a * b).sum(axis=1), 1e-12)
    assert transforms.normalized(np.array([[0.0, 3, 4], [0, 0, 0]])).tolist() == [[0, 0.6, 0.8], [0, 0, 0]]
