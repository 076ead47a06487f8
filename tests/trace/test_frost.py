"""Rough glass glows with the lamp behind it."""

import numpy as np
import pytest

from tests.trace.photos import GLASS, draw, from_front, linear, scene


def glow(*objects, angle=0, intensity=0.02):
    """Seen head on, under a sun that is `angle` degrees from straight behind."""
    direction = [np.sin(np.radians(angle)), 0, np.cos(np.radians(angle))]
    sun = {"type": "sun", "direction": direction, "intensity": intensity}
    return linear(draw(scene(*objects, camera=from_front(0.5), lights=[sun]))).mean() / intensity


def sheet(roughness, z=0):
    material = GLASS | {"thickness": 0, "roughness": roughness}
    return {"type": "plane", "size": 4, "position": [0, 0, z], "material": material}


@pytest.mark.parametrize("angle", [0, 20, 40])
def test_a_sheet_spreads_a_sun_by_ggx(angle):
    alpha, slope = 0.5**2, np.tan(np.radians(angle / 2))
    facets = alpha**2 * (1 + slope**2) ** 2 / (np.pi * (alpha**2 + slope**2) ** 2)
    assert glow(sheet(0.5), angle=angle, intensity=0.1) == pytest.approx(0.96 * np.pi * facets / 4, rel=0.04)


def test_a_slab_spreads_it_as_two_faces_bend_it():
    """Each face turns a ray by (ior - 1) times its slope, where a mirror would by twice the slope."""
    slab = {"type": "box", "size": [4, 4, 0.1], "material": GLASS | {"roughness": 0.5}}
    spread = np.hypot(0.5, 0.5) * 0.5**2
    assert glow(slab) == pytest.approx(0.96**2 / spread**2, rel=0.06)


def test_light_is_counted_once_behind_two_sheets():
    assert glow(sheet(0.5), sheet(0.5, z=-0.1), intensity=0.1) == pytest.approx(0.96**2 * 4, rel=0.06)


def test_it_shows_through_clear_glass_too():
    assert glow(sheet(0, z=1), sheet(0.5), intensity=0.1) == pytest.approx(0.96**2 * 4, rel=0.06)


def test_clear_glass_shows_no_lamp():
    assert glow(sheet(0), intensity=1) == 0
