import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from render3d.output.formats.ffmpeg import Component
from render3d.output.formats.yuv import to_yuv_planes
from render3d.output.pixels import over_matte
from render3d.output.targets import parse_target
from render3d.output.writer import ClipSpec
from render3d.output.writing import write_clip
from tests.output.clips import ANIMATED, ffmpeg, flat, moving_square, read, read_with_pillow, write


def noise(size=(37, 21), seed=0):
    return np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 4), np.uint8)


def test_png_keeps_every_byte(tmp_path):
    write([noise()], tmp_path / "a.png")
    assert (read(tmp_path / "a.png")[0] == noise()).all()


def test_apng_keeps_every_byte_of_every_frame(tmp_path):
    frames = [noise(), noise(), noise(), noise(seed=1)]
    frames[2][5:9, 3:7] = 0
    write(frames, tmp_path / "a.apng", fps=Fraction(30000, 1001))
    decoded, delays = read_with_pillow(tmp_path / "a.apng")
    assert (decoded == frames).all()
    assert delays == pytest.approx([1001 / 30] * 4)


@pytest.mark.parametrize("suffix", ANIMATED)
def test_frames_come_back_in_order(tmp_path, suffix):
    frames = moving_square()
    write(frames, tmp_path / f"a.{suffix}")
    decoded = read(tmp_path / f"a.{suffix}")
    assert len(decoded) == 6
    assert np.abs(decoded - frames).mean(axis=(1, 2, 3)).max() < 2


@pytest.mark.parametrize("suffix", ["mp4", "webm", "mov"])
def test_flat_colours_decode_within_three_levels(tmp_path, suffix):
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0), (20, 22, 26), (255, 99, 71)]
    colors += np.random.default_rng(1).integers(0, 256, (9, 3)).tolist()
    frame = np.concatenate([flat(color) for color in colors])
    write([frame] * 3, tmp_path / f"a.{suffix}")
    middles = read(tmp_path / f"a.{suffix}", (64, 48 * 16))[:, 24::48, 32, :3]
    assert np.abs(middles - colors).max() <= 3


