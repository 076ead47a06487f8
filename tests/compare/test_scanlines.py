import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from render3d import Render3dError, compare_images
from render3d.compare import png_pixels, scanlines
from render3d.compare.unfilter import unfilter
from render3d.output.png import chunk, encode_png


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


def lines_of(pixels, filters):
    return scanlines.inflate(scanlines.parse(encode(pixels, filters)))


@pytest.mark.parametrize("guessed", [False, True])
def test_paeth_in_eight_bits_is_right_for_every_input(guessed):
    above, corner = np.indices((256, 256), np.int16).reshape(2, -1, 4)
    # Every second pixel of the second row is zero, and has one case of each channel around it.
    picture = np.zeros((2, len(above), 2, 4), np.uint8)
    picture[0, :, 0], picture[0, :, 1] = corner, above
    top = picture[0].astype(np.int16).ravel()
    for left in range(256):
        picture[1, :, 0] = left
        row = picture[1].astype(np.int16).ravel()
        residuals = row - paeth(np.pad(row[:-4], (4, 0)), top, np.pad(top[:-4], (4, 0)))
        lines = scanlines.Scanlines(
            (2, len(row) // 4, 4), bytearray(np.hstack((0, top, 4, residuals)).astype(np.uint8))
        )
        plain = bytearray(picture)
        assert unfilter(lines, plain if guessed else None) == plain, left


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("filters", [[0], [1], [2], [3], [4], [4, 0, 3, 1, 2]])
def test_unfiltering_gives_the_pixels_back_whatever_the_guess(channels, filters):
    for height, width in [(1, 1), (5, 7), (2, 8), (3, 9), (11, 35), (3, 91)]:
        picture = noise(height, width)
        picture[..., channels:] = 255
        picture[-1, 9:] = picture[height - 2, 9:]  # for when the row above is the guess
        lines = lines_of(picture[..., :channels], filters)
        assert np.array_equal(png_pixels.pixels(lines_of(picture[..., :channels], filters)), picture)
        guesses = [None, picture, 0 * picture, noise(height + 1, width)]
        for place in range(0, picture.size, 1 + picture.size // 23):
            guesses.append(picture.copy())
            guesses[-1].flat[place] ^= 0x80
        for guess in guesses:
            assert unfilter(lines, None if guess is None else bytearray(guess)) == picture.tobytes()


@pytest.mark.parametrize("shape", [(2, 3, 3), (3, 2, 4), (1, 17, 1), (18, 0, 4), (-9, -1, 3)])
def test_lines_that_do_not_fit_their_shape_never_reach_the_loop(shape):
    with pytest.raises(ValueError, match="18 bytes"):
        unfilter(scanlines.Scanlines(shape, bytearray(18)))


def test_the_same_values_in_another_shape_differ(tmp_path):
    (tmp_path / "a.png").write_bytes(encode(noise(4, 6), [4]))
    (tmp_path / "b.png").write_bytes(encode(noise(4, 6).reshape(6, 4, 4), [1]))
    assert compare_images(tmp_path / "a.png", tmp_path / "b.png").reasons == ("the size is 4x6, not 6x4",)


def test_a_palette_and_its_alphas_count(tmp_path):
    image = Image.fromarray(np.array([[0, 1, 2]], np.uint8), "P")
    image.putpalette([*range(9)] * 20)
    image.save(tmp_path / "a.png")
    image.save(tmp_path / "b.png", transparency=b"\xff\x80")
    plain = png_pixels.read_plain_png((tmp_path / "b.png").read_bytes())
    assert plain.tolist() == [[[0, 1, 2, 255], [3, 4, 5, 128], [6, 7, 8, 255]]]
    assert compare_images(tmp_path / "a.png", tmp_path / "b.png").bounding_box == (1, 0, 1, 1)


@pytest.mark.parametrize("height", [1, 2, 3, 4, 16, 17, 23])
def test_numpy_undoes_the_up_filter(height):
    for picture in (noise(height), noise(height, 1)):
        assert np.array_equal(png_pixels.pixels(lines_of(picture, [2])), picture)


def test_equal_pictures_are_proved_so_without_numpy(tmp_path):
    for name, filters in (("a.png", [2]), ("b.png", [4, 1])):
        (tmp_path / name).write_bytes(encode(noise(), filters))
    code = "import sys, render3d as r; assert r.compare_images(*sys.argv[1:]) and 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.png", tmp_path / "b.png"], check=True)


def test_no_short_cut_hides_a_change(tmp_path):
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
