"""ProRes 4444 in QuickTime, which video editors read with its alpha."""

from render3d.output.formats.ffmpeg import FfmpegWriter
from render3d.output.pixels import unchanged
from render3d.output.writer import Draft

# A fixed quantizer spares the encoder its search for one, which is most of its time.
_ENCODING = ("-c:v", "prores_ks", "-profile:v", "4444", "-qscale:v", "4", "-vendor", "apl0", "-f", "mov")


class ProresWriter(FfmpegWriter):
    prepare = staticmethod(unchanged)

    def __init__(self, draft: Draft) -> None:
        pixel_format = "yuva444p10le" if draft.clip.transparent else "yuv444p10le"
        super().__init__(draft, draft.clip.size, pixel_format, _ENCODING, ("-c:a", "pcm_s16le"))
