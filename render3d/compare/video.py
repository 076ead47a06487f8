"""Every frame of a video as it is stored: none dropped or repeated, with its alpha, depth and length."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import av

from render3d.errors import AssetError
from render3d.image.moving.conversion import upright
from render3d.image.moving.streams import decoder_of, every_packet
from render3d.limits import MAX_IMAGE_PIXELS
from render3d.numeric.arrays import Samples

# Under a video's name there may be a playlist, which FFmpeg would follow to other files.
_CONFINED = {"protocol_whitelist": "file", "format_whitelist": "mov,matroska,avi,apng"}


def read_video(path: Path) -> Generator[tuple[Samples, Fraction], None, None]:
    try:
        with _open(path) as file:
            lengths = _frame_lengths(file, path)
        with _open(path) as file:
            pictures = _pictures(file)
            for number, length in enumerate(lengths):
                if (picture := next(pictures, None)) is None:
                    raise ValueError(f"frame {number} of {len(lengths)} cannot be decoded")
                yield picture, length
    except (av.FFmpegError, OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AssetError(f"{path}: cannot read the video: {cause}") from error


def _open(path: Path) -> av.container.InputContainer:
    return av.open(f"file:{path}", container_options=_CONFINED)


def _stream(file: av.container.InputContainer) -> av.VideoStream:
    for stream in file.streams.video:
        if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic:
            return stream
    raise ValueError("it has no frames")


def _frame_lengths(file: av.container.InputContainer, path: Path) -> list[Fraction]:
    """From the packets, which need no decoding."""
    stream = _stream(file)
    if stream.codec_context.width * stream.codec_context.height > MAX_IMAGE_PIXELS:
        raise ValueError(f"it is past the limit of {MAX_IMAGE_PIXELS:,} pixels a frame")
    # AVI says only when a frame is decoded, and FFmpeg's guess at when it is shown may be uneven.
    stamp = attrgetter("dts" if file.format.name == "avi" else "pts")
    shown = (packet for packet in every_packet(file, stream, path) if not packet.is_discard)
    spans = sorted((stamp(packet) or 0, packet.duration or 0) for packet in shown)
    if not spans:
        raise ValueError("it has no frames")
    tick = Fraction(stream.time_base.numerator, stream.time_base.denominator)
    return [(end - start) * tick for start, end in pairwise([*(at for at, _ in spans), sum(spans[-1])])]


def _pictures(file: av.container.InputContainer) -> Iterator[Samples]:
    stream = _stream(file)
    decoder, reformatter = decoder_of(stream), av.video.reformatter.VideoReformatter()
    decoder.thread_type, decoder.options = "AUTO", {"max_pixels": str(MAX_IMAGE_PIXELS)}
    for packet in file.demux(stream):
        for frame in decoder.decode(packet):
            if frame.is_corrupt:
                return
            deep = any(component.bits > 8 for component in frame.format.components)
            rgba = reformatter.reformat(frame, format="rgba64le" if deep else "rgba", interpolation="BICUBIC")
            yield upright(rgba.to_ndarray(), frame)
