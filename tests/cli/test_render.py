import io
import os
import signal
import sys
from pathlib import Path

import pytest

from render3d.cli import progress
from tests.output.clips import names, read
from tests.running import RENDER3D, color_of, fading, posix_only, save, started, wait_until, wall


def test_default_outputs(run):
    save("still.json", wall({"color": "red"}))
    save("moving.json", fading())
    for arguments in (["still.json"], ["moving.json"], ["moving.json", "--frame", 3]):
        assert run("render", *arguments)[:2] == (0, "")
    assert names(Path("outputs")) == ["moving.mp4", "moving.png", "still.png"]
    assert color_of("outputs/moving.png") == (3, 3, 3)
    assert len(read(Path("outputs/moving.mp4"), (32, 24))) == 5


def test_a_range_is_named_by_frame_number(run):
    save("a.json", fading())
    run("render", "a.json", "-o", "f/", "--frames", "2:4", "--size", "40X30")
    assert [(name, color_of(f"f/{name}")[0]) for name in names(Path("f"))] == [
        ("0002.png", 2),
        ("0003.png", 3),
    ]
    assert read(Path("f/0002.png")).shape == (1, 30, 40, 4)


def test_a_still_of_an_animation_is_its_first_frame(run):
    save("-100%d.json", fading())
    assert "the first of 5" in run("render", "-o", "a.png", "--", "-100%d.json")[2]
    assert color_of("a.png") == (0, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--frame 5", "there is no frame 5; the scene has frames 0 to 4"),
        ("--frames 3:9", "there is no frame 8"),
        ("--frames 3", "write A:B"),
        ("--frame 1 --frames 1:2", "either"),
        ("--frames 0:2 -o a.png", "holds one frame"),
        ("--size 0x4", "is not a size"),
        ("--fps 1/0", "is not a frame rate"),
        ("--turntable nan", "is not a duration"),
        ("--jobs 0", "--jobs"),
        ("-o a.avi", "unknown format"),
        ("--set camera.fvo=1", "fov"),
    ],
)
def test_bad_usage(run, arguments, message):
    save("a.json", fading())
    status, _, error = run("render", "a.json", *arguments.split())
    assert status == 2
    assert message in error
    assert names(Path()) == ["a.json"]


def test_a_texture_is_not_overwritten(run):
    save("a.json", wall({"texture": "a.png"}))
    save("a.png", (1, 2, 3))
    before = Path("a.png").read_bytes()
    assert run("render", "a.json", "-o", "a.png")[0] == 2
    assert Path("a.png").read_bytes() == before


@pytest.mark.parametrize(
    "arguments", [["render", "\x1b]0;x\x07.yaml"], ["render", "a", "\x1b]0;x\x07"], ["\x9b2J"]]
)
def test_control_characters_are_shown_as_text(run, arguments):
    error = run(*arguments)[2]
    assert error.replace("\n", "").isprintable()
    assert "\\x" in error


@posix_only
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_the_earlier_file_and_nothing_else(run, number, status):
    save("a.json", fading(100_000))
    save("a.mp4", "earlier")
    with started(*RENDER3D, "render", "a.json", "-o", "a.mp4", start_new_session=True) as process:
        wait_until(lambda: list(Path().glob(".render3d-*/*")))
        os.killpg(process.pid, number)  # as a terminal does
        assert process.communicate(timeout=30)[1].splitlines()[-1] == "interrupted"
    assert process.returncode == status
    assert names(Path()) == ["a.json", "a.mp4"]
    assert Path("a.mp4").read_text() == "earlier"


@posix_only
def test_watch_follows_the_files_and_outlives_bad_edits(run):
    def shows(color):
        wait_until(lambda: Path("out.png").exists() and color_of("out.png") == color)

    def complains():
        wait_until(lambda: "new.png" in Path("log").read_text())

    save("a.json", wall({"texture": "t.png"}))
    save("t.png", (255, 0, 0))
    command = (*RENDER3D, "render", "a.json", "-o", "out.png", "--watch")
    with Path("log").open("w") as log, started(*command, stderr=log) as process:
        shows((255, 0, 0))
        save("t.png", (0, 255, 0))
        shows((0, 255, 0))
        save("a.json", wall({"texture": "new.png"}))
        complains()
        save("new.png", (0, 0, 255))
        shows((0, 0, 255))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


@posix_only
def test_watch_goes_on_once_a_file_in_its_way_is_moved(run):
    save("in/a.json", wall({"color": "red"}))
    save("outputs/a.png", "mine")
    with Path("log").open("w") as log, started(*RENDER3D, "render", "in/a.json", "--watch", stderr=log):
        wait_until(lambda: "watching" in Path("log").read_text())
        Path("outputs/a.png").rename("mine.txt")
        wait_until(Path("outputs/a.png").exists)
    assert (color_of("outputs/a.png"), Path("mine.txt").read_text()) == ((255, 0, 0), "mine")


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_gives_the_rate_and_the_time_left(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    with progress.Progress("[red]a.mp4", "frames") as report:
        report(1, 221)
        assert not screen.getvalue()
        now = 10
        report(21, 221)
    assert "[red]a.mp4" in screen.getvalue()
    assert "21/221 frames, 2.0 a second, 0:01:40 left" in screen.getvalue()
    assert ("\x1b" in screen.getvalue()) == terminal


def test_the_count_is_of_the_frames_that_a_gif_kept(run):
    save("a.yaml", "size: [8, 8]\nfps: 100\nduration: 0.1\nraster: pillow\nobjects: [{type: box}]")
    assert "wrote a.gif (5 frames" in run("render", "a.yaml", "-o", "a.gif")[2]


def test_options_for_models_on_a_scene_with_none(run):
    save("a.json", wall({"color": "red"}))
    save("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    status, _, error = run("check", "a.json", "--animation", "Run")
    assert (status, error) == (0, "a.json has no model, so --animation changes nothing\n")
    status, _, error = run("batch", "a.json", "b.obj", "--out-dir", "out", "--up", "z", "--size", "8x8")
    assert status == 0 and error.count("has no model") == 1
    assert "a.json has no model, so --up changes nothing" in error


def test_a_message_that_cannot_be_written_is_no_failure(run, monkeypatch):
    class Full(io.StringIO):
        def write(self, text):
            raise OSError(28, "No space left on device")

    save("still.json", wall({"color": "red"}))
    monkeypatch.setattr(sys, "stderr", Full())
    assert run("render", "still.json", "-o", "a.png")[0] == 0
    assert color_of("a.png") == (255, 0, 0)


def test_results_that_arrive_together_give_no_rate(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    with progress.Progress("batch", "jobs") as report:
        now = 60
        report(1, 5)
        now = 60.001
        report(2, 5)
    assert not capsys.readouterr().err


def test_a_video_too_large_for_ffmpeg(run):
    save("still.json", wall({"color": "red"}))
    status, _, error = run("render", "still.json", "--size", "16384x16384", "-o", "a.mp4")
    assert status == 2 and "at most 260,000,000 pixels" in error


def test_running_out_of_threads(run, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    save("moving.json", fading())
    monkeypatch.setattr("threading.Thread.start", refuse)
    status, _, error = run("render", "moving.json", "-o", "a.apng")
    assert status == 2 and "fewer --jobs" in error
