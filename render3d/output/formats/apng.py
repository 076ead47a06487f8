"""Animated PNG: lossless, with each frame cut down to the rectangle that changed."""

import struct
from fractions import Fraction

from render3d.numeric.arrays import Pixels
from render3d.output.formats.png import chunk, compressed_rows, header
from render3d.output.pixels import Box, bounding_box, unchanged, words
from render3d.output.writer import Draft, Writer

_LARGEST_TERM = 0xFFFF  # of a delay's fraction
_FOREVER = 0
_KEEP_AFTERWARDS = 0
_REPLACE_PIXELS = 0


class ApngWriter(Writer):
    prepare = staticmethod(unchanged)

    def __init__(self, draft: Draft) -> None:
        clip = draft.clip
        self.numbers = clip.numbers
        delay = min(1 / clip.fps, Fraction(_LARGEST_TERM))
        delay = delay.limit_denominator(min(_LARGEST_TERM, int(_LARGEST_TERM / delay)))
        self._delay = delay.as_integer_ratio()
        self._previous: Pixels | None = None
        self._chunks = 0
        self._file = draft.open()
        self._file.write(header(*clip.size) + chunk(b"acTL", struct.pack(">II", len(clip.numbers), _FOREVER)))

    def write(self, number: int, payload: Pixels) -> None:
        if self._previous is None:
            self._describe_frame(Box(0, 0, payload.shape[1], payload.shape[0]))
            self._file.write(chunk(b"IDAT", compressed_rows(payload)))
        else:
            box = bounding_box(words(payload) != words(self._previous))
            self._describe_frame(box)
            self._write_numbered(b"fdAT", compressed_rows(box.crop(payload)))
        self._previous = payload

    def finish(self) -> None:
        self._file.write(chunk(b"IEND"))
        self._file.close()

    def _describe_frame(self, box: Box) -> None:
        place = struct.pack(">IIII", box.width, box.height, box.left, box.top)
        self._write_numbered(
            b"fcTL", place + struct.pack(">HHBB", *self._delay, _KEEP_AFTERWARDS, _REPLACE_PIXELS)
        )

    def _write_numbered(self, kind: bytes, body: bytes) -> None:
        self._file.write(chunk(kind, struct.pack(">I", self._chunks) + body))
        self._chunks += 1
