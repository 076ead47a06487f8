"""Each gallery scene from start to end, against its baseline. `pytest --golden-update` records them."""

import functools
from pathlib import Path

import pytest

import render3d

SCENES = sorted((Path(__file__).parents[1] / "scenes").glob("*.yaml"))
LONGER_SIDE, FPS = 192, 10


@functools.cache
def reduced(path):
    size = render3d.load_scene(path).size
    return {"size": tuple(round(side * LONGER_SIDE / max(size)) for side in size), "fps": FPS}


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_gallery(golden, path):
    golden(path, path.stem, store=1, **reduced(path))
