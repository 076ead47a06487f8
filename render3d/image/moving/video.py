"""The pictures of a video file, found by their timestamps."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import imageio.v3 as iio
import numpy as np
from imageio.core.request import InitializationError
from imageio.plugins.pyav import PyAVPlugin

from render3d.errors import AssetError
from render3d.image.moving.conversion import has_alpha, to_pixels
from render3d.image.moving.streams import decoder_of, every_packet
from render3d.limits import MAX_FRAMES, MAX_VIDEO_TEXTURE_SIDE
from render3d.numeric.arrays import Floats, Pixels
from render3d.workers import core_count

# Under a video's name there may be a playlist, which FFmpeg would follow to other files and to the network.
_CONFINED = {"format_whitelist": "mov,matroska", "protocol_whitelist": "none"}
# Older codecs leave their rounding to the decoder, which would choose by the CPU.
_EXACT = {"flags": "+bitexact", "idct": "simple"}
_MOST_THREADS = 4


class Video:
    """A decoder for one thread at a time. Opening lists every packet, and decodes the first."""

    times: Floats
    _stamps: list[int]  # when each frame is shown, in the stream's ticks
    _keys: list[int]  # the same, for keyframes
    _next: int  # the frame that `_frames` gives next
    _stream: Any
    _decoder: Any

    def __init__(self, path: Path, compiled: bool) -> None:
        self._path, self._compiled = path, compiled
        self._frames: Iterator[av.VideoFrame] | None = None
        with self._reading():
            self._open()
            self._index()
        _, first = next(self.pictures(0, 0))
        self.opaque = not has_alpha(first)
        self._aspect = self._stream.sample_aspect_ratio or 1
        self._size = max(round(first.width * self._aspect), 1), first.height
        with self._reading():
            _check_size(*self._size)

    def pictures(self, first: int, last: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frame `last`, after those from `first` on that have to be decoded on the way."""
        with self._reading(f" at {self.times[last]:.2f} s"):
            if self._process != os.getpid():  # a forked child shares the file's position, and lacks threads
                _inherited.append((self._file, self._decoder))
                self._open()
            key = max(bisect_right(self._keys, self._stamps[last]) - 1, 0)
            frames, self._frames = self._frames, None
            if frames is None or not bisect_left(self._stamps, self._keys[key]) <= self._next <= last:
                frames = self._decode_from(key)
            for frame in frames:
                if frame.pts is None or frame.is_corrupt or frame.pts > self._stamps[last]:
                    break
                number = bisect_left(self._stamps, frame.pts)
                if number == last:
                    self._frames, self._next = frames, last + 1
                if number >= first and self._stamps[number] == frame.pts:
                    yield number, frame
                if number == last:
                    return
            raise ValueError("the picture is damaged")

    def pixels(self, frame: av.VideoFrame) -> Pixels:
        """Safe to call from many threads."""
        return to_pixels(frame, self._size, self._compiled)

    def _open(self) -> None:
        self._process, self._frames, self._next = os.getpid(), None, 0
        self._file: Any = None
        self._path.open("rb").close()  # imageio words a missing file's error in its own way
        try:
            self._file = iio.imopen(
                self._path.absolute(), "r", plugin=PyAVPlugin, container_options=_CONFINED
            )
        except (OSError, InitializationError, IndexError):
            raise ValueError("it is damaged, or not an MP4, MOV, WebM or MKV file with pictures") from None
        # imageio seeks by the average frame rate, which finds the wrong frame where the rate varies.
        self._container = self._file._container
        self._stream = stream = self._container.streams.video[0]
        if stream.codec_context is None:
            raise ValueError("its codec is unknown")
        _check_size(stream.codec_context.width, stream.codec_context.height)
        self._decoder = decoder_of(stream)
        self._decoder.options = _EXACT | {"max_pixels": str(MAX_VIDEO_TEXTURE_SIDE**2)}
        self._decoder.thread_type, self._decoder.thread_count = "AUTO", min(core_count(), _MOST_THREADS)

    def _index(self) -> None:
        """Find when each frame starts, and which can be decoded alone."""
        lengths, keys = {}, []
        for packet in every_packet(self._container, self._stream, self._path):
            if packet.pts is not None:
                keys += [packet.pts] * packet.is_keyframe
                if not packet.is_discard:
                    lengths[packet.pts] = packet.duration
            if len(lengths) > MAX_FRAMES:
                raise ValueError(f"it is past the limit of {MAX_FRAMES:,} frames")
        self._keys = sorted(keys)
        self._stamps = stamps = sorted(stamp for stamp in lengths if keys and stamp >= self._keys[0])
        if not stamps:
            raise ValueError("it has no frames")
        end = stamps[-1] + (lengths[stamps[-1]] or max((stamps[-1] - stamps[0]) // len(stamps), 1))
        tick = self._stream.time_base
        self.times = (np.array([*stamps, end]) - stamps[0]) * float(tick.numerator) / tick.denominator

    def _decode_from(self, key: int) -> Iterator[av.VideoFrame]:
        """Frames in the order of showing. A seek may land late, so earlier keyframes are tried in turn."""
        for stamp in [*self._keys[key::-1][:3], self._keys[0] - 2**31]:
            self._container.seek(stamp, stream=self._stream)
            packets = self._container.demux(self._stream)
            packet = next(packets)
            if packet.pts is not None and packet.pts <= self._keys[key]:
                break
        self._decoder.flush_buffers()
        return _decoded(self._decoder, packet, packets)

    @contextmanager
    def _reading(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise AssetError(f"{self._path}: cannot read the video{place}: {cause}") from error


_inherited: list[object] = []  # a parent process's decoders: closing one would wait for its threads for ever


def _decoded(decoder: Any, first: Any, packets: Iterator[Any]) -> Iterator[av.VideoFrame]:
    yield from decoder.decode(first)
    for packet in packets:
        yield from decoder.decode(packet)


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_VIDEO_TEXTURE_SIDE:
        raise ValueError(f"it is past the limit of {MAX_VIDEO_TEXTURE_SIDE:,} pixels a side")
