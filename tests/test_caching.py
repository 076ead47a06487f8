"""What stays in memory from frame to frame, counted in bytes."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest
from PIL import Image

import render3d
from render3d.caching import MEGABYTE, bounded_cache
from render3d.image.texture import Texture
from render3d.typography.font import Font
from render3d.typography.font_files import DEFAULT_FONT

SIDE = 384
SCROLLING = {"region": [{"expr": "t"}, 0, SIDE - 64, SIDE]}


class Owner:
    pass


def counting(*limits):
    calls = []

    @bounded_cache(*limits)
    def zeros(owner, length, salt=0):
        calls.append(length)
        return bytes(length)

    return zeros, calls


def test_the_least_recently_used_result_goes_when_the_bytes_run_out():
    (zeros, calls), owner = counting(100, 1000, len), Owner()
    for length in (400, 401, 400, 402, 400, 401):
        assert len(zeros(owner, length)) == length
    assert calls == [400, 401, 402, 401]


def test_entries_are_limited_too_and_a_result_past_the_budget_is_kept_alone():
    (zeros, calls), owner = counting(2, 1000, len), Owner()
    for length in (1, 2, 3, 1, 5000, 5000, 1):
        zeros(owner, length)
    assert calls == [1, 2, 3, 1, 5000, 1]


def test_regions_share_the_atlas_and_die_with_it():
    atlas = Texture(np.zeros((8, 8, 4), np.uint8))
    cell = weakref.ref(atlas.region(4, 0, 4, 4))
    assert cell() is atlas.region(9, -1, 4, 4) and np.shares_memory(cell().pixels, atlas.pixels)
    assert atlas.region(0, 0, 8, 8) is atlas
    del atlas
    assert cell() is None


@pytest.fixture
def atlas(tmp_path):
    Image.new("RGB", (SIDE, SIDE), "teal").save(tmp_path / "atlas.png")
    return str(tmp_path / "atlas.png")


def retained_by_frames(objects, frames, **keys):
    """The bytes that drawing the frames leaves behind, while the scene lives."""
    scene = render3d.load_scene({"objects": objects, "size": [32, 32], "fps": 1, "duration": frames, **keys})
    render3d.render_frame(scene)
    tracemalloc.start()
    try:
        for _ in render3d.render_frames(scene, jobs=1):
            pass
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("raster", ["depth", "pillow"])
@pytest.mark.parametrize("kind", ["plane", "sprite"])
def test_an_animated_region_keeps_a_few_crops(atlas, kind, raster):
    node = {"type": kind, "material": SCROLLING | {"texture": atlas}}
    if kind == "sprite":
        node = {"type": kind, "material": SCROLLING, "image": atlas, "sheet": {"columns": 2}}
    assert retained_by_frames([node], 60, raster=raster) < 8 * MEGABYTE  # all 60 would take 28


def test_text_of_an_animated_size_keeps_a_few_glyphs():
    text = {"type": "text", "text": "MW", "overlay": [0.5, 0.5], "size": {"expr": "1500 + t"}}
    assert retained_by_frames([text], 16) < 40 * MEGABYTE  # all 32 would take 50


def test_nothing_of_a_scene_outlives_it_but_large_images(atlas, monkeypatch):
    monkeypatch.setattr("render3d.world.recent_files._BUDGET", 0)

    def living():
        gc.collect()
        return sum(type(each) in (Texture, Font) for each in gc.get_objects())

    text = {"type": "text", "text": "A", "font": str(DEFAULT_FONT)}
    sprite = {"type": "sprite", "image": atlas, "sheet": {"columns": 2}}
    scene = {"objects": [sprite, text, text | {"overlay": [0.5, 0.5]}], "size": [32, 32]}
    render3d.render_frame(scene)
    before = living()
    render3d.render_frame(scene)
    assert living() == before