def test_mp4_is_tagged_and_starts_fast(tmp_path):
    write(moving_square(), tmp_path / "a.mp4", fps=Fraction(30000, 1001))
    description = ffmpeg("-i", tmp_path / "a.mp4").stderr.decode()
    for fact in ("h264", "yuv420p(tv, bt709, progressive)", "64x48", "29.97 fps"):
        assert fact in description
    content = (tmp_path / "a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_an_mp4_is_the_same_without_the_cpus_vector_instructions(tmp_path, monkeypatch):
    def in_plain_c(name, options):
        return Component(name, options | {"x264-params": "asm=0"} if name == "libx264" else options)

    rows, columns = np.mgrid[:150, :200]
    frames = [flat((0, 0, 0), (200, 150)) for _ in range(30)]
    for number, frame in enumerate(frames):
        frame[..., 1] = 128 + 100 * np.sin(columns / 9 + number / 3) * np.cos(rows * columns / 900)
    write(frames, tmp_path / "a.mp4")
    monkeypatch.setattr("render3d.output.formats.mp4.Component", in_plain_c)
    write(frames, tmp_path / "b.mp4")
    vector, plain = (read(tmp_path / name, (200, 150)) for name in ("a.mp4", "b.mp4"))
    assert len(vector) == 30
    assert np.array_equal(vector, plain)


def test_mp4_holds_bt709_values(tmp_path):
    write([flat((255, 0, 0))], tmp_path / "a.mp4")
    planes = ffmpeg("-i", tmp_path / "a.mp4", "-f", "rawvideo", "-").stdout
    assert planes[0] == pytest.approx(16 + 219 * 0.2126, abs=1)


@pytest.mark.parametrize("size", [(16, 2), (50, 6), (37, 5)])
def test_the_yuv_kernel_follows_bt709(size):
    frame = np.random.default_rng(2).integers(0, 256, (size[1], size[0], 4), np.uint8)
    rgb = np.pad(frame[..., :3], ((0, size[1] % 2), (0, size[0] % 2), (0, 0)), "edge") / 255
    luma = rgb @ (0.2126, 0.7152, 0.0722)
    chroma = [(rgb[..., 2] - luma) / 1.8556, (rgb[..., 0] - luma) / 1.5748]
    means = [each.reshape(len(each) // 2, 2, -1, 2).mean(axis=(1, 3)) for each in chroma]
    expected = np.concatenate([16 + 219 * luma, *(128 + 224 * each for each in means)], axis=None)
    assert np.abs(to_yuv_planes(frame) - expected).max() < 0.501


@pytest.mark.parametrize("size", [(64, 48), (7, 9)])
def test_an_mp4_is_alike_whether_a_kernel_or_ffmpeg_converts_it(tmp_path, size):
    frames, even = moving_square(size=size), (size[0] + size[0] % 2, size[1] + size[1] % 2)
    write(frames, tmp_path / "a.mp4")
    write(frames, tmp_path / "b.mp4", compiled=True)
    assert np.abs(read(tmp_path / "a.mp4", even) - read(tmp_path / "b.mp4", even)).mean() < 0.5
    assert b"yuv420p(tv, bt709, progressive)" in ffmpeg("-i", tmp_path / "b.mp4").stderr


def test_an_odd_mp4_is_padded_not_stretched(tmp_path, caplog):
    frame = flat((0, 0, 0), (65, 47))
    frame[:, 60:] = 255
    write([frame], tmp_path / "a.mp4")
    row = read(tmp_path / "a.mp4", (66, 48))[0, 47, :, 0]
    assert (row > 128).tolist() == [False] * 60 + [True] * 6
    assert "65x47 is padded to 66x48" in caplog.text


@pytest.mark.parametrize("size", [(1, 1), (65, 47)])
@pytest.mark.parametrize("suffix", ["gif", "webm", "mov", "webp", "apng"])
def test_other_formats_keep_an_odd_size(tmp_path, suffix, size):
    write([flat((200, 100, 50), size)] * 2, tmp_path / f"a.{suffix}")
    assert np.abs(read(tmp_path / f"a.{suffix}", size) - flat((200, 100, 50), size)).max() <= 3


@pytest.mark.parametrize("suffix", ["webm", "mov", "webp", "apng"])
def test_alpha_survives_with_no_dark_fringe(tmp_path, suffix):
    frames = [flat((0, 0, 0, 0)) for _ in range(3)]
    for number, frame in enumerate(frames):
        frame[9:31, 9 + 10 * number : 31 + 10 * number] = (255, 40, 20, 128)
    write(frames, tmp_path / f"a.{suffix}")
    decoded = read(tmp_path / f"a.{suffix}")
    assert np.abs(decoded[..., 3] - np.array(frames)[..., 3]).mean() < 1
    assert decoded[2, 20, 15, 3] <= 2  # the first frame has not stayed behind
    assert np.abs(decoded[0, 9:31, 9:31, :3] - (255, 40, 20)).max() < 25


@pytest.mark.parametrize("suffix", ["mp4", "jpg"])
def test_an_opaque_format_says_what_it_put_behind(tmp_path, suffix, caplog):
    write([flat((255, 255, 255, 128))], tmp_path / f"a.{suffix}")
    assert np.abs(read(tmp_path / f"a.{suffix}")[..., :3] - 128).max() <= 2
    assert "black is behind" in caplog.text


def test_the_matte_rounds_to_nearest():
    frame = noise((200, 200))
    assert (over_matte(frame)[..., :3] == np.rint(frame[..., :3] * (frame[..., 3:] / 255))).all()


@pytest.mark.parametrize("suffix", ["gif", "webp", "apng"])
@pytest.mark.parametrize("fps", [10, 24, 30, 60, 120])
def test_delays_add_up_and_the_clip_loops(tmp_path, suffix, fps):
    write([flat((number, 0, 0), (8, 8)) for number in range(fps)], tmp_path / f"a.{suffix}", fps=fps)
    assert sum(read_with_pillow(tmp_path / f"a.{suffix}")[1]) == pytest.approx(1000)
    with Image.open(tmp_path / f"a.{suffix}") as image:
        assert image.info["loop"] == 0


def test_each_frame_is_drawn_once_for_all_formats_and_preparing_can_travel(tmp_path):
    frames = moving_square(background=(0, 0, 0, 0))
    drawn = []

    def draw(numbers, convert):
        convert = pickle.loads(pickle.dumps(convert))
        for number in numbers:
            drawn.append(number)
            frames[number].flags.writeable = False
            yield pickle.loads(pickle.dumps(convert(number, frames[number])))

    outputs = [tmp_path / f"a.{suffix}" for suffix in (*ANIMATED, "png", "jpg")]
    targets = [parse_target(output) for output in (*outputs, tmp_path / "frames")]
    write_clip(ClipSpec((64, 48), Fraction(30), range(6), 6, transparent=True), targets, draw)
    assert drawn == list(range(6))
    assert [len(read(output)) for output in outputs] == [6] * 6 + [1] * 2
    assert (read(tmp_path / "frames/0004.png")[0] == frames[4]).all()


@pytest.mark.parametrize("output", ["a.gif", "a.webp", "a.apng", "a.mp4", "frames/"])
def test_frames_are_not_kept_in_memory(tmp_path, output):
    def peak(count):
        frames = [noise((48, 48), seed) | np.uint8([0, 0, 0, 255]) for seed in range(4)] * count
        tracemalloc.start()
        write(frames, f"{tmp_path}/{count}/{output}")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    # Python's table of interned names, which paths add to, may grow by megabytes during any one run.
    assert min(peak(25), peak(26)) - peak(3) < 88 * 1500  # a frame is 9,216 bytes
