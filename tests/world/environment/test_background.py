import numpy as np
import pytest
from PIL import Image

from render3d import render_frame
from render3d.image.resampling import cover
from render3d.world.options import Options
from tests.world.helpers import scene_of, snapshot_of


def test_colours_and_transparency():
    assert snapshot_of(background="#102030").background.pixels.tolist() == [[[16, 32, 48, 255]]]
    assert not scene_of().transparent
    assert scene_of(background="red", options=Options(background="transparent")).transparent


def test_a_gradient_is_sampled_at_the_middle_of_each_row():
    pixels = snapshot_of(background={"gradient": ["black", "#c8c8c8"]}, size=[9, 4]).background.pixels
    assert pixels[:, 0, 0].tolist() == [25, 75, 125, 175]


def test_a_gradient_to_transparent_keeps_its_colour():
    pixels = snapshot_of(background={"gradient": ["red", "transparent"]}, size=[9, 2]).background.pixels
    assert pixels[:, 0].tolist() == [[255, 0, 0, 191], [255, 0, 0, 64]]


@pytest.mark.parametrize("raster", ["depth", "pillow"])
def test_a_gradient_has_no_bands(raster):
    scene = {"size": [64, 200], "background": {"gradient": ["#202040", "#242040"]}, "raster": raster}
    frame = render_frame(scene)
    exact = 32 + 4 * (np.arange(200) + 0.5) / 200
    assert frame[..., 0].mean(axis=1) == pytest.approx(exact, abs=1 / 60)
    assert np.abs(frame[..., 0] - exact[:, None]).max() < 1
    assert (frame[..., 1:] == (32, 64, 255)).all()


def test_an_image_is_cropped_evenly_to_cover_the_frame(tmp_path):
    image = np.random.default_rng(0).integers(0, 256, (4, 10, 3), np.uint8)
    Image.fromarray(image).save(tmp_path / "sky.png")
    pixels = snapshot_of(background={"image": str(tmp_path / "sky.png")}, size=[6, 4]).background.pixels
    assert np.array_equal(pixels[..., :3], image[:, 2:8])


@pytest.mark.parametrize("size", [(20, 15), (100, 75), (64, 48)])
@pytest.mark.parametrize("alpha", [255, 100])
def test_scaling_is_by_a_tent_filter_away_from_the_sides(size, alpha):
    def tent(count, old):
        step = old / count
        distances = np.abs((np.arange(count)[:, None] + 0.5) * step - 0.5 - np.arange(old))
        weights = np.maximum(1 - distances / max(step, 1), 0)
        return weights / weights.sum(axis=1, keepdims=True)

    pixels = np.random.default_rng(1).integers(0, 256, (60, 80, 4), np.uint8)
    pixels[..., 3] = alpha
    expected = np.einsum("yr,xc,rck->yxk", tent(size[1], 60), tent(size[0], 80), pixels, optimize=True)
    assert np.abs(cover(pixels, size) - expected)[1:-1, 1:-1].max() <= 1.01
