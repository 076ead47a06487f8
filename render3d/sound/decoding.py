"""Sound files, through FFmpeg."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import chain, groupby, starmap
from pathlib import Path

import av
import av.filter
import numpy as np
from numpy.typing import NDArray

from render3d.errors import AssetError
from render3d.limits import MAX_SAMPLE_RATE, MAX_SOUND_FILE_BYTES
from render3d.sound.track import SAMPLE_RATE
from render3d.sound.truncation import whole_packets

SAMPLE_BYTES = 8  # left and right, as float32
_BLOCK_SAMPLES = 1 << 16
# FFmpeg goes by a file's content. None of these formats can name another file or an address, as playlists do.
_ONLY_THAT_FILE = {
    "protocol_whitelist": "file",
    "format_whitelist": "mp3,wav,w64,flac,ogg,aac,aiff,caf,mov,matroska",
}
_FILTERS = {
    "aresample": str(SAMPLE_RATE),
    "aformat": "sample_fmts=flt",
    "asetnsamples": f"n={_BLOCK_SAMPLES}:p=0",
}
_USUAL_CHANNELS = {1: "FC", 5: "FL FR FC BL BR", 6: "FL FR FC LFE BL BR", 8: "FL FR FC LFE BL BR SL SR"}
_MP3_TAGS = b"ID3", b"TAG"
_KINDS = "MP3, WAV, FLAC, Ogg, Opus, AAC, M4A, AIFF, or an MP4, MOV or WebM video"


def read_sound(path: Path, first: int, count: int) -> Iterator[NDArray[np.float32]]:
    """At most `count` samples from number `first` on, in blocks of shape (samples, 2)."""
    # Decoding from the start is exact, and seeking is not.
    position = 0
    try:
        with closing(_blocks(path)) as blocks:
            for block in blocks:
                if len(wanted := block[max(first - position, 0) : first + count - position]):
                    yield wanted
                position += len(block)
                if position >= first + count:
                    return
    except PermissionError:
        raise AssetError(f"{path}: cannot read the sound: Permission denied") from None
    except (av.FFmpegError, ValueError):
        raise AssetError(f"{path}: cannot read the sound; the file is damaged, or is not {_KINDS}") from None


def _blocks(path: Path) -> Generator[NDArray[np.float32], None, None]:
    with av.open(f"file:{path}", container_options=_ONLY_THAT_FILE) as file:
        if not file.streams.audio:
            raise AssetError(f"{path}: there is no sound in this file")
        if file.streams.audio[0].codec_context is None:
            raise AssetError(f"{path}: cannot read the sound; FFmpeg has no decoder for its codec")
        # Files that were joined end to end may change their rate or channels.
        frames = _frames(file, path)
        for (rate, *_), alike in groupby(
            frames, lambda each: (each.rate, each.format.name, each.layout.name)
        ):
            if rate > MAX_SAMPLE_RATE:
                raise AssetError(f"{path}: its sample rate is above the limit of {MAX_SAMPLE_RATE:,} Hz")
            yield from _to_stereo(alike)


def _frames(file: av.container.InputContainer, path: Path) -> Iterator[av.AudioFrame]:
    for packet in whole_packets(file, path):
        # Where MP3s were joined, their tags come as a packet, with the next file's header frame.
        if not (file.format.name == "mp3" and bytes(packet).startswith(_MP3_TAGS)):
            yield from packet.decode()


def _to_stereo(frames: Iterator[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    first, graph = next(frames), av.filter.Graph()
    graph.threads = 1
    source = graph.add_abuffer(sample_rate=first.rate, format=first.format, layout=first.layout)
    filters = starmap(graph.add, ({"pan": _mix(first.layout)} | _FILTERS).items())
    graph.link_nodes(source, *filters, graph.add("abuffersink")).configure()
    for frame in chain([first], frames, [None]):
        graph.push(frame)
        with suppress(BlockingIOError, EOFError):  # it has no more for now, or for good
            while True:
                yield np.asarray(graph.pull().to_ndarray(), np.float32).reshape(-1, 2)


def _mix(layout: av.AudioLayout) -> str:
    """For the `pan` filter: every channel but the subwoofer's, on its own side or else on both.

    FFmpeg's own mix would make mono 3 dB quieter than a player does, and drops the channels overhead.
    """
    names, count = [channel.name for channel in layout.channels], layout.nb_channels
    if "channels" in layout.name:  # the file does not name them
        usual = _USUAL_CHANNELS.get(count, "FL FR").split()
        names = usual + ["FC"] * (count - len(usual))
    left, right = (
        "+".join(
            f"c{n}" for n, name in enumerate(names) if not re.fullmatch(f"LFE2?|.*{other}|F{other}C", name)
        )
        for other in "RL"
    )
    return f"stereo|FL<{left or right or 'c0'}|FR<{right or left or 'c0'}"


def sound_length(path: Path, longest: float) -> float:
    """The seconds of sound in a file, up to `longest`. It is decoded that far, so damage is found."""
    try:
        status = path.stat()
    except OSError as error:
        raise AssetError(f"{path}: cannot read the sound: {error.strerror}") from None
    if status.st_size > MAX_SOUND_FILE_BYTES:
        raise AssetError(f"{path}: the file is larger than the limit of {MAX_SOUND_FILE_BYTES:,} bytes")
    count = min(int(longest * SAMPLE_RATE) + 1, 2**53)
    stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if not (samples := _sample_count(path, count, *stamp)):
        raise AssetError(f"{path}: there is no sound in this file")
    return samples / SAMPLE_RATE


@lru_cache(maxsize=256)
def _sample_count(path: Path, most: int, *stamp: int) -> int:
    """Kept while the file is untouched: a batch's scenes share their sounds."""
    return sum(map(len, read_sound(path, 0, most)))
