"""The rows of plain 8-bit PNG files, which is what frames nearly always are.

libdeflate inflates them several times as fast as Pillow decodes. Whatever is unusual or damaged is left
to Pillow.
"""

import struct
from enum import IntEnum
from typing import NamedTuple

import deflate

from render3d.limits import MAX_IMAGE_PIXELS

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PALETTE, _RGB, _RGBA = 3, 2, 6  # colour types
_CHANNELS = {_PALETTE: 1, _RGB: 3, _RGBA: 4}
_CHUNKS_THAT_CHANGE_PIXELS = {b"acTL", b"eXIf"}


class Filter(IntEnum):
    NONE = 0
    SUB = 1
    UP = 2
    AVERAGE = 3
    PAETH = 4


class PlainPng(NamedTuple):
    shape: tuple[int, int, int]
    compressed: list[memoryview]
    palette: bytes  # 256 RGBA colours, or none


class Scanlines(NamedTuple):
    shape: tuple[int, int, int]
    data: bytearray  # for each row, a filter's number, then what is left of the values after its prediction
    palette: bytes = b""

    @property
    def filters(self) -> set[int]:
        return set(self.data[:: len(self.data) // self.shape[0]])

    @property
    def are_like_our_own(self) -> bool:
        """RGBA with only the Up filter, as render3d writes. numpy can undo that, with no need of LLVM."""
        return self.shape[2] == 4 and self.filters == {Filter.UP}


def parse(data: bytes) -> PlainPng | None:
    """None unless this is a whole, still, RGB, RGBA or palette file whose checksums hold."""
    if not data.startswith(_SIGNATURE + b"\0\0\0\x0dIHDR"):
        return None
    view, start, kind, compressed = memoryview(data), len(_SIGNATURE), b"", []
    tables: dict[bytes, bytes] = {}
    while kind != b"IEND":
        end = start + 8 + int.from_bytes(view[start : start + 4])
        kind = data[start + 4 : start + 8]
        if end + 4 > len(data) or kind in _CHUNKS_THAT_CHANGE_PIXELS:
            return None
        if deflate.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
            return None
        if kind == b"IDAT":
            compressed.append(view[start + 8 : end])
        elif kind in (b"PLTE", b"tRNS"):
            if compressed or kind in tables:
                return None
            tables[kind] = data[start + 8 : end]
        start = end + 4
    width, height, bits, color_type, *methods = struct.unpack_from(">IIBBBBB", data, 16)
    if bits != 8 or color_type not in _CHANNELS or any(methods) or not 0 < width * height <= MAX_IMAGE_PIXELS:
        return None
    palette = _palette(tables.get(b"PLTE", b""), tables.get(b"tRNS", b"")) if color_type == _PALETTE else b""
    if not compressed or (not palette and (color_type == _PALETTE or b"tRNS" in tables)):
        return None
    return PlainPng((height, width, _CHANNELS[color_type]), compressed, palette)


def _palette(colors: bytes, alphas: bytes) -> bytes:
    """Entries that the file leaves out are black, as in Pillow."""
    if len(colors) not in range(3, 3 * 256 + 1, 3) or 3 * len(alphas) > len(colors):
        return b""
    palette = bytearray(b"\0\0\0\xff" * 256)
    for channel, values in enumerate((colors[::3], colors[1::3], colors[2::3], alphas)):
        palette[channel : 4 * len(values) : 4] = values
    return bytes(palette)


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
    lines = Scanlines(png.shape, data, png.palette)
    # Filters do not suit palettes, so hardly any encoder uses them there.
    return lines if max(lines.filters) <= (Filter.NONE if png.palette else max(Filter)) else None
