"""ProRes 4444 in QuickTime, which video editors read with its alpha."""

from render3d.output.formats.ffmpeg import Component, FfmpegWriter
from render3d.output.pixels import unchanged
from render3d.output.writer import Draft

# A fixed quantizer spares the encoder its search for one, which is most of its time.
_QUANTIZER = {"flags": "+qscale", "global_quality": str(4 * 118)}  # FFmpeg counts 118 to a step
_VIDEO = Component("prores_ks", {"profile": "4444", "vendor": "apl0", **_QUANTIZER})


class ProresWriter(FfmpegWriter):
    prepare = staticmethod(unchanged)

    def __init__(self, draft: Draft) -> None:
        pixel_format = "yuva444p10le" if draft.clip.transparent else "yuv444p10le"
        super().__init__(
            draft, draft.clip.size, pixel_format, Component("mov"), _VIDEO, Component("pcm_s16le")
        )
