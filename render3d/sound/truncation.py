"""Finds a sound file that ends before it says that it does. FFmpeg itself flags that only in some."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av

_SPARE_SECONDS = 0.2  # for an encoder's padding
_INTERLEAVING_SECONDS = 1.0
_MP3_SPARE_BYTES = 256
_BLOCK_FRAMING_BYTES = 16  # the most that Matroska puts around a packet
_AIFF_PLACEHOLDER_BYTES = 0x7E000000  # a writer to a pipe states about 2 GB, since it cannot go back
_OGG_HEADER_BYTES = 27  # the last is the number of segments, whose sizes follow
_OGG_LARGEST_PAGE_BYTES = _OGG_HEADER_BYTES + 255 * 256


def whole_packets(file: av.container.InputContainer, path: Path) -> Iterator["av.Packet[Any]"]:
    """Those of the first sound. Raises ValueError on coming to a cut or to damage."""
    sound, kind = file.streams.audio[0], file.format.name.partition(",")[0]
    size, stated = file.size or 0, (file.duration or 0) / av.time_base
    stated_bytes = stated * (sound.codec_context.bit_rate or 0) / 8  # before decoding changes the rate
    first_byte, last_byte, sound_end, end = size, 0, 0.0, 0.0
    # Matroska states only the length of its longest stream.
    for packet in file.demux() if kind == "matroska" else file.demux(sound):
        if packet.pos is not None:
            first_byte, last_byte = min(first_byte, packet.pos), max(last_byte, packet.pos + packet.size)
        until = float(((packet.pts or 0) + (packet.duration or 0)) * (packet.time_base or 0))
        end = max(end, until)
        if packet.stream is sound:
            if packet.is_corrupt:
                raise ValueError
            sound_end = max(sound_end, until)
            yield packet
    is_cut = {
        # Without a Xing header, the length is a guess from the bit rate, which never needs more bytes.
        "mp3": stated_bytes > size - first_byte + _MP3_SPARE_BYTES,
        "aiff": stated_bytes < _AIFF_PLACEHOLDER_BYTES,
        # A live recording may state any length, but it ends with a whole block.
        "matroska": size - last_byte > _BLOCK_FRAMING_BYTES and end - sound_end < _INTERLEAVING_SECONDS,
    }
    if (end < stated - _SPARE_SECONDS and is_cut.get(kind)) or (
        kind == "ogg" and _ends_in_a_page(path, size)
    ):
        raise ValueError


def _ends_in_a_page(path: Path, size: int) -> bool:
    """An Ogg file states no length, but each of its pages does."""
    with path.open("rb") as file:
        file.seek(max(size - _OGG_LARGEST_PAGE_BYTES, 0))
        _, mark, rest = file.read().rpartition(b"OggS")
    header, body = (mark + rest)[:_OGG_HEADER_BYTES], (mark + rest)[_OGG_HEADER_BYTES:]
    return bool(mark) and (
        len(header) < _OGG_HEADER_BYTES or len(body) < header[-1] + sum(body[: header[-1]])
    )
