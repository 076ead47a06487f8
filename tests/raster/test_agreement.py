"""The two rasterizers check each other."""

import numpy as np
import pytest

from tests.raster.drawing import FLOOR, Eye, both_rasterizers, discs, draw, line, rectangle, save_image, unlit

FLAT = {"shading": "flat"}
CASES = {
    "box on a floor": [
        {"type": "box", "rotation": [0, 20, 0], "material": FLAT | {"color": "tomato"}},
        {"type": "plane", "size": 500, "position": [0, -0.5, 0], "rotation": FLOOR},
    ],
    "torus": [{"type": "torus", "segments": 12, "scale": 2, "material": FLAT}],
    "glass": [
        {"type": "box", "scale": 1.5, "material": FLAT | {"opacity": 0.5}},
        {"type": "box", "scale": 0.6},
    ],
    "marks": [{"type": "box"}, discs([[0, 0, 1], [-1, 0, -1]], 0.3), line([[-2, 0, 0.8], [2, 1, 0.8]], 3)],
}


def assert_alike(objects):
    eye, lights = (
        Eye((2, 1.5, 3), focal_length=90, size=(96, 72)),
        [{"type": "sun"}, {"type": "ambient", "intensity": 0.1}],
    )
    depth, pillow = (
        eye.draw(objects, lights=lights, raster=each, samples=16) for each in ("depth", "pillow")
    )
    difference = np.abs(depth - pillow).max(axis=-1)[depth[..., :3].any(axis=-1)]
    assert np.median(difference) <= 2
    assert (difference > 48).mean() < 0.02


@pytest.mark.parametrize("name", CASES)
def test_shapes(name):
    assert_alike(CASES[name])


@pytest.mark.parametrize("mapping", ["affine", "perspective"])
def test_textures(tmp_path, mapping):
    texture = save_image(
        tmp_path / "ramps.png", np.dstack([*np.indices((32, 32)) * 8, np.full((32, 32), 99)])
    )
    assert_alike([{"type": "box", "scale": 1.5, "material": unlit(texture=texture, mapping=mapping)}])


@both_rasterizers
def test_edges_on_a_clear_surface_make_a_wireframe(raster):
    frame = draw(
        [rectangle(8, 8, 16, 16, unlit(opacity=0, edges={"color": "red", "width": 4}))], raster=raster
    )
    assert frame[[8, 16, 16], [16, 16, 24], 0].tolist() == [255, 0, 255]
