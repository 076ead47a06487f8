"""Portable functions, transforms and the sRGB curve, against numpy's own."""

import numpy as np
import pytest

from render3d.geometry import transforms
from render3d.image.color import linear_rgba, to_linear, to_srgb
from render3d.numeric.portable import round_to_32_bits, sincos, uniform
from tests.raster.drawing import assert_near, decode, encode


def test_sine_and_cosine():
    degrees = np.linspace(-720, 720, 9973)
    assert_near(sincos(degrees), [np.sin(np.radians(degrees)), np.cos(np.radians(degrees))], 3e-15)
    assert np.array(sincos([-90, 0, 90, 180, 360e9])).tolist() == [[-1, 0, 1, 0, 0], [0, 1, 0, -1, 1]]


@pytest.mark.parametrize("degrees", [1e17, -1e22, 1e30])
def test_a_huge_angle_still_gives_a_rotation(degrees):
    assert np.hypot(*sincos(degrees)) == pytest.approx(1)


def test_steady_hides_the_last_bits():
    values = np.exp(np.linspace(-200, 200, 101))
    assert (round_to_32_bits(values) == round_to_32_bits(np.nextafter(values, 0))).all()
    np.testing.assert_allclose(round_to_32_bits(values), values, rtol=2.0**-32)


def test_random_values_depend_on_their_key_alone_and_are_even():
    values = uniform((1, "a"), 5000, 2)
    assert (uniform((1, "a"), 10, 2) == values[:10]).all()
    assert (uniform((1, "b"), 10, 2) != values[:10]).all()
    assert_near(np.histogram(values, 10, (0, 1))[0], 1000, 120)


def test_the_srgb_curve_is_within_a_fiftieth_of_a_level():
    levels = np.linspace(0, 255, 5000)
    assert_near(encode(to_linear(levels / 255)), levels, 0.02)
    assert_near(255 * to_srgb(decode(levels)), levels, 0.02)
    assert_near(linear_rgba(np.array([0.5, 0, 1, 0.5])), (0.214, 0, 1, 0.5), 1e-3)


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


def test_many_angles_give_the_same_bits_as_few():
    angles = uniform(("angles",), 1000, 300).T * 1000
    assert np.array_equal(sincos(angles), np.stack([sincos(row) for row in angles], axis=1))
