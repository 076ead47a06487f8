"""Whole or not at all."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from threading import Barrier

import pytest

from render3d.errors import OutputError
from render3d.output.targets import Numbering, parse_target
from tests.output.clips import ANIMATED, flat, moving_square, names, read, write
from tests.running import posix_only

ROOT = Path(__file__).parents[2]


def interrupt_at(last):
    def before_frame(number):
        if number == last:
            raise KeyboardInterrupt

    return before_frame


def run_python(code):
    prelude = "import os, numpy as np\nfrom tests.output.clips import *\n"
    # Without -B, a limit on file sizes would leave cut-off bytecode behind, which breaks later imports.
    command = [sys.executable, "-B", "-c", prelude + code]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("suffix", ANIMATED)
def test_an_interruption_leaves_only_the_earlier_file(tmp_path, suffix):
    output = tmp_path / f"a.{suffix}"
    output.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write(moving_square(), output, before_frame=interrupt_at(3))
    assert output.read_text() == "earlier"
    assert names(tmp_path) == [output.name]


@posix_only
def test_a_full_disk_leaves_only_the_earlier_files(tmp_path):
    outputs = [f"a.{suffix}" for suffix in (*ANIMATED, "png", "jpg")]
    for name in (*outputs, "0000.png"):
        (tmp_path / name).write_text("earlier")
    result = run_python(f"""
import resource
from render3d import OutputError
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
frames = np.random.default_rng(0).integers(0, 256, (3, 96, 96, 4), np.uint8)
for name in {[*outputs, "%04d.png"]}:
    try:
        write(frames, {str(tmp_path)!r} + "/" + name)
    except OutputError as error:
        print(error)
