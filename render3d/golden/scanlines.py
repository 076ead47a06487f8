"""A short cut through plain 8-bit PNG files, which is what frames nearly always are.

Decoding is most of a comparison's time. libdeflate inflates several times as fast as Pillow decodes, the Up
filter of render3d's own frames is undone by one running sum, and any filter is cheap to apply forwards, which
is enough to prove that a file holds a known picture. Whatever is unusual or damaged is left to Pillow.
"""

import struct
import zlib
from dataclasses import dataclass
from math import isqrt

import deflate
import numpy as np

from render3d.geometry.arrays import Pixels
from render3d.geometry.images import MAX_IMAGE_PIXELS
from render3d.golden.measure import with_channels

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHANNELS = {2: 3, 6: 4}  # by colour type
_CHUNKS_THAT_CHANGE_PIXELS = {b"tRNS", b"acTL", b"eXIf"}
_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
_BAND_BYTES = 1 << 18  # keeps a predictor's temporary arrays in the cache


@dataclass(frozen=True)
class PlainPng:
    shape: tuple[int, int, int]
    compressed: list[memoryview]


@dataclass(frozen=True)
class Scanlines:
    shape: tuple[int, int, int]
    rows: Pixels  # each a filter's number, then what is left of the values after its prediction

    @property
    def filters(self) -> Pixels:
        return self.rows[:, 0]

    @property
    def residuals(self) -> Pixels:
        return self.rows[:, 1:]


def parse(data: bytes) -> PlainPng | None:
    """None unless this is a whole, still, RGB or RGBA file whose checksums hold."""
    if not data.startswith(_SIGNATURE + b"\0\0\0\x0dIHDR"):
        return None
    view, start, kind, compressed = memoryview(data), len(_SIGNATURE), b"", []
    while kind != b"IEND":
        end = start + 8 + int.from_bytes(view[start : start + 4])
        kind = data[start + 4 : start + 8]
        if end + 4 > len(data) or kind in _CHUNKS_THAT_CHANGE_PIXELS:
            return None
        if deflate.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
            return None
        if kind == b"IDAT":
            compressed.append(view[start + 8 : end])
        start = end + 4
    width, height, bits, color_type, *methods = struct.unpack_from(">IIBBBBB", data, 16)
    if bits != 8 or color_type not in _CHANNELS or any(methods) or not 0 < width * height <= MAX_IMAGE_PIXELS:
        return None
    return PlainPng((height, width, _CHANNELS[color_type]), compressed) if compressed else None


def inflate(png: PlainPng) -> Scanlines | None:
    height, width, channels = png.shape
    size = height * (1 + width * channels)
    stream = png.compressed[0] if len(png.compressed) == 1 else b"".join(png.compressed)
    if int.from_bytes(stream[:2]) % 31:  # a zlib header is a multiple of 31
        return None
    try:
        # As bare deflate: the chunks' checksums have held, so zlib's own would only cost time.
        data = deflate.deflate_decompress(stream[2:], size)
    except deflate.DeflateError:
        return None
    if len(data) != size:
        return None
    rows = np.frombuffer(data, np.uint8).reshape(height, -1)
    return Scanlines(png.shape, rows) if rows[:, 0].max() <= _PAETH else None


def is_quick(lines: Scanlines) -> bool:
    return bool((lines.filters == _UP).all())


def decode(lines: Scanlines) -> Pixels:
    """The RGB or RGBA pixels."""
    return _sum_rows(lines) if is_quick(lines) else _unfilter(lines)


def _unfilter(lines: Scanlines) -> Pixels:
    from PIL import Image

    height, width, channels = lines.shape
    mode = "RGBA"[:channels]
    stored = zlib.compress(lines.rows.data, level=0)  # Pillow unfilters only what it inflates
    return np.asarray(Image.frombytes(mode, (width, height), stored, "zip", mode))


def _sum_rows(lines: Scanlines) -> Pixels:
    # np.cumsum walks down one column at a time. Adding whole rows, in blocks, is ten times as fast.
    rows = np.empty(lines.residuals.shape, np.uint8)
    step = isqrt(len(rows))
    rows[::step] = lines.residuals[::step]
    for offset in range(1, step):
        below = lines.residuals[offset::step]
        np.add(rows[offset - 1 :: step][: len(below)], below, out=rows[offset::step])
    for start in range(step, len(rows), step):
        rows[start : start + step] += rows[start - 1]
    return rows.reshape(lines.shape)


def same_lines(first: Scanlines, second: Scanlines) -> bool:
    middle = len(first.rows) // 2  # most pictures that differ do so there
    return first.shape == second.shape and all(
        np.array_equal(first.rows[rows], second.rows[rows]) for rows in (middle, slice(None))
    )


def holds(lines: Scanlines, pixels: Pixels) -> bool:
    """Whether the lines would decode to these pixels: filtering is one-to-one, so filter the pixels."""
    height, width, channels = lines.shape
    if pixels.shape[:2] != (height, width):
        return False
    if pixels.shape[2] > channels and pixels[..., 3].min() < 255:
        return False
    values = with_channels(pixels, channels).reshape(height, -1)
    band = max(1, _BAND_BYTES // values.shape[1])
    for kind in range(_PAETH + 1):
        numbers = np.flatnonzero(lines.filters == kind)
        for start in range(0, len(numbers), band):
            chosen = numbers[start : start + band]
            row, above = values[chosen], values[chosen - 1]
            above[chosen == 0] = 0
            row -= _predict(kind, row, above, channels)
            if not np.array_equal(row, lines.residuals[chosen]):
                return False
    return True


def _predict(kind: int, rows: Pixels, above: Pixels, channels: int) -> Pixels:
    if kind in (_NONE, _UP):
        return above if kind == _UP else np.zeros_like(rows)
    left = _one_pixel_back(rows, channels)
    if kind == _PAETH:
        return _paeth(left, above, _one_pixel_back(above, channels))
    return left if kind == _SUB else np.asarray((left & above) + (left ^ above) // 2)


def _one_pixel_back(rows: Pixels, channels: int) -> Pixels:
    shifted = np.empty_like(rows)
    shifted[:, :channels], shifted[:, channels:] = 0, rows[:, :-channels]
    return shifted


def _paeth(left: Pixels, above: Pixels, corner: Pixels) -> Pixels:
    # Within 8 bits: a corner outside the other two picks the farther of them, and one between them
    # picks itself unless it is within a third of either end.
    low, high = np.minimum(left, above), np.maximum(left, above)
    middle = np.minimum(np.maximum(corner, low), high)
    from_low, to_high = middle - low, high - middle
    picked: Pixels = middle + to_high * (from_low <= to_high // 2).view(np.uint8)
    picked -= from_low * (to_high <= from_low // 2).view(np.uint8)
    return picked
