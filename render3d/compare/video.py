"""Every frame of a video as it is stored: none dropped or repeated, with its alpha, depth and length."""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np

from render3d.errors import AssetError
from render3d.limits import MAX_IMAGE_PIXELS
from render3d.numeric.arrays import Samples

# Under a video's name there may be a playlist, which FFmpeg would follow to other files.
_CONFINED = ["-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,avi,apng"]
# FFmpeg's own VP8 and VP9 decoders drop alpha.
_DECODERS = {"vp8": ["-c:v", "libvpx"], "vp9": ["-c:v", "libvpx-vp9"]}
_DISCARDED_PACKET = 4


@dataclass(frozen=True)
class _Stream:
    codec: str
    deep: bool  # more than 8 bits a channel
    lengths: list[Fraction]


def read_video(path: Path) -> Generator[tuple[Samples, Fraction], None, None]:
    import imageio_ffmpeg

    address = f"file:{path}"
    try:
        stream = _probe(address)
        reader = imageio_ffmpeg.read_frames(
            address,
            pix_fmt="rgba64le" if stream.deep else "rgba",
            bits_per_pixel=64 if stream.deep else 32,
            input_params=["-xerror", *_CONFINED, *_DECODERS.get(stream.codec, [])],
            output_params=["-map", "0:V:0", "-fps_mode", "passthrough"],
        )
        with closing(reader):
            width, height = next(reader)["size"]
            for number, length in enumerate(stream.lengths):
                data = next(reader, None)
                if data is None:
                    raise RuntimeError(f"frame {number} of {len(stream.lengths)} cannot be decoded")
                yield np.frombuffer(data, "<u2" if stream.deep else "u1").reshape(height, width, 4), length
    except (OSError, RuntimeError) as error:
        raise AssetError(f"{path}: cannot read the video: {str(error).splitlines()[0]}") from error


def _probe(address: str) -> _Stream:
    """List the packets without decoding them, since imageio-ffmpeg gives only a rounded, average rate."""
    import subprocess

    import imageio_ffmpeg

    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-loglevel", "level+info", *_CONFINED]
    command += ["-i", address, "-map", "0:V:0", "-c", "copy", "-f", "framecrc", "-"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    faults = re.findall(r"^(?:\[[^]]*\] )*\[(?:error|fatal)\] (.*)", run.stderr, re.MULTILINE)
    if faults or run.returncode:
        raise RuntimeError(faults[0] if faults else "FFmpeg failed")
    header = dict(re.findall(r"^#(\w+) 0: (.*)", run.stdout, re.MULTILINE))
    width, height = map(int, header["dimensions"].split("x"))
    if width * height > MAX_IMAGE_PIXELS:
        raise RuntimeError(f"it is past the limit of {MAX_IMAGE_PIXELS:,} pixels a frame")
    # Each line is: stream, decoding time, showing time, length, size, checksum, and any flags.
    lines = re.findall(r"^0, *\S+, *(\S+), *(\S+), *\S+, \w+(?:, F=(\w+))?", run.stdout, re.MULTILINE)
    packets = sorted(
        (int(at), int(n)) for at, n, flags in lines if not int(flags or "0", 16) & _DISCARDED_PACKET
    )
    if not packets:
        raise RuntimeError("it has no frames")
    times = [start for start, _ in packets] + [sum(packets[-1])]
    deep = re.search(r"Stream #.*Video: .*, \w+(9|1[0246]|48|64)[lb]e\b", run.stderr) is not None
    return _Stream(header["codec_id"], deep, [(b - a) * Fraction(header["tb"]) for a, b in pairwise(times)])
