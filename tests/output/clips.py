"""Synthetic clips, and ways to read them back that share no code with the writers."""

import subprocess
from fractions import Fraction

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageSequence

from render3d.output.targets import parse_target
from render3d.output.writer import ClipSpec
from render3d.output.writing import write_clip

ANIMATED = ["mp4", "gif", "webm", "mov", "webp", "apng"]


def flat(color, size=(64, 48)):
    return np.full((size[1], size[0], 4), (*color, 255)[:4], np.uint8)


def moving_square(count=6, background=(20, 22, 26), size=(64, 48)):
    frames = [flat(background, size) for _ in range(count)]
    for number, frame in enumerate(frames):
        frame[8:24, 4 * number : 4 * number + 16] = (255, 99, 71, 255)
    return frames


def write(frames, *outputs, fps=30, numbers=None, before_frame=None, resume_key="", **clip):
    """Returns the numbers of the frames that were drawn."""
    drawn = []

    def draw(wanted, convert):
        for number in wanted:
            if before_frame:
                before_frame(number)
            drawn.append(number)
            yield convert(number, frames[number].copy())

    height, width = frames[0].shape[:2]
    clip.setdefault("transparent", any(frame[..., 3].min() < 255 for frame in frames))
    described = ClipSpec((width, height), Fraction(fps), numbers or range(len(frames)), len(frames), **clip)
    write_clip(described, [parse_target(str(output)) for output in outputs], draw, resume_key=resume_key)
    return drawn


def read_with_pillow(path):
    """The frames, and their delays in milliseconds."""
    with Image.open(path) as image:
        pairs = [(np.array(f.convert("RGBA")), f.info.get("duration")) for f in ImageSequence.Iterator(image)]
    return np.array([frame for frame, _ in pairs]).astype(int), [delay for _, delay in pairs]


def ffmpeg(*arguments):
    return subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), *arguments], capture_output=True, check=False)


def read_with_ffmpeg(path, size=(64, 48)):
    decoder = ["-c:v", "libvpx-vp9"] if path.suffix == ".webm" else []  # FFmpeg's own drops the alpha
    exact = ["-sws_flags", "accurate_rnd+full_chroma_int", "-fps_mode", "passthrough"]
    raw = ffmpeg(*decoder, "-i", f"file:{path}", *exact, "-f", "rawvideo", "-pix_fmt", "rgba", "-").stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0], 4).astype(int)


def read(path, size=(64, 48)):
    return (
        read_with_ffmpeg(path, size)
        if path.suffix in (".mp4", ".webm", ".mov")
        else read_with_pillow(path)[0]
    )


def names(folder):
    return sorted(path.name for path in folder.iterdir())
