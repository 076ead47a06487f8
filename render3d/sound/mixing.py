"""Adds up a video's tracks, in flat memory."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.sound.decoding import SAMPLE_BYTES, read_sound
from render3d.sound.track import SAMPLE_RATE, Track


def mix_tracks(tracks: Sequence[Track], start: float, seconds: float, file: BinaryIO) -> None:
    """Fill an empty file with that part of the video's sound, as raw stereo float32."""
    first, count = round(start * SAMPLE_RATE), round(seconds * SAMPLE_RATE)
    file.truncate(count * SAMPLE_BYTES)  # silence
    for track in tracks:
        at = max(round(track.start * SAMPLE_RATE), first)
        stop = min(round(track.end * SAMPLE_RATE), first + count)
        if at >= stop:
            continue
        for block in read_sound(track.file, at - round(track.origin * SAMPLE_RATE), stop - at):
            file.seek((at - first) * SAMPLE_BYTES)
            earlier = np.frombuffer(file.read(block.nbytes), "<f4").reshape(-1, 2)
            gain = _gain(track, (at + np.arange(len(block))) / SAMPLE_RATE)
            file.seek((at - first) * SAMPLE_BYTES)
            file.write((earlier + np.nan_to_num(block) * gain[:, None]).astype("<f4").data)
            at += len(block)


def _gain(track: Track, times: Floats) -> Floats:
    gain: Floats = np.interp(times, *track.volume)
    for elapsed, fade in ((times - track.start, track.fade_in), (track.end - times, track.fade_out)):
        if fade:
            gain *= np.clip(elapsed, 0, fade) / fade
    return gain
