"""The effects' formulas, measured in finished frames of both rasterizers."""

import numpy as np
import pytest
from PIL import Image

import render3d

pytestmark = pytest.mark.parametrize("raster", ["depth", "pillow"])

STAGE = {
    "size": [240, 160],
    "background": "black",
    "camera": {"position": [0, 0, 300], "look_at": [0, 0, 0], "focal_length": 300},
}


def red(raster, objects, frame=0, **keys):
    """From 0 to 1."""
    return render3d.render_frame({**STAGE, "raster": raster, "objects": objects, **keys}, frame)[..., 0] / 255


def centre(values):
    """From the middle of the frame, with Y up."""
    rows, columns = np.indices(values.shape) + 0.5
    return np.average(columns, weights=values) - 120, 80 - np.average(rows, weights=values)


def disc(point, **keys):
    return {
        "type": "particles",
        "points": [point],
        "radius": 12,
        "colors": ["red"],
        "fade": 0,
        "spin": 0,
        **keys,
    }


@pytest.mark.parametrize(("z", "scale"), [(100, 1.5), (-100, 0.75)])
def test_perspective_scales_a_discs_place_and_radius(raster, z, scale):
    values = red(raster, [disc([40, 20, z])])
    assert centre(values) == pytest.approx((40 * scale, 20 * scale), abs=0.3)
    assert np.sqrt(values.sum() / np.pi) == pytest.approx(12 * scale, abs=0.3)


def test_nothing_behind_the_eye_is_drawn(raster):
    assert red(raster, [disc([0, 0, 310])]).max() == 0


@pytest.mark.parametrize("depth", [150, 600])
def test_a_sprite_is_scaled_by_focal_length_over_depth(raster, depth, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.png")
    sprite = {"type": "sprite", "image": str(tmp_path / "red.png"), "size": [40, 20]}
    covered = red(raster, [{**sprite, "position": [20, -12, 300 - depth]}]) > 0.5
    scale = 300 / depth
    assert covered.sum() == 40 * scale * 20 * scale
    assert centre(covered) == pytest.approx((20 * scale, -12 * scale))


def test_a_trail_halves_in_its_half_life(raster):
    values = red(raster, [disc([-90, 0, 0], velocity=[300, 0, 0])], 6, fps=10, duration=1, trails=0.2)
    assert values[80, [210, 180, 150, 90]] == pytest.approx([1, 2**-0.5, 0.5, 0.25], abs=0.01)


@pytest.mark.parametrize("kind", ["particles", "starfield", "confetti", "maze"])
def test_an_effect_shows_with_no_keys_and_a_frame_alone_equals_it_in_a_run(raster, kind):
    scene = {"size": [160, 90], "raster": raster, "objects": [{"type": kind}]}
    still = render3d.render_frame(scene)
    assert (still != still[0, 0]).any(axis=2).sum() > 100
    moving = render3d.load_scene({**scene, "fps": 5, "duration": 1, "trails": 0.1})
    run = list(render3d.render_frames(moving))
    assert not np.array_equal(run[3], run[4])
    assert np.array_equal(render3d.render_frame(moving, 4), run[4])


def test_text_in_the_world_matches_an_overlay_of_its_size(raster):
    text = {"type": "text", "text": "Hog", "size": 70}
    world, overlay = red(raster, [text]), red(raster, [{**text, "overlay": [0.5, 0.5]}])
    assert world.sum() == pytest.approx(overlay.sum(), rel=0.03)
    assert np.abs(world - overlay).sum() < 0.1 * overlay.sum()


def test_text_has_no_dark_fringe(raster):
    objects = [{"type": "text", "text": "Hog", "size": 30, "rotation": [0, 40, 10]}]
    frame = render3d.render_frame(
        {**STAGE, "raster": raster, "background": "transparent", "objects": objects}
    )
    assert frame[frame[..., 3] > 30, :3].min() >= 250
