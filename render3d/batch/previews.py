"""Small WebM copies of MOV outputs for the contact sheet, since browsers cannot play ProRes."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from render3d.errors import OutputError, log
from render3d.output.ownership import RECORDS_FOLDER
from render3d.output.staging import whole_file
from render3d.workers import core_count

_SUFFIX = ".preview.webm"
_SECONDS, _SIDE = 20, 480
_ENCODING = {"crf": "32", "b": "0", "deadline": "realtime", "cpu-used": "8"}


def make_previews(out_dir: Path, movies: Mapping[str, str]) -> dict[str, str]:
    """From the digest of each MOV to its preview, both by their paths from `out_dir`. Other previews go."""
    previews = {movie: f"{RECORDS_FOLDER}/{digest[:32]}{_SUFFIX}" for movie, digest in movies.items()}
    wanted = {out_dir / preview: out_dir / movie for movie, preview in previews.items()}
    present = set((out_dir / RECORDS_FOLDER).glob(f"*{_SUFFIX}"))
    for path in present - wanted.keys():
        with suppress(OSError):
            path.unlink()
    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(lambda path: _transcode(wanted[path], path), wanted.keys() - present))
    return {movie: preview for movie, preview in previews.items() if (out_dir / preview).exists()}


def _transcode(movie: Path, preview: Path) -> None:
    import av

    try:
        with (
            whole_file(preview) as draft,
            av.open(f"file:{movie}", format="mov") as source,
            av.open(f"file:{draft}", "w", "webm") as copy,
        ):
            stored = source.streams.video[0]
            small = copy.add_stream("libvpx-vp9", stored.average_rate, _ENCODING)
            decoder, encoder = stored.codec_context, small.codec_context
            scale = min(_SIDE / max(decoder.width, decoder.height), 1)
            encoder.width, encoder.height = (
                max(round(side * scale), 1) for side in (decoder.width, decoder.height)
            )
            encoder.pix_fmt = "yuva420p"
            for name in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(encoder, name, getattr(decoder, name))
            for frame in takewhile(lambda frame: (frame.time or 0) < _SECONDS, source.decode(stored)):
                frame.pict_type = av.video.frame.PictureType.NONE  # or each would stay a keyframe
                copy.mux(small.encode(frame))
            copy.mux(small.encode(None))
    except (OSError, IndexError, OutputError, av.FFmpegError):
        log.warning("%s: FFmpeg could not make a preview of it for index.html", movie)
