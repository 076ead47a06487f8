import numpy as np
import pytest

from tests.raster.drawing import (
    HEAD_ON,
    Eye,
    assert_near,
    decode,
    draw,
    encode,
    mesh,
    rectangle,
    save_image,
    unlit,
)


@pytest.fixture
def textured(tmp_path):
    return lambda pixels, **keys: unlit(texture=save_image(tmp_path / "texture.png", pixels), **keys)


def noise(height, width, channels=3):
    return np.random.default_rng(1).integers(0, 256, (height, width, channels))


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("keys", [{}, {"filter": "nearest"}, {"mapping": "affine"}, {"shading": "smooth"}])
def test_a_texture_at_its_own_size_is_copied_exactly(textured, samples, keys):
    pixels = noise(37, 75)
    sheet = rectangle(3, 2, 75, 37, textured(pixels) | keys)
    assert_near(draw([sheet], (80, 40), samples=samples, lights=[HEAD_ON])[2:39, 3:78, :3], pixels, 0)


def test_nearest_magnifies_into_blocks(textured):
    pixels = noise(4, 8)
    frame = draw([rectangle(0, 0, 32, 32, textured(pixels, filter="nearest"))])
    assert_near(frame[..., :3], pixels.repeat(8, axis=0).repeat(4, axis=1), 0)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    ("wrap", "padding"), [("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric")]
)
def test_linear_filtering_and_wrapping(textured, wrap, padding, samples):
    pixels = noise(4, 4)
    uvs = [[-1, 2], [2, 2], [2, -1], [-1, -1]]
    corners = [(0, -48, 0), (48, -48, 0), (48, 0, 0), (0, 0, 0)]
    sheet = mesh(corners, [[0, 1, 2, 3]], textured(pixels, wrap=wrap), uvs=uvs)
    padded = np.pad(pixels, ((5, 5), (5, 5), (0, 0)), padding)
    weights = np.maximum(1 - np.abs((np.arange(48)[:, None] + 0.5) / 4 + 0.5 - np.arange(14)), 0)
    expected = np.einsum("yr,xc,rck->yxk", weights, weights, padded)
    assert_near(draw([sheet], (48, 48), samples=samples)[..., :3], expected)


@pytest.mark.parametrize("mapping", ["perspective", "affine"])
def test_mapping_on_a_receding_quad(textured, mapping):
    eye = Eye((0, 1.5, 3), size=(64, 64), focal_length=64)
    corners, uvs = [(-1, 0, 1), (1, 0, 1), (1, 0, -4), (-1, 0, -4)], [[0, 1], [1, 1], [1, 0], [0, 0]]
    ramp = np.arange(256)[:, None, None].repeat(3, axis=2)
    material = textured(ramp, mapping=mapping, filter="nearest")
    frame = eye.draw([mesh(corners, [[0, 1, 2, 3]], material, uvs=uvs)], samples=1)
    bottom, top = eye.project((0, 0, 1))[1], eye.project((0, 0, -4))[1]
    rows = np.arange(int(top) + 1, int(bottom))
    along = {
        "affine": (rows + 0.5 - top) / (bottom - top),
        "perspective": (eye.hits((0, 1, 0))[0][rows, 32, 2] + 4) / 5,
    }
    assert_near(frame[rows, 32, 0], 256 * along[mapping] - 0.5)


@pytest.mark.parametrize("factor", [2, 4, 8])
def test_a_reduced_texture_shows_the_means_of_its_blocks(textured, factor):
    pixels = noise(16 * factor, 16 * factor)
    expected = pixels.reshape(16, factor, 16, factor, 3).mean(axis=(1, 3))
    assert_near(draw([rectangle(0, 0, 16, 16, textured(pixels))], (16, 16))[..., :3], expected, 1.5)


@pytest.mark.parametrize("shape", [(3, 3), (5, 9), (1, 31), (31, 1), (37, 75), (301, 701)])
def test_the_smallest_mipmap_counts_every_texel_of_an_odd_size(textured, shape):
    pixels = np.zeros((*shape, 3))
    pixels[-(shape[0] // 3 + 1) :, :, 0] = pixels[:, -(shape[1] // 3 + 1) :, 1] = 255
    frame = draw([rectangle(0, 0, 32, 32, textured(pixels, uv_scale=100))])
    assert_near(frame[..., :3], pixels.mean(axis=(0, 1)), 2)


def test_a_checked_floor_fades_to_grey_without_moire(textured):
    checks = (np.indices((64, 64)).sum(axis=0) % 2 * 255)[..., None].repeat(3, axis=2)
    floor = {
        "type": "plane",
        "size": 400,
        "rotation": [-90, 20, 0],
        "material": textured(checks, uv_scale=400),
    }
    assert_near(Eye((0, 2, 2)).draw([floor])[..., :3], 127.5, 1.5)


@pytest.mark.parametrize("side", [3, 11, 32])
@pytest.mark.parametrize(
    "keys", [{}, {"filter": "nearest"}, {"uv_scale": 3}, {"wrap": "mirror", "uv_scale": 2}]
)
def test_a_region_never_bleeds(textured, side, keys):
    atlas = np.zeros((32, 32, 3)) + np.array([255, 0, 0])
    atlas[5:18, 7:16] = (0, 255, 0)
    sheet = rectangle(0, 0, side, side, textured(atlas, region=[7, 5, 9, 13], **keys), rotation=[20, 30, 40])
    assert_near(draw([sheet])[..., :3].max(axis=(0, 1)), (0, 255, 0), 0)


@pytest.mark.parametrize("side", [5, 32])
def test_the_colour_of_invisible_texels_never_shows(textured, side):
    pixels = np.where(noise(16, 16, 1) < 128, (255, 0, 0, 0), (0, 255, 0, 255))
    frame = draw([rectangle(0, 0, side, side, textured(pixels))], background="transparent")
    assert_near(frame[frame[..., 3] > 0][:, :3], (0, 255, 0))
    assert_near(frame[:side, :side, 3].mean(), pixels[..., 3].mean(), 4)


def test_texture_alpha_blends_and_colour_multiplies(textured):
    pixels = noise(32, 32, 4)
    frame = draw(
        [rectangle(0, 0, 32, 32, textured(pixels, color="#ff8040", opacity=0.8))], background="white"
    )
    alpha = pixels[..., 3:] / 255 * 0.8
    assert_near(
        frame[..., :3],
        encode(decode(pixels[..., :3]) * decode([255, 128, 64])) * alpha + 255 * (1 - alpha),
        1.2,
    )
