"""Animated WebP. libwebp's own animation encoder holds the whole clip in memory, so here it encodes
single frames, which are wrapped in the animation's chunks one by one."""

import errno
import io
import struct
from functools import partial

from PIL import Image

from render3d.limits import MAX_WEBP_BYTES
from render3d.numeric.arrays import Pixels
from render3d.output.timing import frame_delays
from render3d.output.writer import Draft, Writer

QUALITY = 90
EFFORT = 2  # of 6; the default, 4, takes twice as long for a few per cent fewer bytes
SHORTEST_DELAY = 11  # milliseconds
_LONGEST_DELAY = 2**24 - 1
_ANIMATED, _HAS_ALPHA = 0x02, 0x10
_REPLACE_PIXELS = b"\x02"
_RIFF_HEADER_BYTES, _VP8X_BYTES = 12, 18


def encode_frame(frame: Pixels, quality: int = QUALITY) -> bytes:
    """The picture chunks of a still WebP: alpha if there is any, then colour."""
    file = io.BytesIO()
    Image.fromarray(frame).save(file, "WEBP", quality=quality, method=EFFORT)
    chunks = file.getvalue()[_RIFF_HEADER_BYTES:]
    return chunks[_VP8X_BYTES:] if chunks.startswith(b"VP8X") else chunks


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(body)) + body  # every body here has an even length


def _three_bytes(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)


class WebpWriter(Writer):
    def __init__(self, draft: Draft) -> None:
        self.numbers = self._delays = frame_delays(draft, 1000, SHORTEST_DELAY, _LONGEST_DELAY)
        self.prepare = partial(encode_frame, quality=QUALITY - 3 * draft.clip.loss)
        width, height = draft.clip.size
        self._extent = _three_bytes(width - 1, height - 1)
        flags = _ANIMATED | (_HAS_ALPHA if draft.clip.transparent else 0)
        self._file = draft.open()
        self._file.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", struct.pack("<I", flags) + self._extent))
        self._file.write(_chunk(b"ANIM", bytes(6)))  # a clear background, and looping for ever

    def write(self, number: int, payload: bytes) -> None:
        placing = _three_bytes(0, 0) + self._extent + _three_bytes(self._delays[number]) + _REPLACE_PIXELS
        self._file.write(_chunk(b"ANMF", placing + payload))
        if self._file.tell() > MAX_WEBP_BYTES:
            raise OSError(errno.EFBIG, "a WebP file holds at most 4 GiB; use .webm")

    def finish(self) -> None:
        size = self._file.tell()
        self._file.seek(4)
        self._file.write(struct.pack("<I", size - 8))
        self._file.close()
