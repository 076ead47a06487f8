"""A video stream's packets and its decoder, for textures and for comparing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av

_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop alpha
_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"  # the two elements of a Matroska file
_MISSING_SECONDS = 1  # a file that ends this long before it says has been cut short


def decoder_of(stream: av.VideoStream) -> Any:
    """One that gives the stream's alpha, if it has any."""
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and stream.codec_context.name in _ALPHA_DECODERS:
        return av.CodecContext.create(_ALPHA_DECODERS[stream.codec_context.name], "r")
    return stream.codec_context


def every_packet(container: Any, stream: av.VideoStream, path: Path) -> Iterator[Any]:
    """Those of the stream that hold a picture. Raises ValueError if the file is cut short."""
    if _matroska_size(path) > path.stat().st_size:
        raise ValueError("the file is cut short")
    reach = 0.0
    for packet in container.demux():
        if packet.is_corrupt:
            raise ValueError("the file is cut short")
        if packet.size:
            if (start := packet.dts if packet.pts is None else packet.pts) is not None:
                reach = max(reach, float((start + (packet.duration or 0)) * packet.time_base))
            if packet.stream is stream:
                yield packet
    if reach < (container.duration or 0) / av.time_base - _MISSING_SECONDS:
        raise ValueError(f"the file is cut short at {reach:.2f} s")


def _matroska_size(path: Path) -> int:
    """The bytes that a Matroska file claims, which FFmpeg does not hold it to. 0 if it claims none."""
    with path.open("rb") as file:
        for element in (_EBML, _SEGMENT):
            if file.read(4) != element or not (first := file.read(1)):
                return 0
            more = 8 - first[0].bit_length()  # bytes, by the count of leading zeros
            unknown = (1 << 7 * (more + 1)) - 1  # as a live recording has it
            if (size := int.from_bytes(first + file.read(more)) & unknown) == unknown:
                return 0
            if (end := file.tell() + size) > path.stat().st_size:
                break
            file.seek(end)
    return end
