import numpy as np

from render3d.golden.previews import encode_preview
from render3d.golden.report_images import changed_regions, compare_previews


def test_near_pixels_are_one_change_and_far_ones_are_several():
    changed = np.zeros((90, 160), bool)
    changed[5, 150] = changed[7, 155] = changed[80:85, 3:60] = changed[40, 80] = True
    assert changed_regions(changed) == ((150, 5, 6, 3), (80, 40, 1, 1), (3, 80, 57, 5))
    assert changed_regions(np.zeros((1, 1), bool)) == ()


def test_the_encoders_noise_is_not_taken_for_a_change():
    before = np.full((180, 320, 4), 255, np.uint8)
    before[:, :160, :3] = np.random.default_rng(0).integers(0, 256, (45, 40, 3)).repeat(4, 0).repeat(4, 1)
    after = before.copy()
    after[100:120, 240:280, :3] = 0
    images, _ = compare_previews(encode_preview(before), after, with_diff=True)
    (region,) = images.regions
    assert np.abs(np.subtract(region, (120, 50, 20, 10))).max() <= 4
