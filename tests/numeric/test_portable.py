import numpy as np
import pytest

from render3d.numeric.portable import round_to_32_bits, sincos, uniform
from tests.raster.drawing import assert_near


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


def test_many_angles_give_the_same_bits_as_few():
    angles = uniform(("angles",), 1000, 300).T * 1000
    assert np.array_equal(sincos(angles), np.stack([sincos(row) for row in angles], axis=1))


def test_single_precision_is_as_good_after_many_turns():
    degrees = np.linspace(-4e5, 4e5, 200_001)
    found = sincos(degrees, np.float32)
    assert found[0].dtype == found[1].dtype == np.float32
    np.testing.assert_allclose(
        found, [np.sin(np.radians(degrees)), np.cos(np.radians(degrees))], atol=4e-7, rtol=0
    )
