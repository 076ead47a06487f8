"""--time, a step in --frames, --sheet, --max-size, and a batch's poster frames."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from render3d.render.renderer import Renderer
from tests.running import color_of, fading, save, wall


@pytest.mark.parametrize(("time", "frame"), [("0", 0), ("0.3", 3), ("0.26s", 3), (".24", 2), ("0.5", 4)])
def test_time_picks_the_nearest_frame(run, time, frame):
    save("a.json", fading())
    assert run("render", "a.json", "--time", time)[0] == 0
    assert color_of("outputs/a.png") == (frame,) * 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--time 0.6", "the scene lasts 0.5 s"),
        ("--time -1", "not a time"),
        ("--time 0 --frame 0", "give either"),
        ("--frames 0:4:0", "A:B:STEP"),
        ("--sheet 4 -o a.mp4", "one picture"),
        ("--max-size 1MB -o a.png", "fits a .gif"),
        ("--max-size 2", "number and a unit"),
    ],
)
def test_mistakes(run, words, message):
    save("a.json", fading())
    status, _, said = run("render", "a.json", *words.split())
    assert status == 2
    assert message in said


def test_a_step_skips_frames_and_keeps_the_speed(run):
    save("a.json", fading(9))
    run("render", "a.json", "--frames", "1::3", "-o", "frames/")
    assert sorted(path.name for path in Path("frames").iterdir()) == ["0001.png", "0004.png", "0007.png"]
    run("render", "a.json", "--frames", "::3", "-o", "a.gif")
    with Image.open("a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (3, 300)


def test_a_sheet_shows_evenly_spaced_frames_with_labels(run):
    save("a.json", fading(16))
    assert run("render", "a.json", "--sheet", 4)[0] == 0
    with Image.open("outputs/a-sheet.png") as image:
        pixels = np.asarray(image.convert("RGB")).reshape(-1, 3)
    greys = pixels[(pixels[:, 0] == pixels[:, 2]) & (pixels[:, 0] < 16), 0]
    assert list(dict.fromkeys(greys.tolist())) == [0, 5, 10, 15]
    assert len(greys) == 4 * 32 * 24
    assert (pixels > 200).any()


@pytest.fixture
def noisy(run):
    Image.fromarray(np.random.default_rng(0).integers(0, 200, (200, 200), np.uint8)).save("noise.png")
    scene = wall({"texture": "noise.png"}, size=[96, 72], duration=0.4, fps=30)
    scene["objects"][0] |= {"size": 2, "rotation": [0, 0, {"from": 0, "to": 90}]}
    save("a.json", scene)


@pytest.mark.parametrize("kind", ["gif", "webp", "mp4", "webm"])
def test_max_size_fits_closely_and_draws_once(run, noisy, monkeypatch, kind):
    drawn, draw = [], Renderer.draw
    monkeypatch.setattr(
        Renderer, "draw", lambda self, numbers, to: drawn.extend(numbers) or draw(self, numbers, to)
    )
    assert "nothing given up" in run("render", "a.json", "-o", f"full.{kind}", "--max-size", "9MB")[2]
    limit = Path(f"full.{kind}").stat().st_size // 3
    status, _, said = run("render", "a.json", "-o", f"a.{kind}", "--max-size", limit)
    assert status == 0
    assert 0.6 * limit < Path(f"a.{kind}").stat().st_size <= limit
    assert "by giving up" in said
    assert drawn == [*range(12)] * 2
    assert not list(Path().glob(".render3d*"))


def test_what_cannot_fit_says_what_would(run, noisy):
    Path("a.gif").write_bytes(b"earlier")
    status, _, said = run("render", "a.json", "-o", "a.gif", "--max-size", "1kB")
    assert (status, Path("a.gif").read_bytes()) == (2, b"earlier")
    assert run("render", "a.json", "-o", "a.gif", "--max-size", re.search("it takes (.*?);", said)[1])[0] == 0
    with Image.open("a.gif") as gif:
        assert sum(gif.seek(number) or gif.info["duration"] for number in range(gif.n_frames)) == 400


def test_a_batchs_picture_of_an_animation_is_not_an_empty_frame(run):
    appearing = {"color": "red", "opacity": {"keys": [[0, 0], [0.2, 0], [0.4, 1]]}}
    save("late.json", wall(appearing, duration=1, fps=10, background={"gradient": ["navy", "black"]}))
    save("prompt.json", fading(background="white"))
    assert run("batch", "late.json", "prompt.json", "--out-dir", "out", "--format", "png,gif")[0] == 0
    assert color_of("out/late.png")[0] > 100
    assert color_of("out/prompt.png") == (0, 0, 0)
    run("batch", "late.json", "--out-dir", "out", "--frame", 0)
    assert color_of("out/late.png")[0] == 0
