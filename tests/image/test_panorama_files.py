"""Panorama files, written here byte by byte or by OpenEXR."""

import subprocess
import sys

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from render3d.errors import AssetError
from render3d.image import panorama_files
from render3d.image.panorama_files import read_panorama
from render3d.world.assets import Assets

LIGHT = np.arange(16 * 32 * 3, dtype=np.float32).reshape(16, 32, 3) / 8  # exact as halves too
RGBE = np.random.default_rng(0).integers(120, 140, (4, 8, 4), np.uint8)
RGBE_LIGHT = RGBE[..., :3] * 2.0 ** (RGBE[..., 3:].astype(int) - 136)


def exr(path, channels, compression="ZIP", **header):
    header["compression"] = getattr(OpenEXR, f"{compression}_COMPRESSION")
    OpenEXR.File(header, {name: each.copy() for name, each in channels.items()}).write(str(path))
    return path


def hdr(path, header=b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n", packed=True, end=b""):
    rows = (b"\2\2\0\10" + b"".join(b"\10" + plane.tobytes() for plane in row.T) for row in RGBE)
    path.write_bytes(header + (b"".join(rows) if packed else RGBE.tobytes()) + end)
    return path


@pytest.mark.parametrize(
    "form",
    [{}, {"packed": False}, {"end": b"\r\n"}, {"header": b"#?RGBE\r\n# a comment\r\n\r\n-Y 4 +X 8\r\n"}],
)
def test_radiance_values_are_mantissa_times_two_to_the_exponent(tmp_path, form):
    assert (read_panorama(hdr(tmp_path / "a.HDR", **form)).radiance == RGBE_LIGHT).all()


def test_radiance_rows_may_run_upwards(tmp_path):
    path = hdr(tmp_path / "a.hdr", b"#?RADIANCE\n\n+Y 4 +X 8\n")
    assert (read_panorama(path).radiance == RGBE_LIGHT[::-1]).all()


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ({"RGB": LIGHT}, LIGHT),
        ({"RGBA": np.dstack([LIGHT, 0 * LIGHT[..., 0]]).astype(np.float16)}, LIGHT),
        ({"Y": LIGHT[..., 0], "A": LIGHT[..., 1]}, LIGHT[..., [0, 0, 0]]),
        (
            {f"View.Albedo.{name}": LIGHT[..., 0] for name in "RGB"}
            | {f"View.Combined.{name}": LIGHT[..., index] for index, name in enumerate("RGB")},
            LIGHT,
        ),
    ],
)
def test_exr_channel_layouts(tmp_path, channels, expected):
    radiance = read_panorama(exr(tmp_path / "a.exr", channels)).radiance
    assert radiance.dtype == np.float32
    assert np.array_equal(radiance, expected)


def test_a_cropped_exr_keeps_its_place(tmp_path):
    windows = {"dataWindow": ((4, 2), (35, 17)), "displayWindow": ((0, 0), (39, 19))}
    windows = {name: tuple(np.array(corners, np.int32)) for name, corners in windows.items()}
    radiance = read_panorama(exr(tmp_path / "a.exr", {"RGB": LIGHT}, **windows)).radiance
    assert np.array_equal(radiance, np.pad(LIGHT, ((2, 2), (4, 4), (0, 0))))


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_lossy_exr_is_decoded_by_code_that_does_not_depend_on_the_cpu(tmp_path, monkeypatch, dtype):
    decoded, decode = [], panorama_files._decode_with_ffmpeg
    monkeypatch.setattr(
        panorama_files, "_decode_with_ffmpeg", lambda *given: decoded.append(decode(*given)) or decoded[0]
    )
    radiance = read_panorama(exr(tmp_path / "a.exr", {"RGB": (LIGHT + 50).astype(dtype)}, "DWAB")).radiance
    assert radiance == pytest.approx(LIGHT + 50, rel=0.02)
    assert np.array_equal(radiance, radiance.astype(np.float16))
    assert radiance == pytest.approx(decoded[0], rel=2**-11)


def test_values_that_are_no_light_are_made_harmless(tmp_path):
    grey = np.array([[np.nan, -np.inf, -1, 0.5, 7, np.inf]], np.float32)
    radiance = read_panorama(exr(tmp_path / "a.exr", {"Y": grey})).radiance
    assert radiance[0, :, 0].tolist() == [0, 0, 0, 0.5, 7, 7]


def test_an_ordinary_picture_is_decoded_to_linear_light(tmp_path):
    Image.new("RGBA", (4, 2), (255, 128, 0, 9)).save(tmp_path / "a.png")
    middle = ((128 / 255 + 0.055) / 1.055) ** 2.4
    assert read_panorama(tmp_path / "a.png").radiance[1, 3] == pytest.approx([1, middle, 0], abs=2e-4)


@pytest.mark.parametrize("kept", [6, 40, -100, -1])
@pytest.mark.parametrize("name", ["packed.hdr", "flat.hdr", "ZIP.exr", "DWAA.exr"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, kept):
    path = tmp_path / name
    exr(path, {"RGB": LIGHT}, path.stem) if "exr" in name else hdr(path, packed="packed" in name)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(AssetError, match=f"{name}: cannot read .*(is damaged|its header)"):
        read_panorama(path)


def test_a_command_says_one_thing_of_a_damaged_file(tmp_path):
    path = exr(tmp_path / "a.exr", {"RGB": LIGHT})
    path.write_bytes(path.read_bytes()[:-100])
    (tmp_path / "a.yaml").write_text("objects: []")
    words = ["render", tmp_path / "a.yaml", "--environment", path, "-o", tmp_path / "a.png"]
    result = subprocess.run([sys.executable, "-m", "render3d", *words], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "--environment" in result.stderr


def test_a_huge_panorama_is_refused_by_its_header(tmp_path, monkeypatch):
    with pytest.raises(AssetError, match="40,000 x 20,000 is past the limit of 209,715,200 pixels"):
        read_panorama(hdr(tmp_path / "a.hdr", b"#?RADIANCE\n\n-Y 20000 +X 40000\n"))
    monkeypatch.setattr(panorama_files, "MAX_PANORAMA_PIXELS", 511)
    with pytest.raises(AssetError, match="32 x 16 is past the limit"):
        read_panorama(exr(tmp_path / "a.exr", {"RGB": LIGHT}))


def test_a_file_too_small_for_its_size_is_not_decoded(tmp_path, monkeypatch):
    monkeypatch.delattr(panorama_files, "_decode_with_ffmpeg")
    with pytest.raises(AssetError, match="cut short"):
        read_panorama(hdr(tmp_path / "a.hdr", b"#?RADIANCE\n\n-Y 10240 +X 20480\n"))


def test_scenes_share_a_panorama_until_its_file_changes(tmp_path):
    path = exr(tmp_path / "a.exr", {"RGB": LIGHT})
    first, second = Assets(), Assets()
    assert first.panorama(path) is second.panorama(path)
    assert second.files == (path,)
    exr(path, {"RGB": LIGHT[:2]})
    assert len(Assets().panorama(path).radiance) == 2
