import numpy as np

from render3d.image.color import linear_rgba, to_linear, to_srgb
from tests.raster.drawing import assert_near, decode, encode


def test_the_srgb_curve_is_within_a_fiftieth_of_a_level():
    levels = np.linspace(0, 255, 5000)
    assert_near(encode(to_linear(levels / 255)), levels, 0.02)
    assert_near(255 * to_srgb(decode(levels)), levels, 0.02)
    assert_near(linear_rgba(np.array([0.5, 0, 1, 0.5])), (0.214, 0, 1, 0.5), 1e-3)
