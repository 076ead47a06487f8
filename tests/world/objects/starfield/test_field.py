import numpy as np
import pytest

from render3d.world.objects.starfield import field as starfield


def test_stars_stand_still_and_repeat_around_the_eye():
    stars, extent = np.array([[0.1], [0.0], [-0.2]]), np.full(3, 10.0)
    for eye_z, star_z, opacity in ((0, -2, 1), (-3, -2, 1), (-7.001, -12, 0), (-1000, -1002, 1)):
        places, opacities = starfield.around(stars, extent, np.array([0.0, 0, eye_z]))
        assert places.ravel() == pytest.approx([1, 0, star_z])
        assert opacities[0] == opacity
