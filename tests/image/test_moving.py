"""Videos and animated images. Each picture is a grey that tells its number."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import render3d
from render3d.errors import AssetError
from render3d.image.moving.yuv import yuv_to_rgba
from render3d.render.renderer import Renderer
from render3d.world.assets import Assets

COUNT, STEP = 40, 6
H264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-crf", "4"]
B_FRAMES = [*H264, "-x264-params", "keyint=9:bframes=3:b-adapt=0:scenecut=0:open-gop=1"]


def ffmpeg(*arguments, data=None):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    subprocess.run(command, input=data, check=True)


def encode(path, options, pictures=None, rate=30):
    if pictures is None:
        pictures = np.full((COUNT, 16, 32, 4), 255, np.uint8)
        pictures[..., :3] = np.arange(COUNT)[:, None, None, None] * STEP
    size = f"{pictures.shape[2]}x{pictures.shape[1]}"
    raw = ["-f", "rawvideo", "-pix_fmt", "rgba", "-s", size, "-r", rate, "-i", "-"]
    ffmpeg(*raw, *options, path, data=pictures.tobytes())
    return path


def number_at(texture, time):
    return round(int(texture.pick(time, 0).pixels[8, 8, 1]) / STEP)


@pytest.fixture
def forgetful(monkeypatch):
    monkeypatch.setattr("render3d.image.moving.playback._KEPT_BYTES", 0)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", B_FRAMES),
        ("a.MKV", B_FRAMES),
        ("a.webm", ["-c:v", "libvpx-vp9", "-g", "12", "-lossless", "1", "-pix_fmt", "yuv420p"]),
        ("a.mov", ["-c:v", "prores_ks"]),
        ("a.apng", []),
    ],
)
def test_any_order_and_any_thread_gets_the_same_pictures(tmp_path, forgetful, name, options):
    texture = Assets().texture(encode(tmp_path / name, options, rate=30 if options else 25))
    frames = [*range(2 * COUNT), *random.Random(1).sample(range(2 * COUNT), 60)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda frame: number_at(texture, frame / (30 if options else 25)), frames))
    assert found == [frame % COUNT for frame in frames]


def test_a_rate_that_varies(tmp_path, forgetful):
    squares = ["-vf", "setpts=N*N", "-fps_mode", "passthrough", *B_FRAMES]
    texture = Assets().texture(encode(tmp_path / "a.mp4", squares))
    ticks = [900, 0, 1, 3, 4, 899, 1444, 1443, 100]
    assert [number_at(texture, tick / 30) for tick in ticks] == [int(tick**0.5) for tick in ticks]


def test_a_clip_that_was_trimmed_without_encoding_starts_at_its_cut(tmp_path):
    ffmpeg("-ss", 0.2, "-i", encode(tmp_path / "a.mp4", H264), "-c", "copy", tmp_path / "b.mp4")
    assert number_at(Assets().texture(tmp_path / "b.mp4"), 0) == 6


@pytest.mark.parametrize("levels", ["tv", "pc"])
@pytest.mark.parametrize("matrix", ["bt709", "smpte170m"])
def test_colours_follow_the_matrix_and_range(tmp_path, matrix, levels):
    color = (200, 60, 30, 255)
    options = ["-vf", f"scale=out_color_matrix={matrix}:out_range={levels}", "-colorspace", matrix, *H264]
    path = encode(
        tmp_path / "a.mp4", [*options, "-color_range", levels], np.full((2, 16, 32, 4), color, np.uint8)
    )
    for compiled in (True, False):
        assets = Assets()
        assets.compiled = compiled
        assert assets.texture(path).pixels[8, 8].tolist() == pytest.approx(color, abs=2)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (7, 45), (6, 64)])
def test_chroma_is_interpolated_up_to_every_side(height, width):
    generator = np.random.default_rng(width)
    luma = generator.integers(0, 256, (height, width), np.uint8)
    chroma = generator.integers(0, 256, (2, -(-height // 2), -(-width // 2)), np.uint8)
    blue, red = chroma - 128.0
    for axis, places in enumerate((np.arange(height) / 2 - 0.25, np.arange(width) / 2)):
        enlarge = partial(np.interp, places, np.arange(blue.shape[axis]))
        blue, red = (np.apply_along_axis(enlarge, axis, each) for each in (blue, red))
    jpeg = np.dstack([luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue])
    pixels = yuv_to_rgba([luma, *chroma], 0.299, 0.114, full_range=True)
    assert np.abs(pixels[..., :3] - jpeg.clip(0, 255)).max() < 0.51


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phones_rotation_is_applied(tmp_path, turns):
    pictures = np.zeros((2, 16, 32, 4), np.uint8)
    pictures[:, :8, :8] = 255
    source = encode(tmp_path / "a.mp4", H264, pictures)
    ffmpeg("-display_rotation", 90 * turns, "-i", source, "-c", "copy", tmp_path / "b.mp4")
    shown = Assets().texture(tmp_path / "b.mp4").pixels[..., 0] > 128
    assert np.array_equal(shown, np.rot90(pictures[0, ..., 0] > 128, turns))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webm", ["-c:v", "libvpx-vp9", "-pix_fmt", "yuva420p", "-lossless", "1"]),
        ("a.mov", ["-c:v", "prores_ks", "-pix_fmt", "yuva444p10le"]),
        ("a.apng", []),
    ],
)
def test_alpha_that_comes_after_an_opaque_start(tmp_path, name, options):
    pictures = np.full((2, 16, 32, 4), 255, np.uint8)
    pictures[1, ..., 3] = 100
    texture = Assets().texture(encode(tmp_path / name, options, pictures))
    assert not texture.opaque
    assert int(texture.pick(0.04, 0).pixels[8, 8, 3]) == pytest.approx(100, abs=1)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_an_animation_keeps_each_pictures_length(tmp_path, forgetful, name):
    first, *rest = (Image.new("RGB", (16, 16), (n * STEP,) * 3) for n in range(3))
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=[50, 10, 300], lossless=True)
    texture = Assets().texture(tmp_path / name)
    times = [0, 0.04, 0.05, 0.14, 0.15, 0.44, 0.45, 0.5]  # as in a browser, 10 ms counts as 100
    assert [number_at(texture, time) for time in times] == [0, 0, 1, 1, 2, 2, 0, 1]


@pytest.mark.parametrize("raster", ["depth", "pillow"])
@pytest.mark.parametrize("use", ["texture", "sprite", "overlay", "background"])
def test_every_image_plays_and_motion_blur_never_mixes_pictures(tmp_path, use, raster):
    path = str(encode(tmp_path / "a.apng", [], rate=10))
    sprite = {"type": "sprite", "image": path, "size": 9}
    keys = {
        "texture": {
            "objects": [{"type": "plane", "size": 9, "material": {"texture": path, "shading": "unlit"}}]
        },
        "sprite": {"objects": [sprite]},
        "overlay": {"objects": [sprite | {"overlay": [0.5, 0.5]}]},
        "background": {"background": {"image": path}, "objects": []},
    }[use]
    camera = {"position": [{"from": 0, "to": 0.5}, 0, 5], "look_at": [0, 0, 0]}
    common = {
        "size": [16, 16],
        "fps": 10,
        "duration": 0.4,
        "motion_blur": 1,
        "raster": raster,
        "camera": camera,
    }
    frames = Renderer(render3d.load_scene(common | keys)).draw(range(4), lambda _, frame: frame[8, 8, 1])
    assert list(frames) == [0, 6, 12, 18]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", H264),
        ("a.mp4", [*H264, "-movflags", "faststart"]),
        ("a.mkv", H264),
        ("a.gif", []),
        ("a.apng", []),
    ],
)
def test_a_file_that_was_cut_short_is_an_error_on_loading(tmp_path, name, options):
    noise = np.random.default_rng(0).integers(0, 256, (COUNT, 16, 32, 4), np.uint8)
    path = encode(tmp_path / name, options, noise, rate=10)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(render3d.Render3dError, match=rf"objects\[0\].image: .*{name}: cannot read") as caught:
        render3d.load_scene({"objects": [{"type": "sprite", "image": str(path)}]})
    assert path in caught.value.files


@pytest.mark.parametrize(
    "playlist", ["ffconcat version 1.0\nfile a.mp4\n", "#EXTM3U\n#EXTINF:1,\na.mp4\n", ""]
)
def test_a_playlist_under_a_videos_name_is_not_followed(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "a.mp4", H264)
    (tmp_path / "b.mp4").write_text(playlist)
    with pytest.raises(AssetError, match="not an MP4"):
        Assets().texture(tmp_path / "b.mp4")


def tagged_color(path, rgb, curve, primaries="bt2020"):
    tags = f"setparams=color_trc={curve}:color_primaries={primaries}:colorspace=bt2020nc"
    options = [
        "-vf",
        f"scale=out_color_matrix=bt2020,format=yuv444p10le,{tags}",
        "-c:v",
        "libx264",
        "-qp",
        "0",
    ]
    encode(path, options, np.full((2, 16, 32, 4), (*rgb, 255), np.uint8))
    return Assets().texture(path).pixels[8, 8].tolist()


@pytest.mark.parametrize(
    ("curve", "stored", "shown"),
    [
        # BT.2408 gives the signals of an 18% grey card, 26 nits, which is 0.128 of white and 100 in sRGB.
        ("arib-std-b67", (97, 97, 97), (100, 100, 100)),
        ("smpte2084", (97, 97, 97), (100, 100, 100)),
        # White, 203 nits, is halfway from the knee to the top: 0.875, or 240.
        ("arib-std-b67", (191, 191, 191), (240, 240, 240)),
        ("smpte2084", (148, 148, 148), (240, 240, 240)),
        ("smpte2084", (255, 255, 255), (255, 255, 255)),
        # Rec. 2020's red at 26 nits is 1.66 times as much of sRGB's, and less than none of the others.
        ("smpte2084", (97, 0, 0), (127, 0, 0)),
    ],
)
def test_hdr_is_tone_mapped(tmp_path, curve, stored, shown):
    assert tagged_color(tmp_path / "a.mp4", stored, curve) == pytest.approx([*shown, 255], abs=2)


def test_display_p3_is_converted(tmp_path):
    # By the matrix of CSS Color 4, this is sRGB's (200, 60, 30).
    shown = tagged_color(tmp_path / "a.mp4", (185, 71, 43), "iec61966-2-1", "smpte432")
    assert shown == pytest.approx([200, 60, 30, 255], abs=3)
