"""MP4 that plays everywhere: H.264, 4:2:0, with its index at the front."""

from render3d.errors import log
from render3d.output.formats.ffmpeg import Component, FfmpegWriter, sound_rate
from render3d.output.formats.yuv import NARROWEST, to_yuv_planes
from render3d.output.pixels import padded_to_even
from render3d.output.writer import Draft

_CONTAINER = Component("mp4", {"movflags": "+faststart"})
_PRESET = "veryfast"  # within 1 dB of "medium" at this quality, in half the time
_CRF = 18
# Otherwise x264's rate control rounds by CPU, and with AVX-512 depends on what freed memory held.
_REPEATABLE = {"x264-params": "cpu-independent=1"}
_TRACK_NAME = "Video"  # unlike FFmpeg's own, by which unsealed.py knows 0.1.0


class Mp4Writer(FfmpegWriter):
    def __init__(self, draft: Draft) -> None:
        width, height = draft.clip.size
        even = (width + width % 2, height + height % 2)
        if even != (width, height):
            log.warning(
                "%s: H.264 needs even sides, so %dx%d is padded to %dx%d", draft.name, width, height, *even
            )
        loss = draft.clip.loss
        video = Component("libx264", {"preset": _PRESET, "crf": _CRF + loss, **_REPEATABLE})
        self.prepare = to_yuv_planes if draft.clip.compiled and width >= NARROWEST else padded_to_even
        super().__init__(draft, even, "yuv420p", _CONTAINER, video, Component("aac", sound_rate(192, loss)))
        self.stream.metadata["handler_name"] = _TRACK_NAME
