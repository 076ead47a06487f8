"""Video and its sound, through FFmpeg's libraries."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import av
import av.filter
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from render3d.errors import OutputError
from render3d.limits import MAX_VIDEO_PIXELS
from render3d.numeric.arrays import Pixels
from render3d.output.writer import MAX_LOSS, Draft, Writer
from render3d.sound.track import SAMPLE_RATE

_THREADS = 8  # the same everywhere, since x264 gives other pixels with another count
_TO_BT709 = "out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd"
_LARGEST_TERM = 1_001_000  # of a frame rate's fraction, as in FFmpeg's own program
_MOST_SAMPLES = 1 << 16  # of sound at once


class Component(NamedTuple):
    """A container or a codec, with its options, as FFmpeg names them."""

    name: str
    options: Mapping[str, str | int] = {}


def sound_rate(best: int, loss: int) -> dict[str, int]:
    """The option for bits a second: from `best` thousand down to a quarter of that."""
    return {"b": 1000 * (best - best * 3 * loss // (4 * MAX_LOSS))}


class FfmpegWriter(Writer):
    """Takes frames of `size`: RGBA, which FFmpeg converts to `pixel_format`, or flat BT.709 planes in it."""

    def __init__(
        self,
        draft: Draft,
        size: tuple[int, int],
        pixel_format: str,
        container: Component,
        video: Component,
        sound: Component,
    ) -> None:
        clip = draft.clip
        self.numbers = clip.numbers
        if size[0] * size[1] > MAX_VIDEO_PIXELS:
            raise OutputError(f"{draft.name}: a video's frame holds at most {MAX_VIDEO_PIXELS:,} pixels")
        self._size, self._pixel_format, self._count = size, pixel_format, 0
        self._fps = 1 / (1 / clip.fps).limit_denominator(_LARGEST_TERM)
        with _as_os_error():
            # Without the prefix, a colon in the path would name a protocol.
            self._file = av.open(
                f"file:{draft.path}", "w", container.name, container_options=container.options
            )
            draft.cleanup.callback(self._abandon)
            self.stream = self._add_video(video)
            self._sound = _Sound(draft, self._file, sound) if clip.audio else None
        self._converter: av.filter.Graph | None = None
        # One frame is encoded while the next is awaited, or drawn on this thread.
        self._encoder = draft.cleanup.enter_context(ThreadPoolExecutor(1))
        self._encoding: Future[None] = self._encoder.submit(lambda: None)

    def write(self, number: int, payload: Pixels) -> None:
        with _as_os_error():
            frame = self._frame(payload)
            self._encoding.result()
        self._count += 1
        self._encoding = self._encoder.submit(self._encode, frame, self._count)

    def finish(self) -> None:
        with _as_os_error():
            self._encoding.result()
            self._file.mux(self.stream.encode(None))
            if self._sound:
                self._file.mux(self._sound.stream.encode(None))
            self._file.close()

    def _add_video(self, codec: Component) -> Any:
        stream: Any = self._file.add_stream(codec.name, self._fps, codec.options)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = *self._size, self._pixel_format
        encoder.thread_type, encoder.thread_count = "AUTO", _THREADS
        _tag(encoder)
        return stream

    def _frame(self, payload: Pixels) -> Any:
        frame: Any
        if payload.ndim == 1:
            frame = av.VideoFrame.from_numpy_buffer(payload.reshape(-1, self._size[0]), self._pixel_format)
        else:
            self._converter = self._converter or self._new_converter()
            self._converter.vpush(av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(payload), "rgba"))
            frame = self._converter.vpull()
        frame.pts, frame.duration, frame.time_base = self._count, 1, 1 / self._fps
        _tag(frame)
        return frame

    def _new_converter(self) -> av.filter.Graph:
        graph = av.filter.Graph()
        graph.threads = 1
        source = graph.add_buffer(None, *self._size, "rgba", time_base=1 / self._fps)
        steps = (
            graph.add("scale", _TO_BT709),
            graph.add("format", self._pixel_format),
            graph.add("buffersink"),
        )
        graph.link_nodes(source, *steps).configure()
        return graph

    def _encode(self, frame: av.VideoFrame, count: int) -> None:
        self._file.mux(self.stream.encode(frame))
        if self._sound:
            for block in self._sound.until(round(count / self._fps * SAMPLE_RATE)):
                self._file.mux(self._sound.stream.encode(block))

    def _abandon(self) -> None:
        with suppress(av.FFmpegError, OSError):
            self._file.close()


class _Sound:
    """The sound of the clip's frames, mixed into a file beside the draft."""

    def __init__(self, draft: Draft, file: av.container.OutputContainer, codec: Component) -> None:
        from render3d.sound.mixing import mix_tracks

        clip = draft.clip
        start = clip.numbers.start / (clip.fps * clip.numbers.step)
        self._mix, self._position = draft.open(draft.path.with_suffix(".sound")), 0
        mix_tracks(clip.audio, float(start), float(len(clip.numbers) / clip.fps), self._mix)
        self._mix.seek(0)
        self.stream: Any = file.add_stream(codec.name, SAMPLE_RATE, codec.options, layout="stereo")

    def until(self, end: int) -> Iterator[av.AudioFrame]:
        """The samples that are not yet taken, before number `end`."""
        from render3d.sound.decoding import SAMPLE_BYTES

        while data := self._mix.read(min(end - self._position, _MOST_SAMPLES) * SAMPLE_BYTES):
            block = av.AudioFrame.from_ndarray(np.frombuffer(data, np.float32)[None], "flt", "stereo")
            block.sample_rate, block.pts = SAMPLE_RATE, self._position
            self._position += block.samples
            yield block


def _tag(encoder_or_frame: Any) -> None:
    encoder_or_frame.colorspace, encoder_or_frame.color_range = Colorspace.ITU709, ColorRange.MPEG
    encoder_or_frame.color_primaries, encoder_or_frame.color_trc = ColorPrimaries.BT709, ColorTrc.BT709


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise OSError(f"FFmpeg failed: {error.strerror}") from error
