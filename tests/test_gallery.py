"""Every frame of every gallery scene, against its baseline. `pytest --golden-update` records them."""

from pathlib import Path

import pytest

import render3d

SCENES = sorted((Path(__file__).parents[1] / "scenes").glob("*.yaml"))
LONGER_SIDE = 192


def small_size(path):
    size = render3d.load_scene(path).size
    return tuple(round(side * LONGER_SIDE / max(size)) for side in size)


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_gallery(golden, path):
    golden(path, path.stem, size=small_size(path), store=1)
