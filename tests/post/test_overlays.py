import numpy as np
import pytest

from render3d.post.overlays import apply_overlays
from render3d.snapshot import Overlay
from tests.raster.drawing import assert_near


@pytest.mark.parametrize("left", [-9, -2, 1, 6, 9])
@pytest.mark.parametrize("top", [-9, -1, 4, 9])
def test_an_overlay_is_cut_at_the_frames_sides(left, top):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 4, 4), np.uint8)
    pixels[..., 3] = 255
    wide = np.zeros((30, 30, 4))
    wide[10 + top : 13 + top, 10 + left : 14 + left] = pixels
    assert_near(
        apply_overlays(np.zeros((6, 8, 4), np.uint8), [Overlay(pixels, left, top)]), wide[10:16, 10:18], 0
    )


def test_overlays_blend_in_order_with_straight_alpha():
    red, blue = (
        Overlay(np.array([[color]], np.uint8), 0, 0) for color in ((255, 0, 0, 128), (0, 0, 255, 128))
    )
    assert_near(apply_overlays(np.zeros((1, 1, 4), np.uint8), [red, blue]), (85, 0, 170, 192))
