import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from render3d import Render3dError, compare_images
from render3d.compare import comparing
from render3d.compare.plain_png import plain_pair
from render3d.output.formats.png import chunk


def png(rows, width, channels, *extra, height=None):
    layout = struct.pack(">IIBBBBB", width, height or len(rows), 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    deflated = zlib.compress(rows.tobytes())
    pixels = chunk(b"IDAT", deflated[:9]), chunk(b"IDAT", deflated[9:])
    return b"".join((b"\x89PNG\r\n\x1a\n", chunk(b"IHDR", layout), *extra, *pixels, chunk(b"IEND")))


def random_rows(width, channels, seed=0, levels=256):
    random = np.random.default_rng(seed)
    rows = random.integers(0, levels, (40, 1 + width * channels), np.uint8)
    rows[:, 0] = random.integers(0, 5, 40)
    return rows


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("width", [2, 3, 33])
def test_every_filter_gives_what_pillow_gives(channels, width):
    for seed in range(20):  # few levels make the ties that Paeth's filter must break in order
        data = png(random_rows(width, channels, seed, (2, 256)[seed % 2]), width, channels)
        assert np.array_equal(plain_pair(data, data)[0], Image.open(io.BytesIO(data)).convert("RGBA"))


def test_what_is_unusual_or_damaged_is_left_to_pillow():
    rows = random_rows(5, 3)
    usual, unknown_filter = png(rows, 5, 3), rows.copy()
    unknown_filter[7, 0] = 5
    others = [
        png(rows, 5, 3, chunk(b"tRNS", bytes(6))),
        png(rows, 5, 3, chunk(b"gAMA", struct.pack(">I", 100_000))),
        png(rows, 5, 3, height=41),
        png(rows, 5, 3, height=39),
        png(unknown_filter, 5, 3),
        usual[:-20],
        b"",
    ]
    assert [plain_pair(usual, other) for other in others] == [None] * len(others)


def test_a_large_folder_gets_the_verdicts_of_a_small_one(tmp_path, monkeypatch):
    for side, seeds in {"a": (0, 1, 2), "b": (0, 1, 3)}.items():
        (tmp_path / side).mkdir()
        for number, seed in enumerate(seeds):
            note = [chunk(b"tEXt", b"side\0" + side.encode())] * number
            (tmp_path / side / f"{number}.png").write_bytes(png(random_rows(9, 4, seed), 9, 4, *note))
    few = compare_images(tmp_path / "a", tmp_path / "b")
    monkeypatch.setattr(comparing, "_MANY_FILES", 1)
    assert compare_images(tmp_path / "a", tmp_path / "b") == few
    assert [file.match for file in few.files] == [True, True, False]
    (tmp_path / "b/2.png").write_bytes(png(random_rows(9, 4), 9, 4)[:99])
    with pytest.raises(Render3dError, match=r"2\.png: cannot read"):
        compare_images(tmp_path / "a", tmp_path / "b")
