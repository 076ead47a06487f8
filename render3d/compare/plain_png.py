"""The usual kind of PNG, decoded in under half of Pillow's time, for long runs of frames."""

import struct
from typing import NamedTuple

from isal import isal_zlib

from render3d.image.png_chunks import png_chunks
from render3d.image.png_filters import PAETH, unfiltered
from render3d.jit.lanes import LANES
from render3d.limits import MAX_IMAGE_PIXELS, MAX_TEXTURE_SIDE
from render3d.numeric.arrays import Pixels

_CHANNELS = {b"\x08\x02\0\0\0": 3, b"\x08\x06\0\0\0": 4}  # by the header's end: 8 bits, and not interlaced
_COLOR_CHUNKS = {b"sRGB", b"gAMA", b"cHRM", b"iCCP", b"cICP"}
_OTHER_CHUNKS = {b"IHDR", b"IDAT", b"IEND", b"tEXt", b"zTXt", b"iTXt", b"tIME", b"pHYs", b"bKGD", b"sBIT"}


class _Png(NamedTuple):
    width: int
    height: int
    channels: int
    colors: dict[bytes, memoryview]
    deflated: bytes


def plain_pair(first: bytes, second: bytes) -> list[Pixels] | None:
    """The pixels of two still RGB or RGBA files in one colour space. Any others, and faults, are Pillow's."""
    one, other = _parsed(first), _parsed(second)
    if not one or not other or one.colors != other.colors:
        return None
    pictures = [pixels for pixels in map(_decoded, (one, other)) if pixels is not None]
    return pictures if len(pictures) == 2 else None


def _parsed(data: bytes) -> _Png | None:
    chunks = list(png_chunks(data))
    kinds = [kind for kind, _ in chunks]
    if kinds[:1] + kinds[-1:] != [b"IHDR", b"IEND"] or set(kinds) - _COLOR_CHUNKS - _OTHER_CHUNKS:
        return None
    if not (channels := _CHANNELS.get(bytes(chunks[0][1][8:]))):
        return None
    width, height = struct.unpack_from(">II", chunks[0][1])
    if width < 2 or not 0 < width * height <= MAX_IMAGE_PIXELS or max(width, height) > MAX_TEXTURE_SIDE:
        return None
    colors = {kind: body for kind, body in chunks if kind in _COLOR_CHUNKS}
    return _Png(width, height, channels, colors, b"".join(body for kind, body in chunks if kind == b"IDAT"))


def _decoded(png: _Png) -> Pixels | None:
    stride, inflater = 1 + png.width * png.channels, isal_zlib.decompressobj()
    try:
        rows = inflater.decompress(png.deflated, stride * png.height + 1)
    except isal_zlib.error:  # type: ignore[misc]
        return None
    if not inflater.eof or len(rows) != stride * png.height or max(rows[::stride]) > PAETH:
        return None
    return unfiltered(rows + bytes(LANES), png.width, png.height, png.channels)
