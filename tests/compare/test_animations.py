import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from render3d import Render3dError, compare_images
from render3d.compare.diff import COUNTED


def frames(count=4, changed=None, channel=0):
    result = np.full((count, 16, 16, 4), 255, np.uint8)
    for number, frame in enumerate(result):
        frame[number, :, :3] = 0
    if changed is not None:
        result[changed, 8:12, 4:8, channel] = 0
    return result


def animate(path, pictures, duration=40, loop=0):
    first, *rest = (Image.fromarray(picture[..., :3]) for picture in pictures)
    first.save(path, save_all=True, append_images=rest, duration=duration, loop=loop, lossless=True)
    return path


def film(path, pictures, *codec, rate="25"):
    layout = "rgba" if pictures.dtype == np.uint8 else "rgba64le"
    source = ["-f", "rawvideo", "-pix_fmt", layout, "-s", "16x16", "-r", rate, "-i", "-"]
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *source, *codec, f"file:{path}"]
    subprocess.run(command, input=pictures.tobytes(), check=True)
    return path


@pytest.mark.parametrize("suffix", ["gif", "apng", "png", "webp"])
def test_pixels_count_timing_and_looping_all_count(tmp_path, suffix):
    expected = animate(tmp_path / f"a.{suffix}", frames())

    def against(*arguments, **options):
        return compare_images(expected, animate(tmp_path / f"b.{suffix}", *arguments, **options))

    assert against(frames())
    assert [(part.frame, part.differing_pixels) for part in against(frames(changed=2)).frames] == [(2, 16)]
    assert against(frames(3)).reasons == ("the frame count is 3, not 4",)
    assert against(frames(1)).reasons == ("the frame count is 1, not 4",)
    late = against(frames(), duration=[40, 40, 40, 50])
    assert (late.match, late.reasons) == (False, ("the timing differs: frame 3 ends at 170 ms, not 160 ms",))
    assert "not for ever" in str(against(frames(), loop=2))


def test_formats_match_each_other(tmp_path):
    others = [animate(tmp_path / "a.webp", frames()), film(tmp_path / "-a: 50%.MOV", frames(), "-c:v", "png")]
    assert all(compare_images(animate(tmp_path / "a.gif", frames()), other) for other in others)


def test_the_diff_shows_the_frame_that_changed(tmp_path):
    sides = animate(tmp_path / "a.gif", frames()), animate(tmp_path / "b.gif", frames(changed=2))
    compare_images(*sides, diff=tmp_path / "diff.png")
    assert Image.open(tmp_path / "diff.png").getpixel((5, 9))[:3] == COUNTED


def test_video_timing_is_exact_to_the_frame(tmp_path):
    expected = film(tmp_path / "a.mp4", frames(16), rate="60")
    assert compare_images(expected, film(tmp_path / "same.mkv", frames(16), rate="60"))
    assert compare_images(expected, film(tmp_path / "same.avi", frames(16), "-c:v", "libx264", rate="60"))
    assert "timing" in str(compare_images(expected, film(tmp_path / "b.mp4", frames(16), rate="59")))
    assert "count is 15" in str(compare_images(expected, film(tmp_path / "c.mp4", frames(15), rate="60")))


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("webm", ["-c:v", "libvpx-vp9", "-lossless", "1", "-pix_fmt", "yuva420p"]),
        ("mov", ["-c:v", "prores_ks", "-profile:v", "4444"]),
    ],
)
def test_alpha_counts_in_video(tmp_path, suffix, codec):
    expected = film(tmp_path / f"a.{suffix}", frames(), *codec)
    result = compare_images(expected, film(tmp_path / f"b.{suffix}", frames(changed=1, channel=3), *codec))
    assert [(part.frame, part.bounding_box) for part in result.frames] == [(1, (4, 8, 4, 4))]


@pytest.mark.parametrize(("suffix", "codec"), [("mov", ["-c:v", "png"]), ("apng", [])])
def test_sixteen_bits_count_in_animations(tmp_path, suffix, codec):
    deep = np.random.default_rng(1).integers(2, 65536, (4, 16, 16, 4), np.uint16)
    expected = film(tmp_path / f"a.{suffix}", deep, *codec)
    deep[2, 9, 9, 0] -= 1
    result = compare_images(expected, film(tmp_path / f"b.{suffix}", deep, *codec))
    assert (result.differing_pixels, result.max_difference, result.bits, result.reasons) == (1, 1, 16, ())


def test_a_webm_that_lacks_only_its_last_frames_is_an_error(tmp_path):
    data = film(tmp_path / "a.webm", frames(4), "-pix_fmt", "yuv420p").read_bytes()
    (tmp_path / "cut.webm").write_bytes(data[:-60])
    with pytest.raises(Render3dError, match="cut short"):
        compare_images(tmp_path / "cut.webm", tmp_path / "cut.webm")


def test_a_truncated_video_or_a_playlist_in_disguise_is_an_error(tmp_path):
    whole = film(tmp_path / "a.mp4", frames(16), "-movflags", "faststart")
    (tmp_path / "cut.mp4").write_bytes(whole.read_bytes()[:-40])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    for name in ("cut.mp4", "list.mp4"):
        with pytest.raises(Render3dError, match=f"{name}: cannot read the video"):
            compare_images(whole, tmp_path / name)
