"""Sound files, through the FFmpeg that imageio-ffmpeg ships."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from render3d.errors import AssetError
from render3d.limits import MAX_SOUND_FILE_BYTES
from render3d.sound.track import SAMPLE_RATE

SAMPLE_BYTES = 8  # left and right, as float32
_BLOCK_SAMPLES = 1 << 16
# FFmpeg goes by a file's content. None of these formats can name another file or an address, as playlists do.
_ONLY_THAT_FILE = (
    "-protocol_whitelist",
    "file",
    "-format_whitelist",
    "mp3,wav,w64,flac,ogg,aac,aiff,caf,mov,matroska",
)
# FFmpeg's own mix would make mono 3 dB quieter than a player does.
_TO_STEREO = f"pan=stereo|FL<FL+FC+SL+BL|FR<FR+FC+SR+BR,aresample={SAMPLE_RATE}"
_KINDS = "MP3, WAV, FLAC, Ogg, Opus, AAC, M4A, AIFF, or an MP4, MOV or WebM video"


def read_sound(path: Path, first: int, count: int) -> Iterator[NDArray[np.float32]]:
    """At most `count` samples from number `first` on, in blocks of shape (samples, 2)."""
    # Decoding from the start is exact, and seeking is not.
    filters = f"{_TO_STEREO},asetpts=N/SR/TB,atrim=start_sample={first}:end_sample={first + count}"
    arguments = [
        *("-nostdin", "-loglevel", "error", "-xerror", *_ONLY_THAT_FILE, "-i", f"file:{path}"),
        *("-map", "0:a:0", "-af", filters, "-f", "f32le", "pipe:1"),
    ]
    with tempfile.TemporaryFile() as messages:
        try:
            command = [imageio_ffmpeg.get_ffmpeg_exe(), *arguments]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages)
        except (OSError, RuntimeError) as error:
            raise AssetError(f"{path}: cannot start FFmpeg to read the sound: {error}") from None
        with process:
            assert process.stdout
            while block := process.stdout.read(_BLOCK_SAMPLES * SAMPLE_BYTES):
                yield np.frombuffer(block, "<f4", len(block) // SAMPLE_BYTES * 2).reshape(-1, 2)
        if process.returncode:
            messages.seek(0)
            raise AssetError(f"{path}: {_cause(messages.read().decode(errors='replace'))}")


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


def _cause(messages: str) -> str:
    if "matches no streams" in messages:
        return "there is no sound in this file"
    if "Permission denied" in messages:
        return "cannot read the sound: Permission denied"
    return f"cannot read the sound; the file is damaged, or is not {_KINDS}"
