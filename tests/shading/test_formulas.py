"""The shading formulas on plain numpy, with no kernel compiled."""

import numpy as np
import pytest

from render3d.scene import ENVIRONMENTS
from render3d.shading.albedo_tables import ggx_albedo, look_up_albedo
from render3d.shading.ibl import equirect, octahedral
from render3d.shading.ibl.builtin import built_in_panorama
from render3d.shading.ibl.sky import sample_directions, sky_of
from render3d.shading.refraction import refracted
from render3d.shading.tone import neutral
from tests.raster.depth.pbr.physical import sky, split_sum
from tests.raster.drawing import unit


@pytest.mark.parametrize(
    ("light", "shown"),
    [
        ((0.54, 0.24, 0.14), (0.5, 0.2, 0.1)),  # a dielectric shows its base colour
        ((0.04, 0.04, 0.04), (0.01, 0.01, 0.01)),
        ((0.5, 0.1, 0), (0.5, 0.1, 0)),
        ((1.04, 1.04, 1.04), (0.88, 0.88, 0.88)),
        ((2, 0, 0), (0.961081, 0.129580, 0.129580)),
        ((np.inf, 1, 1), (1, 1, 1)),
    ],
)
def test_the_neutral_curve(light, shown):
    assert np.array(neutral(tuple(np.array(light)[:, None]))).ravel() == pytest.approx(shown, abs=1e-5)


@pytest.mark.parametrize("roughness", [0.3, 0.55, 1])
def test_the_albedo_table_integrates_the_brdf(roughness):
    cosines = np.array([0.3, 0.6, 1], np.float32)
    scale, bias = look_up_albedo(ggx_albedo(), cosines, np.full_like(cosines, roughness))
    np.testing.assert_allclose([scale + bias, bias], split_sum(cosines, roughness), atol=0.01)


def test_refraction_follows_snells_law():
    angles = np.radians([0, 30, 80])
    x, _, z = refracted(
        (np.sin(angles), 0 * angles, np.cos(angles)), (0 * angles, 0 * angles, 1 + 0 * angles), 1.5
    )
    assert x == pytest.approx(-np.sin(angles) / 1.5) and np.hypot(x, z) == pytest.approx(1)


@pytest.mark.parametrize("shape", [(3, 5), (256, 512), (700, 1001)])
def test_resizing_a_panorama_keeps_its_mean(shape):
    image = np.random.default_rng(0).random((*shape, 3), np.float32)
    assert equirect.resized(image, 256).mean(axis=(1, 2)) == pytest.approx(image.mean(axis=(0, 1)), rel=1e-3)


def test_irradiance_is_the_cosine_weighted_mean():
    normals = unit(np.random.default_rng(0).normal(size=(200, 3))).astype(np.float32)
    prepared = sky_of(panorama := sky(lambda toward: 1000 * (1 + toward)), None)
    light = octahedral.irradiance(prepared.map(1, np.ones(3)), tuple(normals.T))
    np.testing.assert_allclose(np.transpose(light), 1000 * (1 + 2 / 3 * normals), atol=10)
    assert not prepared.suns and panorama.radiance.max() < 2001


@pytest.mark.parametrize("roughness", [0, 0.1])
@pytest.mark.parametrize("height", [-0.004, 0.003, 0.01])
def test_a_mirrored_horizon_has_no_teeth(roughness, height):
    prepared = sky_of(sky(lambda toward: np.where(toward[..., 1] < 0, 1, 0.1)), None)
    angles = np.radians(np.linspace(40, 50, 400))
    toward = np.array([np.cos(angles), height + 0 * angles, np.sin(angles)], np.float32)
    light = octahedral.radiance(
        prepared.map(0, np.ones(3)), tuple(toward), np.full(400, roughness, np.float32)
    )
    assert np.ptp(light[1]) < 0.02


def test_weighted_directions_integrate_the_sky():
    prepared = sky_of(sky(lambda toward: 0.1 + 5 * np.maximum(toward[..., 0], 0) ** 4), None)
    directions, shares = sample_directions(prepared, 192, False)
    assert shares.sum() == pytest.approx(1, abs=0.03)
    assert np.mean(directions[0] > 0) > 0.7
    assert (prepared.light_around(directions)[0] * shares).sum() * prepared.unit == pytest.approx(
        0.6, rel=0.03
    )


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_each_built_in_environment_lights_a_floor(name):
    light = sky_of(built_in_panorama(name), None).light_from_above
    assert 0.2 < equirect.luminance(light) < 1.4
