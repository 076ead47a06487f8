import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import render3d
from tests.output.clips import read_with_pillow
from tests.running import color_of, fading, wall


def test_a_frame_is_rgba_bytes():
    frame = render3d.render_frame(render3d.load_scene(wall({"color": "tomato"}), size=(8, 6)))
    assert (frame.shape, frame.dtype) == ((6, 8, 4), np.uint8)
    assert (frame == (255, 99, 71, 255)).all()


@pytest.mark.parametrize(
    ("frames", "levels"),
    [(None, [0, 1, 2, 3, 4]), (np.int64(3), [3]), (range(1, 5, 2), [1, 3]), (slice(3, None), [3, 4])],
)
def test_frames_come_in_order(frames, levels):
    assert [frame[0, 0, 0] for frame in render3d.render_frames(fading(), frames)] == levels


@pytest.mark.parametrize("frames", [5, -1, 1.5, "1", True, range(3, 3), range(6), range(4, 0, -1), [1]])
def test_bad_frames_are_refused_at_the_call(frames):
    with pytest.raises(render3d.Render3dError, match="frame"):
        render3d.render_frames(fading(), frames)


@pytest.mark.parametrize(
    "options",
    [
        {"fps": "fast"},
        {"fps": 0},
        {"samples": 3},
        {"size": (0, 1)},
        {"size": "8x8"},
        {"size": (8.5, 8)},
        {"turntable": "4"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(render3d.Render3dError):
        render3d.load_scene(fading(), **options)


def test_options_reach_the_scene():
    source = wall({"color": "${tint}"}, params={"tint": "red"}, duration=2)
    scene = render3d.load_scene(source, fps=29.97, overrides=["duration=1"], params={"tint": "blue"})
    assert (scene.fps, scene.frame_count) == (Fraction(2997, 100), 30)
    assert render3d.render_frame(scene)[0, 0].tolist() == [0, 0, 255, 255]


def test_render_to_reports_progress_and_files_and_prints_nothing(tmp_path, capfd):
    heard = []
    files = render3d.render_to(
        fading(), tmp_path / "frames", range(2, 4), progress=lambda *step: heard.append(step)
    )
    assert [(path.name, color_of(path)[0]) for path in files] == [("0002.png", 2), ("0003.png", 3)]
    assert heard == [(1, 2), (2, 2)]
    assert capfd.readouterr() == ("", "")


def test_skipping_frames_keeps_the_speed(tmp_path):
    render3d.render_to(fading(6), tmp_path / "a.gif", range(0, 6, 2))
    assert read_with_pillow(tmp_path / "a.gif")[1] == [200] * 3


def test_every_export_exists():
    assert all(hasattr(render3d, name) for name in render3d.__all__)
    assert not hasattr(render3d, "nothing")


def test_importing_and_help_do_not_import_numpy():
    code = "import sys, render3d.cli.main as cli; cli.main(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_a_video_of_a_still_says_how_to_make_it_move(tmp_path, caplog):
    caplog.set_level("INFO", "render3d")
    render3d.render_to({"size": [16, 16], "raster": "pillow", "objects": []}, tmp_path / "still.mp4")
    assert "set a duration or --turntable" in caplog.text
