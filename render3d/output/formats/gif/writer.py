"""The GIF writer: one pass counts colours, and a second maps the frames and writes their blocks."""

import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from render3d.output.formats.gif.histogram import Histogram
from render3d.output.formats.gif.mapping import CLEAR_INDEX, Mapping
from render3d.output.formats.gif.runs import CountedFrame, count_frame
from render3d.output.pixels import Box, bounding_box
from render3d.output.timing import frame_delays
from render3d.output.writer import Draft, Writer
from render3d.workers import core_count, map_ahead

Indices: TypeAlias = NDArray[np.uint8]

SHORTEST_DELAY = 2  # hundredths of a second
_LONGEST_DELAY = 0xFFFF
_MAX_THREADS = 4  # more would only wait for the one that compresses
_GLOBAL_PALETTE_OF_256 = 0xF7
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_KEEP_AFTERWARDS, _CLEAR_AFTERWARDS, _HAS_CLEAR_INDEX = 1 << 2, 2 << 2, 1
_INDEX_BITS = 8


class GifWriter(Writer):
    def __init__(self, draft: Draft) -> None:
        self.numbers = self._delays = frame_delays(draft, 100, SHORTEST_DELAY, _LONGEST_DELAY)
        self.prepare = partial(count_frame, transparent=draft.clip.transparent)
        self._draft = draft
        self._histogram = Histogram()
        self._spool = draft.open(draft.path.with_suffix(".runs"))
        self._spooled_sizes: list[int] = []

    def write(self, number: int, payload: CountedFrame) -> None:
        self._histogram.add(payload)
        self._spooled_sizes.append(self._spool.write(payload.runs.data))

    def finish(self) -> None:
        size = self._draft.clip.size
        has_clear = self._histogram.has_clear
        mapping = Mapping(self._histogram.into_samples(), size)
        file = self._draft.open()
        file.write(b"GIF89a" + struct.pack("<HHBBB", *size, _GLOBAL_PALETTE_OF_256, CLEAR_INDEX, 0))
        file.write(mapping.palette.tobytes() + _LOOP_FOR_EVER)
        previous = None
        for delay, indices in zip(self._delays.values(), self._mapped_frames(mapping), strict=True):
            if has_clear:
                # Drawing cannot make a pixel clear again, so each frame is wiped after it is shown.
                box = Box(0, 0, *size) if previous is None else bounding_box(indices != CLEAR_INDEX)
                file.write(_frame_block(box.crop(indices), box, delay, _CLEAR_AFTERWARDS | _HAS_CLEAR_INDEX))
            elif previous is None:
                file.write(_frame_block(indices, Box(0, 0, *size), delay, _KEEP_AFTERWARDS))
            else:
                file.write(
                    _frame_block(*_changes(previous, indices), delay, _KEEP_AFTERWARDS | _HAS_CLEAR_INDEX)
                )
            previous = indices
        file.write(b";")
        file.close()

    def _mapped_frames(self, mapping: Mapping) -> Iterator[Indices]:
        threads = min(self._draft.clip.jobs or core_count(), _MAX_THREADS)
        pool = self._draft.cleanup.enter_context(ThreadPoolExecutor(threads))
        self._spool.seek(0)
        spooled = (np.frombuffer(self._spool.read(size), np.uint32) for size in self._spooled_sizes)
        return map_ahead(pool, mapping.indices, spooled, threads + 1)


def _changes(previous: Indices, indices: Indices) -> tuple[Indices, Box]:
    """The rectangle that changed. Its unchanged pixels are left clear, if that compresses better."""
    changed = indices != previous
    box = bounding_box(changed)
    whole = box.crop(indices)
    sparse = whole | (box.crop(changed).view(np.uint8) - np.uint8(1))  # CLEAR_INDEX has every bit set
    return min(whole, sparse, key=lambda image: np.count_nonzero(image[:, 1:] != image[:, :-1])), box


def _frame_block(indices: Indices, box: Box, delay: int, flags: int) -> bytes:
    control = b"!\xf9\x04" + struct.pack("<BHBB", flags, delay, CLEAR_INDEX, 0)
    descriptor = b"," + struct.pack("<HHHHBB", *box, 0, _INDEX_BITS)
    compressed = Image.fromarray(indices).tobytes("gif", "L", _INDEX_BITS, False)
    return b"".join((control, descriptor, compressed, b"\0"))
