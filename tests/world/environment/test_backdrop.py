import numpy as np
import OpenEXR
import pytest
from pytest import approx

from render3d import load_scene, render_frame
from tests.world.helpers import problems_of

# Of a panorama whose middle is +X, with +Z to the right of that.
LONGITUDE, LATITUDE = np.meshgrid(
    (np.arange(256) - 127.5) * np.pi / 128, (63.5 - np.arange(128)) * np.pi / 128
)
DIRECTIONS = np.dstack(
    [np.cos(LATITUDE) * np.cos(LONGITUDE), np.sin(LATITUDE), np.cos(LATITUDE) * np.sin(LONGITUDE)]
)


def encoded(light):
    return 255 * (1.055 * np.minimum(light, 1) ** (1 / 2.4) - 0.055)


@pytest.fixture
def scene(tmp_path):
    def make(light, direction=(1, 0, 0), blur=0, environment=None, **keys):
        OpenEXR.File({}, {"RGB": np.ascontiguousarray(light, np.float32)}).write(str(tmp_path / "a.exr"))
        return {
            "size": [61, 41],
            "environment": {"image": str(tmp_path / "a.exr"), **(environment or {})},
            "background": {"environment": {"blur": blur}},
            "camera": {"position": [0, 0, 0], "direction": list(direction), "fov": 60},
            "tone": "none",
            **keys,
        }

    return make


@pytest.mark.parametrize("raster", ["depth", "pillow"])
@pytest.mark.parametrize("size", [(61, 41), (613, 411)])
@pytest.mark.parametrize("direction", [(1, 0.2, 0.5), (-1, 0, 0), (0, 1, 0), (0.1, -1, 0)])
def test_each_pixel_shows_what_its_ray_meets(scene, raster, size, direction):
    loaded = load_scene(scene(0.5 + 0.4 * DIRECTIONS, direction, raster=raster, size=list(size)))
    camera = loaded.snapshot().camera
    x, y = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in size))
    rays = np.dstack([x, -y, np.full_like(x, camera.zoom)]) @ camera.axes
    expected = encoded(0.5 + 0.4 * rays / np.linalg.norm(rays, axis=2, keepdims=True))
    assert np.abs(render_frame(loaded)[..., :3] - expected).max() < 1.8


def test_it_follows_rotation_intensity_exposure_and_tone(scene):
    turned = {"rotation": 90, "intensity": 0.5}  # which takes +X to -Z
    frame = render_frame(scene(0.5 + 0.4 * DIRECTIONS, (0, 0, -1), 0, turned, exposure=0.5, tone="neutral"))
    assert frame[20, 30, :3] == approx(encoded(np.array([0.9, 0.5, 0.5]) * 0.5 * 2**0.5 - 0.04), abs=1)


@pytest.mark.parametrize("direction", [(-1, 0, 0), (0, 0, 1), (0, 1, 0)])
def test_blur_is_a_gaussian_of_the_same_width_everywhere(scene, direction):
    # A Gaussian of deviation s scales a wave of frequency k by exp(-k^2 s^2 / 2); here k^2 is 2.
    deviation = np.radians(40 * 0.6**1.5)
    light = np.repeat(0.4 + 0.35 * DIRECTIONS @ np.reshape(direction, (3, 1)), 3, axis=2)
    middle = render_frame(scene(light, direction, 0.6))[20, 30, 0]
    assert middle == approx(encoded(0.4 + 0.35 * np.exp(-(deviation**2))), abs=2.5)


def test_an_orthographic_camera_sees_more_than_one_colour(scene):
    frame = render_frame(scene(0.5 + 0.4 * DIRECTIONS, camera={"position": [-1, 0, 0], "ortho": 2}))
    assert frame[0, 30, 1] > frame[-1, 30, 1] + 30


def test_fog_with_no_colour_fades_into_it(scene):
    wall = {"type": "box", "position": [9, 0, 0], "size": 4}
    clear, foggy = (
        scene(0.5 + 0.4 * DIRECTIONS),
        scene(0.5 + 0.4 * DIRECTIONS, objects=[wall], fog={"end": 5}),
    )
    assert (render_frame(clear) == render_frame(foggy)).all()


def test_a_still_camera_draws_it_once():
    loaded = load_scene({"duration": 1, "environment": "sunset"}, background="Environment")
    assert loaded.snapshot(0).background is loaded.snapshot(0.5).background
    assert not loaded.transparent


def test_a_slip_gets_a_hint():
    assert 'did you mean "environment"' in problems_of(background="enviroment")[0]
