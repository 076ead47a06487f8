"""The chunks of a PNG file, for what can be told without decoding it. This loads neither numpy nor Pillow."""

import struct
from collections.abc import Iterator

from isal.isal_zlib import crc32

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the body of each chunk, up to the first that is cut short or fails its checksum."""
    view, start = memoryview(data), len(SIGNATURE)
    while data.startswith(SIGNATURE) and start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + 8 + length
        if view[end : end + 4] != crc32(view[start + 4 : end]).to_bytes(4):
            return
        yield kind, view[start + 8 : end]
        start = end + 4
