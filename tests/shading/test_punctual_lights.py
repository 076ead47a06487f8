import numpy as np
import pytest

from render3d.pipeline.lighting import describe_lights
from render3d.pipeline.view import View, to_view
from render3d.shading.lights import ViewLight, angular_radius, incidence
from render3d.snapshot import Camera, Light
from tests.raster.drawing import assert_near, at, both_rasterizers, draw, encode, rectangle, unit

VIEW = View(Camera(np.array([1.0, 2, 9]), np.diag([1.0, 1, -1]), 100), (8, 8), 20)
POINTS = np.random.default_rng(0).uniform(-4, 4, (500, 3))
PLACE, AXIS = np.array([0.5, 3, -1]), unit([0.2, -1, 0.1])
DISTANCES = np.linalg.norm(POINTS - PLACE, axis=1)


def at_points(function, light):
    record = ViewLight.read(describe_lights(VIEW, [light], []))
    return function(record, tuple(to_view(VIEW.camera, POINTS) / VIEW.unit))


@pytest.mark.parametrize("reach", [None, 5])
@pytest.mark.parametrize("cone", [(0, 45), (30, 70), (40, 40.01)])
def test_a_gltf_spot_falls_off_as_khr_lights_punctual_says(cone, reach):
    light = Light("spot", np.ones(3), PLACE, reach, axis=AXIS, cone=cone, inverse_square=True)
    inner, outer = np.cos(np.radians(cone))
    angular = np.clip((unit(POINTS - PLACE) @ AXIS - outer) / max(0.001, inner - outer), 0, 1) ** 2
    window = np.clip(1 - (DISTANCES / (reach or np.inf)) ** 4, 0, 1)
    assert at_points(incidence, light)[1] == pytest.approx(angular * window / DISTANCES**2, abs=2e-5)


def test_the_angular_radius_is_that_of_a_ball_or_of_a_sun():
    ball = at_points(angular_radius, Light("point", np.ones(3), PLACE, size=0.8))
    assert ball == pytest.approx(np.tan(np.arcsin(np.minimum(0.8 / DISTANCES, 0.5**0.5))), rel=1e-4)
    sun = at_points(angular_radius, Light("sun", np.ones(3), AXIS, size=10))
    assert sun == pytest.approx(np.tan(np.radians(5)))


@both_rasterizers
@pytest.mark.parametrize("angle", [1, 40])
def test_a_spot_lights_its_cone_by_the_matte_formula(raster, angle):
    height = 14 / np.tan(np.radians(angle))
    spot = {"type": "spot", "position": at(16, 16, height), "direction": [0, 0, -1], "intensity": 0.8}
    tiles = [rectangle(x, 15, 1, 1, {"color": "white"}) for x in range(32)]
    row = draw(tiles, lights=[spot | {"angle": angle, "softness": 0.5}], raster=raster)[15, :, 0]
    cosine = height / np.linalg.norm([np.arange(32) - 15.5, [0.5] * 32, [height] * 32], axis=0)
    inner, outer = np.cos(np.radians([angle / 2, angle]))
    expected = encode(0.8 * cosine * np.clip((cosine - outer) / (inner - outer), 0, 1) ** 2)
    assert_near(row, expected, 2 if raster == "depth" else 6)  # Pillow shades a little off a pixel's centre
