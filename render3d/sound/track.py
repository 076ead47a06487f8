"""One sound, placed in a video."""

from pathlib import Path
from typing import NamedTuple

from render3d.numeric.arrays import Floats

SAMPLE_RATE = 48_000


class Track(NamedTuple):
    """Times are the video's, in seconds."""

    file: Path
    origin: float  # when the file's own start would sound
    start: float  # it is heard from here
    end: float
    fade_in: float
    fade_out: float
    volume: tuple[Floats, Floats]  # some times, and the volume at each
