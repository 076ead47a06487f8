"""Pixels of the plotted objects and of rounded boxes, against areas worked out by hand."""

import numpy as np
import pytest
from pytest import approx

from render3d.api import load_scene, render_frame

UNLIT = {"color": "white", "shading": "unlit"}
BAR = [[-1, 0, 0], [1, 0, 0]]
DISC = {"expr": "[v * cos(360 * u), v * sin(360 * u), 0]"}
GROWING = {"from": 0, "to": 1}


def picture(*objects, frame=0, **keys):
    """The red channel, from 0 to 1, at 20 pixels a unit."""
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho": 4}
    scene = {
        "size": [80, 80],
        "background": "black",
        "lights": [],
        "camera": camera,
        "objects": list(objects),
    }
    return np.asarray(render_frame(load_scene(scene | keys), frame))[..., 0] / 255


@pytest.mark.parametrize("raster", ["depth", "pillow"])
@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ({"type": "box", "size": [2, 3, 0.1], "radius": 0.8}, 6 - (4 - np.pi) * 0.64),
        ({"type": "surface", "point": DISC, "segments": [64, 2]}, np.pi),
        ({"type": "tube", "points": BAR, "radius": 0.5, "reveal": 0.5}, 1 + np.pi / 4),
        ({"type": "lines", "points": BAR, "width": 20, "reveal": 0.5}, 1 + np.pi / 4),
        ({"type": "points", "positions": BAR, "size": 20}, np.pi / 2),
    ],
)
def test_each_covers_its_area(shape, area, raster):
    assert picture(shape | {"material": UNLIT}, raster=raster).sum() / 400 == approx(area, rel=0.04)


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "box", "size": [{"from": 0, "to": 4}, 0.4, 0.4], "radius": 0.1},
        {"type": "surface", "point": {"expr": "[u * (4 * t - 1) - 0.5, v - 0.5, 0]"}, "segments": 2},
        {"type": "tube", "points": BAR, "radius": 0.2, "reveal": GROWING},
        {"type": "lines", "points": BAR, "width": 8, "reveal": GROWING},
        {"type": "points", "positions": [{"from": BAR[0], "to": BAR[1]}], "size": 8},
    ],
)
def test_a_moving_end_is_blurred(shape):
    def grey_pixels(blur):
        row = picture(shape | {"material": UNLIT}, frame=2, duration=1, fps=4, motion_blur=blur)[40]
        return ((row > 0.02) & (row < 0.98)).sum()

    assert grey_pixels(0) <= 4 and grey_pixels(1) >= 8


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "box", "size": 0.6, "radius": 0.2},
        {"type": "surface", "point": DISC, "segments": 8, "scale": 0.4},
        {"type": "tube", "points": [[0, -1, 0], [0, 1, 0]], "radius": 0.3},
    ],
)
def test_solids_cast_shadows(shape):
    wall = {"type": "plane", "size": 4, "material": {"color": "white"}}
    sun = {"type": "sun", "direction": [1, 0, -1], "shadows": True}
    row = picture(wall, shape | {"position": [0, 0, 1]}, lights=[sun])[40]
    assert row[60] < 0.05 and row[20] > 0.5