""")
    assert result.stdout.count("cannot write") == 9, result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 9


def test_the_next_run_clears_up_after_a_killed_one(tmp_path):
    output = tmp_path / "a.apng"
    die = "lambda number: number == 3 and os._exit(9)"
    assert run_python(f"write(moving_square(), {str(output)!r}, before_frame={die})").returncode == 9
    assert not output.exists()
    write(moving_square(), output)
    assert names(tmp_path) == ["a.apng"]


@pytest.mark.parametrize("output", ["a.mp4", "a.gif", "%d.png"])
def test_of_two_runs_on_one_output_one_wins_whole(tmp_path, output):
    together = Barrier(2)

    def run(level):
        # Windows may refuse the second of two renames at one instant.
        with suppress(OutputError) if sys.platform == "win32" else nullcontext():
            write([flat((level,) * 3)] * 8, tmp_path / output, before_frame=lambda number: together.wait(10))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, (0, 255)))
    levels = [frame[0, 0, 0] > 128 for path in tmp_path.iterdir() for frame in read(path)]
    assert levels in ([True] * 8, [False] * 8)


@pytest.mark.parametrize(
    "name",
    [
        "a b",
        "100%",
        "50%discount",
        *(pytest.param(name, marks=posix_only) for name in ("c:d", "pipe:1")),
        "-dash",
        "größe 猫",
        "x" * 250,
    ],
)
def test_any_ordinary_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(moving_square(), f"{name}.mp4", f"{name}/{name}.MOV", f"{name}/frames/")
    assert len(read(tmp_path / f"{name}.mp4")) == 6
    assert names(tmp_path / name) == sorted([f"{name}.MOV", "frames"])


@posix_only
def test_an_input_is_never_overwritten(tmp_path):
    texture = tmp_path / "0002.png"
    texture.write_text("texture")
    (tmp_path / "link.png").symlink_to(texture)
    for output in (texture, tmp_path / "link.png", f"{tmp_path}/"):
        with pytest.raises(OutputError, match="the scene reads this file"):
            write(moving_square(), output, inputs=(texture,))
    assert texture.read_text() == "texture"


@posix_only
def test_a_link_and_permissions_are_kept(tmp_path):
    (tmp_path / "real.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("real.png")
    write([flat((1, 2, 3))], tmp_path / "link.png")
    assert (tmp_path / "link.png").is_symlink()
    assert (tmp_path / "real.png").stat().st_mode & 0o777 == 0o600
    assert read(tmp_path / "real.png")[0, 0, 0].tolist() == [1, 2, 3, 255]


@posix_only
@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("file/a.png", "not a folder"),
        ("file/", "not a folder"),
        ("folder.png", "it is a folder"),
        ("pipe.png", "not a regular file"),
        ("x" * 300 + ".png", "too long"),
    ],
)
def test_a_place_that_cannot_be_written_fails_before_drawing(tmp_path, output, cause):
    (tmp_path / "file").touch()
    (tmp_path / "folder.png").mkdir()
    os.mkfifo(tmp_path / "pipe.png")
    with pytest.raises(OutputError, match=cause):
        write([flat((0, 0, 0))], f"{tmp_path}/{output}", before_frame=lambda number: pytest.fail("drew"))


def test_a_size_that_the_format_cannot_hold(tmp_path):
    with pytest.raises(OutputError, match="at most 16,383 pixels"):
        write([flat((0, 0, 0), (16384, 1))], tmp_path / "a.webp")


class TestSequences:
    def test_a_shorter_run_removes_old_frames_and_nothing_else(self, tmp_path, caplog):
        write(moving_square(6), f"{tmp_path}/")
        others = ["00004.png", "0005.png.bak", "4.png", "a0004.png"]
        for name in others:
            (tmp_path / name).write_bytes((tmp_path / "0004.png").read_bytes())
        (tmp_path / "2024.png").write_text("a photograph")
        write(moving_square(2), f"{tmp_path}/")
        assert names(tmp_path) == sorted(["0000.png", "0001.png", "2024.png", *others])
        assert "2024.png: named like a frame" in caplog.text

    def test_jpeg_frames(self, tmp_path):
        write(moving_square(3), tmp_path / "f%02d.jpg")
        write(moving_square(2), tmp_path / "f%02d.jpg")
        assert names(tmp_path) == ["f00.jpg", "f01.jpg"]

    def test_a_range_keeps_the_other_frames(self, tmp_path):
        write([flat((1, 0, 0))] * 6, tmp_path / "%d.png")
        write([flat((2, 0, 0))] * 5, tmp_path / "%d.png", numbers=range(1, 3))
        assert [read(tmp_path / name)[0, 0, 0, 0] for name in names(tmp_path)] == [1, 2, 2, 1, 1]

    def test_an_interruption_leaves_the_earlier_sequence(self, tmp_path):
        write([flat((1, 0, 0))] * 3, f"{tmp_path}/")
        with pytest.raises(KeyboardInterrupt):
            write([flat((2, 0, 0))] * 6, f"{tmp_path}/", before_frame=interrupt_at(4))
        assert [read(tmp_path / name)[0, 0, 0, 0] for name in names(tmp_path)] == [1, 1, 1]

    @pytest.mark.parametrize(("key", "redrawn"), [("same", [4, 5]), ("other", [0, 1, 2, 3, 4, 5])])
    def test_a_run_with_the_same_key_continues(self, tmp_path, key, redrawn):
        with pytest.raises(KeyboardInterrupt):
            write(moving_square(), f"{tmp_path}/", before_frame=interrupt_at(4), resume_key="same")
        assert write(moving_square(), f"{tmp_path}/", resume_key=key) == redrawn
        assert names(tmp_path) == [f"000{number}.png" for number in range(6)]


@pytest.mark.parametrize(
    ("output", "kind", "numbering"),
    [
        ("a.JPEG", "jpg", None),
        ("my%20doc.png", "png", None),
        ("%04d/a.png", "png", None),
        ("frames/", "png", Numbering("", 4, ".png")),
        (Path("frames"), "png", Numbering("", 4, ".png")),
        ("100%_%03d_x.png", "png", Numbering("100%_", 3, "_x.png")),
    ],
)
def test_what_a_name_asks_for(output, kind, numbering):
    target = parse_target(output)
    assert (target.format, target.numbering) == (kind, numbering)


@pytest.mark.parametrize("output", ["", "a.avi", "no-suffix", "%d_%d.png", "%04d.mp4"])
def test_names_that_ask_for_nothing(output):
    with pytest.raises(OutputError):
        parse_target(output)
