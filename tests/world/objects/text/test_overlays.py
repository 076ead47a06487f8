import random

import numpy as np
import pytest

from render3d.world.loading import load_scene
from render3d.world.options import Options

LONG = "Maximiliana Theodora Wolfeschlegelsteinhausen 👩🏾‍💻 and friends, jumping"


def scene_of(text=LONG, output=None, duration=None, **keys):
    node = {"type": "text", "text": text, "overlay": [0.5, 0.5], **keys}
    return load_scene({"objects": [node], "size": [320, 180], "duration": duration}, Options(size=output))


def ink(scene, time=0):
    """The left, top, right and bottom of what is drawn, and how many pixels' worth of it there is."""
    corners, area = [], 0
    for each in scene.snapshot(time).overlays:
        rows, columns = np.nonzero(each.pixels[..., 3])
        corners += [(each.left + columns.min(), each.top + rows.min())]
        corners += [(each.left + columns.max() + 1, each.top + rows.max() + 1)]
        area += each.pixels[..., 3].sum() / 255
    return (*np.min(corners, axis=0), *np.max(corners, axis=0), area) if corners else None


def test_an_overlay_never_runs_off_the_frame():
    chance = random.Random(2)
    for _ in range(40):
        width, height = output = chance.choice([(320, 180), (180, 320), (400, 100)])
        keys = {
            "overlay": [chance.choice([-0.1, 0, 0.3, 0.97, 1]) for _ in "xy"],
            "align": chance.choice(["left", "center", "right"]),
            "size": chance.choice([90, 400]),
            "max_lines": chance.choice([None, 1, 2]),
            "max_width": chance.choice([None, 2000]),
        }
        left, top, right, bottom, _ = ink(scene_of(chance.choice([LONG, LONG + "\n\nÅ" * 9]), output, **keys))
        assert min(left, top, width - right, height - bottom) >= 1, keys


def test_a_text_in_a_corner_is_moved_and_keeps_its_size():
    middle, corner = (ink(scene_of("Ago", overlay=at, size=30)) for at in ([0.5, 0.5], [1, 0]))
    assert corner[4] == pytest.approx(middle[4], rel=0.01)
    assert (corner[1], 320 - corner[2]) == pytest.approx((3.6, 3.6), abs=1)


def test_a_long_text_wraps_from_its_anchor():
    left, top, right, bottom, _ = ink(scene_of(overlay=[0.25, 0.5], align="left", size=14))
    assert left == pytest.approx(80, abs=1.5)
    assert right < 320
    assert bottom - top > 28


@pytest.mark.parametrize("factor", [1, 2])
def test_max_width_is_in_pixels_of_the_scenes_own_size(factor):
    left, _, right, _, _ = ink(
        scene_of("HHHH HHHH", (320 * factor, 180 * factor), size=40, max_width=100, max_lines=1)
    )
    assert 96 * factor <= right - left <= 100 * factor


def test_an_overlay_may_slide_in_and_fits_where_it_rests():
    still = scene_of(overlay=[0.1, 0.5], align="left", size=20)
    sliding = scene_of(overlay=[{"from": -1, "to": 0.1, "over": 1}, 0.5], align="left", size=20, duration=2)
    assert ink(sliding, 0) is None
    assert ink(sliding, 1.5) == ink(still)


def test_a_ticker_and_rolling_credits_pass_through_at_their_size():
    ticker = scene_of("H " * 99, overlay=[{"from": 1, "to": -9}, 0.5], align="left", size=20, duration=2)
    assert ink(ticker, 1)[3] - ink(ticker, 1)[1] < 18
    credits = scene_of("H\n" * 99, overlay=[0.5, {"from": 8, "to": -8}], size=20, duration=2)
    assert ink(credits, 1)[2] - ink(credits, 1)[0] > 11


def test_an_emoji_keeps_its_colours_and_takes_the_opacity():
    (square,) = scene_of("🟥", size=40, material={"color": "blue", "opacity": 0.5}).snapshot(0).overlays
    assert square.pixels[20, 20].tolist() == [0xDD, 0x2E, 0x44, 128]


def test_keys_that_an_overlay_ignores_are_named(caplog):
    scene_of("Hi", position=[0, 0, 0])
    assert not caplog.text
    scene_of("Hi", rotation=[0, 0, 30], scale=2)
    assert "ignores its rotation and scale" in caplog.text
