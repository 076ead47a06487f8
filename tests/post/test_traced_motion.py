"""Motion blur in photo quality."""

import numpy as np
import pytest

from render3d.render import photo
from tests.raster.drawing import assert_near
from tests.trace.photos import FLOOR, GLASS, MIRROR, draw, from_front, scene, unlit

GOLD = {"color": "gold", "metallic": 1, "roughness": 0.1}


def still_life(way, **keys):
    """A small box moves far above two spheres, which are in the rows from 12 down."""
    return scene(
        FLOOR | {"size": 8},
        {"type": "sphere", "position": [-0.6, 0.5, 0], "material": GOLD},
        {"type": "sphere", "position": [0.6, 0.5, 0], "material": GLASS},
        {"type": "box", "size": 0.05, "position": [{"from": -way, "to": way}, 1.5, 0]},
        camera={"position": [0, 2, 5], "look_at": [0, 0.6, 0], "fov": 24},
        **{"size": [96, 64], "tone": "neutral", "duration": 1, "fps": 2, "motion_blur": 1} | keys,
    )


@pytest.mark.parametrize(
    ("way", "keys"),
    [(0.05, {}), (0.5, {}), (0.5, {"background": "transparent"}), (0.5, {"bloom": 0.5})],
    ids=str,
)
def test_what_stands_still_looks_as_it_does_without_blur(way, keys):
    blurred, sharp = (draw(still_life(way, motion_blur=shutter, **keys), 1) for shutter in (1, 0))
    apart = np.abs(blurred - sharp).max(axis=2)
    assert apart[:12].max() > 20
    assert (apart[12:] > 4).mean() < 0.005 and apart[12:].mean() < 0.5


def test_many_moments_take_few_paths_each(monkeypatch):
    paths, trace = [], photo.trace_light
    monkeypatch.setattr(photo, "trace_light", lambda *args: paths.append(args[1].paths) or trace(*args))
    draw(still_life(1, size=[64, 48]), 1)
    assert len(paths) > 20 and sorted(paths)[-2:] == [4, 24]


def test_what_moves_in_a_still_mirror_leaves_a_streak_and_no_sharp_ghost():
    """Behind the camera, a bar of 8 pixels travels 32."""
    mirror = {"type": "plane", "size": 100, "material": MIRROR}
    bar = {
        "type": "box",
        "size": [8, 100, 1],
        "position": [{"from": -32, "to": 32}, 0, 9],
        "material": unlit("white"),
    }
    keys = {"size": [64, 8], "camera": from_front(8), "lights": [], "duration": 1, "fps": 2, "motion_blur": 1}
    # One in view tells how many moments that takes.
    speck = bar | {"size": 0.1, "position": [{"from": -32, "to": 32}, 3.5, 1], "material": unlit("black")}
    row = draw(scene(mirror, bar, speck, **keys), 1)[5, :, 0]
    assert_near(row[np.r_[:8, 56:64]], 0, 2)
    assert_near(row[22:42], 255 * 8 / 32, 16)


def test_the_image_in_a_mirror_streaks_evenly_as_the_camera_circles_it():
    mirror = {"type": "plane", "size": 0.6, "material": {"color": "white", "metallic": 1, "roughness": 0}}
    pole = {"type": "plane", "size": [0.04, 4], "position": [0, 0, 12]}
    pole["material"] = {"color": "white", "shading": "unlit"}
    camera = {"position": [{"from": -0.2, "to": 0.2}, 0, 4], "look_at": [0, 0, 0], "fov": 10}
    keys = {"camera": camera, "size": [64, 64], "lights": [], "duration": 1, "fps": 2, "motion_blur": 1}
    row = draw(scene(mirror, pole, **keys), 1)[24:40, :, 1].mean(axis=0)
    # The eye goes 0.2 aside, which moves an image 16 away by 0.2 * (1 / 4 - 1 / 16) radians.
    streak = 0.2 * (1 / 4 - 1 / 16) * 32 / np.tan(np.radians(5))
    assert (row > row.max() / 2).sum() == pytest.approx(streak, abs=1.5)
    assert row[27:37].std() < 0.15 * row[27:37].mean()
