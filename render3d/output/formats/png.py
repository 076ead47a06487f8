"""PNG, by the "Up" filter and ISA-L's deflate: many times as fast as Pillow, for a few more bytes."""

import struct

import numpy as np
from isal import isal_zlib

from render3d.numeric.arrays import Pixels
from render3d.output.formats.still import StillWriter

_UP_FILTER = 2
_RGBA = 6


def chunk(kind: bytes, body: bytes = b"") -> bytes:
    checksum = isal_zlib.crc32(body, isal_zlib.crc32(kind))
    return b"".join((struct.pack(">I4s", len(body), kind), body, struct.pack(">I", checksum)))


def header(width: int, height: int) -> bytes:
    layout = struct.pack(">IIBBBBB", width, height, 8, _RGBA, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", layout)


def compressed_rows(frame: Pixels) -> bytes:
    rows = frame.reshape(len(frame), -1)
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    return isal_zlib.compress(filtered, 2)


def encode_png(frame: Pixels) -> bytes:
    height, width = frame.shape[:2]
    return b"".join((header(width, height), chunk(b"IDAT", compressed_rows(frame)), chunk(b"IEND")))


class PngWriter(StillWriter):
    prepare = staticmethod(encode_png)
