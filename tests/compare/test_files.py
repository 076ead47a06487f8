import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from render3d import Render3dError, compare_images
from render3d.output.formats.png import chunk, encode_png


def paeth(left, above, corner):
    """As the PNG specification gives it."""
    estimate = left + above - corner
    to_left, to_above, to_corner = (abs(estimate - value) for value in (left, above, corner))
    return np.where(
        (to_left <= to_above) & (to_left <= to_corner), left, np.where(to_above <= to_corner, above, corner)
    )


def encode(pixels, filters, extra=b""):
    height, width, channels = pixels.shape
    padded = np.pad(pixels.astype(int), ((1, 0), (1, 0), (0, 0)))
    left, above, corner = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    guesses = [0 * left, left, above, (left + above) // 2, paeth(left, above, corner)]
    kinds = np.resize(filters, height)
    rows = [bytes([k]) + (pixels[y] - guesses[k][y]).astype(np.uint8).tobytes() for y, k in enumerate(kinds)]
    header = width.to_bytes(4) + height.to_bytes(4) + bytes([8, 2 if channels == 3 else 6, 0, 0, 0])
    data = zlib.compress(b"".join(rows))
    body = (
        chunk(b"IHDR", header) + extra + chunk(b"IDAT", data[:9]) + chunk(b"IDAT", data[9:]) + chunk(b"IEND")
    )
    return b"\x89PNG\r\n\x1a\n" + body


def noise(height=23, width=17, channels=4):
    return np.random.default_rng(height).integers(1, 256, (height, width, channels), np.uint8)


def test_the_same_values_in_another_shape_differ(tmp_path):
    (tmp_path / "a.png").write_bytes(encode(noise(4, 6), [4]))
    (tmp_path / "b.png").write_bytes(encode(noise(4, 6).reshape(6, 4, 4), [1]))
    assert compare_images(tmp_path / "a.png", tmp_path / "b.png").reasons == ("the size is 4x6, not 6x4",)


def test_a_palette_and_its_alphas_count(tmp_path):
    image = Image.fromarray(np.array([[0, 1, 2]], np.uint8), "P")
    image.putpalette([*range(9)] * 20)
    image.save(tmp_path / "a.png")
    image.save(tmp_path / "b.png", transparency=b"\xff\x80")
    assert compare_images(tmp_path / "a.png", tmp_path / "b.png").bounding_box == (1, 0, 1, 1)


def test_identical_files_match_without_being_decoded(tmp_path):
    for name in ("a.png", "b.png"):
        (tmp_path / name).write_bytes(encode(noise(), [2]))
    code = "import sys, render3d as r; assert r.compare_images(*sys.argv[1:]) and 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.png", tmp_path / "b.png"], check=True)


def test_a_change_is_found_however_the_files_are_encoded(tmp_path):
    def files(name, pixels):
        forms = [
            encode_png(pixels),
            encode(pixels, range(5)),
            encode(pixels[..., :3], [4]),
            encode(pixels[..., :3], [2]),
        ]
        paths = [tmp_path / f"{name}{index}.png" for index in range(len(forms))]
        for path, data in zip(paths, forms, strict=True):
            path.write_bytes(data)
        return paths

    pixels = noise()
    pixels[..., 3] = 255
    originals = files("a", pixels)
    assert all(compare_images(first, second) for first in originals for second in originals)
    for y, x, channel in [(0, 0, 0), (22, 16, 2), (3, 9, 1), (9, 4, 3)]:
        changed = pixels.copy()
        changed[y, x, channel] ^= 1
        for path in files("b", changed)[: 2 if channel == 3 else 4]:
            for original in originals:
                assert compare_images(original, path).bounding_box == (x, y, 1, 1)
                assert compare_images(path, original).bounding_box == (x, y, 1, 1)


def test_equal_data_under_a_transparent_key_or_a_rotation_differs(tmp_path):
    pixels = noise(9, 9, 3)
    exif = Image.Exif()
    exif[0x0112] = 3
    (tmp_path / "a.png").write_bytes(encode(pixels, [2]))
    for extra in (chunk(b"tRNS", pixels[0, 0].astype(">u2").tobytes()), chunk(b"eXIf", exif.tobytes()[6:])):
        (tmp_path / "b.png").write_bytes(encode(pixels, [2], extra))
        assert not compare_images(tmp_path / "a.png", tmp_path / "b.png")


def test_a_flipped_bit_is_an_error(tmp_path):
    data = bytearray(encode(noise(), [2]))
    (tmp_path / "a.png").write_bytes(data)
    data[41] ^= 1  # the first byte of compressed data
    (tmp_path / "b.png").write_bytes(data)
    with pytest.raises(Render3dError, match=r"b\.png"):
        compare_images(tmp_path / "a.png", tmp_path / "b.png")


@pytest.mark.parametrize("damage", [lambda data: data[:200], lambda data: data[:60] + b"xx" + data[62:]])
def test_a_damaged_file_does_not_match_itself(tmp_path, damage):
    (tmp_path / "a.png").write_bytes(damage(encode(np.arange(4096).reshape(32, 32, 4) % 251, range(5))))
    with pytest.raises(Render3dError, match=r"a\.png"):
        compare_images(tmp_path / "a.png", tmp_path / "a.png")
