import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from render3d.errors import AssetError
from render3d.image.reading import decode_image, read_image

CORPUS = Path(__file__).parents[3] / "shared/corpus/images"


def png(width, depth, color_type, row, transparency=None, height=1):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    extra = chunk(b"tRNS", transparency) if transparency else b""
    return (
        b"\x89PNG\r\n\x1a\n"
        + header
        + extra
        + chunk(b"IDAT", zlib.compress(b"\0" + row))
        + chunk(b"IEND", b"")
    )


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("color_type", "stored", "expected"),
    [
        (0, [0x1234], [0x1234, 0x1234, 0x1234, 0xFFFF]),
        (2, [0x1234, 0x5678, 0x9ABC], [0x1234, 0x5678, 0x9ABC, 0xFFFF]),
        (4, [0x1234, 0x80FF], [0x1234, 0x1234, 0x1234, 0x80FF]),
        (6, [1, 0x01FF, 0xFFFE, 0x8000], [1, 0x01FF, 0xFFFE, 0x8000]),
    ],
)
def test_sixteen_bits_survive_and_round_to_eight(color_type, stored, expected):
    data = png(1, 16, color_type, np.array(stored, ">u2").tobytes())
    assert decode_image(data)[0].ravel().tolist() == expected
    assert read_image(data).ravel().tolist() == [round(value / 257) for value in expected]


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "key"),
    [
        (1, 0, b"\x80", b"\0\1"),
        (2, 0, b"\x60", b"\0\1"),
        (4, 0, b"\x34", b"\0\3"),
        (8, 0, b"\3\4", b"\0\3"),
        (16, 0, b"\3\4\3\5", b"\3\4"),
        (16, 2, b"\1\2\3\4\5\6\1\2\3\4\5\7", b"\1\2\3\4\5\6"),
    ],
)
def test_only_the_key_color_is_transparent(depth, color_type, row, key):
    assert read_image(png(2, depth, color_type, row, key))[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(Image.fromarray(np.arange(72, dtype=np.uint8).reshape(4, 6, 3) * 3), kind, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    assert np.array_equal(read_image(data), expected)
    assert kind == "TIFF" or read_image(data, upright=False).shape == (4, 6, 4)


@pytest.mark.parametrize("kind", ["BMP", "GIF", "TGA", "TIFF", "PPM", "DDS"])
def test_other_formats(kind):
    assert read_image(saved(Image.new("RGB", (2, 1), (255, 0, 0)), kind))[0, 0].tolist() == [255, 0, 0, 255]


def test_cmyk():
    pixel = read_image(saved(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG"))[0, 0]
    assert np.allclose(pixel, [255, 0, 0, 255], atol=2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "not an image"),
        (png(12000, 8, 0, b"", height=12000), "past the limit"),
        (png(60000, 8, 0, b"", height=60000), "past the limit"),
        (png(64, 8, 0, bytes(range(64)))[:60], "cannot read"),
    ],
    ids=["postscript", "large", "huge", "truncated"],
)
def test_refusals_name_the_file(data, message):
    with pytest.raises(AssetError, match=rf"wood\.png: .*{message}"):
        read_image(data, "wood.png")


def test_missing_file(tmp_path):
    with pytest.raises(AssetError, match=r"gone\.png: .*No such file"):
        read_image(tmp_path / "gone.png")


@pytest.mark.parametrize("path", sorted(CORPUS.glob("pngsuite/*.png")), ids=lambda path: path.stem)
def test_pngsuite(path):
    expected = np.reshape(json.loads((path.parent / "expected" / f"{path.stem}.json").read_text()), (-1, 4))
    actual = decode_image(path)[0].reshape(-1, 4)
    visible = expected[:, 3] > 0
    assert np.array_equal(actual[:, 3], expected[:, 3])
    assert np.array_equal(actual[visible], expected[visible])


def test_an_image_of_many_strips_keeps_its_palette_and_colour_key():
    levels = np.random.default_rng(0).integers(0, 3, (700, 1000), np.uint8)
    image, buffer = Image.fromarray(levels), io.BytesIO()
    image.putpalette([1, 2, 3, 4, 5, 6, 7, 8, 9])
    image.save(buffer, "PNG", transparency=1)
    expected = np.array([[1, 2, 3, 255], [4, 5, 6, 0], [7, 8, 9, 255]])[levels]
    assert np.array_equal(read_image(buffer.getvalue()), expected)
