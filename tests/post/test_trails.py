import numpy as np
import pytest

import render3d
from tests.raster.drawing import assert_near, both_rasterizers, rectangle, scene, unlit


def hopping(half_life=0.1, others=(), **keys):
    """In frame n, a square covers the columns 4 n to 4 n + 3. The frame is not a whole number of lanes."""
    square = rectangle(0, 0, 4, 4, unlit()) | {"position": [{"expr": "2 + 40 * t"}, -2, 1]}
    return render3d.load_scene(
        scene([square, *others], (81, 7), fps=10, duration=2, trails=half_life, **keys)
    )


@both_rasterizers
@pytest.mark.parametrize("frames", [1, 2.5])
def test_a_trail_halves_every_half_life(raster, frames):
    frame = render3d.render_frame(hopping(frames / 10, raster=raster, background="#204060"), 15)
    weight, behind = 0.5 ** (np.arange(15, -1, -1)[:, None] / frames), np.array([0x20, 0x40, 0x60])
    assert_near(frame[2, 2:64:4, :3], behind + (255 - behind) * weight)
    assert_near(frame[:, 65:, :3], behind, 0)


@both_rasterizers
def test_a_trail_fades_fully(raster):
    assert not render3d.render_frame(hopping(raster=raster), 15)[:, :24, :3].any()


@both_rasterizers
def test_a_trail_on_nothing_fades_in_alpha_alone(raster):
    frame = render3d.render_frame(hopping(raster=raster, background="transparent"), 3)
    assert_near(frame[2, 2:16:4], [(255, 255, 255, 255 / share) for share in (8, 4, 2, 1)])


@both_rasterizers
@pytest.mark.parametrize("loop", [False, True])
def test_only_a_loop_has_a_trail_at_its_first_frame(raster, loop):
    frame = render3d.render_frame(hopping(raster=raster, loop=loop), 0)
    assert_near(frame[2, [74, 78, 2], 0], (64 * loop, 128 * loop, 255))


@both_rasterizers
@pytest.mark.parametrize("background", ["#406080", "transparent"])
def test_still_things_keep_their_colour(raster, background):
    looks = [unlit("teal"), unlit("#ff804060"), unlit("#402010", blend="add")]
    still = [rectangle(50.3 + 9 * k, 1.4, 7, 4, look) for k, look in enumerate(looks)]
    with_trails, without = (
        render3d.render_frame(hopping(half_life, still, raster=raster, background=background), 5)[:, 45:]
        for half_life in (0.3, None)
    )
    assert_near(with_trails, without, 2)


@both_rasterizers
def test_a_trail_shows_over_a_wall(raster):
    backdrop = rectangle(0, 0, 81, 7, unlit("black"), -5)
    frame = render3d.render_frame(hopping(others=[backdrop], raster=raster), 3)
    assert_near(frame[2, 2:16:4, 0], (32, 64, 128, 255))


@both_rasterizers
@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("half_life", [0.07, 0.5])
def test_a_frame_alone_equals_that_frame_in_a_run(raster, loop, half_life):
    swarm = {"type": "particles", "count": 150, "radius": [0.05, 0.4], "material": {"opacity": 0.7}}
    keys = {"size": [37, 23], "fps": 10, "duration": 1.6, "trails": half_life, "loop": loop, "raster": raster}
    loaded = render3d.load_scene({"objects": [swarm], **keys})
    run = list(render3d.render_frames(loaded))
    for number in (15, 0, 9):
        assert_near(render3d.render_frame(loaded, number), run[number], 0)


@both_rasterizers
def test_scenery_in_front_hides_a_trail(raster):
    wall, post = rectangle(0, 0, 81, 7, unlit("navy"), -5), rectangle(4, 0, 4, 7, unlit("teal"), 5)
    frame = render3d.render_frame(hopping(others=[wall, post], raster=raster), 3)
    assert_near(frame[2, 2:16:4, :3], [(32, 32, 144), (0, 128, 128), (128, 128, 191), (255, 255, 255)])


@both_rasterizers
def test_scenery_leaves_a_trail_on_the_background_as_the_camera_moves(raster):
    camera = {"position": [{"expr": "40.5 + 40 * t"}, -3.5, 100], "direction": [0, 0, -1], "ortho": 7}
    loaded = hopping(others=[rectangle(60, 0, 4, 4, unlit())], raster=raster, camera=camera)
    assert_near(render3d.render_frame(loaded, 3)[2, 50:64:4, 0], (255, 128, 64, 32))


@pytest.mark.parametrize("others", [[], [rectangle(0, 0, 81, 7, unlit("black"), -5)]])
@pytest.mark.parametrize("width", [1, 4, 7])
def test_with_an_open_shutter_a_trail_is_unbroken(others, width):
    square = rectangle(0, 0, width, 4, unlit()) | {"position": [{"expr": "80 * t"}, -2, 1]}
    keys = scene([square, *others], (81, 7), fps=10, duration=1, trails=0.2, motion_blur=1)
    row = render3d.render_frame(keys, 9)[2, 16:68, 0].astype(int)
    assert row[0] > 0 and (row >= 0.85 * np.maximum.accumulate(row) - 1).all()


@both_rasterizers
@pytest.mark.parametrize("loop", [False, True])
def test_over_a_floor_and_blurred_a_frame_alone_equals_that_frame_in_a_run(raster, loop):
    things = [
        {"type": "particles", "count": 30, "radius": [0.1, 0.4], "material": {"opacity": 0.7}},
        {"type": "plane", "size": 5, "rotation": [-90, 0, 0]},
    ]
    keys = {"size": [37, 23], "fps": 10, "duration": 1.2, "trails": 0.05, "loop": loop, "raster": raster}
    loaded = render3d.load_scene({"objects": things, "motion_blur": 0.7, **keys})
    run = list(render3d.render_frames(loaded))
    for number in (11, 1):
        assert_near(render3d.render_frame(loaded, number), run[number], 0)
