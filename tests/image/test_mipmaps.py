import numpy as np
import pytest

from render3d.image.mipmaps import build_mipmap
from render3d.image.texels import ALPHA_DATA, DATA


@pytest.mark.parametrize("shape", [(2, 2), (7, 13), (1, 30), (1201, 1100)])
def test_data_is_averaged_by_area_with_alpha_as_a_plain_channel(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 4), np.uint8)
    mipmap = build_mipmap(pixels, ("clamp", "clamp"), DATA | ALPHA_DATA, all_levels=True)
    expected = pixels.astype(float)
    for axis, size in enumerate(shape):
        half = max(size // 2, 1)
        edges = np.arange(half + 1)[:, None] * size / half
        overlaps = np.diff(np.clip(edges - np.arange(size), 0, 1), axis=0) * half / size
        expected = np.moveaxis(np.tensordot(overlaps, expected, (1, axis)), 0, axis)
    for start, wanted in zip(mipmap.level_starts, (pixels, expected), strict=False):
        height, width = np.add(wanted.shape[:2], 2)
        level = mipmap.texels[start : start + height * width].view(np.uint8).reshape(height, width, 4)
        np.testing.assert_allclose(level[1:-1, 1:-1], wanted, atol=0.51, rtol=0)


def test_an_8k_texture_is_not_copied():
    pixels = np.zeros((4096, 8192, 4), np.uint8)
    mipmap = build_mipmap(pixels, ("clamp", "clamp"), DATA, all_levels=True)
    assert np.shares_memory(mipmap.bare_pixels, pixels)
    assert mipmap.texels.nbytes < 0.34 * pixels.nbytes
