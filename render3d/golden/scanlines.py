"""The rows of plain 8-bit PNG files, which is what frames nearly always are.

libdeflate inflates them several times as fast as Pillow decodes. Whatever is unusual or damaged is left
to Pillow.
"""

import struct
from enum import IntEnum
from typing import NamedTuple

import deflate

from render3d.geometry.limits import MAX_IMAGE_PIXELS

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHANNELS = {2: 3, 6: 4}  # by colour type
_CHUNKS_THAT_CHANGE_PIXELS = {b"tRNS", b"acTL", b"eXIf"}


class Filter(IntEnum):
    NONE = 0
    SUB = 1
    UP = 2
    AVERAGE = 3
    PAETH = 4


class PlainPng(NamedTuple):
    shape: tuple[int, int, int]
    compressed: list[memoryview]


class Scanlines(NamedTuple):
    shape: tuple[int, int, int]
    data: bytearray  # for each row, a filter's number, then what is left of the values after its prediction

    @property
    def filters(self) -> set[int]:
        return set(self.data[:: len(self.data) // self.shape[0]])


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
    lines = Scanlines(png.shape, data)
    return lines if max(lines.filters) <= max(Filter) else None
