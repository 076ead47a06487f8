"""VP9 in WebM, which browsers play with its alpha."""

import numpy as np

from render3d.numeric.arrays import Pixels
from render3d.output.formats.ffmpeg import Component, FfmpegWriter, sound_rate
from render3d.output.pixels import unchanged, words
from render3d.output.writer import Draft

# About four times as fast as "good" at CRF 22, and no worse to look at, in files 0.9 to 1.7 times the size.
_SPEED = {"deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
_CRF = 19
_QUALITY = {"b": "0", "tune-content": "screen"}  # suits flat colours and crisp edges
_NO_LOOKAHEAD = {"lag-in-frames": "0"}  # it holds 25 frames, and gains nothing in one pass
_SPREAD_PIXELS = 2


def spread_colors(frame: Pixels) -> Pixels:
    """Give clear pixels the colour of a visible neighbour.

    VP9 shares colour between neighbouring pixels whatever their alpha, so black would darken the edges.
    """
    pixels = words(frame)
    strongest = pixels.copy()  # alpha is the high byte, so the largest number is the most opaque pixel
    for lines in (strongest, strongest.T) * _SPREAD_PIXELS:
        pairs = np.maximum(lines[:-1], lines[1:])
        lines[:-1] = pairs
        np.maximum(lines[1:], pairs, out=lines[1:])
    strongest &= 0xFFFFFF
    np.copyto(strongest, pixels, where=pixels > 0xFFFFFF)
    return strongest[..., None].view(np.uint8)


class WebmWriter(FfmpegWriter):
    def __init__(self, draft: Draft) -> None:
        clip = draft.clip
        self.prepare = spread_colors if clip.transparent else unchanged
        video = Component("libvpx-vp9", {**_SPEED, **_QUALITY, **_NO_LOOKAHEAD, "crf": _CRF + 2 * clip.loss})
        sound = Component("libopus", sound_rate(128, clip.loss))
        pixel_format = "yuva420p" if clip.transparent else "yuv420p"
        super().__init__(draft, clip.size, pixel_format, Component("webm"), video, sound)
