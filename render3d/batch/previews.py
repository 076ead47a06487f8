"""Small WebM copies of MOV outputs for the contact sheet, since browsers cannot play ProRes."""

import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from render3d.errors import OutputError, log
from render3d.output.ownership import RECORDS_FOLDER
from render3d.output.staging import whole_file
from render3d.workers import core_count

_SUFFIX = ".preview.webm"
_SECONDS, _SIDE = 20, 480
_ENCODING = (
    *("-vf", f"scale='min({_SIDE},iw)':'min({_SIDE},ih)':force_original_aspect_ratio=decrease"),
    *("-c:v", "libvpx-vp9", "-pix_fmt", "yuva420p", "-crf", "32", "-b:v", "0"),
    *("-deadline", "realtime", "-cpu-used", "8", "-f", "webm"),
)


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
    import imageio_ffmpeg

    try:
        with whole_file(preview) as draft:
            source = ("-t", str(_SECONDS), "-f", "mov", "-i", f"file:{movie}")
            command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", *source, *_ENCODING, f"file:{draft}"]
            subprocess.run(command, check=True, capture_output=True)
    except (OSError, RuntimeError, OutputError, subprocess.CalledProcessError):
        log.warning("%s: FFmpeg could not make a preview of it for index.html", movie)
